"""A length as several passes, one for each of some factors, after Cooley and Tukey.

The first pass loads columns and stores each as a contiguous run, at its digit-reversed place. The
later ones then work in place and end in natural order, so out of place no scratch is needed. The
planner solves each pass, so a factor need not be smooth.
"""

import math
from dataclasses import replace

from clbench.fft.model.operations.operation import Access
from clbench.fft.model.operations.twiddle import Twiddle
from clbench.fft.model.passes import Digit, Pass, Side
from clbench.fft.planning.factors import largest_factor
from clbench.fft.planning.planner import Offers, Planner
from clbench.fft.planning.solvers.splits import scratch, splits


def by_cooley_tukey(whole: Pass, passes: int, planner: Planner) -> Offers:
    def arrange(lengths: tuple[int, ...]) -> list[Pass]:
        plans = [planner.solve(pass_, 1) for pass_ in _split(whole, lengths)]
        return [plan[0] for plan in plans] if all(plans) else []

    if passes > 1 and whole.can_split:
        yield from splits(whole.length, passes, arrange, planner)


def _split(whole: Pass, lengths: tuple[int, ...]) -> list[Pass]:
    n, between = whole.length, whole.dst.memory
    if whole.dst.has(Access) or between.buffer == whole.src.memory.buffer:
        between = scratch(between.signals, n)
    first, slow, *faster = (
        Digit(length, src=math.prod(lengths[i + 1 :]), dst=math.prod(lengths[:i]))
        for i, length in enumerate(lengths)
    )
    # A point that is loaded again as a mirror should be so before it leaves the cache.
    zigzag = bool(faster) and whole.src.rereads
    digits = (*whole.digits, replace(slow, zigzag=zigzag), *faster)
    src = replace(whole.src, stride=first.src)
    found = [replace(whole, length=first.count, src=src, dst=Side(between), digits=digits)]
    for digit in (slow, *faster):
        done, span = digit.dst, digit.dst * digit.count
        src = Side(between, (Twiddle(done, digit.count),), done)
        dst = replace(whole.dst if span == n else Side(between), stride=done)
        digits = (*whole.digits, Digit(n // span, span, span), Digit(done, 1, 1, frequency=1))
        found.append(replace(whole, length=digit.count, src=src, dst=dst, digits=digits))
    return found


def direct(whole: Pass, passes: int, planner: Planner) -> Offers:
    """A length as one pass, with a stage for each of some factors."""
    if passes == 1 and largest_factor(whole.length) <= planner.knobs.largest_prime:
        yield [whole]
