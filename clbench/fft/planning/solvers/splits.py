"""Which ways to split a length into passes, or to pad it, are worth an offer."""

import math
from collections.abc import Callable

from clbench.fft.model.passes import Memory, Pass
from clbench.fft.planning.factors import prime_factors, products
from clbench.fft.planning.planner import Offers, Planner

_ALIGNED = 16  # points; a pass whose neighbour has a multiple of this length moves whole lines
_SPLITS_TRIED = 16
PADDINGS_TRIED = 12


def splits(
    total: int, parts: int, arrange: Callable[[tuple[int, ...]], list[Pass]], planner: Planner
) -> Offers:
    """What `arrange` makes of the most even and best aligned factors of `total` that fit."""
    knobs = planner.knobs
    found = [*products(total, parts, max([knobs.longest, *prime_factors(total)]))]
    found += [lengths[::-1] for lengths in found if lengths[0] != lengths[-1]]

    def flaws(lengths: tuple[int, ...]) -> float:
        uneven = abs(math.log2(lengths[0] / lengths[-1]) - knobs.skew)
        return uneven + sum(math.log2(_ALIGNED / math.gcd(n, _ALIGNED)) for n in lengths) / 2

    least = math.inf
    for lengths in sorted(found, key=flaws)[:_SPLITS_TRIED]:
        if flaws(lengths) > least + 1:
            return
        if planner.cost(offer := arrange(lengths)) < math.inf:
            least = min(least, flaws(lengths))
            yield offer


def cheapest_first(totals: list[int]) -> list[int]:
    return sorted(
        totals, key=lambda m: m * sum(math.log2(p) * (1 + p / 16) for p in prime_factors(m))
    )


def scratch(signals: int, rows: int, buffer: str = "work") -> Memory:
    return Memory(buffer, "interleaved", signals, rows)
