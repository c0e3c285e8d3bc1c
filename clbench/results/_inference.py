"""Whether two sets of rounds differ. Pure functions of the logs of round medians.

Samples from one process understate the spread, so the round is the unit of evidence.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from scipy.special import stdtr, stdtrit

from clbench.results._statistics import ALPHA, SAME_WITHIN

Rounds = Mapping[int, float]  # round -> log of its median time

# Equal medians in every round mean a coarse timer, not certainty.
_LEAST_ERROR = 1e-6
_SAME = math.log1p(SAME_WITHIN)


@dataclass(frozen=True)
class Difference:
    """The log of a speed-up. With too few rounds its standard error is NaN."""

    mean: float
    error: float = math.nan
    freedom: float = math.nan

    @property
    def speedup(self) -> float:
        return math.exp(self.mean)

    def reach(self, alpha: float = ALPHA) -> float:
        """Half the width of the interval that misses with a chance of `alpha`."""
        return min(float(stdtrit(self.freedom, 1 - alpha / 2)) * self.error, 100)

    def interval(self) -> tuple[float, float]:
        reach = self.reach()
        return math.exp(self.mean - reach), math.exp(self.mean + reach)

    def p_value(self) -> float:
        if math.isnan(self.error):
            return 1.0
        return 2 * float(stdtr(self.freedom, -abs(self.mean) / self.error))


def difference(baseline: Rounds, other: Rounds, paired: bool) -> Difference:
    """Rounds of one run are `paired`: what slowed a whole round slowed both sides, and cancels."""
    both = baseline.keys() & other.keys() if paired else set()
    if len(both) > 1:
        gaps = [baseline[number] - other[number] for number in both]
        error = math.sqrt(_variance_of_mean(gaps))
        return Difference(fmean(gaps), max(error, _LEAST_ERROR), len(gaps) - 1)
    sides = list(baseline.values()), list(other.values())
    mean = fmean(sides[0]) - fmean(sides[1])
    if min(map(len, sides)) < 2:
        return Difference(mean)
    # Welch's test, since a new driver or another device has a spread of its own.
    variances = [max(_variance_of_mean(side), _LEAST_ERROR**2) for side in sides]
    shares = sum(v**2 / (len(side) - 1) for v, side in zip(variances, sides, strict=True))
    return Difference(mean, math.sqrt(sum(variances)), sum(variances) ** 2 / shares)


def mean_difference(pairs: Sequence[tuple[Rounds, Rounds]], paired: bool) -> Difference:
    """The geometric mean of many cases' speed-ups.

    The cases of a round drift together, so 40 cases are not 40 pieces of evidence. Each round
    gives one geometric mean, and those are compared.
    """
    mean = fmean(difference(baseline, other, paired).mean for baseline, other in pairs)
    baseline, other = (_round_means(side) for side in zip(*pairs, strict=True))
    if not (baseline and other):
        return Difference(mean)
    spread = difference(baseline, other, paired)
    return Difference(mean, spread.error, spread.freedom)


def verdicts(family: Sequence[Difference]) -> list[str]:
    """The chance that noise alone makes any of them `faster` or `slower` is at most `ALPHA`."""
    found = []
    for one, differs in zip(family, significant(family), strict=True):
        if abs(one.mean) + one.reach() <= _SAME:
            found.append("same")
        else:
            found.append(("faster" if one.mean > 0 else "slower") if differs else "unclear")
    return found


def significant(family: Sequence[Difference]) -> list[bool]:
    """Holm's step-down test, which holds however the cases are correlated."""
    found = [False] * len(family)
    ranked = sorted((one.p_value(), at) for at, one in enumerate(family))
    for passed, (p_value, at) in enumerate(ranked):
        if p_value > ALPHA / (len(family) - passed):
            break
        found[at] = True
    return found


def visible_slowdown(one: Difference, family_size: int) -> float:
    """The least slowdown of `one` alone that would have been significant, as a fraction."""
    return math.expm1(one.reach(ALPHA / family_size))


def _round_means(cases: Sequence[Rounds]) -> Rounds:
    """Only whole rounds count: one that was cut short holds another mix of cases."""
    whole = set.intersection(*map(set, cases))
    return {number: fmean(case[number] for case in cases) for number in whole}


def _variance_of_mean(values: Sequence[float]) -> float:
    mean = fmean(values)
    return sum((value - mean) ** 2 for value in values) / (len(values) - 1) / len(values)
