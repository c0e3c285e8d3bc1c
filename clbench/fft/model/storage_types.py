"""The types of number that the library takes from the host, and those that a plan can store."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from clbench.base.errors import InputError
from clbench.opencl.arrays.layout import COMPLEX_DTYPES, NARROW_DTYPES, REAL_DTYPES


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
