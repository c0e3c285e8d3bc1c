"""Arrays of a reference, which are read and written in a higher precision, a piece at a time."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clbench.measure.host import usable_cores

# Where long double is only double, as on Windows and Apple Silicon, so is the reference.
WIDER: dict[str, np.dtype[Any]] = {
    "single": np.dtype(np.float64),
    "double": np.dtype(np.longdouble),
}
PIECE = 2**17  # elements that a thread takes at once

_Array = NDArray[Any]


class Split(NamedTuple):
    """Precise numbers, each as its rounded value plus what the rounding took off, in single."""

    values: _Array
    residues: _Array

    def viewed(self, view: Callable[[_Array], _Array]) -> "Split":
        return Split(view(self.values), view(self.residues))

    def read(self, index: Any, precision: str) -> _Array:
        wide = np.result_type(self.values, WIDER[precision])
        return np.asarray(np.add(self.values[index], self.residues[index], dtype=wide))

    def write(self, index: Any, precise: _Array) -> None:
        self.values[index] = precise
        precise -= self.values[index]
        self.residues[index] = precise


class InParts(NamedTuple):
    """Precise complex numbers, whose real and imaginary parts lie apart."""

    real: Split
    imag: Split

    @property
    def values(self) -> _Array:
        """An array of the same shape."""
        return self.real.values

    def viewed(self, view: Callable[[_Array], _Array]) -> "InParts":
        return InParts(self.real.viewed(view), self.imag.viewed(view))

    def read(self, index: Any, precision: str) -> _Array:
        return self.real.read(index, precision) + 1j * self.imag.read(index, precision)

    def write(self, index: Any, precise: _Array) -> None:
        self.real.write(index, precise.real)
        self.imag.write(index, precise.imag)


class Weighted(NamedTuple):
    """An input times any window. Where both are seen as complex, each part has its own weight."""

    values: _Array
    window: _Array | None = None

    def viewed(self, view: Callable[[_Array], _Array]) -> "Weighted":
        return Weighted(view(self.values), None if self.window is None else view(self.window))

    def read(self, index: Any, precision: str) -> _Array:
        wide: _Array = self.values[index].astype(np.result_type(self.values, WIDER[precision]))
        if self.window is not None and self.window.dtype.kind == "c":
            wide.real *= self.window[index].real
            wide.imag *= self.window[index].imag
        elif self.window is not None:
            wide *= self.window[index]
        return wide


Result = Split | InParts
Source = Result | Weighted


def zeros(shape: tuple[int, ...], dtype: np.dtype[Any]) -> Split:
    return Split(np.zeros(shape, dtype), np.zeros(shape, "c8" if dtype.kind == "c" else "f4"))


def along(axis: int, index: Any) -> tuple[Any, ...]:
    return (*[slice(None)] * axis, index)


def in_threads(function: Callable[[Any], None], pieces: Iterable[Any]) -> None:
    with ThreadPoolExecutor(usable_cores()) as pool:  # NumPy and SciPy release the GIL
        list(pool.map(function, pieces))


def pieces(shape: tuple[int, ...]) -> Iterator[tuple[slice, ...]]:
    """Blocks of whole lines along the last axis, in C order."""
    lines, slices = max(1, PIECE // shape[-1]), []
    for length in reversed(shape[:-1]):
        slices.append([slice(start, start + lines) for start in range(0, length, lines)])
        lines = max(1, lines // length)
    return itertools.product(*reversed(slices))


def spans(length: int, size: int) -> list[slice]:
    """Pieces along an axis of this length, in an array of this size."""
    step = max(1, PIECE * length // size)
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]
