"""`--fail-if-slower`: what stops an upgrade."""

import math
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from clbench.analysis import inference
from clbench.analysis.matching import Match
from clbench.analysis.metrics import has
from clbench.analysis.speedups import Speedup
from clbench.base.errors import InputError
from clbench.results.frame.row import Row

LEAST_ROUNDS = 3
ERROR_GROWTH = 10
# An exact result has no error to multiply, so its growth is counted from one rounding.
_ROUNDING = {"single": 2.0**-24, "double": 2.0**-53}


class Sensitivity(NamedTuple):
    """The smallest slowdowns that would have tripped the gate, as fractions."""

    typical_case: float
    worst_case: float
    worst_mean: float


def parse_threshold(value: str | float) -> float:
    """`10%`, or the fraction 0.1. A bare 10 could be either, and is refused."""
    text = str(value).strip()
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        number = math.nan
    if text.endswith("%") and 0 <= number < math.inf:
        return number / 100
    if 0 <= number < 1 and (number == 0 or not isinstance(value, str)):
        return number
    raise InputError(f"bad slowdown {value!r}: give a percentage with its sign, like 10%")


def check_rounds(cases: Sequence[Speedup]) -> None:
    few = min(cases, key=lambda case: case.rounds, default=None)
    if few and few.rounds < LEAST_ROUNDS:
        row = min(few.match.both, key=lambda side: side.rounds or 1)
        raise InputError(
            f"the gate needs at least {LEAST_ROUNDS} rounds, and run {row.run} has {few.rounds} "
            f"of {row.backend} at {row.shape}: measure with --rounds 5 or more"
        )


def too_slow(family: Sequence[Speedup], threshold: float) -> list[Speedup]:
    """The worst first. Not by verdict: under a threshold below 5%, a `same` case may be one."""
    significant = inference.slower([one.difference for one in family])
    found = (one for one, slower in zip(family, significant, strict=True) if slower)
    return sorted((one for one in found if one.slowdown > threshold), key=lambda s: -s.slowdown)


def broken(matches: Sequence[Match], metric: str) -> list[Match]:
    """Where the baseline was measured, and the other side is missing, failed or less accurate."""
    was_ok = (one for one in matches if has(one.baseline, metric))
    return [one for one in was_ok if not one.has(metric) or _error_grew(*one.both)]


def _error_grew(old: Row, new: Row) -> bool:
    before = old.error or _ROUNDING.get(old.precision, _ROUNDING["double"])
    return new.error >= ERROR_GROWTH * before


def changed_models(matches: Sequence[Match]) -> list[tuple[str, str]]:
    pairs = (one.both for one in matches if one.baseline and one.other)
    models = dict.fromkeys((old.device_model, new.device_model) for old, new in pairs)
    return [(old, new) for old, new in models if old != new]


def sensitivity(
    cases: Sequence[Speedup], means: Sequence[Speedup], threshold: float
) -> Sensitivity:
    of_cases, of_means = (
        [max(threshold, inference.visible_slowdown(one.difference, len(family))) for one in family]
        for family in (cases, means)
    )
    return Sensitivity(median(of_cases), max(of_cases), max(of_means))
