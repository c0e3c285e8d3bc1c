"""How long a traced program would run after a switch. `docs/workloads.md` gives the method."""

import json
import math
from collections.abc import Iterator, Sequence
from operator import mul
from statistics import median
from typing import NamedTuple

from clbench.analysis.ranking import Entrant, EntrantOf, Place
from clbench.analysis.workload.totals import Unfit, chosen_rows, problem_of
from clbench.backends.everyday.switches import DROP_IN, DROP_INS, switch_lines
from clbench.results.frame.row import Row, grouped, param
from clbench.results.workload import JobSpec, TracedProgram

WORTHWHILE = 1.1  # a smaller speed-up is within the error of a prediction
_MOSTLY_ONE_THREAD = 0.1  # of the calls' time may lie in other threads


class Switch(NamedTuple):
    entrant: Entrant
    fft_s: float  # all the calls of the jobs
    start_s: float  # imports and plans
    run_s: float
    first_run_s: float  # while the driver has none of its kernels
    worst_run_s: float  # at the bad end of its interval
    lines: list[str]

    def pays(self, now_s: float) -> bool:
        return now_s >= max(WORTHWHILE * self.run_s, self.first_run_s, self.worst_run_s)


def is_drop_in(row: Row) -> bool:
    return row.backend in DROP_INS and param(row.params, f"{row.backend}.call") == DROP_IN


def reached(jobs: Sequence[JobSpec]) -> list[JobSpec]:
    return [job for job in jobs if job.traced and job.traced.switchable]


def traced_seconds(jobs: Sequence[JobSpec]) -> float:
    return sum(job.traced.seconds for job in jobs if job.traced)


def is_threaded(program: TracedProgram, jobs: Sequence[JobSpec]) -> bool:
    """Then the calls' times overlap, and their threads may fill the cores already."""
    return program.threaded_s > _MOSTLY_ONE_THREAD * traced_seconds(jobs)


class Predictor:
    def __init__(
        self, program: TracedProgram, jobs: Sequence[JobSpec], cases: Sequence[Row], who: EntrantOf
    ) -> None:
        self._program, self._jobs, self._cases, self._who = program, reached(jobs), cases, who
        self._by_problem = grouped(cases, Row.problem)
        self._unreached_s = traced_seconds(jobs) - traced_seconds(self._jobs)
        self._libraries = {job.traced.library for job in jobs if job.traced}
        # These names become code, and come from a file.
        names = (job.traced.function.removeprefix("numpy.fft.") for job in self._jobs if job.traced)
        self._from_numpy = sorted(set(filter(str.isidentifier, names)))

    def switches(self) -> Iterator[Switch | Unfit]:
        drop_ins = filter(is_drop_in, self._cases)
        kinds = grouped(drop_ins, lambda row: (row.backend, self._who(row).place, _threads(row)))
        for backend, place, threads in kinds if self._jobs else ():
            if (backend, threads) != ("scipy", 1) or self._from_numpy:  # else nothing would change
                yield self._switch(backend, place, threads)

    def lacks_baseline(self) -> list[str]:
        """The program's own libraries that were not measured on all its jobs."""
        lacking = (job.traced for job in self._jobs if not self._baselines(job))
        return sorted({calls.library for calls in lacking if calls})

    def _switch(self, backend: str, place: Place, threads: int) -> Switch | Unfit:
        def is_own(row: Row) -> bool:
            return row.backend == backend and self._who(row).place == place

        def rows_of(job: JobSpec) -> list[Row]:
            wanted = (job.traced and job.traced.workers) or threads
            own = filter(is_own, self._by_problem.get(problem_of(job), ()))
            return [row for row in own if is_drop_in(row) and _threads(row) in (0, wanted)]

        name = backend + f", {threads} thread{'s' * (threads > 1)}" * bool(threads)
        wrong = [row for row in self._cases if row.status == "wrong" and is_own(row)]
        rows = chosen_rows(Entrant(name, place), self._jobs, [*map(rows_of, self._jobs)], wrong)
        if isinstance(rows, Unfit):
            return rows
        # Devices of one model are told apart by their index, which ends their label.
        device = rows[0].device.removeprefix(f"{rows[0].device_model} #").partition(",")[0]
        device = device if device.isdecimal() else rows[0].device_model.partition(",")[0]
        lines = switch_lines(backend, device, threads, self._from_numpy)
        return Switch(Entrant(name, place), *self._times(rows), lines)

    def _times(self, rows: Sequence[Row]) -> tuple[float, float, float, float, float]:
        program, pairs = self._program, list(zip(self._jobs, rows, strict=True))
        before = traced_seconds(self._jobs)
        calls = sum(usual := [self._calls(*pair, at_worst=False) for pair in pairs])
        # The jobs' errors are independent, so they are not all at their worst at once.
        worst = calls + math.dist(usual, [self._calls(*pair, at_worst=True) for pair in pairs])
        costs = [json.loads(row.details or "{}") for row in rows]

        def each(key: str) -> list[float]:
            return [float(one.get(key) or 0) for one in costs]

        plans = [max(0, s - row.time_s) for s, row in zip(each("warm_plan_s"), rows, strict=True)]
        builds = each("cold_build_s")
        variants = [job.traced.variants if job.traced else 1 for job in self._jobs]

        def in_all(each_job: list[float]) -> float:
            return sum(map(mul, variants, each_job)) + program.left_out_shapes * median(each_job)

        start = median(each("start_s")) + in_all(plans)
        start += median(each("scipy_import_s")) * ("scipy" not in self._libraries)
        cold = median(each("cold_start_s")) + in_all(builds)
        # The calls that no job stands for gain nothing, and pay the library's cost of a call.
        slowdown = max(0, calls / before - 1) if before else 0
        tail = program.left_out_s * slowdown + program.left_out_calls * median(each("least_call_s"))
        rest = max(0, program.seconds - before) + tail + start
        return calls + self._unreached_s, start, rest + calls, rest + calls + cold, rest + worst

    def _calls(self, job: JobSpec, row: Row, at_worst: bool) -> float:
        """The measured time, and what the traced calls took beyond their own library's.

        That excess is from padding, casts, strides and cold caches, which a switch keeps.
        """
        assert job.traced
        every = self._baselines(job)
        own = [one for one in every if one.run == row.run] or every
        if row in own:
            return job.traced.seconds
        time, before = row.time_s, min((one.time_s for one in own), default=math.inf)
        if at_worst:
            time = max(time, row.time_hi_s)
            before = min([before, *(one.time_lo_s for one in own)])
        return job.calls * time + max(0, job.traced.seconds - job.calls * before)

    def _baselines(self, job: JobSpec) -> list[Row]:
        """The rows that time the job as the program runs it now."""
        calls = job.traced
        assert calls
        rows = self._by_problem.get(problem_of(job), ())
        own = [row for row in rows if row.backend == calls.library and row.measured]
        if calls.library == "numpy":
            return own
        return [row for row in own if is_drop_in(row) and _threads(row) == (calls.workers or 1)]


def _threads(row: Row) -> int:
    return int(param(row.params, "host.threads") or 0)
