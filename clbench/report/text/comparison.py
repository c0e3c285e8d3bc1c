"""A comparison in words and tables."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from clbench.analysis import gate as gate_module
from clbench.analysis import traits as traits_module
from clbench.analysis.inference import BEYOND_NOISE
from clbench.analysis.matching import Match
from clbench.analysis.metrics import METRICS, has
from clbench.analysis.speedups import Speedup, flags, log_rounds, mean_key
from clbench.report.text.words import GAP, counted, figure, grid, listed, wrap
from clbench.results.frame.columns import grouped, known, solver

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
    def _name_case(self) -> traits_module.Trait:
        return traits_module.namer([one.case for one in self.matches])

    @cached_property
    def _varying(self) -> list[str]:
        traits: dict[str, traits_module.Trait] = {
            "device": lambda row: row.device,
            "run": lambda row: row.run,
        }
        return traits_module.varying([one.other for one in self.matches if one.other], traits)

    def _where(self, one: Match) -> str:
        device = f" on {one.case.device}" if "device" in self._varying else ""
        run = one.side if self.by == "run" else one.case.run
        return device + (f" in {run}" if "run" in self._varying else "")

    def name(self, one: Match) -> str:
        return f"{_solvers(one)} at {self._name_case(one.case)}{self._where(one)}"

    def name_mean(self, mean: Speedup) -> str:
        layout = f" {mean.match.side}" if self.by == "layout" else ""
        who = mean.match.side if self.by == "backend" else mean.match.backend
        return f"the geometric mean of {who}{layout}{self._where(mean.match)}"

    @cached_property
    def too_slow(self) -> list[Speedup]:
        """The means, and then the cases, that trip the gate."""
        if self.threshold is None:
            return []
        families = self.means, self.cases
        return [one for family in families for one in gate_module.too_slow(family, self.threshold)]

    @cached_property
    def breakages(self) -> list[str]:
        """All else that trips it."""
        if self.threshold is None:
            return []
        models = gate_module.changed_models(self.matches) if self.by != "device" else []
        return [*models, *gate_module.breakages(self.matches, self.metric, self.name)]

    @cached_property
    def failures(self) -> list[str]:
        means, worse = set(map(id, self.means)), METRICS[self.metric].worse
        names = (self.name_mean(s) if id(s) in means else self.name(s.match) for s in self.too_slow)
        slow = zip(names, self.too_slow, strict=True)
        return [*self.breakages, *(f"{name} takes {s.slowdown:.0%} {worse}" for name, s in slow)]

    @property
    def gate(self) -> str:
        return f"The {100 * (self.threshold or 0):g}% gate"

    def text(self) -> str:
        heading = _wrapped(self.heading())
        if self.differences:
            heading += ["What differs:", *_wrapped(self.differences, GAP)]
        cases = grouped(self.cases, lambda one: mean_key(one.match))
        blocks = [heading, *(self._section(cases[mean_key(m.match)], m) for m in self.means)]
        tally = list(self.tally())
        if any(flags(one.match) for one in self.cases):
            tally.append("A pair with a [flag] also differs in what the flag names.")
        blocks += [_wrapped(self.left_out()), _wrapped(tally), self._gate_lines()]
        return "\n\n".join("\n".join(map(str.rstrip, block)) for block in blocks if block)

    def heading(self) -> Iterator[str]:
        total = ", with upload and download" if self.metric == "total" else ""
        metric = METRICS[self.metric]
        yield f"{metric.gain.capitalize()} over {self.baseline}{total}: above 1 {metric.better}."
        if unlike := listed(one.side for one in self.matches if one.fastest):
            yield (
                f"No backend measured a case of both {self.baseline} and {unlike}, so the fastest "
                "of each side is compared."
            )
        if self.by in ("run", "device") and not all(one.fastest for one in self.matches):
            yield f"{'Otherwise like' if unlike else 'Like'} backends are compared."

    def _section(self, cases: Sequence[Speedup], mean: Speedup) -> list[str]:
        rows = [one.match.case for one in cases]
        name = traits_module.namer(rows)
        variants = len({_solvers(one.match) for one in cases}) > 1
        metric = METRICS[self.metric]
        table = [["case", "baseline", self.metric, metric.gain, "95% interval"]]
        remarks = ["verdict"]
        each = any(row.auto_batch and (row.batch or 1) > 1 for row in rows)
        for one in sorted(cases, key=lambda one: traits_module.size_order(one.match.case)):
            label = name(one.match.case) + f" {_solvers(one.match)}" * variants
            table.append([label, *self.amounts(one, each), *figures(one)])
            remarks.append(GAP.join([f"{one.verdict:7}", *(f"[{f}]" for f in flags(one.match))]))
        table.append([f"geometric mean of {len(cases)}", "", "", *figures(mean)])
        remarks.append(mean.verdict)
        backend = mean.match.backend if variants or not mean.match.fastest else _solvers(mean.match)
        who = ", ".join(dict.fromkeys((mean.match.side, backend, rows[0].device)))
        what = traits_module.shared(rows) + (f"; {metric.plural} are per transform" if each else "")
        return [*wrap(who), *wrap(what), "", *map(GAP.join, zip(grid(table), remarks, strict=True))]

    def amounts(self, one: Speedup, each: bool) -> list[str]:
        """Each side's geometric mean of its rounds, which is what a speed-up is the ratio of."""
        return [
            METRICS[self.metric].write(
                math.exp(fmean(log_rounds(row, self.metric).values()))
                * (1 if each else row.batch or 1)
            )
            for row in filter(None, (one.match.baseline, one.match.other))
        ]

    def left_out(self) -> Iterator[str]:
        unmatched = (
            one
            for one in self.matches
            if not (has(one.baseline, self.metric) and has(one.other, self.metric))
        )
        for reason, group in grouped(unmatched, self._reason).items():
            yield f"{reason} ({counted(len(group), 'case')}): {listed(map(self.name, group), 12)}"

    def _reason(self, one: Match) -> str:
        if one.baseline is None or one.other is None:
            return f"Only in {one.side if one.other else self.baseline}"
        sides = (self.baseline, one.baseline), (one.side, one.other)
        return "Not compared, as " + " and ".join(
            f"{name} has no {self.metric}" if row.status == "ok" else f"{name} is {row.status}"
            for name, row in sides
            if not has(row, self.metric)
        )

    def tally(self) -> Iterator[str]:
        counts = Counter(one.verdict for one in self.cases)
        tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in _VERDICTS)
        yield f"{counted(len(self.cases), 'case')}: {tally}."
        if any(one.rounds < 2 and one.verdict == "unclear" for one in self.cases):
            yield (
                f"One round cannot tell a change of up to {BEYOND_NOISE}x from noise: "
                "measure with --rounds 5."
            )
        elif counts["unclear"]:
            yield (
                "Unclear means that the data cannot tell, allowing for the number of cases: "
                "measure more rounds."
            )

    def sensitivity(self) -> Iterator[str]:
        if self.threshold is not None and not self.failures:
            least = gate_module.sensitivity(self.cases, self.means, self.threshold)
            yield (
                f"{self.gate} passed. The smallest slowdown that it could have seen is "
                f"{least.worst_mean:.0%} of a whole backend, and {least.typical_case:.0%} of a "
                f"typical case alone ({least.worst_case:.0%} of the noisiest)."
            )

    def _gate_lines(self) -> list[str]:
        if not self.failures:
            return _wrapped(self.sensitivity())
        shown = [text[:500] for text in self.failures[:_MOST_FAILURES]]
        more = len(self.failures) - len(shown)
        return [
            f"{self.gate} tripped:",
            *_wrapped([*shown, *[f"and {more:,} more"] * bool(more)], GAP),
        ]


def _solvers(one: Match) -> str:
    if one.fastest and one.baseline and one.other:
        return f"{solver(one.other)} against {solver(one.baseline)}"
    return solver(one.case)


def _wrapped(sentences: Iterable[str], indent: str = "") -> list[str]:
    return [line for sentence in sentences for line in wrap(sentence, indent)]


def figures(one: Speedup) -> list[str]:
    lo, hi = one.difference.interval()
    interval = f"{_bound(lo)} to {_bound(hi)}" if known(lo) else "-"
    return [f"{figure(one.difference.speedup)}x", interval]


def _bound(value: float) -> str:
    return f"{value:.1e}" if value >= 1e6 else figure(value)
