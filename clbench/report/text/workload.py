"""What `workload` prints."""

import math
from collections.abc import Callable, Iterator, Sequence

from clbench.analysis.ranking import Entrant
from clbench.analysis.workload.switch import WORTHWHILE, is_threaded, reached, traced_seconds
from clbench.analysis.workload.totals import Total, Unfit
from clbench.analysis.workload.verdict import Verdict
from clbench.base.units import format_joules, format_seconds
from clbench.report.names import Names
from clbench.report.table import Column, Table, titled
from clbench.report.text.terminal import joined, table_lines, wrap
from clbench.report.text.words import counted, figure, listed, one_line, percent
from clbench.results.frame.row import grouped, known
from clbench.results.workload import TracedProgram

_MOST_JOBS = 6
_LONGEST_MESSAGE = 120
_FAILURES = {"wrong": "is wrong on", "unsupported": "cannot run", "timeout": "timed out on"}
_SCALES = {1: "a {}", 10**3: "1,000 {}s", 10**6: "a million {}s", 10**9: "a billion {}s"}


def verdict_text(verdict: Verdict) -> str:
    return joined(line for block in _Wording(verdict).blocks() if block for line in (*block, ""))


def _blank_or(write: Callable[[float], str], value: float) -> str:
    return write(value) if known(value) else ""


def _times(ratio: float) -> str:
    return f"{figure(ratio)}x"


class _Wording:
    def __init__(self, verdict: Verdict) -> None:
        self._verdict, self._workload = verdict, verdict.workload
        self._names = Names(verdict.cases)
        self._places = list(dict.fromkeys(map(self._names.origin, verdict.cases)))
        self._titles = ["library", *["device"] * (len(self._places) > 1)]
        self._unit = "period" if self._workload.period_s else "run"

    def blocks(self) -> Iterator[list[str]]:
        verdict, period = self._verdict, self._workload.period_s
        head = counted(len(self._workload.jobs), "job")
        head += f" in each period of {format_seconds(period)}" if period else ""
        head += f" on {self._places[0]}" * (len(self._places) == 1)
        yield wrap(head + ", if written for each library" * bool(self._workload.program))
        if verdict.totals:
            yield table_lines(self._totals())
            yield table_lines(self._jobs(verdict.totals[0])) * (len(self._workload.jobs) > 1)
        yield wrap(*self._answer(), *self._excluded(verdict.unfit))
        if self._workload.program:
            yield from self._program(self._workload.program)

    def _who(self, entrant: Entrant) -> list[str]:
        return [entrant.library, self._names.place(entrant.place)][: len(self._titles)]

    def _name(self, entrant: Entrant) -> str:
        return " on ".join(self._who(entrant))

    def _totals(self) -> Table:
        verdict, totals = self._verdict, self._verdict.totals
        cells: dict[tuple[str, str], list[str]] = {}

        def add(group: str, title: str, write: Callable[[float], str], of: list[float]) -> None:
            if any(map(known, of)):
                cells[group, title] = [_blank_or(write, value) for value in of]

        group = f"time of a {self._unit}"
        add(group, "compute", format_seconds, [one.of("time_s") for one in totals])
        add(group, "+transfers", format_seconds, [one.of("total_s") for one in totals])
        planned = [one.of(verdict.column) + one.plan_s for one in totals]
        add(group, "+planning", format_seconds, planned)
        for title, column in (("compute", "time_s"), ("+transfers", "total_s")):
            add("headroom", title, _times, [verdict.headroom(one, column) for one in totals])
        group = f"a {self._unit}"
        add(group, "energy", format_joules, [one.of("energy_j") for one in totals])
        scale, many = self._cost_scale()
        add("cost of", many, figure, [scale * one.cost(verdict.column) for one in totals])
        columns = [*map(Column, self._titles), *(Column(t, True, group) for group, t in cells)]
        figures = zip(*cells.values(), strict=True)
        rows = [[*self._who(one.entrant), *own] for one, own in zip(totals, figures, strict=True)]
        return Table(columns, rows)

    def _cost_scale(self) -> tuple[int, str]:
        costs = (one.cost(self._verdict.column) for one in self._verdict.totals)
        least = min(filter(known, costs), default=math.inf)
        scale = next((n for n in _SCALES if n * least >= 0.01), max(_SCALES))
        return scale, _SCALES[scale].format(self._unit)

    def _jobs(self, best: Total) -> Table:
        column, whole = self._verdict.column, best.of(self._verdict.column)
        spent = [(part.executions * getattr(part.row, column), part) for part in best.parts]
        spent.sort(key=lambda pair: -pair[0])
        rows = [(p.job.name, p.executions, seconds) for seconds, p in spent]
        if len(rows) > _MOST_JOBS:
            rows, rest = rows[: _MOST_JOBS - 1], rows[_MOST_JOBS - 1 :]
            rows.append((f"{len(rest)} more", sum(r[1] for r in rest), sum(r[2] for r in rest)))
        body = [
            [name, f"{n:,.0f}" if n >= 100 else f"{n:.3g}", format_seconds(s), percent(s / whole)]
            for name, n, s in rows
        ]
        return Table(
            titled([f"job with {self._name(best.entrant)}", "calls", "time", "share"]), body
        )

    def _answer(self) -> Iterator[str]:
        verdict = self._verdict
        if not verdict.totals:
            yield "No library ran every job."
            return
        best = verdict.totals[0]
        time = best.of(verdict.column)
        copies = any(not one.of("total_s") <= one.of("time_s") for one in verdict.totals)
        basis = (" with" if verdict.metric == "total" else " without") + " transfers"
        lead = ""
        if second := verdict.second:
            rival, ratio = self._name(second.entrant), second.of(verdict.column) / time
            lead = (
                f", {_times(ratio)} as fast as {rival}" + ", which may be noise" * verdict.is_close
            )
        yield f"Fastest{basis * copies}: {self._name(best.entrant)}, {format_seconds(time)}{lead}."
        resident = min(verdict.totals, key=lambda one: one.of("time_s"))
        if self._workload.period_s:
            yield self._keeping_up(best, resident)
        if resident is not best:
            name, seconds = self._name(resident.entrant), format_seconds(resident.of("time_s"))
            yield f"Fastest if the arrays stay on the device: {name}, {seconds}."
        if frugal := verdict.least([one.of("energy_j") for one in verdict.totals]):
            energy = format_joules(frugal.of("energy_j"))
            yield f"Least energy, where it was measured: {self._name(frugal.entrant)}, {energy}."
        if cheapest := verdict.least([one.cost(verdict.column) for one in verdict.totals]):
            scale, many = self._cost_scale()
            cost = figure(scale * cheapest.cost(verdict.column))
            fit = " that keeps up" * bool(self._workload.period_s)
            yield f"Cheapest{fit}: {self._name(cheapest.entrant)}, {cost} for {many}."
        if verdict.unused_prices:
            yield f"No device matches {listed(map(repr, verdict.unused_prices))} of --price."

    def _keeping_up(self, best: Total, resident: Total) -> str:
        headroom, alone = self._verdict.headroom(best), self._verdict.headroom(resident, "time_s")
        if headroom >= 1:
            busy = f"it is busy for {percent(1 / headroom)} of a period"
            return f"It keeps up, with a headroom of {_times(headroom)}: {busy}."
        hope = f" Without transfers, {self._name(resident.entrant)} would." * (alone >= 1)
        return f"It does not keep up: it would have to be {_times(1 / headroom)} as fast.{hope}"

    def _excluded(self, unfit: Sequence[Unfit]) -> Iterator[str]:
        def why(one: Unfit) -> str:
            if not one.row:
                return f'was not measured on "{one.job.name}"'
            message = one.row.message.partition("\n")[0][:_LONGEST_MESSAGE]
            verb = _FAILURES.get(one.row.status, "failed on")
            return f'{verb} "{one.job.name}"' + f" ({message})" * bool(message)

        for reason, alike in grouped(unfit, why).items():
            names = [self._name(one.entrant) for one in alike]
            yield f"Not ranked: {'each of ' * (len(names) > 1)}{listed(names)} {reason}."

    def _program(self, program: TracedProgram) -> Iterator[list[str]]:
        verdict, jobs = self._verdict, self._workload.jobs
        name, now, spent = program.name or "The program", program.seconds, traced_seconds(jobs)
        ran = f"{name} ran for {format_seconds(now)}, and these jobs took {format_seconds(spent)}."
        if is_threaded(program, jobs):
            yield wrap(ran, "No switch is predicted, as several threads made its calls.")
            return
        rest = now - spent - program.left_out_s
        most = (
            f"If FFTs took no time, it would be {_times(now / rest)} as fast." if rest > 0 else ""
        )
        how = "A switch keeps its calls as they are: on host arrays, with a new output each."
        yield wrap(ran, most, how * bool(verdict.switches))
        if verdict.switches:
            rows = [
                [
                    *self._who(one.entrant),
                    *map(format_seconds, (one.fft_s, one.start_s, one.run_s, one.first_run_s)),
                    _times(now / one.run_s),
                ]
                for one in verdict.switches
            ]
            titles = ["switch to", *self._titles[1:], "calls", "set-up", "run", "first run"]
            yield table_lines(Table(titled([*titles, "speed-up"], len(self._titles)), rows))
        yield wrap(*self._excluded(verdict.unfit_switches), *self._caveats(program))
        if best := verdict.recommended:
            yield wrap(
                f"Switch to {self._name(best.entrant)}.",
                f"The whole program would take {format_seconds(best.run_s)}, and be "
                f"{_times(now / best.run_s)} as fast.",
                "Put these lines before its other imports:",
            )
            yield [f"    {one_line(line)}" for line in best.lines]
        else:
            yield wrap(f"Leave the program as it is: {self._why_not(now)}")

    def _why_not(self, now: float) -> str:
        verdict = self._verdict
        if not reached(self._workload.jobs):
            return "a switch reaches none of its calls. To use another library, rewrite them."
        if not verdict.switches:
            return "no switch was measured. Add scipy, fftw or builtin to --backend."
        if lacking := listed(verdict.unmeasured_libraries):
            return f"its own {lacking} was not timed on every job, so no gain is sure."
        best = verdict.switches[0]
        name = self._name(best.entrant)
        if now < WORTHWHILE * best.run_s:
            return f"no switch would make it {WORTHWHILE}x as fast."
        if best.first_run_s > now:
            gain = f"Later runs would be {_times(now / best.run_s)} as fast."
            return f"the first run with {name} would be slower, as it builds kernels. {gain}"
        return f"the gain of {name} may be noise. Measure with --rounds 5."

    def _caveats(self, program: TracedProgram) -> Iterator[str]:
        every = [job.traced for job in self._workload.jobs if job.traced]
        kept = [calls.function for calls in every if not calls.switchable]
        if kept and len(kept) < len(every):
            yield f"A switch does not reach some calls of {listed(kept)}."
        if program.left_out_shapes:
            yield (
                f"The trace left out {counted(program.left_out_shapes, 'shape')}, which took "
                f"{format_seconds(program.left_out_s)}. Each is charged a plan, and gains nothing."
            )
        if program.status:
            yield f"The traced run ended with status {program.status}, and may have been cut short."
        if program.unseen:
            yield f"The trace did not see any transforms in {listed(program.unseen)}."
