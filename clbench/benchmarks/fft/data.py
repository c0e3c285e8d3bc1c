"""An FFT's input and its right output, as tiles. Backends and rounds share them."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from clbench.benchmarks.fft import exact, precise, reference
from clbench.benchmarks.fft.parking import input_and_result
from clbench.fft.model.kinds import KINDS, REAL_DIRECTIONS, TRIGONOMETRIC
from clbench.fft.model.problem import Problem
from clbench.measure.spaces.tiles import Tiles, distinct_factors, energies, period_for, scalars

# Up to this many elements in all, the distinct transforms are independent random data. Past it,
# they are multiples of one transform, which makes the reference several times cheaper.
_INDEPENDENT_ELEMENTS = 2**18
_KEPT_BYTES = 2**29


@dataclass(frozen=True)
class Data:
    input: Tiles
    output: Tiles

    def scaled(self, scale: float) -> "Data":
        """For a transform that scales its result. The comparison then rounds once itself."""
        factors = tuple(scale * factor for factor in self.output.factors)
        return Data(self.input, replace(self.output, factors=factors))


class DataCache(LRUCache[Hashable, Data]):
    """The latest problems' data: always the last one, and more while they fit."""

    def __init__(self) -> None:
        super().__init__(math.inf, lambda data: data.input.nbytes + data.output.nbytes)

    def made(self, key: Hashable, needed: int, make: Callable[[], Data]) -> Data:
        if key not in self:
            while self and self.currsize + needed > _KEPT_BYTES:  # first, to leave it the room
                self.popitem()
            self[key] = make()
        return self[key]


def key_of(problem: Problem) -> Problem:
    return replace(reference.canonical(problem), in_place=_is_packed(problem))


def _is_packed(problem: Problem) -> bool:
    return problem.in_place and problem.transform in REAL_DIRECTIONS


def _period(problem: Problem) -> int:
    return period_for((*problem.shape[1:], *problem.complex_shape[1:]))


def distinct_rows(problem: Problem) -> int:
    """For work that cannot scale one row: its input has a narrow range, or it is not linear."""
    return min(_period(problem), problem.shape[0])


def distinct(rows: NDArray[Any], residues: NDArray[Any] | None = None) -> Tiles:
    count = len(rows)
    remainders = None if residues is None else residues.reshape(count, -1)
    return Tiles(rows.reshape(count, -1), (1.0,) * count, energies(rows), remainders)


def rows_and_factors(problem: Problem) -> tuple[int, tuple[float, ...]]:
    period = _period(problem)
    if period * math.prod(problem.shape[1:]) <= _INDEPENDENT_ELEMENTS:
        return period, (1.0,) * period
    return 1, distinct_factors(period)


def row_bytes(problem: Problem) -> int:
    """The most that one array of the tiles takes."""
    rows, _ = rows_and_factors(problem)
    dtype = problem.real_dtype if problem.transform in TRIGONOMETRIC else problem.complex_dtype
    return rows * math.prod(problem.complex_shape[1:]) * dtype.itemsize


def workspace(problem: Problem, rows: int) -> int:
    """That of the reference of so many distinct transforms."""
    return exact.workspace(replace(problem, shape=(rows, *problem.shape[1:])))


def make_data(problem: Problem, seed: int) -> Data:
    rows, _ = rows_and_factors(problem)
    noise = partial(random_input, problem, rows, seed)
    return tiled(problem, rows, noise, partial(reference.reference, problem, seed=seed))


def tiled(
    problem: Problem,
    rows: int,
    make: Callable[[], NDArray[Any]],
    transform: Callable[[NDArray[Any]], tuple[NDArray[Any], NDArray[Any]]],
) -> Data:
    """`make` gives a row for each distinct transform, or one row of which all are multiples.

    Padding the input copies it, so that is done before the other two arrays exist.
    """
    pads_input = _is_packed(problem) and problem.transform == "r2c"
    samples = precise.along(problem.axes[-1], slice(problem.lengths[-1])) if pads_input else ...
    given, (values, residues) = input_and_result(
        lambda: _padded(make(), problem) if pads_input else make(),
        lambda given: transform(given[samples]),
        workspace(problem, rows),
    )
    pads_output = _is_packed(problem) and not pads_input
    padding = precise.along(problem.axes[-1], slice(problem.lengths[-1], None))
    if pads_output:
        values[padding] = residues[padding] = 0
    in_energies, out_energies, filled = energies(given), energies(values), 1.0
    if pads_input:
        given = _pack(given, problem)
    if pads_output:
        values[padding] = math.nan
        values, residues = _pack(values, problem), _pack(residues, problem)
        filled = math.prod(problem.shape) / (2 * math.prod(problem.complex_shape))
    factors = (1.0,) * rows if rows > 1 else distinct_factors(_period(problem))
    return Data(
        Tiles(given.reshape(rows, -1), factors, in_energies),
        Tiles(values.reshape(rows, -1), factors, out_energies, residues.reshape(rows, -1), filled),
    )


def random_input(problem: Problem, rows: int, seed: int) -> NDArray[Any]:
    """Uniform in (-1, 1), with full mantissas, so that no early butterfly is exact."""
    if KINDS[problem.transform].real_input:
        data = np.empty((rows, *problem.shape[1:]), problem.real_dtype)
    else:
        data = np.empty((rows, *problem.complex_shape[1:]), problem.complex_dtype)
    flat = scalars(data)
    np.random.default_rng([seed % 2**64, *problem.shape[1:]]).random(dtype=flat.dtype, out=flat)
    flat -= 0.5
    flat *= 1.9
    if problem.transform == "c2r":
        make_hermitian(data, problem)
    return data


def make_hermitian(spectrum: NDArray[Any], problem: Problem) -> None:
    """Libraries disagree on a half spectrum that no real signal has, so make it exactly one."""
    *others, halved = problem.axes
    length = problem.shape[halved]
    for frequency in {0, length // 2} if length % 2 == 0 else {0}:
        plane = spectrum[(slice(None),) * halved + (frequency,)]
        mirrored = plane.conj()
        for axis in others:
            mirrored = np.roll(np.flip(mirrored, axis), 1, axis)
        plane += mirrored
        plane /= 2


def _padded(samples: NDArray[Any], problem: Problem) -> NDArray[Any]:
    """With as many real numbers as their spectrum has."""
    halved, widths = problem.axes[-1], [(0, 0)] * samples.ndim
    widths[halved] = 0, 2 * problem.complex_shape[halved] - samples.shape[halved]
    return np.pad(samples, widths)


def _pack(padded: NDArray[Any], problem: Problem) -> NDArray[Any]:
    """In the same memory, as they lie in the complex array of an in-place transform."""
    inner = math.prod(padded.shape[problem.axes[-1] + 1 :])
    pairs = padded.reshape(-1, 2 * inner)
    for span in precise.spans(len(pairs), pairs.size) if inner > 1 else ():
        _interleave(pairs[span].reshape(-1), inner)
    points = padded.reshape(-1).view(np.result_type(padded, np.complex64))
    return points.reshape(len(padded), *problem.complex_shape[1:])


def _interleave(pairs: NDArray[Any], length: int) -> None:
    """Pairs of runs of this length, in place. Runs that are longer than a piece come as one pair.

    Their halves a b and c d are put in the order a c b d, which makes two shorter pairs.
    """
    if length <= precise.PIECE:
        pairs.reshape(-1, length, 2)[...] = pairs.reshape(-1, 2, length).swapaxes(1, 2).copy()
        return
    half = length // 2
    b, c, new_b = pairs[half:], pairs[length:], pairs[2 * half :]
    last = pairs[length - 1]  # of an odd length, b and d have one number more
    for span in precise.spans(half, half):
        b[span], new_b[span] = c[span], b[span].copy()
    new_b[length - half - 1] = last
    _interleave(pairs[: 2 * half], half)
    _interleave(new_b, length - half)
