"""The three layouts and two precisions on the host side. `kernels/layout.cl` is the other side."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from clbench.base.errors import InputError
from clbench.base.integers import ceil_div

LAYOUTS = ("interleaved", "planar", "blocked")
BLOCK = 32  # elements in a block of the blocked layout
ALIGNMENT = 16  # of a complex number in double precision, which is all that the kernels need

REAL_DTYPES: dict[str, np.dtype[Any]] = {"single": np.dtype("f4"), "double": np.dtype("f8")}
COMPLEX_DTYPES: dict[str, np.dtype[Any]] = {"single": np.dtype("c8"), "double": np.dtype("c16")}
# For storage alone: the FFT computes in one of the precisions above.
NARROW_DTYPES = tuple(map(np.dtype, ("f2", "i1", "u1", "i2", "u2")))


def check_layout(layout: str) -> None:
    if layout not in LAYOUTS:
        raise InputError(f"unknown layout {layout!r}: choose from {', '.join(LAYOUTS)}")


def precision_of(dtype: DTypeLike) -> str:
    for precision in REAL_DTYPES:
        if np.dtype(dtype) in (REAL_DTYPES[precision], COMPLEX_DTYPES[precision]):
            return precision
    raise InputError(
        f"dtype {np.dtype(dtype)} is not supported: use complex64, complex128, float32 or float64"
    )


def buffer_sizes(size: int, dtype: DTypeLike, layout: str) -> tuple[int, ...]:
    """The bytes in each buffer of an array of `size` elements. Real arrays have one buffer."""
    dtype = np.dtype(dtype)
    if dtype.kind != "c" or layout == "interleaved":
        return (size * dtype.itemsize,)
    if layout == "planar":
        return (size * dtype.itemsize // 2,) * 2
    return (ceil_div(size, BLOCK) * BLOCK * dtype.itemsize,)


def pack(real: NDArray[Any], imag: NDArray[Any], layout: str) -> list[NDArray[Any]]:
    """What each buffer holds, given the real and imaginary parts."""
    if layout == "planar":
        return [np.ascontiguousarray(real).reshape(-1), np.ascontiguousarray(imag).reshape(-1)]
    run = 1 if layout == "interleaved" else BLOCK
    whole, rest = divmod(real.size, run)
    packed = np.zeros((whole + bool(rest), 2, run), real.dtype)
    for part, plane in enumerate((real.reshape(-1), imag.reshape(-1))):
        packed[:whole, part] = plane[: whole * run].reshape(whole, run)
        packed[whole:, part, :rest] = plane[whole * run :]
    return [packed.reshape(-1)]


def unpack(
    contents: Sequence[NDArray[Any]], size: int, layout: str
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The flat real and imaginary parts, given what each buffer holds."""
    if layout == "planar":
        return contents[0], contents[1]
    packed = contents[0].reshape(-1, 2, 1 if layout == "interleaved" else BLOCK)
    return packed[:, 0].flatten()[:size], packed[:, 1].flatten()[:size]
