"""The speed-up of each matched case, and the geometric mean of each backend."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median

from clbench.analysis import inference
from clbench.analysis.inference import Difference, Rounds
from clbench.analysis.matching import Match
from clbench.analysis.metrics import METRICS, amount
from clbench.results.frame.row import Row, grouped


@dataclass(frozen=True)
class Speedup:
    """Of one case, or the geometric mean of several that differ only in what was asked."""

    matches: Sequence[Match]
    difference: Difference
    verdict: str
    rounds: int  # the fewest that any of its cases has on either side
    is_mean: bool

    @property
    def match(self) -> Match:
        return self.matches[0]

    @property
    def slowdown(self) -> float:
        """0.1 if it takes 10% more than the baseline."""
        return math.expm1(-self.difference.mean)


def log_rounds(row: Row, metric: str = "time") -> Rounds:
    """Per transform, so that automatic batches of different sizes compare."""
    rounds = json.loads(getattr(row, METRICS[metric].rounds) or "{}") or {0: 1.0}
    # The rounds give the spread and the time column the level, so an edited table counts too.
    scale = amount(row, metric) / median(rounds.values())
    return {int(number): math.log(time * scale) for number, time in rounds.items()}


def speedups(matches: Sequence[Match], metric: str) -> tuple[list[Speedup], list[Speedup]]:
    """The cases, and the means. Each list is one family of tests."""
    timed = [one for one in matches if one.has(metric)]
    cases, means = [], []
    for group in grouped(timed, mean_key).values():
        paired = len({row.run for row in group[0].both}) == 1
        pairs = [(log_rounds(m.both[0], metric), log_rounds(m.both[1], metric)) for m in group]
        counts = [min(map(len, pair)) for pair in pairs]
        for one, pair, count in zip(group, pairs, counts, strict=True):
            cases.append(([one], inference.difference(*pair, paired), count))
        means.append((group, inference.mean_difference(pairs, paired), min(counts)))
    return _judged(cases, False), _judged(means, True)


def typical(row: Row, metric: str) -> float:
    """The geometric mean of a row's rounds. A speed-up is the ratio of two of these."""
    return math.exp(fmean(log_rounds(row, metric).values()))


def lead(pairs: Sequence[tuple[Row, Row]], metric: str = "time") -> Difference:
    """The mean speed-up of each pair's first row over its second."""
    rounds = [(log_rounds(rival, metric), log_rounds(row, metric)) for row, rival in pairs]
    paired = all(row.run == rival.run for row, rival in pairs)
    return inference.mean_difference(rounds, paired)


def mean_key(match: Match) -> tuple[str, ...]:
    """A mean never mixes devices, benchmarks or backends."""
    baseline, row = match.both
    return (
        match.side,
        row.run,
        row.device,
        row.benchmark,
        match.backend,
        baseline.run,
        match.against,
    )


def _judged(family: Sequence[tuple[list[Match], Difference, int]], means: bool) -> list[Speedup]:
    verdicts = inference.verdicts([difference for _, difference, _ in family])
    return [
        Speedup(matches, difference, verdict, rounds, means)
        for (matches, difference, rounds), verdict in zip(family, verdicts, strict=True)
    ]


def flags(match: Match) -> list[str]:
    """Reasons to doubt that a pair differs only in what is being compared."""
    baseline, other = match.both
    found = [f"timer {baseline.timer}/{other.timer}"] if baseline.timer != other.timer else []
    for tag in ("tuned", "imported", "sustained", "cold cache", "throttled"):
        sides = [tag in row.tags for row in (baseline, other)]
        if sides[0] != sides[1]:
            found.append(f"baseline {tag}" if sides[0] else tag)
    if ("convert=" in baseline.params) != ("convert=" in other.params):
        found.append("converted" if "convert=" in other.params else "baseline converted")
    if baseline.memory and other.memory and baseline.memory != other.memory:
        found.append(f"memory {baseline.memory}/{other.memory}")
    return found
