"""A comparison in words and tables."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from clbench.analysis import gate, traits
from clbench.analysis.comparison import Compared
from clbench.analysis.inference import BEYOND_NOISE
from clbench.analysis.matching import Match
from clbench.analysis.metrics import METRICS, has
from clbench.analysis.speedups import Speedup, flags, mean_key, typical
from clbench.report.table import Column, Table, titled
from clbench.report.text.terminal import GAP, joined, table_lines, wrap
from clbench.report.text.words import counted, figure, listed
from clbench.results.frame.row import grouped, known

_MOST_FAILURES = 30
_VERDICTS = ("faster", "slower", "same", "unclear")


class Wording:
    def __init__(self, found: Compared) -> None:
        self.found = found
        self.gate = f"The {100 * (found.threshold or 0):g}% gate"
        self._metric = METRICS[found.metric]
        self._name_case = traits.namer([one.case for one in found.matches])
        others = [one.other for one in found.matches if one.other]
        self._devices = len({row.device for row in others}) > 1
        self._runs = len({row.run for row in others}) > 1
        self.failures = [] if found.threshold is None else self.breakages()
        self.failures += [
            f"{self.name_speedup(one)} takes {one.slowdown:.0%} {self._metric.worse}"
            for one in found.too_slow
        ]

    def _where(self, one: Match) -> str:
        run = one.side if self.found.by == "run" else one.case.run
        where = f" on {one.case.device}" * self._devices + f" in {run}" * self._runs
        return where + _against(one)

    def _name(self, one: Match) -> str:
        return f"{_solvers(one)} at {self._name_case(one.case)}{self._where(one)}"

    def name_speedup(self, one: Speedup) -> str:
        if not one.is_mean:
            return self._name(one.match)
        who = one.match.side if self.found.by == "backend" else one.match.backend
        layout = f" {one.match.side}" * (self.found.by == "layout")
        return f"the geometric mean of {who}{layout}{self._where(one.match)}"

    def breakages(self) -> list[str]:
        """What went wrong besides speed. Without a gate, a case that one side lacks is no fault."""
        found, gated = self.found, self.found.threshold is not None
        models = gate.changed_models(found.matches) if gated and found.by != "device" else []
        broken = (one for one in gate.broken(found.matches, found.metric) if gated or one.other)
        changes = [f"the device model changed from {old} to {new}" for old, new in models]
        return changes + list(map(self._breakage, broken))

    def _breakage(self, one: Match) -> str:
        if not one.other:
            return f"{self._name(one)} was ok and is missing"
        old, new = one.both
        if one.has(self.found.metric):
            return f"the error of {self._name(one)} grew from {old.error:.1e} to {new.error:.1e}"
        now = f"has no {self.found.metric}" if new.status == "ok" else f"is now {new.status}"
        return f"{self._name(one)} was ok and {now}" + f": {new.message}" * bool(new.message)

    def text(self) -> str:
        heading = wrap(*self.heading())
        if self.found.differences:
            heading += ["What differs:", *wrap(*self.found.differences, indent=GAP)]
        cases = grouped(self.found.cases, lambda one: mean_key(one.match))
        sections = (self._section(cases[mean_key(one.match)], one) for one in self.found.means)
        tally = list(self.tally())
        if any(flags(one.match) for one in self.found.cases):
            tally.append("A pair with a [flag] also differs in what the flag names.")
        blocks = heading, *sections, wrap(*self.left_out()), wrap(*tally), self._gate_lines()
        return "\n\n".join(joined(block) for block in blocks if block)

    def heading(self) -> Iterator[str]:
        found, metric = self.found, self._metric
        total = ", with upload and download" * (found.metric == "total")
        yield f"{metric.gain.capitalize()} over {found.baseline}{total}: above 1 {metric.better}."
        if unlike := listed(one.side for one in found.matches if one.fastest):
            yield (
                f"No backend measured a case of both {found.baseline} and {unlike}, so the fastest "
                "of each side is compared."
            )
        if found.by in ("run", "device") and not all(one.fastest for one in found.matches):
            yield f"{'Otherwise like' if unlike else 'Like'} backends are compared."

    def _section(self, cases: Sequence[Speedup], mean: Speedup) -> list[str]:
        rows = [one.match.case for one in cases]
        name, name_baseline = traits.namer(rows), traits.namer([s.match.both[0] for s in cases])
        variants = len({_solvers(one.match) for one in cases}) > 1

        def label(one: Speedup) -> str:
            if one.is_mean:
                return f"geometric mean of {len(cases)}"
            case = max(name(one.match.case), name_baseline(one.match.both[0]), key=len)
            return case + f" {_solvers(one.match)}" * variants

        each = any(row.auto_batch and (row.batch or 1) > 1 for row in rows)
        by_size = sorted(cases, key=lambda one: traits.size_order(one.match.case))
        backend = mean.match.backend if variants or not mean.match.fastest else _solvers(mean.match)
        who = ", ".join(filter(None, dict.fromkeys((mean.match.side, backend, rows[0].device))))
        what = traits.shared(rows) + f"; {self._metric.plural} are per transform" * each
        table = self.table([*by_size, mean], label, each)
        return [*wrap(who + _against(mean.match), what), "", *table_lines(table)]

    def table(self, found: Sequence[Speedup], label: Callable[[Speedup], str], each: bool) -> Table:
        """With `each`, the amounts are those of one transform."""
        body = []
        for one in found:
            amounts, marks = ["", ""], []
            if not one.is_mean:
                sides = ((row, typical(row, self.found.metric)) for row in one.match.both)
                amounts = [self._metric.write(x if each else x * (r.batch or 1)) for r, x in sides]
                marks = [f"[{flag}]" for flag in flags(one.match)]
            lo, hi = one.difference.interval()
            interval = f"{_bound(lo)} to {_bound(hi)}" if known(lo) else "-"
            ratio = f"{figure(one.difference.speedup)}x"
            body.append([label(one), *amounts, ratio, interval, " ".join([one.verdict, *marks])])
        titles = ["case", "baseline", self.found.metric, self._metric.gain, "95% interval"]
        return Table([*titled(titles), Column("verdict")], body)

    def left_out(self) -> Iterator[str]:
        unmatched = (one for one in self.found.matches if not one.has(self.found.metric))
        for reason, group in grouped(unmatched, self._reason).items():
            yield f"{reason} ({counted(len(group), 'case')}): {listed(map(self._name, group), 12)}"

    def _reason(self, one: Match) -> str:
        baseline, metric = self.found.baseline, self.found.metric
        if not (one.baseline and one.other):
            return f"Only in {one.side if one.other else baseline}"
        return "Not compared, as " + " and ".join(
            f"{name} has no {metric}" if row.status == "ok" else f"{name} is {row.status}"
            for name, row in zip((baseline, one.side), one.both, strict=True)
            if not has(row, metric)
        )

    def tally(self) -> Iterator[str]:
        counts = Counter(one.verdict for one in self.found.cases)
        tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in _VERDICTS)
        yield f"{counted(counts.total(), 'case')}: {tally}."
        if any(one.rounds < 2 and one.verdict == "unclear" for one in self.found.cases):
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
        if self.found.threshold is not None and not self.failures:
            least = gate.sensitivity(self.found.cases, self.found.means, self.found.threshold)
            yield (
                f"{self.gate} passed. The smallest slowdown that it could have seen is "
                f"{least.worst_mean:.0%} of a whole backend, and {least.typical_case:.0%} of a "
                f"typical case alone ({least.worst_case:.0%} of the noisiest)."
            )

    def _gate_lines(self) -> list[str]:
        if not self.failures:
            return wrap(*self.sensitivity())
        shown = [text[:500] for text in self.failures[:_MOST_FAILURES]]
        more = len(self.failures) - len(shown)
        shown += [f"and {more:,} more"] * bool(more)
        return [f"{self.gate} tripped:", *wrap(*shown, indent=GAP)]


def _against(one: Match) -> str:
    return f" against {one.against}" * bool(one.against)


def _solvers(one: Match) -> str:
    if one.fastest and one.baseline and one.other:
        return f"{one.other.solver} against {one.baseline.solver}"
    return one.case.solver


def _bound(value: float) -> str:
    return f"{value:.1e}" if value >= 1e6 else figure(value)
