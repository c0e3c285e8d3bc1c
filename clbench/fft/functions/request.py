"""From the arguments of SciPy's functions to what is to be computed. Nothing here has an array."""

import math
import operator
import os
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple, SupportsIndex, TypeAlias

import numpy as np

from clbench.base.errors import InputError, UnsupportedError
from clbench.fft.model.problem import chosen_axes, round_trip_gain
from clbench.opencl.arrays.layout import COMPLEX_DTYPES, REAL_DTYPES

Numbers: TypeAlias = SupportsIndex | Iterable[SupportsIndex] | None
Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
Shape: TypeAlias = tuple[int, ...]

# The power of the round trip's gain that divides a forward transform. An inverse has the rest.
_NORMS = {None: 0, "backward": 0, "ortho": 0.5, "forward": 1}
_PRECISIONS = {"e": "single", "f": "single", "F": "single", "d": "double", "D": "double"}


# Where SciPy raises another class than ValueError, ours is of that class too.
class AxisError(InputError, IndexError): ...


class InputTypeError(InputError, TypeError): ...


class NoPlanError(InputError, NotImplementedError): ...


class TooShortError(InputError, RuntimeError): ...


class Call(NamedTuple):
    """A function's arguments, apart from its arrays."""

    transform: str  # `c2c`, `r2c`, `c2r`, `dct` or `dst`
    inverse: bool  # as its name says, so `hfft` is not
    lengths: Any
    axes: Any
    norm: Any
    workers: Any
    ndim: Any = None
    one_axis: bool = False
    type: Any = None
    orthogonalize: Any = None


class Request(NamedTuple):
    transform: str
    direction: str
    shape: Shape  # as a `Problem` has it
    axes: Shape
    precision: str
    gain: float
    conjugated: bool
    orthogonal: bool
    read: Shape  # the input's, once it is padded or cropped
    out_shape: Shape
    out_dtype: np.dtype[Any]

    def transposed(self) -> "Request":
        axes = tuple(len(self.shape) - 1 - axis for axis in self.axes)
        shapes = {name: getattr(self, name)[::-1] for name in ("shape", "read", "out_shape")}
        return self._replace(axes=axes, **shapes)


def request_of(call: Call, x: Any, out: Any) -> Request:
    """Of `x` and `out`, only the shape and the dtype count."""
    forms = x.shape, x.dtype, *((None, None) if out is None else (out.shape, out.dtype))
    try:
        return _remembered(*call, *forms)
    except TypeError:  # a list cannot be a key
        return _request(call, *forms)


@lru_cache(maxsize=256, typed=True)  # 8.0 is no length, though it equals one
def _remembered(*arguments: Any) -> Request:
    return _request(Call(*arguments[:-4]), *arguments[-4:])


def _request(
    call: Call, given: Shape, dtype: np.dtype[Any], out_shape: Shape | None, out_dtype: Any
) -> Request:
    transform, precision = call.transform, precision_for(dtype, out_dtype)
    if transform == "r2c" and dtype.kind == "c":
        raise InputTypeError(f"the input is {dtype}, and this transform needs a real array")
    if not isinstance(call.norm, str | None) or call.norm not in _NORMS:
        raise InputError(
            f'Invalid norm value {call.norm!r}, should be "backward", "ortho" or "forward"'
        )
    _check_workers(call.workers)
    axes, lengths = (_one_axis if call.one_axis else _several_axes)(call, given)
    if transform in ("r2c", "c2r") and not axes:
        raise InputError("at least 1 axis must be transformed")
    if transform == "c2r" and call.lengths is None:
        even = max(2 * (given[axes[-1]] - 1), not call.one_axis)
        lengths[-1] = out_shape[axes[-1]] if out_shape and len(out_shape) == len(given) else even
    if any(n < 1 for n in lengths):
        shown = lengths[0] if call.one_axis else lengths
        raise InputError(f"invalid number of data points ({shown}) specified")
    if transform in ("dct", "dst"):
        transform += _type(call, lengths)

    shape = tuple(lengths[axes.index(i)] if i in axes else n for i, n in enumerate(given))
    halved = tuple(n // 2 + 1 if (i,) == axes[-1:] else n for i, n in enumerate(shape))
    power = 1 - _NORMS[call.norm] if call.inverse else _NORMS[call.norm]
    is_complex = transform in ("c2c", "r2c") or (transform != "c2r" and dtype.kind == "c")
    return Request(
        transform,
        "inverse" if call.inverse else "forward",
        shape,
        axes,
        precision,
        gain=1 / math.pow(round_trip_gain(transform, lengths), power),
        conjugated=transform == ("r2c" if call.inverse else "c2r"),
        orthogonal=transform[0] == "d" and _is_orthogonal(call),
        read=halved if transform == "c2r" else shape,
        out_shape=halved if transform == "r2c" else shape,
        out_dtype=(COMPLEX_DTYPES if is_complex else REAL_DTYPES)[precision],
    )


def precision_for(dtype: np.dtype[Any], out_dtype: np.dtype[Any] | None) -> str:
    if not dtype.isnative:
        raise InputError(f"the input is {dtype.str}: swap its bytes before it goes to the device")
    if dtype.kind in "biu":
        return "single" if out_dtype is not None and out_dtype.char in "fF" else "double"
    if dtype.char not in _PRECISIONS:
        raise UnsupportedError(f"the input is {dtype}, which OpenCL devices do not have")
    return _PRECISIONS[dtype.char]


def _check_workers(workers: Any) -> None:
    if workers is None:
        return
    cores = os.cpu_count() or 1
    if whole_number("workers", workers) == 0:
        raise InputError("workers must not be zero")
    if workers < -cores:
        raise InputError(f"workers value out of range: {workers} is less than {-cores}")


def _one_axis(call: Call, given: Shape) -> tuple[Shape, list[int]]:
    axis = whole_number("axis", call.axes)
    if not -len(given) <= axis < len(given):
        raise AxisError(f"there is no axis {axis} in an array of shape {given}")
    length = given[axis] if call.lengths is None else whole_number("n", call.lengths)
    return (axis % len(given),), [length]


def _several_axes(call: Call, given: Shape) -> tuple[Shape, list[int]]:
    rank, s, named = (
        len(given),
        whole_numbers("shape", call.lengths),
        whole_numbers("axes", call.axes),
    )
    # Where the axes are named, `irfftn` also takes just its last length.
    last_only = (call.transform, call.inverse) == ("c2r", True) and s is not None and len(s) == 1
    if call.ndim is not None:
        named = list(chosen_axes(rank, call.ndim, named))
    elif named is None:
        count = rank if s is None else len(s)
        if count > rank:
            raise InputError(f"shape requires more axes than are present: {s} for {given}")
        named = list(range(rank - count, rank))
    if any(not -rank <= axis < rank for axis in named):
        raise InputError(f"axes exceeds dimensionality of input: {named} for the shape {given}")
    axes = tuple(axis % rank for axis in named)
    if len(set(axes)) < len(axes):
        raise InputError(f"all axes must be unique, and {named} name one twice")
    s = [-1] * len(axes) if s is None else [-1] * (len(axes) - 1) * last_only + s
    if axes and len(s) != len(axes):
        raise InputError("when given, axes and shape arguments have to be of the same length")
    return axes, [given[axis] if n == -1 else n for axis, n in zip(axes, s, strict=False)]


def _type(call: Call, lengths: Sequence[int]) -> str:
    number = whole_number("type", call.type)
    if not 1 <= number <= 4:
        raise InputError(f"invalid {call.transform.upper()} type {number}: choose from 1 to 4")
    if (call.transform, number) == ("dct", 1) and 1 in lengths:
        raise TooShortError("a DCT of type 1 needs at least 2 points along each axis")
    return str(number)


def _is_orthogonal(call: Call) -> bool:
    return bool(call.norm == "ortho" if call.orthogonalize is None else call.orthogonalize)


def whole_number(name: str, value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise InputTypeError(f"`{name}` must be a whole number, not {value!r}") from None


def whole_numbers(name: str, value: Any) -> list[int] | None:
    if value is None:
        return None
    try:
        return [*map(operator.index, value if np.iterable(value) else [value])]
    except TypeError:
        raise InputError(f"{name} must be a scalar or iterable of integers: {value!r}") from None
