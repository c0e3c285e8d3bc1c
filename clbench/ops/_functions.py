"""The public functions: check the arguments, find the output, and enqueue."""

import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np

from clbench._errors import InputError
from clbench.opencl._array import DeviceArray, empty
from clbench.opencl._layout import REAL_DTYPES, check_layout
from clbench.ops import _prepare
from clbench.ops._geometry import streams


def multiply(x: DeviceArray, y: DeviceArray, *, out: DeviceArray | None = None) -> DeviceArray:
    """`x * y`."""
    return _elementwise("multiply", (x, y), out)


def conj_multiply(x: DeviceArray, y: DeviceArray, *, out: DeviceArray | None = None) -> DeviceArray:
    """`x * conj(y)`, as in a cross-spectrum."""
    return _elementwise("conj_multiply", (x, y), out)


def scale(alpha: complex, x: DeviceArray, *, out: DeviceArray | None = None) -> DeviceArray:
    """`alpha * x`."""
    return _elementwise("scale", (x,), out, alpha)


def axpy(
    alpha: complex, x: DeviceArray, y: DeviceArray, *, out: DeviceArray | None = None
) -> DeviceArray:
    """`alpha * x + y`. With `out=y` it is the BLAS routine."""
    return _elementwise("axpy", (x, y), out, alpha)


def abs2(x: DeviceArray, *, out: DeviceArray | None = None) -> DeviceArray:
    """`abs(x) ** 2`, as a real array."""
    _check_inputs(x)
    out = _output(out, x, x.shape, REAL_DTYPES[x._precision])
    _prepare.elementwise("abs2", out, (x,))()
    return out


def dot(
    x: DeviceArray, y: DeviceArray, *, conjugate: bool = False, out: DeviceArray | None = None
) -> DeviceArray:
    """`sum(x * y)` over all elements, as an array of shape `()` that stays on the device.

    With `conjugate` it is `sum(conj(x) * y)`, like `numpy.vdot`.
    """
    _check_inputs(x, y)
    out = _output(out, x, (), x.dtype)
    _prepare.dot(out, x, y, conjugate)()
    return out


def transpose(x: DeviceArray, *, out: DeviceArray | None = None) -> DeviceArray:
    """`x` with its last two axes swapped. Any axes before them are a batch."""
    _check_inputs(x)
    if len(x.shape) < 2:
        raise InputError(f"a transpose needs at least two axes, and the shape is {x.shape}")
    out = _output(out, x, (*x.shape[:-2], x.shape[-1], x.shape[-2]), x.dtype)
    if out.buffers[0] == x.buffers[0]:
        raise InputError("a transpose cannot work in place: give another array as `out`")
    _prepare.transpose(out, x)()
    return out


def convert(x: DeviceArray, layout: str, *, out: DeviceArray | None = None) -> DeviceArray:
    """The values of `x`, bit for bit, in another layout."""
    _check_array(x)
    check_layout(layout)
    if out is None:
        out = empty(x.device, x.shape, x.dtype, layout)
    elif _output(out, x, x.shape, x.dtype).layout != layout:
        raise InputError(f"`out` is {out.layout}, and the conversion is to {layout}")
    return copy(x, out=out)


def copy(x: DeviceArray, *, out: DeviceArray | None = None) -> DeviceArray:
    """A copy of a real or complex array, made on the device."""
    _check_array(x)
    out = _output(out, x, x.shape, x.dtype)
    # A CPU's driver copies on one core, and the kernel on all.
    is_large = streams(x.device._info, 2 * x.nbytes)
    if x.dtype.kind == "c" and (out.layout != x.layout or is_large):
        _prepare.elementwise("convert", out, (x,))()
    elif out.buffers != x.buffers:
        out._copy_from(x)
    return out


def _elementwise(
    name: str, inputs: Sequence[DeviceArray], out: DeviceArray | None, alpha: complex = 0
) -> DeviceArray:
    if not isinstance(alpha, numbers.Complex):
        raise InputError(f"alpha must be a number, not {type(alpha).__name__}")
    _check_inputs(*inputs)
    out = _output(out, inputs[0], inputs[0].shape, inputs[0].dtype)
    _prepare.elementwise(name, out, inputs, alpha)()
    return out


def _check_array(array: object, beside: DeviceArray | None = None) -> None:
    if not isinstance(array, DeviceArray):
        raise InputError(f"expected an array from clbench.to_device, not {type(array).__name__}")
    if beside is not None and array.device.queue != beside.device.queue:
        raise InputError("the arrays belong to different queues: make them on one opened device")


def _check_inputs(x: DeviceArray, y: DeviceArray | None = None) -> None:
    _check_array(x)
    if x.dtype.kind != "c":
        raise InputError(f"the operation takes complex arrays, not {x.dtype}")
    if y is not None:
        _check_array(y, x)
        if (x.shape, x.dtype) != (y.shape, y.dtype):
            raise InputError(
                f"the arrays are {x.shape} {x.dtype} and {y.shape} {y.dtype}: "
                "they must have one shape and one dtype"
            )


def _output(
    out: DeviceArray | None, x: DeviceArray, shape: tuple[int, ...], dtype: np.dtype[Any]
) -> DeviceArray:
    if out is None:
        return empty(x.device, shape, dtype, x.layout)
    _check_array(out, x)
    if (out.shape, out.dtype) != (shape, dtype):
        raise InputError(f"`out` is {out.shape} {out.dtype}, and the result is {shape} {dtype}")
    return out
