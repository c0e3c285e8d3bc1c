"""The checks of arguments that the functions, `Plan` and `Convolution` share."""

import operator
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from clbench.base.errors import InputError, UnsupportedError
from clbench.fft.model.kinds import KINDS
from clbench.fft.model.problem import Geometry
from clbench.fft.model.transforms import Transform, transform_of
from clbench.opencl.arrays.layout import COMPLEX_DTYPES, NARROW_DTYPES, REAL_DTYPES

_PRECISIONS = {"e": "single", "f": "single", "F": "single", "d": "double", "D": "double"}


# Where SciPy raises another class than ValueError, ours is of that class too.
class AxisError(InputError, IndexError): ...


class InputTypeError(InputError, TypeError): ...


class NoPlanError(InputError, NotImplementedError): ...


class TooShortError(InputError, RuntimeError): ...


def checked_transform(asked: Geometry, orthogonal: bool = False) -> Transform:
    if 0 in map(KINDS[asked.transform].period, asked.lengths):
        raise TooShortError("a DCT of type 1 needs at least 2 points along each axis")
    return transform_of(asked, orthogonal=orthogonal)


def check_choice(what: str, value: object, choices: Iterable[str]) -> None:
    if value not in [*choices]:
        raise InputError(f"unknown {what} {value!r}: choose from {', '.join(choices)}")


def chosen_axes(rank: int, ndim: Any, axes: Any, may_be_empty: bool = False) -> tuple[int, ...]:
    """The axes that `ndim` or `axes` name, counted from 0. Neither means all."""
    if ndim is not None and axes is not None:
        raise InputError("give `ndim` or `axes`, not both")
    if (named := whole_numbers("axes", axes)) is None:
        count = rank if ndim is None else whole_number("ndim", ndim)
        if not (0 if may_be_empty else 1) <= count <= rank:
            raise InputError(f"cannot transform {count} axes of an array that has {rank}")
        return tuple(range(rank - count, rank))
    if not (named or may_be_empty):
        raise InputError("when provided, axes cannot be empty")
    if any(not -rank <= axis < rank for axis in named):
        raise InputError(f"axes exceeds dimensionality of input: {named}, and it has {rank} axes")
    if len(found := tuple(axis % rank for axis in named)) > len(set(found)):
        raise InputError(f"all axes must be unique, and {named} name one twice")
    return found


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


def precision_for(dtype: np.dtype[Any], out_dtype: np.dtype[Any] | None) -> str:
    if not dtype.isnative:
        raise InputError(f"the input is {dtype.str}: swap its bytes before it goes to the device")
    if dtype.kind in "biu":
        return "single" if out_dtype is not None and out_dtype.char in "fF" else "double"
    if dtype.char not in _PRECISIONS:
        raise UnsupportedError(f"the input is {dtype}, which OpenCL devices do not have")
    return _PRECISIONS[dtype.char]


def as_numbers(x: Any, name: str = "the input") -> NDArray[Any]:
    """An array with one of NumPy's own types of number, in this machine's byte order."""
    try:
        array = np.asarray(x)
        dtype = array.dtype.newbyteorder("=") if array.dtype.kind in "biufc" else np.float64
        return array.astype(dtype, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} is no array of numbers: {error}") from None


def storage_type(
    name: str, given: DTypeLike | None, precision: str, is_real: bool
) -> np.dtype[Any]:
    """Of the `input_dtype` or the `output_dtype`, at a real or a complex end of a transform."""
    own = (REAL_DTYPES if is_real else COMPLEX_DTYPES)[precision]
    narrow = NARROW_DTYPES if name == "input_dtype" else (np.dtype(np.float16),)
    pairs = [] if is_real else [np.dtype((part, 2)) for part in narrow]
    choices = dict.fromkeys([own, REAL_DTYPES[precision], *narrow, *pairs])
    try:
        dtype = own if given is None else np.dtype(given)
    except TypeError:
        raise InputError(f"`{name}` is no dtype: {given!r}") from None
    if dtype not in choices:
        listed = ", ".join(map(_shown, choices))
        raise InputError(f"`{name}` cannot be {_shown(dtype)} here: choose from {listed}")
    return dtype


def _shown(dtype: np.dtype[Any]) -> str:
    return f"({dtype.base}, {dtype.shape[0]})" if len(dtype.shape) == 1 else str(dtype)
