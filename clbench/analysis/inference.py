"""Whether two sets of rounds differ. Pure functions of the logs of round medians.

Samples from one process understate the spread, so the round is the unit of evidence.
"""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple

from clbench.results.statistics import ALPHA, SAME_WITHIN, t_quantile

Rounds = Mapping[int, float]  # round -> log of its median time

# The cases and the means are two families of tests, with a third of `ALPHA` each. The last third
# covers `BEYOND_NOISE`, and Welch's approximation, which errs by up to half in the far tail.
_FAMILY_ALPHA = ALPHA / 3
# No noise between processes reaches this factor. Two rounds of a case in the reference results,
# from a busy shared CPU, differ by at most 3.6.
BEYOND_NOISE = 10

# Equal medians in every round mean a coarse timer, not certainty.
_LEAST_ERROR = 1e-6
_SAME = math.log1p(SAME_WITHIN)
_FAR = math.log(BEYOND_NOISE)


class Spread(NamedTuple):
    """A standard error, with its degrees of freedom."""

    error: float
    freedom: int


@dataclass(frozen=True)
class Difference:
    """The log of a speed-up. Its interval is the widest that any of its `spreads` gives."""

    mean: float
    spreads: tuple[Spread, ...] = ()  # none if a side has one round
    gap: float = 0.0  # between the two sides' nearest rounds; not positive if they overlap

    @property
    def speedup(self) -> float:
        return math.exp(self.mean)

    def reach(self, alpha: float = ALPHA) -> float:
        """Half the width of an interval that misses with a chance of `alpha`, or NaN."""
        reaches = [t_quantile(freedom, alpha) * error for error, freedom in self.spreads]
        return min(max(reaches), 100) if reaches else math.nan

    def interval(self) -> tuple[float, float]:
        reach = self.reach()
        return math.exp(self.mean - reach), math.exp(self.mean + reach)

    def differs(self, alpha: float) -> bool:
        return self.gap > _FAR or abs(self.mean) > self.reach(alpha)


def difference(baseline: Rounds, other: Rounds, paired: bool) -> Difference:
    """Rounds of one run are `paired`: what slowed a whole round slowed both sides, and cancels."""
    old, new = baseline.values(), other.values()
    gap = max(min(old) - max(new), min(new) - max(old))
    both = baseline.keys() & other.keys() if paired else set()
    if len(both) > 1:
        changes = [baseline[number] - other[number] for number in both]
        return Difference(fmean(changes), (_spread(changes),), gap)
    mean = fmean(old) - fmean(new)
    if min(len(old), len(new)) < 2:
        return Difference(mean, gap=gap)
    # A few rounds that agree by chance hide their side's noise, and Welch's test then credits them
    # with the other side's degrees of freedom. So each side's own interval is a floor.
    sides = _spread(old), _spread(new)
    return Difference(mean, (_welch(sides), *sides), gap)


def mean_difference(pairs: Sequence[tuple[Rounds, Rounds]], paired: bool) -> Difference:
    """The geometric mean of many cases' speed-ups.

    The cases of a round drift together, so 40 cases are not 40 pieces of evidence. Each round
    gives one geometric mean, and those are compared.
    """
    mean = fmean(difference(baseline, other, paired).mean for baseline, other in pairs)
    baseline, other = (_round_means(side) for side in zip(*pairs, strict=True))
    if not (baseline and other):
        return Difference(mean)
    return replace(difference(baseline, other, paired), mean=mean)


def verdicts(family: Sequence[Difference]) -> list[str]:
    """`faster`, `slower`, `same` or `unclear` for each, allowing for their number."""
    found = []
    for one, differs in zip(family, _holm(family, Difference.differs), strict=True):
        if abs(one.mean) + one.reach() <= _SAME:
            found.append("same")
        else:
            found.append(("faster" if one.mean > 0 else "slower") if differs else "unclear")
    return found


def slower(family: Sequence[Difference]) -> list[bool]:
    """Which are significantly slower. The test is one-sided, so that tail has all of the chance."""
    return _holm(family, lambda one, alpha: one.mean < 0 and one.differs(2 * alpha))


def visible_slowdown(one: Difference, family_size: int) -> float:
    """The least slowdown of `one` alone that `slower` would have found, as a fraction."""
    far = _FAR + abs(one.mean) - one.gap  # where its rounds would be `BEYOND_NOISE` apart
    reach = one.reach(2 * _FAMILY_ALPHA / family_size)
    return math.expm1(reach if reach < far else far)


def leads(one: Difference, choices: int) -> bool:
    """Whether a speed-up is real, when it was picked as the best of so many `choices`."""
    return one.mean > 0 and one.differs(ALPHA / choices)


def _holm(family: Sequence[Difference], test: Callable[[Difference, float], bool]) -> list[bool]:
    """Holm's step-down test, which holds however the cases are correlated."""
    left = set(range(len(family)))
    while found := {at for at in left if test(family[at], _FAMILY_ALPHA / len(left))}:
        left -= found
    return [at not in left for at in range(len(family))]


def _round_means(cases: Sequence[Rounds]) -> Rounds:
    """Only whole rounds count: one that was cut short holds another mix of cases."""
    whole = set.intersection(*map(set, cases))
    return {number: fmean([case[number] for case in cases]) for number in whole}


def _spread(values: Collection[float]) -> Spread:
    count, mean = len(values), fmean(values)
    error = math.hypot(*[value - mean for value in values]) / math.sqrt(count * (count - 1))
    return Spread(max(error, _LEAST_ERROR), count - 1)


def _welch(sides: Sequence[Spread]) -> Spread:
    """Of a difference of means, as a new driver or another device has a spread of its own."""
    error = math.hypot(*[side.error for side in sides])
    freedom = 1 / sum([(side.error / error) ** 4 / side.freedom for side in sides])
    # Timings are skewed: a short run that misses the slow tail looks both fast and steady. So a
    # long run adds no more freedom than one as short would.
    most = 2 * min(side.freedom for side in sides)
    return Spread(error, min(int(freedom + 1e-9), most))  # 1e-9 keeps 5.999... at 6
