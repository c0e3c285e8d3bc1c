"""OpenCL C's scalar types in NumPy's terms."""

from typing import Any

import numpy as np

from clbench.base.errors import InputError

C_TYPES: dict[str, np.dtype[Any]] = {
    name: np.dtype(code)
    for name, code in {
        "char": "i1",
        "uchar": "u1",
        "short": "i2",
        "ushort": "u2",
        "int": "i4",
        "uint": "u4",
        "long": "i8",
        "ulong": "u8",
        "float": "f4",
        "double": "f8",
    }.items()
}


def c_name(dtype: np.dtype[Any]) -> str:
    if dtype.kind == "c":
        return f"complex {c_name(np.finfo(dtype).dtype)}"
    return next((name for name, known in C_TYPES.items() if known == dtype), str(dtype))


def as_scalar(value: Any, dtype: np.dtype[Any]) -> Any:
    """A Python number as this type. It may be rounded, but never wrapped or cut off."""
    if isinstance(value, complex) and dtype.kind != "c":
        fits = False
    elif dtype.kind in "iu":
        fits = np.iinfo(dtype).min <= value <= np.iinfo(dtype).max and value == int(value)
    else:
        fits = not float(np.finfo(dtype).max) < abs(value) < np.inf
    if not fits:
        raise InputError(f"{value} does not fit the type {c_name(dtype)}")
    return dtype.type(value)
