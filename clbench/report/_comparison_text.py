"""A comparison in words and tables."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from clbench.report import _labels
from clbench.report._text import GAP, counted, figure, grid, listed, wrap
from clbench.results import _gate
from clbench.results._frame import Row, grouped, known, solver
from clbench.results._inference import BEYOND_NOISE
from clbench.results._matching import Match
from clbench.results._metrics import METRICS
from clbench.results._speedups import Speedup, flags, has, log_rounds, mean_key

_MOST_FAILURES = 30
_VERDICTS = ("faster", "slower", "same", "unclear")


@dataclass(frozen=True)
class Wording:
    by: str
    baseline: str
    metric: str
    threshold: float | None
    matches: Sequence[Match]
    cases: Sequence[Speedup]
    means: Sequence[Speedup]
    differences: Sequence[str]

    @cached_property
    def _name_case(self) -> _labels.Trait:
        return _labels.namer([one.case for one in self.matches])

    @cached_property
    def _varying(self) -> list[str]:
        traits: dict[str, _labels.Trait] = {
            "device": lambda row: row.device,
            "run": lambda row: row.run,
        }
        return _labels.varying([one.other for one in self.matches if one.other], traits)

    def _where(self, one: Match) -> str:
        device = f" on {one.case.device}" if "device" in self._varying else ""
        run = one.side if self.by == "run" else one.case.run
        return device + (f" in {run}" if "run" in self._varying else "")

    def name(self, one: Match) -> str:
        return f"{solver(one.case)} at {self._name_case(one.case)}{self._where(one)}"

    def name_mean(self, mean: Speedup) -> str:
        layout = f" {mean.match.side}" if self.by == "layout" else ""
        who = mean.match.side if self.by == "backend" else mean.match.case.backend
        return f"the geometric mean of {who}{layout}{self._where(mean.match)}"

    def text(self, failures: Sequence[str]) -> str:
        blocks = [self._heading()]
        cases = grouped(self.cases, lambda one: mean_key(one.match))
        blocks += [self._section(cases[mean_key(mean.match)], mean) for mean in self.means]
        blocks += [list(self._left_out()), self._summary(), self._gate(failures)]
        return "\n\n".join("\n".join(map(str.rstrip, block)) for block in blocks if block)

    def _heading(self) -> list[str]:
        total = ", with upload and download" if self.metric == "total" else ""
        metric = METRICS[self.metric]
        title = f"{metric.gain.capitalize()} over {self.baseline}{total}"
        lines = wrap(f"{title}: above 1 {metric.better}.")
        if self.differences:
            lines.append("What differs:")
            lines += [line for text in self.differences for line in wrap(text, GAP)]
        return lines

    def _section(self, cases: Sequence[Speedup], mean: Speedup) -> list[str]:
        rows = [one.match.case for one in cases]
        name = _labels.namer(rows)
        variants = len(set(map(solver, rows))) > 1
        each = any(row.auto_batch and (row.batch or 1) > 1 for row in rows)
        metric = METRICS[self.metric]
        table = [["case", "baseline", self.metric, metric.gain, "95% interval"]]
        remarks = ["verdict"]
        for one in sorted(cases, key=lambda one: _labels.size_order(one.match.case)):
            row = one.match.case
            sides = filter(None, (one.match.baseline, row))
            times = [self._mean_time(side) * (1 if each else side.batch or 1) for side in sides]
            label = f"{name(row)} {solver(row)}" if variants else name(row)
            table.append([label, *map(metric.write, times), *_figures(one)])
            remarks.append(GAP.join([f"{one.verdict:7}", *(f"[{f}]" for f in flags(one.match))]))
        table.append([f"geometric mean of {len(cases)}", "", "", *_figures(mean)])
        remarks.append(mean.verdict)
        who = ", ".join(dict.fromkeys((mean.match.side, rows[0].backend, rows[0].device)))
        what = _labels.shared(rows) + (f"; {metric.plural} are per transform" if each else "")
        return [*wrap(who), *wrap(what), "", *map(GAP.join, zip(grid(table), remarks, strict=True))]

    def _mean_time(self, row: Row) -> float:
        """The geometric mean of the rounds, which is what a speed-up is the ratio of."""
        return math.exp(fmean(log_rounds(row, self.metric).values()))

    def _left_out(self) -> Iterator[str]:
        unmatched = (
            one
            for one in self.matches
            if not (has(one.baseline, self.metric) and has(one.other, self.metric))
        )
        for reason, group in grouped(unmatched, self._reason).items():
            names = listed(map(self.name, group), 12)
            yield from wrap(f"{reason} ({counted(len(group), 'case')}): {names}")

    def _reason(self, one: Match) -> str:
        if one.baseline is None or one.other is None:
            return f"Only in {one.side if one.other else self.baseline}"
        sides = (self.baseline, one.baseline), (one.side, one.other)
        return "Not compared, as " + " and ".join(
            f"{name} has no {self.metric}" if row.status == "ok" else f"{name} is {row.status}"
            for name, row in sides
            if not has(row, self.metric)
        )

    def _summary(self) -> list[str]:
        counts = Counter(one.verdict for one in self.cases)
        tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in _VERDICTS)
        lines = [f"{counted(len(self.cases), 'case')}: {tally}."]
        if any(one.rounds < 2 and one.verdict == "unclear" for one in self.cases):
            lines += wrap(
                f"One round cannot tell a change of up to {BEYOND_NOISE}x from noise: "
                "measure with --rounds 5."
            )
        elif counts["unclear"]:
            lines += wrap(
                "Unclear means that the data cannot tell, allowing for the number of cases: "
                "add rounds with --rounds."
            )
        if any(flags(one.match) for one in self.cases):
            lines += wrap("A pair with a [flag] also differs in what the flag names.")
        return lines

    def _gate(self, failures: Sequence[str]) -> list[str]:
        if self.threshold is None:
            return []
        gate = f"The {100 * self.threshold:g}% gate"
        if not failures:
            least = _gate.sensitivity(self.cases, self.means, self.threshold)
            return wrap(
                f"{gate} passed. The smallest slowdown that it could have seen is "
                f"{least.worst_mean:.0%} of a whole backend, and {least.typical_case:.0%} of a "
                f"typical case alone ({least.worst_case:.0%} of the noisiest)."
            )
        lines = [line for text in failures[:_MOST_FAILURES] for line in wrap(text[:500], GAP)]
        more = len(failures) - _MOST_FAILURES
        return [f"{gate} tripped:", *lines, *([f"{GAP}and {more:,} more"] if more > 0 else [])]


def _figures(one: Speedup) -> list[str]:
    lo, hi = one.difference.interval()
    interval = f"{_bound(lo)} to {_bound(hi)}" if known(lo) else "-"
    return [f"{figure(one.difference.speedup)}x", interval]


def _bound(value: float) -> str:
    return f"{value:.1e}" if value >= 1e6 else figure(value)
