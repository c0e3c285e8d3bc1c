"""What all of the library's transforms do with their arrays, wherever those are."""

from typing import Any, TypeVar

import numpy as np
import pyopencl.array
from numpy.typing import NDArray

from clbench._errors import InputError
from clbench.fft import _on_host
from clbench.fft._on_device import execute, runs_backwards
from clbench.fft._request import Call, InputTypeError, NoPlanError, Request, request_of
from clbench.opencl._array import DeviceArray
from clbench.opencl._interop import as_device_array, honouring_events, output_for

X = TypeVar("X", DeviceArray, pyopencl.array.Array, NDArray[Any])
ON_DEVICE = DeviceArray, pyopencl.array.Array


def transform(call: Call, x: Any, out: X | None, plan: object) -> X:
    if plan is not None:
        raise NoPlanError(
            "the functions keep their own plans: leave out `plan`, or use Plan.execute"
        )
    is_on_device = isinstance(x, ON_DEVICE)
    if out is not None and not isinstance(out, ON_DEVICE if is_on_device else np.ndarray):
        wanted = (
            "an array on the input's device" if is_on_device else "a NumPy array, as the input is"
        )
        raise InputError(f"`out` is a {type(out).__name__}, and must be {wanted}")
    given = as_device_array(x) if is_on_device else _on_host.as_numbers(x)
    request = request_of(call, given, out)
    result: Any
    if not request.axes:
        if out is not None:
            raise InputError("no axis is transformed, so there is nothing to put in `out`")
        result = x
    elif isinstance(given, np.ndarray):
        result = _on_host.transformed(request, given, out)  # type: ignore[arg-type]
    elif out is None and not given._is_plain and runs_backwards(given.shape, given._strides):
        result = _on_device(request.transposed(), x, given.T, None).T
    else:
        result = _on_device(request, x, given, out)
    return result  # type: ignore[no-any-return]


def _on_device(request: Request, x: Any, source: DeviceArray, out: Any) -> Any:
    out, target = output_for(x, out, request.out_shape, request.out_dtype)
    if x is source and out is target:
        execute(request, source, target)
    else:
        with honouring_events(source.device, x, out):
            execute(request, source, target)
    return out


def either(x: X | None, array: X | None) -> X:
    """Four functions also call their input `array`."""
    if x is not None and array is None:
        return x
    if x is None and array is not None:
        return array
    raise InputTypeError("give the input once: first, or as `x`")
