"""What all of the library's transforms do with their arrays, wherever those are."""

from typing import Any, TypeVar

import numpy as np
import pyopencl.array
from numpy.typing import NDArray

from clbench.base.errors import InputError
from clbench.fft.functions.call import Call, problem_of
from clbench.fft.functions.checks import NoPlanError, as_numbers
from clbench.fft.model.transforms import Transform, TrigonometricProblem
from clbench.fft.runtime import on_host
from clbench.fft.runtime.on_device import execute, transposed
from clbench.opencl.arrays.array import DeviceArray
from clbench.opencl.arrays.interop import as_device_array, honouring_events, output_for
from clbench.opencl.arrays.strides import runs_backwards

X = TypeVar("X", DeviceArray, pyopencl.array.Array, NDArray[Any])
ON_DEVICE = DeviceArray, pyopencl.array.Array


def transform(call: Call, x: Any, out: X | None, plan: object) -> X:
    if plan is not None:
        raise NoPlanError("the functions keep their own plans: leave out `plan`, or use a Plan")
    is_on_device = isinstance(x, ON_DEVICE)
    if out is not None and not isinstance(out, ON_DEVICE if is_on_device else np.ndarray):
        wanted = "an array on the input's device" if is_on_device else "a NumPy array, as x is"
        raise InputError(f"`out` is a {type(out).__name__}, and must be {wanted}")
    given = x if is_on_device else as_numbers(x)
    problem = problem_of(call, _form(given), None if out is None else _form(out))
    if problem is None and out is not None:
        raise InputError("no axis is transformed, so there is nothing to put in `out`")
    result: X = x
    if problem:
        by_parts = type(problem) is TrigonometricProblem and given.dtype.kind == "c"
        dtype = given.dtype if by_parts else problem.dst.dtype
        result = (_on_device if is_on_device else _on_host)(problem, given, out, dtype)
    return result


def _form(array: Any) -> Any:
    return array.shape, array.dtype, getattr(array, "layout", "interleaved")


def _on_device(problem: Transform, x: Any, out: Any, dtype: np.dtype[Any]) -> Any:
    src = x if type(x) is DeviceArray else as_device_array(x)
    flips = out is None and not src.is_plain and runs_backwards(src.shape, src.element_strides)
    problem, src = (transposed(problem), src.T) if flips else (problem, src)
    out, dst = output_for(x, out, problem.dst.shape, dtype)
    if type(x) is DeviceArray and out is dst:
        execute(problem, src, dst)
    else:
        with honouring_events(src.device, x, out):
            execute(problem, src, dst)
    return out.T if flips else out


def _on_host(problem: Transform, x: NDArray[Any], out: Any, dtype: np.dtype[Any]) -> Any:
    shape = problem.dst.shape
    if out is None:
        flips = runs_backwards(x.shape, x.strides)
        out = (
            on_host.aligned_array(shape[::-1], dtype).T
            if flips
            else on_host.aligned_array(shape, dtype)
        )
    elif (out.shape, out.dtype) != (shape, dtype):
        raise InputError(f"`out` is {out.shape} {out.dtype}, and the result is {shape} {dtype}")
    elif not out.flags.writeable:
        raise InputError("`out` is read-only")
    on_host.transformed(problem, x, out)
    return out
