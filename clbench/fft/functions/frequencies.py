"""The frequency of each point of a spectrum, and the shifts that centre it, as in `scipy.fft`."""

import operator
from collections.abc import Iterable
from typing import Any, SupportsIndex, TypeAlias, cast, overload

import numpy as np
import pyopencl.array
from numpy.typing import ArrayLike, NDArray

from clbench.base.errors import InputError
from clbench.cuda.arrays import lent, lent_for_output, returned
from clbench.cuda.libraries import Library, library_of
from clbench.fft.functions.checks import AxisError
from clbench.opencl.arrays.array import DeviceArray
from clbench.opencl.arrays.interop import A, as_device_array, honouring_events, output_for

Axes: TypeAlias = SupportsIndex | Iterable[SupportsIndex] | None


def fftfreq(n: int, d: float = 1.0, *, xp: Any = None, device: Any = None) -> NDArray[Any]:
    """The frequency of each point of a transform of `n` samples that lie `d` apart.

    The result is a NumPy array, unless `xp` names another array library, with its own `device`.
    """
    return _frequencies("fftfreq", n, d, xp, device)


def rfftfreq(n: int, d: float = 1.0, *, xp: Any = None, device: Any = None) -> NDArray[Any]:
    """Like `fftfreq`, for the n // 2 + 1 points of a real transform."""
    return _frequencies("rfftfreq", n, d, xp, device)


def _frequencies(name: str, n: int, d: float, xp: Any, device: Any) -> NDArray[Any]:
    try:
        if xp is None and device is None:
            return cast("NDArray[Any]", getattr(np.fft, name)(n, d))
        import scipy.fft  # slow to import, and only these two arguments need it

        return cast("NDArray[Any]", getattr(scipy.fft, name)(n, d, xp=xp, device=device))
    except ValueError as error:
        raise InputError(f"{name} of {n!r} samples: {error}") from None


@overload
def fftshift(x: A, axes: Axes = None, *, out: A | None = None) -> A: ...  # type: ignore[overload-overlap]
@overload
def fftshift(
    x: ArrayLike, axes: Axes = None, *, out: NDArray[Any] | None = None
) -> NDArray[Any]: ...
def fftshift(x: Any, axes: Axes = None, *, out: Any = None) -> Any:
    """Move frequency zero to the middle of `axes`, or of every axis.

    The result is a new array of the kind of `x`, or `out`, which may be `x`.
    """
    return _shift(x, axes, out, 1)


@overload
def ifftshift(x: A, axes: Axes = None, *, out: A | None = None) -> A: ...  # type: ignore[overload-overlap]
@overload
def ifftshift(
    x: ArrayLike, axes: Axes = None, *, out: NDArray[Any] | None = None
) -> NDArray[Any]: ...
def ifftshift(x: Any, axes: Axes = None, *, out: Any = None) -> Any:
    """The inverse of `fftshift`. They differ along an axis of odd length."""
    return _shift(x, axes, out, -1)


def _shift(x: Any, axes: Axes, out: Any, sign: int) -> Any:
    if library := library_of(x):
        return _shift_foreign(library, x, axes, out, sign)
    is_on_device = isinstance(x, DeviceArray | pyopencl.array.Array)
    return (_shift_on_device if is_on_device else _shift_on_host)(x, axes, out, sign)


def _shift_foreign(library: Library, x: Any, axes: Axes, out: Any, sign: int) -> Any:
    if out is not None:
        _shift(lent(x), axes, lent_for_output(out), sign)
        return out
    if type(x) is not tuple and (library.needs_gradient(x) or 0 in x.shape):
        return library.module.roll(x, _shifts(tuple(x.shape), axes, sign), tuple(range(x.ndim)))
    return returned(_shift(lent(x), axes, None, sign), library)


def _shift_on_device(x: Any, axes: Axes, out: Any, sign: int) -> Any:
    shifts = _shifts(x.shape, axes, sign)
    if not x.size:  # a pyopencl array with no buffer
        _check_output(out, x)
        return pyopencl.array.empty_like(x) if out is None else out
    source = as_device_array(x)
    out, target = output_for(x, out, source.shape, source.dtype)
    with honouring_events(source.device, x, out):
        target.assign(source, shifts)
    return out


def _shift_on_host(x: ArrayLike, axes: Axes, out: Any, sign: int) -> Any:
    try:
        data = np.asarray(x)
    except ValueError as error:
        raise InputError(f"the input is no array: {error}") from None
    shifts = _shifts(data.shape, axes, sign)
    _check_output(out, data)
    result = np.roll(data, shifts, range(data.ndim))
    if out is None:
        return result
    out[...] = result
    return out


def _check_output(out: Any, x: Any) -> None:
    if out is not None and not (
        isinstance(out, type(x)) and (out.shape, out.dtype) == (x.shape, x.dtype)
    ):
        raise InputError(f"`out` must be like the input: {type(x).__name__}, {x.shape} {x.dtype}")


def _shifts(shape: tuple[int, ...], axes: Any, sign: int) -> list[int]:
    """How far each axis rolls. As in SciPy, one that is named twice rolls twice."""
    if not shape:
        raise InputError("an array of shape () has no axis to shift")
    if axes is None:
        axes = range(len(shape))
    shifts = [0] * len(shape)
    for axis in map(operator.index, axes if np.iterable(axes) else [axes]):
        if not -len(shape) <= axis < len(shape):
            raise AxisError(f"there is no axis {axis} in an array of shape {shape}")
        shifts[axis] += sign * (shape[axis] // 2)
    return shifts
