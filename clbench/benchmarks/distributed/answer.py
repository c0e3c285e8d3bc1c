"""An input and its transform, of which a rank can compute any portion by itself.

The transform of an outer product of vectors is the outer product of their transforms. A sum of a
few such products of noise has energy at every point and every frequency, and no two portions alike.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clbench.distributed.boxes import Portion
from clbench.distributed.memory import Planes
from clbench.fft.model.problem import Geometry

_TERMS = 4
_PIECE = 2**16  # elements that are computed at once


class Deviation(NamedTuple):
    """Of one portion. Those of all portions add up, but for `worst`."""

    squares: float  # of the errors
    energy: float  # of the right values
    elements: int
    worst: float  # the largest squared error


class Products(NamedTuple):
    """An array in double precision."""

    factors: list[NDArray[Any]]  # for each axis, a vector for each term

    def scaled(self, gain: float) -> "Products":
        return Products([self.factors[0] * gain, *self.factors[1:]])

    def fill(self, portion: Portion, planes: Planes) -> None:
        for rows, parts in self._pieces(portion, len(planes)):
            for plane, part in zip(planes, parts, strict=True):
                plane[rows] = part

    def deviation(self, portion: Portion, planes: Planes) -> Deviation:
        squares = energy = worst = 0.0
        for rows, parts in self._pieces(portion, len(planes)):
            pairs = zip(planes, parts, strict=True)
            errors = np.sum([_squared(plane[rows] - part) for plane, part in pairs], axis=0)
            squares, worst = squares + errors.sum(), max(worst, errors.max())
            energy += sum(_squared(part).sum() for part in parts)
        return Deviation(squares, energy, portion.size, worst)

    def _pieces(self, portion: Portion, planes: int) -> Iterator[tuple[slice, Planes]]:
        first, *others = (self.factors[axis][:, portion.box[axis]] for axis in portion.order)
        inner = others[0] if len(others) == 1 else np.einsum("ta,tb->tab", *others)
        height = max(1, _PIECE // inner[0].size)
        for top in range(0, first.shape[1], height):
            rows = slice(top, top + height)
            # Not a matrix product, for which each rank would start BLAS's threads on every core.
            values = np.einsum("ta,t...->a...", first[:, rows], inner)
            yield rows, [values] if planes == 1 else [values.real, values.imag]


def _squared(values: NDArray[Any]) -> NDArray[Any]:
    with np.errstate(over="ignore"):
        squares: NDArray[Any] = values.real**2 + values.imag**2
    return squares


def question_and_answer(whole: Geometry, seed: int) -> tuple[Products, Products]:
    """An input with an RMS of about 1, and its unscaled transform."""
    rng, is_real = np.random.default_rng(seed), whole.transform != "c2c"

    def noise(length: int) -> NDArray[Any]:
        real, imag = (rng.standard_normal((_TERMS, length)) for _ in range(2))
        return real if is_real else (real + 1j * imag) / math.sqrt(2)

    signal = Products([*map(noise, whole.shape)]).scaled(1 / math.sqrt(_TERMS))
    spectrum = Products([np.fft.fft(factor) for factor in signal.factors])
    if not whole.inverse:
        return signal, spectrum
    root = math.sqrt(whole.points)
    return spectrum.scaled(1 / root), signal.scaled(root)
