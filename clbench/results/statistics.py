"""Intervals for one case's time. Pure functions, and cheap enough to call 100,000 times."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from statistics import median
from typing import NamedTuple

ALPHA = 0.05
# Times within this fraction of each other count as the same. A case whose own interval
# reaches further than this is noisy.
SAME_WITHIN = 0.05


class Estimate(NamedTuple):
    value: float
    lo: float
    hi: float

    def scaled(self, factor: float) -> "Estimate":
        return Estimate(self.value * factor, self.lo * factor, self.hi * factor)

    @property
    def noisy(self) -> bool:
        return max(self.hi / self.value, self.value / self.lo) > 1 + SAME_WITHIN


def from_samples(samples: Sequence[float]) -> Estimate:
    """The median, between two order statistics: timings are far from normal.

    Fewer than 6 samples cannot give 95%, and get their whole range.
    """
    ordered = sorted(samples)
    outside = _samples_outside(len(ordered))
    return Estimate(median(ordered), ordered[outside], ordered[~outside])


def from_rounds(rounds: Sequence[Estimate]) -> Estimate:
    """The median of the rounds' medians, with a t interval on their logs."""
    count = len(rounds)
    if count == 1:
        return rounds[0]
    medians = sorted(estimate.value for estimate in rounds)
    logs = [math.log(value) for value in medians]
    mean = sum(logs) / count
    variance = sum((value - mean) ** 2 for value in logs) / (count - 1)
    reach = min(t_quantile(count - 1) * math.sqrt(variance / count), 100)
    value = median(medians)
    return Estimate(value, min(value, math.exp(mean - reach)), max(value, math.exp(mean + reach)))


@cache
def _samples_outside(count: int) -> int:
    """How many samples on each side may lie outside a 95% interval of the median."""
    log_all = math.lgamma(count + 1) - count * math.log(2)
    tail = 0.0
    for below in range(count):
        tail += math.exp(log_all - math.lgamma(below + 1) - math.lgamma(count - below + 1))
        if tail > ALPHA / 2:
            return max(below - 1, 0)
    return 0


@lru_cache(maxsize=1024)
def t_quantile(freedom: int, alpha: float = ALPHA) -> float:
    """What Student's t exceeds in size with a chance of `alpha`."""
    from scipy.special import stdtrit  # slow to import, and a single round never needs it

    return float(stdtrit(freedom, 1 - alpha / 2))
