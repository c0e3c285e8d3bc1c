"""Which length to pad to."""

from functools import cache

from clbench.base.integers import SMALL_PRIMES, ceil_div, ceil_power_of_two, smooth_multiples
from clbench.fft.planning.butterfly import operations_per_point
from clbench.fft.planning.factors import radix_choices

# Instructions for a point, roughly: a stage's loads, stores and twiddles, and the trip to memory.
_STAGE_COST, _MEMORY_COST = 9, 25
_RADIX = 16
_TRIED = 32


@cache
def cheapest_radices(n: int, largest: int) -> tuple[float, tuple[int, ...]]:
    """The instructions per point, and the radices."""
    return min(
        (sum(operations_per_point(r) + _STAGE_COST for r in radices), radices[::-1])
        for radices in radix_choices(n, largest)
    )


def fast_length(least: int) -> int:
    """The smooth length that takes the fewest instructions, which may not be the shortest."""
    if least <= 2:
        return least
    odd_parts = smooth_multiples(1, 2 * least, SMALL_PRIMES[1:])
    lengths = sorted(part * ceil_power_of_two(ceil_div(least, part)) for part in odd_parts)
    best = min(lengths[:_TRIED], key=lambda n: n * (_MEMORY_COST + cheapest_radices(n, _RADIX)[0]))
    return best if best == least else fast_length(best)  # those after it may be quicker still
