"""The inputs of `clbench check`. Each shows faults that the others hide."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from clbench.benchmarks.fft import data, exact, precise
from clbench.benchmarks.fft.data import Data
from clbench.benchmarks.fft.parking import input_and_result
from clbench.benchmarks.fft.work import Work
from clbench.fft.model.kinds import KINDS
from clbench.fft.model.problem import Problem
from clbench.measure.spaces.tiles import scalars

_Array = NDArray[Any]
_Block = tuple[slice, ...]
_Signal = Callable[[_Block], Any]  # a block at a time, as the whole is too large in double

# Sums of it are exact. With a long mantissa, the plain sum that right libraries use for a short
# prime would round the same way at each term.
_CONSTANT = 0.75 - 0.625j
_MEAN = 1000.0
_OCTAVES = 20  # above and below 1, which is past the range of half precision on both sides


def _level(rng: Generator) -> complex:
    """Neither part is near zero or has a short mantissa."""
    return complex(*rng.uniform(0.5, 1, 2))


def _along_axes(problem: Problem, rng: Generator, line: Callable[..., _Array]) -> _Signal:
    """A level times the outer product of `line(positions, length, place)` along the axes."""
    level = _level(rng)
    places = {axis: rng.integers(problem.shape[axis]) for axis in problem.axes}

    def signal(block: _Block) -> Any:
        lines = (
            line(np.arange(*span.indices(n)), n, places[axis]) if axis in places else [1]
            for axis, (span, n) in enumerate(zip(block, problem.shape, strict=True))
        )
        return level * np.asarray(reduce(np.multiply.outer, lines))

    return signal


def _impulse(noise: _Array, problem: Problem, rng: Generator) -> _Signal:
    """All results are equally large, and each is a product of twiddles."""
    return _along_axes(problem, rng, lambda j, n, place: j == min(place | 1, n - 1))


def _tones(noise: _Array, problem: Problem, rng: Generator) -> _Signal:
    """Two fall on a frequency of the transform and one between. Their sums grow without a break."""

    def line(offset: float) -> Callable[..., _Array]:
        return lambda j, n, place: np.exp(2j * np.pi * (place + offset) / n * j)

    tones = [_along_axes(problem, rng, line(offset)) for offset in (0, 0, 0.37)]
    return lambda block: sum(tone(block) for tone in tones)


def _large_mean(noise: _Array, problem: Problem, rng: Generator) -> _Signal:
    mean = _MEAN * _level(rng)
    return lambda block: noise[block] + mean


def _wide_range(noise: _Array, problem: Problem, rng: Generator) -> _Signal:
    octaves = rng.integers(-_OCTAVES, _OCTAVES + 1, noise.shape, np.int8)
    octaves.flat[rng.integers(octaves.size)] = _OCTAVES  # a short signal might have no large value
    return lambda block: noise[block] * np.exp2(octaves[block], dtype=np.float32)


SIGNALS: dict[str, Callable[[_Array, Problem, Generator], _Signal]] = {
    "noise": lambda noise, problem, rng: lambda block: noise[block],
    "impulse": _impulse,
    "tones": _tones,
    "constant": lambda noise, problem, rng: lambda block: _CONSTANT,
    "large mean": _large_mean,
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

    @property
    def workspace(self) -> int:
        return max(super().workspace, data.workspace(self._forward, 1) if self.back else 0)

    @property
    def _forward(self) -> Problem:
        """The one transform that this one undoes."""
        one = self.with_batch(1).problem
        return replace(one, transform=KINDS[one.transform].inverse, direction="forward")

    def data(self, seed: int) -> Data:
        problem = self.with_batch(1).problem
        make = partial(self._spectrum if self.back else self._samples, problem, seed)
        return data.tiled(problem, 1, make, partial(exact.transform, problem))

    def _samples(self, problem: Problem, seed: int) -> _Array:
        samples = data.random_input(problem, 1, seed)
        rng = np.random.default_rng([seed, *problem.shape])
        signal = SIGNALS[self.signal](samples, problem, rng)
        for block in precise.pieces((*samples.shape, 1)):  # lines of one, so that any axis is cut
            samples[block] = signal(block) if samples.dtype.kind == "c" else np.real(signal(block))
        return samples

    def _spectrum(self, inverse: Problem, seed: int) -> _Array:
        """It is the right one and not the library's own, so a fault lies in one direction."""
        forward = self._forward
        spectrum = input_and_result(
            partial(self._samples, forward, seed),
            lambda samples: exact.transform(forward, samples).values,
            data.workspace(forward, 1),
        )[1]
        scalars(spectrum)[...] /= math.sqrt(forward.points)  # keeps squared errors in range
        if inverse.transform == "c2r":
            data.make_hermitian(spectrum, inverse)
        return spectrum
