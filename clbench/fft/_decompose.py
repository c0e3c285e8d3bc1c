"""A problem as a list of passes: an axis at a time, each split until its lines fit on the chip."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from clbench._errors import UnsupportedError
from clbench.fft import _bluestein, _cooley_tukey, _levels, _real, _real_split
from clbench.fft._factors import is_smooth, products, small_factors
from clbench.fft._family import Family
from clbench.fft._passes import Pass, Port
from clbench.fft._problem import Problem

_ALIGNED = 16  # points; a pass whose neighbour has a multiple of this length moves whole lines
_SPLITS_TRIED = 16
_PADDINGS_TRIED = 12


def decompose(problem: Problem, family: Family) -> list[Pass]:
    wholes = _axes(problem)
    if len(wholes) > 1 and problem.transform == "c2c" and _needs_scratch(wholes[-1], family):
        # If the axis before leaves its result in scratch, this one need not go there and back.
        wholes[-2] = replace(wholes[-2], dst=_held(wholes[-2].dst))
        wholes[-1] = replace(wholes[-1], src=_held(wholes[-1].src))
    passes = [step for whole in wholes for step in _passes(whole, family)]
    if problem.scaled and problem.inverse:
        passes[-1] = replace(passes[-1], divisor=problem.points)
    return passes


def _axes(problem: Problem) -> list[Pass]:
    """One pass for each axis, however long."""
    shape = problem.complex_shape
    source = "dst" if problem.in_place else "src"
    axes = problem.axes if problem.transform == "c2c" else problem.axes[:-1]
    todo = sorted((axis for axis in axes if shape[axis] > 1), reverse=True)
    passes = []
    if problem.transform == "r2c":
        passes.append(_real.halved_axis(problem, "dst", problem.layout))
        source = "dst"
    elif problem.transform == "c2c" and not todo:
        todo = [axes[0]]  # which copies
    # A real output has no room for the spectrum, and the input must stay as it is.
    home = "hold" if problem.is_real("dst") else "dst"

    def layout(buffer: str) -> str:
        return "interleaved" if buffer == "hold" else problem.layout

    for axis in todo:
        n, outer, inner = shape[axis], math.prod(shape[:axis]), math.prod(shape[axis + 1 :])
        src, dst = (Port(buffer, layout(buffer), outer, n, n) for buffer in (source, home))
        flip = problem.inverse
        passes.append(Pass(n, outer, inner, src, dst, conjugate_in=flip, conjugate_out=flip))
        source = home
    if problem.transform == "c2r":
        passes.append(_real.halved_axis(problem, source, layout(source)))
    return passes


def _needs_scratch(whole: Pass, family: Family) -> bool:
    return is_smooth(whole.length) and len(_split(whole, family)) > 1


def _held(port: Port) -> Port:
    return replace(port, buffer="hold", layout="interleaved")


def _passes(whole: Pass, family: Family) -> list[Pass]:
    if not _real.is_paired(whole):
        return _split(whole, family)
    alone, smooth = _real.unpaired(whole), is_smooth(whole.length)
    if whole.length == 1 or (whole.src.signals == 1 and not smooth):
        return _split(alone, family)
    passes = _split(whole, family)
    if smooth or len(passes) == 1:
        return passes
    # A signal alone needs less padding, so it may still fit in one pass.
    if whole.length < family.knobs.longest and len(found := _split(alone, family)) == 1:
        return found
    if not whole.src.levels:
        return passes
    worthwhile = alone.lines * alone.length >= family.knobs.paired_from
    return (worthwhile and _levels.measured(passes, family)) or _split(alone, family)


def _split(whole: Pass, family: Family) -> list[Pass]:
    """The fewest passes that the family can run, and the cheapest of those."""
    smooth = is_smooth(whole.length)
    totals = [whole.length] if smooth else _cheapest_paddings(whole)
    for parts in count(1):
        if parts > max(1, *(len(small_factors(total)) for total in totals)):
            break
        options = [found for total in totals for found in _options(whole, total, parts, family)]
        if options:
            return min(options, key=lambda option: option[0])[1]
    raise UnsupportedError(f"the device has too little local memory for length {whole.length}")


def _cheapest_paddings(whole: Pass) -> list[int]:
    *others, power_of_two = _bluestein.padded_lengths(whole)
    others.sort(key=lambda m: m * sum(math.log2(p) * (1 + p / 16) for p in small_factors(m)))
    return [power_of_two, *others[: _PADDINGS_TRIED - 1]]


def _options(
    whole: Pass, total: int, parts: int, family: Family
) -> Iterator[tuple[float, list[Pass]]]:
    """The cost and the passes of the most even and best aligned splits of `total` that fit."""
    knobs = family.knobs
    splits = [*products(total, parts, max(knobs.longest, *small_factors(total), 1))]
    splits += [lengths[::-1] for lengths in splits if lengths[0] != lengths[-1]]
    if total == 1:
        splits = [(1,)]

    def flaws(lengths: tuple[int, ...]) -> float:
        uneven = abs(math.log2(lengths[0] / lengths[-1]) - knobs.skew)
        return uneven + sum(math.log2(_ALIGNED / math.gcd(n, _ALIGNED)) for n in lengths) / 2

    least = math.inf
    for lengths in sorted(splits, key=flaws)[:_SPLITS_TRIED]:
        if flaws(lengths) > least + 1:
            return
        passes = _arrange(whole, lengths, family)
        if (cost := sum(map(family.cost, passes))) < math.inf:
            least = min(least, flaws(lengths))
            yield cost, passes


def _arrange(whole: Pass, lengths: tuple[int, ...], family: Family) -> list[Pass]:
    total = math.prod(lengths)
    untangles = whole.dst.is_spectrum and family.untangles_in_pass(whole, lengths)
    if total == whole.length and len(lengths) > 1 and (_real.is_paired(whole) or untangles):
        return _real_split.split(whole, lengths)
    work = Port("work", "interleaved", whole.outer, total, total)
    after = []
    if whole.dst.is_spectrum and not untangles:
        packed = replace(work, length=whole.length)
        after = [_real.untangling(whole, packed)]
        whole = replace(whole, dst=packed)
    if total != whole.length:
        return _bluestein.split(whole, lengths, work) + after
    if len(lengths) == 1:
        return [whole, *after]
    direct = whole.dst.form == "complex" and whole.dst.buffer != whole.src.buffer
    return _cooley_tukey.split(whole, lengths, whole.dst if direct else work) + after
