"""References that are too large to make at once, made for one comb of frequencies at a time.

Of a transform of P points, comb c of C has the frequencies c, c + C, c + 2 C and so on. They are
the transform of P / C points: the samples, each turned by frequency c, folded into that length.
Every comb reads the whole input, so there are only as many as the memory calls for.
"""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.base.integers import ceil_div, is_smooth
from clbench.benchmarks.fft import precise
from clbench.benchmarks.fft.precise import WIDER, Source, Split, Weighted
from clbench.fft.model.convolution import Extent
from clbench.fft.model.kinds import KINDS
from clbench.fft.model.problem import Problem
from clbench.measure.host import usable_cores

_COMB = 2**24  # points that are transformed at once, if that takes no more than the most combs
_MOST_COMBS = 64

_Array = NDArray[Any]


def count_for(period: int) -> int:
    """The combs of a line. It is 1 for a short one, and for one that no small number divides."""
    wanted = _wanted(period * (1 if is_smooth(period) else 4))  # SciPy pads a rough length
    divisors = [count for count in range(1, 4 * _MOST_COMBS) if period % count == 0]
    return next((count for count in divisors if count >= wanted), divisors[-1])


def _wanted(points: int) -> int:
    return min(_MOST_COMBS, ceil_div(points, _COMB))


def real_lines(problem: Problem, length: int, src: Source, dst: Split) -> None:
    """Any transform of real lines, along the last axis, by the sums that define its kind."""
    from scipy import fft

    kind, precision = KINDS[problem.transform], problem.precision
    period = kind.period(length)
    a, b = int(2 * kind.sample_shift), int(2 * kind.result_shift)
    count, sign = count_for(period), -1 if problem.transform == "c2r" else 1
    function = fft.fft if sign > 0 else partial(fft.ifft, norm="forward")
    for comb in range(count):
        teeth = 2 * np.arange(comb, dst.values.shape[-1], count) + b
        folded = _folded(src, -1, period // count, sign * (2 * comb + b), 2 * period, precision)
        sums: Any = function(folded, overwrite_x=True)[..., : teeth.size]
        sums *= precise.roots(a * teeth, 4 * period, precision)
        if kind.real_output:  # each sample stands for its mirror image too, unless it is its own
            sums *= 2
            for j in {0, src.values.shape[-1] - 1}:
                if (2 * j + a) % period == 0:
                    turns = sign * (2 * j + a) // period * teeth
                    sums -= src.read((..., [j]), precision) * precise.roots(turns, 4, precision)
            sums = -sums.imag if kind.function == "dst" else sums.real
        dst.write((..., slice(comb, None, count)), sums)


def convolution(given: _Array, taps: _Array, extents: Sequence[Extent], circular: bool) -> Split:
    """Of each entry of `given` with the taps. It shares no padding with what it verifies."""
    from scipy import fft

    precision = "single" if given.real.dtype == np.float32 else "double"
    axes, (longest, count, lengths) = range(1, given.ndim), _division(extents, circular)
    axis, extent, period = 1 + longest, extents[longest], count * lengths[longest]
    kept = [slice(one.start, one.start + one.results) for one in extents]
    kept[longest] = slice(None)
    dst = precise.zeros((len(given), *(one.results for one in extents)), given.dtype)

    def spectrum(values: _Array, comb: int) -> Any:
        width = min(lengths[longest], values.shape[axis])
        folded = _folded(Weighted(values), axis, width, comb, period, precision)
        return fft.fftn(folded, lengths, axes, overwrite_x=True, workers=usable_cores())

    def add(share: _Array, comb: int, span: slice) -> None:
        total = dst.read(_along(axis, span), precision)
        # A circular convolution that had to be padded wraps round.
        for start in range(0, period, extent.size) if circular else [extent.start]:
            at = np.arange(start + span.start, min(start + span.stop, period))
            term = share[_along(axis, at % share.shape[axis])]
            term *= _laid_along(axis, term, precise.roots(-comb * at, period, precision) / count)
            total[_along(axis, slice(at.size))] += term if given.dtype.kind == "c" else term.real
        dst.write(_along(axis, span), total)

    for comb in range(count):
        share = spectrum(given, comb)
        share *= spectrum(taps[None], comb)
        share = fft.ifftn(share, axes=axes, overwrite_x=True, workers=usable_cores())[:, *kept]
        precise.in_threads(
            partial(add, share, comb), precise.spans(extent.results, dst.values.size)
        )
        del share  # before the next is made
    return dst


def convolution_workspace(extents: Sequence[Extent], circular: bool, precision: str) -> int:
    """For one entry: two spectra and a padded copy, and SciPy's own memory for the longest line."""
    _, _, lengths = _division(extents, circular)
    own = max(n * (2 if is_smooth(n) else 10) for n in lengths)
    return 2 * WIDER[precision].itemsize * (3 * math.prod(lengths) + own)


def _division(extents: Sequence[Extent], circular: bool) -> tuple[int, int, list[int]]:
    """The axis that is folded, the number of combs, and the lengths that are transformed."""
    from scipy.fft import next_fast_len

    full = [one.size + one.taps - 1 for one in extents]
    lengths = [one.size for one in extents] if circular else [*map(next_fast_len, full)]
    longest, count = lengths.index(max(lengths)), _wanted(math.prod(lengths))
    width, left = divmod(lengths[longest], count)
    lengths[longest] = next_fast_len(ceil_div(full[longest], count)) if left else width
    return longest, count, lengths


def _folded(
    src: Source, axis: int, width: int, frequency: int, period: int, precision: str
) -> _Array:
    """Point w is the sum of x[j] exp(-2 pi i j frequency / period) over j = w, w + width, ..."""
    shape = [*src.values.shape]
    length, shape[axis] = shape[axis], width
    axis %= len(shape)
    out = np.zeros(shape, np.result_type(WIDER[precision], np.complex64))

    def piece(span: slice) -> None:
        part = out[_along(axis, span)]
        for top in range(0, length, width):
            block = src.read(_along(axis, slice(top + span.start, top + span.stop)), precision)
            turn = precise.roots(frequency * top, period, precision)
            part[_along(axis, slice(block.shape[axis]))] += block * turn
        at = np.arange(span.start, span.stop)
        part *= _laid_along(axis, part, precise.roots(frequency * at, period, precision))

    precise.in_threads(piece, precise.spans(width, out.size))
    return out


def _along(axis: int, index: Any) -> tuple[Any, ...]:
    return (*[slice(None)] * axis, index)


def _laid_along(axis: int, array: _Array, line: _Array) -> _Array:
    return line.reshape(-1, *[1] * (array.ndim - 1 - axis))
