"""What all of the library's transforms do with their arrays, wherever those are."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyopencl.array
from numpy.typing import NDArray

from clbench.base.errors import InputError
from clbench.cuda.arrays import lent, lent_for_output, returned
from clbench.cuda.libraries import Library, library_of
from clbench.fft.functions.call import Call, problem_of
from clbench.fft.functions.checks import NoPlanError, as_numbers
from clbench.fft.functions.gradients import with_gradient
from clbench.fft.model.transforms import Transform
from clbench.fft.runtime import on_host
from clbench.fft.runtime.cache import shortcuts
from clbench.fft.runtime.host_pool import aligned_array
from clbench.fft.runtime.on_device import execute, transposed
from clbench.fft.runtime.prepare import kept
from clbench.opencl.arrays.array import DeviceArray, pooled, pooled_maker
from clbench.opencl.arrays.interop import as_device_array, honouring_events, output_for
from clbench.opencl.arrays.strides import Shape, runs_backwards
from clbench.opencl.devices.device import Device

ON_DEVICE = DeviceArray, pyopencl.array.Array


def transform(call: tuple[Any, ...], x: Any, out: Any = None, plan: object = None) -> Any:
    """`call` has the fields of `Call`, in a plain tuple, which is quicker to make."""
    if plan is not None:
        raise NoPlanError("the functions keep their own plans: leave out `plan`, or use a Plan")
    # The usual call comes first. It is over in microseconds, so each step here counts.
    dense: Any
    if type(x) is DeviceArray:
        library, is_dense = None, out is None and x.is_plain and x.layout == "interleaved"
        dense = is_dense and (x.device, x.base_pointers[0], x.shape, x.dtype)
    else:
        library = library_of(x)
        dense = library and out is None and type(x) is not tuple and library.dense(x)
    if dense:
        device, src, shape, dtype = dense
        # 8.0 is no length and no axis, though it equals one.
        key: Any = call, library, device, shape, dtype, type(call[2]), type(call[3])
        try:
            usual = shortcuts.get(key)
        except TypeError:  # a list cannot be a key
            usual = ()
        if usual is None:
            usual = shortcuts[key] = _usual(call, library, device, shape, dtype) or ()
        if usual:
            enqueue, new_result = usual
            out, dst = new_result(x)
            enqueue(src, dst)
            return out
    if library:
        return _foreign(library, call, x, out)
    is_on_device = isinstance(x, ON_DEVICE)
    array = x if is_on_device else as_numbers(x)
    written = None
    if out is not None:
        if not isinstance(out, ON_DEVICE if is_on_device else np.ndarray):
            wanted = "an array on the input's device" if is_on_device else "a NumPy array, as x is"
            raise InputError(f"`out` is a {type(out).__name__}, and must be {wanted}")
        written = out.shape, out.dtype, getattr(out, "layout", "interleaved")
    read = array.shape, array.dtype, getattr(array, "layout", "interleaved")
    found, dtype = problem_of(call, read, written)
    if found is None:
        return x
    if not is_on_device:
        return _on_host(found, array, out, dtype)
    if type(x) is DeviceArray and x.is_plain:
        dst = pooled(x.device, found.dst.shape, dtype, x.layout) if out is None else out
        if type(dst) is DeviceArray and dst.is_plain and dst.device is x.device:
            execute(found, x, dst)
            return dst
    return _on_device(found, x, out, dtype)


def _usual(
    call: tuple[Any, ...], library: Library | None, device: Device, shape: Shape, dtype: Any
) -> tuple[Callable[[Any, Any], None], Callable[[Any], tuple[Any, Any]]] | None:
    """What launches the call, and what makes its result. None unless one launcher does it all."""
    problem, result = problem_of(call, (shape, dtype, "interleaved"), None)
    if problem is None or problem.src.dtype != dtype:
        return None
    enqueue, made = kept(device, problem).enqueue_usual, problem.dst.shape
    if library is None:
        return enqueue, pooled_maker(device, made, result)
    is_alike = (made, result) == (shape, dtype)
    return enqueue, partial(library.empty, None if is_alike else made, result)


def _foreign(library: Library, call: tuple[Any, ...], x: Any, out: Any) -> Any:
    """For CuPy's and PyTorch's arrays."""
    is_pair = type(x) is tuple
    if out is not None:
        if library_of(out) is not library:
            raise InputError(f"`out` is a {type(out).__name__}, and must be {library.name}'s too")
        transform(call, lent(x), lent_for_output(out))
        return out
    if not is_pair:
        shape = tuple(x.shape)
        problem, dtype = problem_of(call, (shape, lent(x.dtype), "interleaved"), None)
        if problem is None:
            return x
        if library.needs_gradient(x):
            return with_gradient(library.module, transform, Call(*call), problem, x)
        if 0 in shape:
            return library.zeros(x, problem.dst.shape, dtype)
    return returned(transform(call, lent(x)), library)


def _on_device(problem: Transform, x: Any, out: Any, dtype: np.dtype[Any]) -> Any:
    src = as_device_array(x)
    flips = out is None and not src.is_plain and runs_backwards(src.shape, src.element_strides)
    if flips:
        problem, src = transposed(problem), src.T
    out, dst = output_for(x, out, problem.dst.shape, dtype)
    with honouring_events(src.device, x, out):
        execute(problem, src, dst)
    return out.T if flips else out


def _on_host(problem: Transform, x: NDArray[Any], out: Any, dtype: np.dtype[Any]) -> Any:
    shape = problem.dst.shape
    if out is None:
        flips = runs_backwards(x.shape, x.strides)
        out = aligned_array(shape[::-1], dtype).T if flips else aligned_array(shape, dtype)
    elif not out.flags.writeable:
        raise InputError("`out` is read-only")
    on_host.transformed(problem, x, out)
    return out
