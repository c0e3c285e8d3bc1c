"""What all of the library's transforms do with their arrays, wherever those are."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
import pyopencl.array
from numpy.typing import NDArray

from clbench.base.errors import InputError
from clbench.fft.functions.request import Call, InputTypeError, NoPlanError, Request, request_of
from clbench.fft.model.storage_types import as_numbers
from clbench.fft.runtime import on_host
from clbench.fft.runtime.on_device import execute, repeat, runs_backwards
from clbench.opencl.arrays.array import DeviceArray, empty
from clbench.opencl.arrays.interop import as_device_array, honouring_events, output_for

X = TypeVar("X", DeviceArray, pyopencl.array.Array, NDArray[Any])
ON_DEVICE = DeviceArray, pyopencl.array.Array


@dataclass
class _Precedent:
    """What came of a call, so that the next one like it needs no checks."""

    request: Request | None = None
    key: Hashable = None


@lru_cache(maxsize=256, typed=True)  # 8.0 is no length, though it equals one
def _precedent(*arguments: Hashable) -> _Precedent:
    return _Precedent()


def _precedent_for(call: Call, x: Any, out: Any) -> _Precedent:
    if type(x) is DeviceArray and x.is_plain:
        try:
            if out is None:
                return _precedent(*call, (x.device, x.shape, x.dtype, x.layout))
            if type(out) is DeviceArray and out.is_plain and out.device is x.device:
                forms = x.device, x.shape, x.dtype, x.layout, out.shape, out.dtype, out.layout
                return _precedent(*call, forms, x.base_pointers[0] == out.base_pointers[0])
        except TypeError:  # a list cannot be a key
            pass
    return _Precedent()


def transform(call: Call, x: Any, out: X | None, plan: object) -> X:
    if plan is not None:
        raise NoPlanError(
            "the functions keep their own plans: leave out `plan`, or use Plan.execute"
        )
    known = _precedent_for(call, x, out)
    if known.key and (last := known.request):
        target: Any = (
            empty(x.device, last.out_shape, last.out_dtype, x.layout) if out is None else out
        )
        if repeat(known.key, x, target):
            return target  # type: ignore[no-any-return]
    is_on_device = isinstance(x, ON_DEVICE)
    if out is not None and not isinstance(out, ON_DEVICE if is_on_device else np.ndarray):
        wanted = (
            "an array on the input's device" if is_on_device else "a NumPy array, as the input is"
        )
        raise InputError(f"`out` is a {type(out).__name__}, and must be {wanted}")
    given = as_device_array(x) if is_on_device else as_numbers(x)
    request = request_of(call, given, out)
    result: Any
    if not request.axes:
        if out is not None:
            raise InputError("no axis is transformed, so there is nothing to put in `out`")
        result = x
    elif isinstance(given, np.ndarray):
        result = on_host.transformed(request, given, out)  # type: ignore[arg-type]
    elif out is None and not given.is_plain and runs_backwards(given.shape, given.element_strides):
        result = _on_device(request.transposed(), x, given.T, None)[0].T
    else:
        known.request = request
        result, known.key = _on_device(request, x, given, out)
    return result  # type: ignore[no-any-return]


def _on_device(request: Request, x: Any, source: DeviceArray, out: Any) -> tuple[Any, Hashable]:
    out, target = output_for(x, out, request.out_shape, request.out_dtype)
    if x is source and out is target:
        return out, execute(request, source, target)
    with honouring_events(source.device, x, out):
        return out, execute(request, source, target)


def either(x: X | None, array: X | None) -> X:
    """Four functions also call their input `array`."""
    if x is not None and array is None:
        return x
    if x is None and array is not None:
        return array
    raise InputTypeError("give the input once: first, or as `x`")
