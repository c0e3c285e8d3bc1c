"""Which library and device should take a workload, and whether a traced program should switch."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from clbench.analysis.ranking import Entrant, entrants_of, runner_up
from clbench.analysis.transfers import with_totals
from clbench.analysis.workload.switch import Predictor, Switch, is_drop_in, is_threaded
from clbench.analysis.workload.totals import (
    Part,
    Total,
    Unfit,
    chosen_rows,
    executions,
    problem_of,
)
from clbench.base.errors import InputError
from clbench.results.frame.row import Row, grouped, known
from clbench.results.load import Results
from clbench.results.statistics import SAME_WITHIN
from clbench.results.workload import WorkloadSpec

Prices = Sequence[tuple[str, float]]  # a part of a device's name, and the price of its hour


@dataclass(frozen=True)
class Verdict:
    workload: WorkloadSpec
    cases: Sequence[Row]  # those of its jobs
    metric: str  # `total`, or `time` if the arrays stay on the device or no transfer was timed
    totals: list[Total]  # the best first
    unfit: list[Unfit]
    switches: list[Switch]  # the quickest first
    unfit_switches: list[Unfit]
    unmeasured_libraries: list[str]  # that the traced program calls
    unused_prices: list[str]  # names that match no device

    @property
    def column(self) -> str:
        return f"{self.metric}_s"

    @property
    def second(self) -> Total | None:
        rest = {one.entrant: one for one in self.totals[1:]}
        return runner_up(self.totals[0].entrant, rest) if rest else None

    @property
    def is_close(self) -> bool:
        """Whether noise could put the second in the place of the first."""
        if (second := self.second) is None:
            return False
        best = self.totals[0]
        overlap = best.of(f"{self.metric}_hi_s") >= second.of(f"{self.metric}_lo_s")
        return overlap or second.of(self.column) < (1 + SAME_WITHIN) * best.of(self.column)

    def headroom(self, total: Total, column: str = "") -> float:
        """How many times over it could do the work of a period. Below 1 it falls behind."""
        return (self.workload.period_s or math.nan) / total.of(column or self.column)

    def least(self, amounts: Sequence[float]) -> Total | None:
        """The one with the least of its amount, among those that keep up."""
        pairs = zip(amounts, self.totals, strict=True)
        fit = [(n, total) for n, total in pairs if known(n) and not self.headroom(total) < 1]
        return min(fit, key=lambda pair: pair[0])[1] if fit else None

    @property
    def recommended(self) -> Switch | None:
        if not (now := self.workload.program) or self.unmeasured_libraries:
            return None
        return next((one for one in self.switches if one.pays(now.seconds)), None)


def recorded_workload(results: Results) -> WorkloadSpec:
    try:
        recorded = (info.get("workload") for info in results.infos.values())
        found = set(map(WorkloadSpec.from_json, filter(None, recorded)))
    except (TypeError, KeyError, ValueError, AttributeError):
        found = set()
    if len(found) != 1:
        what = "different workloads" if found else "no workload that can be read"
        raise InputError(
            f"these results hold {what}: name the one to judge, as in "
            "`clbench workload WORK.toml --results FILE`"
        )
    return found.pop()


def judge(workload: WorkloadSpec, results: Results, prices: Prices = ()) -> Verdict:
    problems = set(map(problem_of, workload.jobs))
    completed = (_pooled(row, results) for row, _ in with_totals(results.cases, results.infos))
    pairs = zip(completed, results.cases, strict=True)
    as_loaded = {id(row): (row, loaded) for row, loaded in pairs if row.problem() in problems}
    cases = [row for row, _ in as_loaded.values()]
    if not cases:
        raise InputError("these results hold none of the jobs: measure with `clbench workload`")
    idle = [name for name, _ in prices if not any(_is_named(row, name) for row in cases)]
    who, totals, unfit = entrants_of(cases), [], []
    for entrant, own, chosen in _entrants(workload, cases):
        if isinstance(chosen, Unfit):
            unfit.append(chosen)
            continue
        parts = [
            Part(job, row, executions(job, as_loaded[id(row)][1], workload.period_s))
            for job, row in zip(workload.jobs, chosen, strict=True)
        ]
        price = next((amount for name, amount in prices[::-1] if _is_named(own, name)), math.nan)
        totals.append(Total(entrant, parts, price))
    resident = all(job.traced and job.traced.on_device for job in workload.jobs)
    metric = "time" if resident or not all(known(one.of("total_s")) for one in totals) else "total"
    totals.sort(key=lambda one: one.of(f"{metric}_s"))

    found: list[Switch | Unfit] = []
    lacking: list[str] = []
    if workload.program and not is_threaded(workload.program, workload.jobs):
        predictor = Predictor(workload.program, workload.jobs, cases, who)
        found, lacking = list(predictor.switches()), predictor.lacks_baseline()
    switches = sorted((one for one in found if isinstance(one, Switch)), key=lambda one: one.run_s)
    refused = [one for one in found if isinstance(one, Unfit)]
    return Verdict(workload, cases, metric, totals, unfit, switches, refused, lacking, idle)


def _pooled(row: Row, results: Results) -> Row:
    """`--mpi-split` deals the jobs out to identical devices, which then count as one."""
    is_split = results.infos.get(row.run, {}).get("options", {}).get("mpi_split")
    return row._replace(device=row.device_model, host="") if is_split else row


def _entrants(
    workload: WorkloadSpec, cases: Sequence[Row]
) -> Iterator[tuple[Entrant, Row, list[Row] | Unfit]]:
    """Each with one of its rows, and then its row for each job."""
    who = entrants_of(cases)
    wrong = grouped((r for r in cases if r.status == "wrong"), lambda r: (r.backend, who(r).place))
    for entrant, own in grouped((row for row in cases if not is_drop_in(row)), who).items():
        by_problem = grouped(own, Row.problem)
        rows = [by_problem.get(problem_of(job), []) for job in workload.jobs]
        faults = wrong.get((own[0].backend, entrant.place), [])
        yield entrant, own[0], chosen_rows(entrant, workload.jobs, rows, faults)


def _is_named(row: Row, name: str) -> bool:
    word = name.casefold()
    if word in ("gpu", "cpu"):
        return row.device_kind == word
    return word in row.device.casefold() or word in row.run.casefold()
