"""References that are too large to make at once, made for one comb of frequencies at a time.

Of a transform of P points, comb c of C has the frequencies c, c + C, c + 2 C and so on. They are
the transform of P / C points: the samples, each turned by frequency c, folded into that length.
Every comb reads the whole input, so there are only as many as the memory calls for.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.base.integers import ceil_div, is_smooth
from clbench.benchmarks.fft import precise
from clbench.benchmarks.fft.precise import WIDER, Source, Split, Weighted, along
from clbench.fft.model.convolution import Extent
from clbench.fft.model.kinds import KINDS
from clbench.fft.model.problem import Problem
from clbench.fft.model.tables import precise_roots
from clbench.measure.host import usable_cores
from clbench.opencl.arrays.layout import precision_of
from clbench.opencl.arrays.strides import Shape

_COMB = 2**21  # points that are transformed at once, or more if the input's room holds them
_COPIES = 7  # of a comb: the workspace has up to six, and the threads' pieces need room too

_Array = NDArray[Any]
_Reader = Callable[[slice], _Array]  # gives a span of positions along the axis that is folded


def transform(problem: Problem, src: Source, dst: Split) -> None:
    """Any transform, in combs along its longest axis, by the sums that define its kind."""
    sums = _Sums(problem, src, dst)
    count, width = _combs_and_width(problem)
    by = sums.by_combs if count * width == sums.period else sums.by_chirps
    for comb in range(count):
        by(comb, count, width)


def workspace(problem: Problem) -> int:
    """A comb, its spectrum and that of the chirp, and SciPy's buffer and twiddles."""
    lines = math.prod(problem.shape) // max(problem.lengths)
    width = _combs_and_width(problem)[1]
    pieces = 8 * usable_cores() * precise.PIECE
    return 2 * WIDER[problem.precision].itemsize * ((3 * lines + 3) * width + pieces)


def _combs_and_width(problem: Problem) -> tuple[int, int]:
    from scipy.fft import next_fast_len

    length = max(problem.lengths)
    lines, period = math.prod(problem.shape) // length, KINDS[problem.transform].period(length)
    dtype = problem.complex_dtype if problem.transform == "c2c" else problem.real_dtype
    wanted = partial(_wanted, math.prod(problem.shape), dtype)
    if is_smooth(period):
        fewest = min(period, wanted(lines * period))
        count = next(n for n in range(fewest, period + 1) if period % n == 0)
        return count, period // count
    count = wanted(2 * lines * length)
    return count, next_fast_len(ceil_div(2 * length + 3, count))  # more than any period


def _wanted(samples: int, dtype: np.dtype[Any], points: int) -> int:
    """The combs for so many points, whose workspace must fit in the room of these samples."""
    whole = _COPIES * 2 * WIDER[precision_of(dtype)].itemsize * points
    return min(ceil_div(whole, samples * dtype.itemsize), ceil_div(points, _COMB))


class _Sums:
    """Result k is the sum over j of x[j] exp(-2 pi i (2 j + a) (2 k + b) / (4 period)).

    All stays complex until it is stored, so the other axes can be transformed within each comb.
    """

    def __init__(self, problem: Problem, src: Source, dst: Split) -> None:
        self._problem, self._kind = problem, KINDS[problem.transform]
        self._axis = axis = max(problem.axes, key=problem.shape.__getitem__)
        self._src, self._dst = src, dst
        self._inputs, self._outputs = src.values.shape[axis], dst.values.shape[axis]
        self._a, self._b = int(2 * self._kind.sample_shift), int(2 * self._kind.result_shift)
        self.period = self._kind.period(problem.shape[axis])
        self._sign = -1 if problem.inverse and not self._kind.type else 1

    def by_combs(self, comb: int, count: int, width: int) -> None:
        axis, teeth = self._axis, len(range(comb, self._outputs, count))
        frequency = self._sign * (2 * comb + self._b)
        sums = self._spectrum(self._samples, width, frequency, 2 * self.period, self._sign)

        def store(span: slice) -> None:
            turns = self._turns(span, 0, 2 * self._a * count, self._a * (2 * comb + self._b))
            at = slice(comb + count * span.start, comb + count * span.stop, count)
            self._dst.write(along(axis, at), self._part(sums[along(axis, span)] * turns))

        precise.in_threads(store, precise.spans(teeth, sums.size * teeth // width + 1))

    def by_chirps(self, comb: int, count: int, width: int) -> None:
        """Bluestein's way, for any length: 2 j k = j^2 + k^2 - (k - j)^2 makes it a convolution."""
        from scipy import fft

        axis, precision, padded = self._axis, self._problem.precision, count * width
        lag = self._inputs - 1  # the filter starts at k - j = -lag

        def chirp(span: slice) -> _Array:
            return self._turns(slice(span.start - lag, span.stop - lag), -2, 0).ravel()

        def chirped(span: slice) -> _Array:
            return self._samples(span) * self._turns(span, 2, 2 * self._b)

        share = self._spectrum(chirped, width, comb, padded, 1)
        taps = _folded(chirp, (lag + self._outputs,), 0, width, comb, padded, precision)
        share *= _laid_along(axis, share.ndim, fft.fft(taps, norm="forward", overwrite_x=True))
        del taps
        share = fft.ifft(share, axis=axis, norm="forward", overwrite_x=True)

        def add(span: slice) -> None:
            at = slice(span.start + lag, span.stop + lag)
            term = share.take(np.arange(at.start, at.stop) % width, axis)
            term *= self._turns(span, 2, 2 * self._a, self._a * self._b)
            term *= _laid_along(axis, term.ndim, _ramp(at, -comb, padded, precision) / count)
            total = self._dst.read(along(axis, span), precision)
            self._dst.write(along(axis, span), total + self._part(term))

        precise.in_threads(add, precise.spans(self._outputs, self._dst.values.size))

    def _samples(self, span: slice) -> _Array:
        samples = self._src.read(along(self._axis, span), self._problem.precision)
        if self._kind.type or (self._kind.real_output and self._axis == self._problem.axes[-1]):
            samples *= self._weights(self._axis, span)
        return samples

    def _weights(self, axis: int, span: slice) -> _Array:
        """Each sample stands for its mirror image too, unless it is its own."""
        period = self._kind.period(self._problem.shape[axis])
        weights = np.full(span.stop - span.start, 2.0)
        for j in (0, self._src.values.shape[axis] - 1):
            if span.start <= j < span.stop and (2 * j + self._a) % period == 0:
                weights[j - span.start] = 1
        return _laid_along(axis, len(self._problem.shape), weights)

    def _spectrum(self, read: _Reader, width: int, frequency: int, period: int, sign: int) -> Any:
        """The folded samples, transformed along all axes. `sign` is for the folded one."""
        from scipy import fft

        problem, kind, shape = self._problem, self._kind, self._src.values.shape
        x = _folded(read, shape, self._axis, width, frequency, period, problem.precision)
        for axis in problem.axes:
            n, way = (width, sign) if axis == self._axis else (problem.shape[axis], self._sign)
            if axis != self._axis and kind.type:
                x = getattr(fft, kind.function)(x, kind.type, axis=axis, overwrite_x=True)
                continue
            if axis == problem.axes[-1] != self._axis and kind.real_output:
                x *= self._weights(axis, slice(0, shape[axis]))
            function = fft.fft if way > 0 else partial(fft.ifft, norm="forward")
            x = function(x, n, axis, overwrite_x=True, workers=usable_cores())
            if axis != self._axis:
                x = x[along(axis, slice(self._dst.values.shape[axis]))]
        return x

    def _turns(self, span: slice, square: int, linear: int, constant: int = 0) -> _Array:
        """exp(-2 pi i (square j^2 + linear j + constant) / (4 period)), for j in the span."""
        period, precision, j = 4 * self.period, self._problem.precision, span.start
        square, linear, constant = (self._sign * n for n in (square, linear, constant))
        constant += square * j * j + linear * j
        turns = _ramp(slice(0, span.stop - j), linear + 2 * square * j, period, precision, constant)
        if square:
            turns *= _chirp(turns.size, square, period, precision)
        return _laid_along(self._axis, len(self._problem.shape), turns)

    def _part(self, sums: _Array) -> _Array:
        if not self._kind.real_output:
            return sums
        return -sums.imag if self._kind.function == "dst" else sums.real


def convolution(given: _Array, taps: _Array, extents: Sequence[Extent], circular: bool) -> Split:
    """Of each entry of `given` with the taps. It shares no padding with what it verifies."""
    from scipy import fft

    precision, is_real = precision_of(given.dtype), given.dtype.kind != "c"
    axes = range(1, given.ndim)
    longest, count, lengths = _division(extents, circular, given.dtype)
    axis, extent, period = 1 + longest, extents[longest], count * lengths[longest]
    kept = [slice(one.start, one.start + one.results) for one in extents]
    kept[longest] = slice(None)
    dst = precise.zeros((len(given), *(one.results for one in extents)), given.dtype)

    def spectrum(values: _Array, comb: int) -> Any:
        width = min(lengths[longest], values.shape[axis])

        def read(span: slice) -> _Array:
            return Weighted(values).read(along(axis, span), precision)

        folded = _folded(read, values.shape, axis, width, comb, period, precision)
        return fft.fftn(folded, lengths, axes, overwrite_x=True, workers=usable_cores())

    def add(share: _Array, comb: int, span: slice) -> None:
        total = dst.read(along(axis, span), precision)
        # A circular convolution that had to be padded wraps round.
        for start in range(0, period, extent.size) if circular else [extent.start]:
            at = slice(min(start + span.start, period), min(start + span.stop, period))
            term = share.take(np.arange(at.start, at.stop) % share.shape[axis], axis)
            term *= _laid_along(axis, term.ndim, _ramp(at, -comb, period, precision) / count)
            total[along(axis, slice(term.shape[axis]))] += term.real if is_real else term
        dst.write(along(axis, span), total)

    # Of real signals, combs c and count - c are conjugates, and so have the same share.
    for comb in range(count // 2 + 1 if is_real else count):
        share = spectrum(given, comb)
        share *= 2 if is_real and 2 * comb % count else 1
        share *= spectrum(taps[None], comb)
        share = fft.ifftn(share, axes=axes, overwrite_x=True, workers=usable_cores())[:, *kept]
        precise.in_threads(
            partial(add, share, comb), precise.spans(extent.results, dst.values.size)
        )
        del share  # before the next is made
    return dst


def convolution_workspace(extents: Sequence[Extent], circular: bool, dtype: np.dtype[Any]) -> int:
    """For one entry: two spectra and a padded copy, and SciPy's own memory for the longest line."""
    _, _, lengths = _division(extents, circular, dtype)
    own = max(n * (2 if is_smooth(n) else 10) for n in lengths)
    return 2 * WIDER[precision_of(dtype)].itemsize * (3 * math.prod(lengths) + own)


def _division(
    extents: Sequence[Extent], circular: bool, dtype: np.dtype[Any]
) -> tuple[int, int, list[int]]:
    """The axis that is folded, the number of combs, and the lengths that are transformed."""
    from scipy.fft import next_fast_len

    full = [one.size + one.taps - 1 for one in extents]
    lengths = [one.size for one in extents] if circular else [*map(next_fast_len, full)]
    longest = lengths.index(max(lengths))
    wanted = partial(_wanted, math.prod(one.size for one in extents), dtype)
    count = wanted(math.prod(lengths))
    if count > 1 and (lengths[longest] % count or not is_smooth(lengths[longest])):
        count = wanted(math.prod(lengths) // lengths[longest] * full[longest])
        lengths[longest] = count * next_fast_len(ceil_div(full[longest], count))
    lengths[longest] //= count
    return longest, count, lengths


def _folded(
    read: _Reader, shape: Shape, axis: int, width: int, frequency: int, period: int, precision: str
) -> _Array:
    """Point w is the sum of x[j] exp(-2 pi i j frequency / period) over j = w, w + width, ..."""
    length, dtype = shape[axis], np.result_type(WIDER[precision], np.complex64)
    out = np.zeros((*shape[:axis], width, *shape[axis + 1 :]), dtype)
    turns = _ramp(slice(0, ceil_div(length, width)), frequency * width, period, precision)

    def piece(span: slice) -> None:
        part = out[along(axis, span)]
        for top, turn in zip(range(0, length - span.start, width), turns, strict=False):
            block = read(slice(top + span.start, min(top + span.stop, length)))
            part[along(axis, slice(block.shape[axis]))] += block * turn
        part *= _laid_along(axis, part.ndim, _ramp(span, frequency, period, precision))

    precise.in_threads(piece, precise.spans(width, out.size))
    return out


def _ramp(span: slice, frequency: int, period: int, precision: str, constant: int = 0) -> _Array:
    """exp(-2 pi i (frequency j + constant) / period), as the outer product of two short tables."""
    size, real = span.stop - span.start, WIDER[precision].type
    first, step = (frequency * span.start + constant) % period, frequency % period
    short = math.isqrt(size) + 1
    coarse = precise_roots(first + step * np.arange(0, size, short), period, real)
    return np.outer(coarse, precise_roots(step * np.arange(short), period, real)).ravel()[:size]


@lru_cache(maxsize=8)  # nearly all spans have the same size
def _chirp(size: int, square: int, period: int, precision: str) -> Any:
    return precise_roots(square * np.arange(size) ** 2, period, WIDER[precision].type)


def _laid_along(axis: int, ndim: int, line: _Array) -> _Array:
    return line.reshape(-1, *[1] * (ndim - 1 - axis))
