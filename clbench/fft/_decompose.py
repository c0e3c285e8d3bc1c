"""A problem as a list of passes: an axis at a time, each split until its lines fit on the chip."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from clbench._errors import UnsupportedError
from clbench.fft import _bluestein, _cooley_tukey, _gridding, _real, _real_split
from clbench.fft._factors import is_smooth, paddings, products, small_factors
from clbench.fft._family import Family
from clbench.fft._passes import Pass, Port
from clbench.fft._problem import Problem

_ALIGNED = 16  # points; a pass whose neighbour has a multiple of this length moves whole lines
_SPLITS_TRIED = 16
_PADDINGS_TRIED = 12

# The passes for one way to split a length.
_Arrange = Callable[[tuple[int, ...]], list[Pass]]


def decompose(problem: Problem, family: Family) -> list[Pass]:
    wholes = _real.rows_first(problem, family.knobs.rows_first_from) or _axes(problem)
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
    # The last axes come next to the real one, so that their passes can share a kernel.
    todo = sorted((axis for axis in axes if shape[axis] > 1), reverse=problem.transform != "c2r")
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
    return is_smooth(whole.length) and len(_passes(whole, family)) > 1


def _held(port: Port) -> Port:
    return replace(port, buffer="hold", layout="interleaved")


def _passes(whole: Pass, family: Family) -> list[Pass]:
    if is_smooth(whole.length):
        found = _fewest([whole.length], partial(_smooth, whole, family), family)
    elif whole.src.is_spectrum or whole.dst.is_spectrum:
        alone = _real.is_paired(whole) and whole.src.signals == 1
        alone &= 0 < family.knobs.gridded_from <= whole.length
        found = ([] if alone else _convolved(whole, family, 1)) or _gridded(whole, family)
    else:
        found = _convolved(whole, family)
    if not found:
        raise UnsupportedError(f"the device has too little local memory for length {whole.length}")
    return found


def _smooth(whole: Pass, family: Family, lengths: tuple[int, ...]) -> list[Pass]:
    if len(lengths) == 1:
        return [whole]
    if _real.is_paired(whole) or (whole.dst.is_spectrum and family.splits_even_reals):
        return _real_split.split(whole, lengths)
    work = _work(whole, lengths)
    if whole.dst.is_spectrum:
        packed = _cooley_tukey.split(replace(whole, dst=work), lengths, work)
        return [*packed, _real.untangling(whole, work)]
    direct = whole.dst.form == "complex" and whole.dst.buffer != whole.src.buffer
    passes = _cooley_tukey.split(whole, lengths, whole.dst if direct else work)
    if whole.src.is_spectrum and len(lengths) > 2:
        # Each point is read again as a mirror, which should come before it leaves the cache.
        slow, *rest = passes[0].digits
        passes[0] = replace(passes[0], digits=(replace(slow, zigzag=True), *rest))
    return passes


def _convolved(whole: Pass, family: Family, most_parts: int | None = None) -> list[Pass]:
    least = _bluestein.least_padding(whole.length)
    # A factor of 2 for every three bits keeps runs aligned, and leaves few to choose from.
    *others, power_of_two = paddings(least, 1 << least.bit_length() // 3)
    return _fewest(
        [power_of_two, *_cheapest(others)[: _PADDINGS_TRIED - 1]],
        lambda lengths: _bluestein.split(whole, lengths, _work(whole, lengths)),
        family,
        most_parts,
    )


def _gridded(whole: Pass, family: Family) -> list[Pass]:
    n = _real.unpacked(whole)[0]
    totals = paddings(n, 1 << n.bit_length() // 2)
    near = [total for total in totals if total <= n + n // _gridding.STRETCH] or totals[:1]

    def arrange(lengths: tuple[int, ...]) -> list[Pass]:
        return _gridding.split(whole, lengths, _work(whole, lengths), family.knobs.siblings)

    # A device with no room for the larger primes may still manage the power of two.
    found = _fewest(_cheapest(near)[:_PADDINGS_TRIED], arrange, family)
    return found or _fewest(totals[-1:], arrange, family)


def _work(whole: Pass, lengths: tuple[int, ...]) -> Port:
    return Port("work", "interleaved", whole.outer, math.prod(lengths), math.prod(lengths))


def _cheapest(totals: list[int]) -> list[int]:
    return sorted(
        totals, key=lambda m: m * sum(math.log2(p) * (1 + p / 16) for p in small_factors(m))
    )


def _fewest(
    totals: list[int], arrange: _Arrange, family: Family, most_parts: int | None = None
) -> list[Pass]:
    """The fewest passes that the family can run, and the cheapest of those. Empty if none."""
    most_parts = most_parts or max(1, *(len(small_factors(total)) for total in totals))
    for parts in range(1, most_parts + 1):
        options = [found for total in totals for found in _options(total, parts, arrange, family)]
        if options:
            return min(options, key=lambda option: option[0])[1]
    return []


def _options(
    total: int, parts: int, arrange: _Arrange, family: Family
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
        passes = arrange(lengths)
        if (cost := sum(map(family.cost, passes))) < math.inf:
            least = min(least, flaws(lengths))
            yield cost, passes
