"""Roots of unity, and the one buffer that holds all of a plan's tables."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clbench.base.integers import ceil_div
from clbench.base.own_scipy import own_scipy
from clbench.opencl.arrays.layout import COMPLEX_DTYPES

_ALIGNMENT = 128  # a cache line on any device
TAU = 8 * np.arctan(np.longdouble(1))


def precise_roots(exponents: NDArray[Any], n: int, real: type[Any] = np.longdouble) -> Any:
    """exp(-2 pi i exponents / n), right to the last place of `real`."""
    # Whole quarter turns are exact, so the angle that is left is small and rounds little.
    quarters, rest = np.divmod(4 * (exponents % n) + n // 2, n)
    angle = (rest - n // 2).astype(real) * real(TAU / (4 * n))
    return (np.cos(angle) - 1j * np.sin(angle)) * np.array([1, -1j, -1, 1j])[quarters % 4]


def precise_spectrum(sequence: NDArray[Any]) -> Any:
    """Its transform over its length, in its own precision. NumPy 1 has none in long double."""
    import scipy.fft  # slow to import, and few lengths need it

    with own_scipy():
        return scipy.fft.fft(sequence, norm="forward")


class Arrangement(NamedTuple):
    """Where a kernel looks for the entries of a filter's spectrum, in elements."""

    digits: tuple[
        tuple[int, int], ...
    ]  # the base and the stride of each digit of a column's number
    rows: int
    pitch: int  # from row to row
    size: int  # from table to table


class Tables:
    """Hands out each table's place at once, and computes the contents only when asked."""

    def __init__(self, precision: str) -> None:
        self.precision = precision
        self.dtype = COMPLEX_DTYPES[precision]
        self.nbytes = 0
        # Tables are worked out in more precision than they are stored in.
        self.wider: type[Any] = np.float64 if precision == "single" else np.longdouble
        self._entries: dict[Hashable, tuple[int, np.dtype[Any], Callable[[], NDArray[Any]]]] = {}

    def place(
        self, key: Hashable, size: int, make: Callable[[], NDArray[Any]], dtype: Any = None
    ) -> int:
        """The byte offset of a table of `size` entries, complex unless told."""
        if key not in self._entries:
            stored = np.dtype(dtype or self.dtype)
            self._entries[key] = (self.nbytes, stored, make)
            self.nbytes += ceil_div(size * stored.itemsize, _ALIGNMENT) * _ALIGNMENT
        return self._entries[key][0]

    def roots(self, n: int, columns: range, rows: range | tuple[int, ...] = (1,)) -> int:
        """The offset of a matrix of the n-th root of unity to the power row x column."""

        def values() -> Any:
            powers = np.outer(
                np.array(rows, int), np.arange(columns.start, columns.stop, columns.step)
            )
            return precise_roots(powers, n, self.wider)

        return self.place(("roots", n, rows, columns), len(rows) * len(columns), values)

    def constants(self, values: NDArray[np.int64]) -> int:
        """The offset of a table of these whole numbers."""
        return self.place(values.tobytes(), values.size, lambda: values, np.uint32)

    @cached_property
    def contents(self) -> NDArray[np.uint8]:
        blob = np.zeros(max(self.nbytes, 1), np.uint8)
        for offset, dtype, make in self._entries.values():
            data = np.ascontiguousarray(make(), dtype).reshape(-1).view(np.uint8)
            blob[offset : offset + data.size] = data
        return blob
