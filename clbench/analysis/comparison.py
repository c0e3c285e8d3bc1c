"""All that `compare` finds, and the gate of `--fail-if-slower`."""

from collections.abc import Sequence
from dataclasses import dataclass

from clbench.analysis import gate
from clbench.analysis.differences import differences
from clbench.analysis.matching import Match, choose_baseline, match
from clbench.analysis.metrics import check_metric, has
from clbench.analysis.speedups import Speedup, speedups
from clbench.analysis.transfers import needs_no_copy, plus
from clbench.results.frame.row import Row
from clbench.results.load import Results


@dataclass(frozen=True)
class Compared:
    by: str
    baseline: str
    metric: str
    threshold: float | None  # of the gate
    matches: Sequence[Match]
    cases: Sequence[Speedup]
    means: Sequence[Speedup]
    differences: Sequence[str]
    too_slow: Sequence[Speedup]  # the means, and then the cases, that trip the gate


def comparable(results: Results, metric: str) -> list[Row]:
    """The cases. A device that needs no copy has a total although none was measured."""
    check_metric(results.cases, metric)
    return [
        plus(row, 0) if not has(row, "total") and needs_no_copy(row, results.infos) else row
        for row in results.cases
    ]


def compared(
    results: Results, by: str | None, baseline: str | None, metric: str, threshold: float | None
) -> Compared:
    rows = comparable(results, metric)
    by, baseline = choose_baseline(rows, by, baseline)
    matches = match(rows, by, baseline, metric, strict=threshold is not None)
    cases, means = speedups(matches, metric)
    too_slow = []
    if threshold is not None:
        gate.check_rounds(cases)
        too_slow = gate.too_slow(means, threshold) + gate.too_slow(cases, threshold)
    changes = differences(matches, results.infos)
    return Compared(by, baseline, metric, threshold, matches, cases, means, changes, too_slow)
