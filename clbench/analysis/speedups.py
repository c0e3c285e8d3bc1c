"""The speed-up of each matched case, and the geometric mean of each backend."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass

from clbench.analysis import inference
from clbench.analysis.inference import Difference, Rounds
from clbench.analysis.matching import Match
from clbench.analysis.metrics import METRICS, amount, has
from clbench.base.errors import InputError
from clbench.results.frame.columns import Row, end_to_end, grouped, tags
from clbench.results.statistics import median


@dataclass(frozen=True)
class Speedup:
    """Of one case, or the geometric mean of several that differ only in what was asked."""

    matches: Sequence[Match]
    difference: Difference
    verdict: str
    rounds: int  # the fewest that any of its cases has on either side

    @property
    def match(self) -> Match:
        return self.matches[0]

    @property
    def slowdown(self) -> float:
        """0.1 if it takes 10% more than the baseline."""
        return math.expm1(-self.difference.mean)


def check_metric(cases: Sequence[Row], metric: str) -> None:
    if metric not in METRICS:
        raise InputError(f"unknown metric {metric!r}: choose from {', '.join(METRICS)}")
    if (lacking := METRICS[metric].lacking) and not any(has(row, metric) for row in cases):
        raise InputError(f"these results hold no {lacking}")


def log_rounds(row: Row, metric: str = "time") -> Rounds:
    """Per transform, so that automatic batches of different sizes compare."""
    rounds = json.loads(getattr(row, METRICS[metric].rounds) or "{}") or {0: 1.0}
    # The rounds give the spread and the time column the level, so an edited table counts too.
    scale = amount(row, metric) / median(sorted(rounds.values()))
    return {int(number): math.log(time * scale) for number, time in rounds.items()}


def speedups(matches: Sequence[Match], metric: str) -> tuple[list[Speedup], list[Speedup]]:
    """The cases, and the means. Each list is one family of tests."""
    timed = [one for one in matches if has(one.baseline, metric) and has(one.other, metric)]
    cases, means = [], []
    for group in grouped(timed, mean_key).values():
        paired = group[0].baseline.run == group[0].other.run
        pairs = [(log_rounds(m.baseline, metric), log_rounds(m.other, metric)) for m in group]
        counts = [min(map(len, pair)) for pair in pairs]
        for one, pair, count in zip(group, pairs, counts, strict=True):
            cases.append(([one], inference.difference(*pair, paired), count))
        means.append((group, inference.mean_difference(pairs, paired), min(counts)))
    return _judged(cases), _judged(means)


def lead(pairs: Sequence[tuple[Row, Row]], metric: str = "time") -> Difference:
    """The mean speed-up of each pair's first row over its second."""
    rounds = [(log_rounds(rival, metric), log_rounds(row, metric)) for row, rival in pairs]
    paired = all(row.run == rival.run for row, rival in pairs)
    return inference.mean_difference(rounds, paired)


def mean_key(match: Match) -> tuple[str, ...]:
    """A mean never mixes devices, benchmarks or backends."""
    row, baseline = match.case, match.baseline or match.other
    assert baseline is not None
    return match.side, row.run, row.device, row.benchmark, match.backend, baseline.run


def _judged(family: Sequence[tuple[list[Match], Difference, int]]) -> list[Speedup]:
    verdicts = inference.verdicts([difference for _, difference, _ in family])
    return [
        Speedup(matches, difference, verdict, rounds)
        for (matches, difference, rounds), verdict in zip(family, verdicts, strict=True)
    ]


def flags(match: Match) -> list[str]:
    """Reasons to doubt that a pair differs only in what is being compared."""
    baseline, other = match.baseline, match.other
    assert baseline is not None and other is not None
    found = [f"timer {baseline.timer}/{other.timer}"] if baseline.timer != other.timer else []
    for tag in ("tuned", "imported", "sustained", "cold cache", "throttled"):
        sides = [tag in tags(row) for row in (baseline, other)]
        if sides[0] != sides[1]:
            found.append(f"baseline {tag}" if sides[0] else tag)
    if ("convert=" in baseline.params) != ("convert=" in other.params):
        found.append("converted" if "convert=" in other.params else "baseline converted")
    memories = end_to_end(baseline.params), end_to_end(other.params)
    if all(memories) and memories[0] != memories[1]:
        found.append("memory {}/{}".format(*memories))
    return found
