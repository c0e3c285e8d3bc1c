"""The inputs of `clbench check`. Each shows faults that the others hide."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from clbench.benchmarks.fft import data, exact
from clbench.benchmarks.fft.data import Data
from clbench.benchmarks.fft.work import Work
from clbench.fft.model.kinds import KINDS
from clbench.fft.model.problem import Problem
from clbench.measure.spaces.tiles import scalars

_Array = NDArray[Any]

# Sums of it are exact. With a long mantissa, the plain sum that right libraries use for a short
# prime would round the same way at each term.
_CONSTANT = 0.75 - 0.625j
_MEAN = 1000.0
_OCTAVES = 20  # above and below 1, which is past the range of half precision on both sides


def _level(rng: Generator) -> complex:
    """Neither part is near zero or has a short mantissa."""
    return complex(*rng.uniform(0.5, 1, 2))


def _along_axes(problem: Problem, line: Callable[[int], _Array]) -> _Array:
    """The outer product of a line for each transformed axis."""
    lines = (line(n) if axis in problem.axes else [1] for axis, n in enumerate(problem.shape))
    return np.asarray(reduce(np.multiply.outer, lines))


def _impulse(noise: _Array, problem: Problem, rng: Generator) -> _Array:
    """All results are equally large, and each is a product of twiddles."""

    def line(length: int) -> _Array:
        return np.asarray(np.arange(length) == min(rng.integers(length) | 1, length - 1))

    return _level(rng) * _along_axes(problem, line)


def _tones(noise: _Array, problem: Problem, rng: Generator) -> _Array:
    """Two fall on a frequency of the transform and one between. Their sums grow without a break."""

    def line(offset: float) -> Callable[[int], _Array]:
        return lambda n: np.exp(2j * np.pi * (rng.integers(n) + offset) / n * np.arange(n))

    return np.asarray(sum(_level(rng) * _along_axes(problem, line(at)) for at in (0, 0, 0.37)))


def _wide_range(noise: _Array, problem: Problem, rng: Generator) -> _Array:
    octaves = rng.integers(-_OCTAVES, _OCTAVES + 1, noise.shape, np.int8)
    octaves.flat[rng.integers(octaves.size)] = _OCTAVES  # a short signal might have no large value
    return np.asarray(noise * np.exp2(octaves, dtype=np.float32))


SIGNALS: dict[str, Callable[[_Array, Problem, Generator], Any]] = {
    "noise": lambda noise, problem, rng: noise,
    "impulse": _impulse,
    "tones": _tones,
    "constant": lambda noise, problem, rng: _CONSTANT,
    "large mean": lambda noise, problem, rng: noise + _MEAN * _level(rng),
    "wide range": _wide_range,
}


@dataclass(frozen=True)
class SignalWork(Work):
    """The transform of one signal. The entries of the batch are distinct multiples of it."""

    signal: str
    back: bool  # whether the input is the signal's spectrum

    @property
    def data_key(self) -> Hashable:
        return self.signal, self.back, super().data_key

    def data(self, seed: int) -> Data:
        problem = self.with_batch(1).problem
        make = partial(self._spectrum if self.back else self._samples, problem, seed)
        return data.tiled(problem, 1, make, partial(exact.transform, problem))

    def _samples(self, problem: Problem, seed: int) -> _Array:
        samples = data.random_input(problem, 1, seed)
        made = SIGNALS[self.signal](samples, problem, np.random.default_rng([seed, *problem.shape]))
        samples[...] = made if samples.dtype.kind == "c" else np.real(made)
        return samples

    def _spectrum(self, inverse: Problem, seed: int) -> _Array:
        """It is the right one and not the library's own, so a fault lies in one direction."""
        forward = replace(inverse, transform=KINDS[inverse.transform].inverse, direction="forward")
        spectrum = exact.transform(forward, self._samples(forward, seed)).values
        scalars(spectrum)[...] /= math.sqrt(forward.points)  # keeps squared errors in range
        if inverse.transform == "c2r":
            data.make_hermitian(spectrum, inverse)
        return spectrum
