"""A recording as a trace: its calls gathered into jobs, and the workload file of those."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path

from clbench.results.workload import TracedCalls, TracedProgram
from clbench.tracing import recorder
from clbench.tracing.calls import Call, InexpressibleError, call_of
from clbench.tracing.process import Entry, Recording

# Every job is measured with every library, so beyond a few only those that matter are kept.
_FEW_JOBS, _MOST_JOBS, _ENOUGH = 16, 100, 0.98
_MOST_LINES = 3
CHILDREN = "child processes"


@dataclass
class Calls:
    """Those of one function with the same arguments, from any line."""

    function: str
    call: Call | None
    why_not: str = ""  # if no job can stand for them
    count: int = 0
    seconds: float = 0.0
    by_line: dict[str, float] = field(default_factory=dict)
    variants: set[str] = field(default_factory=set)

    @property
    def lines(self) -> list[str]:
        return sorted(self.by_line, key=lambda line: -self.by_line[line])


@dataclass(frozen=True)
class Trace:
    program: TracedProgram
    jobs: list[Calls]  # the costliest first
    dropped: list[Calls]  # to keep the workload small
    inexpressible: list[Calls]

    @property
    def everything(self) -> list[Calls]:
        return [*self.jobs, *self.dropped, *self.inexpressible]


def trace_of(name: str, recording: Recording) -> Trace:
    overflow, children, *rest = (
        recording.entries or [Entry((), 0, 0)] * 2  # if it was killed as it started
    )
    entries = [entry for entry in rest if len(entry.data) > 1 and entry.calls]
    every = sorted(_gathered(entries), key=lambda calls: -calls.seconds)
    _keep_numpy_functions(every)
    expressed = [calls for calls in every if calls.call]
    others = [calls for calls in every if not calls.call]
    if overflow.calls:
        why = f"no room in the log of {recorder.LOG_BYTES >> 20} MiB"
        others.append(Calls("any function", None, why, overflow.calls, overflow.seconds))
    count = _how_many([calls.seconds for calls in expressed])
    dropped = expressed[count:]
    reached = [calls for calls in dropped if calls.call and calls.call.switchable]
    unseen = sorted(entry.data[0] for entry in rest if len(entry.data) == 1)
    program = TracedProgram(
        recording.seconds,
        name,
        recording.status,
        threaded_s=sum(entry.seconds for entry in entries if not entry.data[2]),
        left_out_s=sum(calls.seconds for calls in reached) + overflow.seconds,
        left_out_shapes=len(reached) + overflow.calls,
        left_out_calls=sum(calls.count for calls in reached) + overflow.calls,
        unseen=(*[CHILDREN] * bool(children.calls), *unseen),
    )
    return Trace(program, expressed[:count], dropped, others)


def _gathered(entries: Sequence[Entry]) -> list[Calls]:
    found: dict[tuple[str, str, str], Calls] = {}
    for (function, (file, number, through), _, arguments, result), count, seconds in entries:
        try:
            call, why = call_of(function, arguments, result, os.cpu_count() or 1), ""
        except InexpressibleError as error:
            call, why = None, str(error)
        calls = found.setdefault((function, repr(call), why), Calls(function, call, why))
        calls.variants.add(repr(arguments))
        calls.count += count
        calls.seconds += seconds
        # A result file keeps the line, and holds no paths.
        line = f"{Path(file).name}:{number}" + f" ({through})" * bool(through)
        calls.by_line[line] = calls.by_line.get(line, 0) + seconds
    return list(found.values())


def _keep_numpy_functions(every: Sequence[Calls]) -> None:
    """A switch replaces a function of NumPy's for all its calls, so one of them can rule it out."""
    kept = {calls.function for calls in every if not (calls.call and calls.call.switchable)}
    for calls in every:
        if calls.call and calls.function in kept and calls.function.startswith("numpy"):
            calls.call = calls.call._replace(switchable=False)


def _how_many(seconds: Sequence[float]) -> int:
    lacking, count = _ENOUGH * sum(seconds), 0
    while len(seconds) > _FEW_JOBS and lacking > 0 and count < _MOST_JOBS:
        lacking -= seconds[count]
        count += 1
    return count or len(seconds)


def workload_text(trace: Trace) -> str:
    lines = ["# Written by `clbench trace`. Measure it with `clbench workload`.", ""]
    lines += ["[program]", *_assignments(_changed(trace.program))]
    taken: Counter[str] = Counter()
    for calls in trace.jobs:
        assert calls.call
        keys, more = calls.call.keys, (*calls.call[1:], len(calls.variants))
        traced = TracedCalls(calls.function, calls.seconds, tuple(calls.lines[:_MOST_LINES]), *more)
        taken[name := f"{calls.function.rpartition('.')[2]} {keys['sizes']}"] += 1
        name += f" #{taken[name]}" * (taken[name] > 1)
        lines += ["", "[[job]]", *_assignments({"name": name, **keys, "calls": calls.count})]
        lines += [f"traced.{line}" for line in _assignments(_changed(traced))]
    return "\n".join([*lines, ""])


def _changed(one: TracedCalls | TracedProgram) -> dict[str, object]:
    return {f.name: value for f in fields(one) if (value := getattr(one, f.name)) != f.default}


def _assignments(values: Mapping[str, object]) -> Iterator[str]:
    """JSON spells these values as TOML does."""
    for key, value in values.items():
        plain = float(f"{value:.4g}") if isinstance(value, float) else value
        yield f"{key} = {json.dumps(plain, ensure_ascii=False)}".replace("\x7f", "\\u007f")
