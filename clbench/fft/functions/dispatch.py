"""What all of the library's transforms do with their arrays, wherever those are."""

from typing import Any

import numpy as np
import pyopencl.array
from numpy.typing import NDArray

from clbench.base.errors import InputError
from clbench.cuda.arrays import lent, lent_for_output, returned
from clbench.cuda.libraries import Library, library_of
from clbench.fft.functions.call import Call, Usual, problem_of, usual_call
from clbench.fft.functions.checks import NoPlanError, as_numbers
from clbench.fft.functions.gradients import with_gradient
from clbench.fft.model.transforms import Transform
from clbench.fft.runtime import on_host
from clbench.fft.runtime.host_pool import aligned_array
from clbench.fft.runtime.on_device import execute, transposed
from clbench.fft.runtime.prepare import kept
from clbench.opencl.arrays.array import DeviceArray, pooled
from clbench.opencl.arrays.interop import as_device_array, honouring_events, output_for
from clbench.opencl.arrays.strides import Shape, runs_backwards

ON_DEVICE = DeviceArray, pyopencl.array.Array


def transform(call: tuple[Any, ...], x: Any, out: Any = None, plan: object = None) -> Any:
    """`call` has the fields of `Call`, in a plain tuple, which is quicker to make."""
    if plan is not None:
        raise NoPlanError("the functions keep their own plans: leave out `plan`, or use a Plan")
    # The usual calls come first. They are over in microseconds, so each step here counts.
    if type(x) is DeviceArray:
        is_usual = out is None and x.is_plain and x.layout == "interleaved"
        if is_usual and (usual := _usual(call, x.shape, x.dtype)):
            problem, shape, dtype, _ = usual
            out = pooled(x.device, shape, dtype, "interleaved")
            kept(x.device, problem).enqueue_usual(x.base_pointers[0], out.base_pointers[0])
            return out
    elif library := library_of(x):
        if out is None and type(x) is not tuple and (dense := library.dense(x)):
            device, address, given_shape, given_dtype = dense
            if usual := _usual(call, given_shape, given_dtype):
                problem, shape, dtype, is_alike = usual
                out, at = library.empty(x, None if is_alike else shape, dtype)
                kept(device, problem).enqueue_usual(address, at)
                return out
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


def _usual(call: tuple[Any, ...], shape: Shape, dtype: np.dtype[Any]) -> Usual | None:
    try:  # 8.0 is no length and no axis, though it equals one
        return usual_call(call, shape, dtype, call[2].__class__, call[3].__class__)
    except TypeError:  # a list cannot be a key
        return None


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
