"""What `trace` prints."""

import re
from collections.abc import Iterator, Sequence

from clbench.base.units import format_seconds
from clbench.report.table import Column, Table, titled
from clbench.report.text.terminal import fits, joined, table_lines, wrap
from clbench.report.text.words import counted, listed, percent
from clbench.tracing.trace import Calls, Trace

_MOST_ROWS = 10
_MOST_REASONS = 5


def trace_text(trace: Trace) -> str:
    program, every = trace.program, trace.everything
    ran = f"{program.name} ran for {format_seconds(program.seconds)}"
    ran += f" and ended with status {program.status}" * bool(program.status)
    if not every:
        return joined(wrap(f"{ran}.", "No FFT call was seen.", *_limits(trace)))
    seconds = _seconds(every)
    share = f"{percent(seconds / program.seconds)} of the run"
    if program.threaded_s:
        share += ", summed over its threads"
    count = counted(sum(calls.count for calls in every), "FFT call")
    head = wrap(f"{ran}.", f"Its {count} took {format_seconds(seconds)}, or {share}.")
    table = ["", *_table_lines(trace)] if trace.jobs else []
    return joined([*head, *table, "", *wrap(*_limits(trace))])


def _table_lines(trace: Trace) -> list[str]:
    def figures(some: Sequence[Calls]) -> list[str]:
        count, seconds = sum(calls.count for calls in some), _seconds(some)
        return [f"{count:,}", format_seconds(seconds), percent(seconds / trace.program.seconds)]

    shown, rest = trace.jobs[:_MOST_ROWS], trace.jobs[_MOST_ROWS:]
    rows = [[*_described(calls), *figures([calls]), _line(calls)] for calls in shown]
    rows += [[f"{len(rest)} more", "", "", "", *figures(rest), ""]] * bool(rest)
    columns = titled(["function", "size", "type", "batch", "calls", "time", "run"], 3)
    table = Table([*columns, Column("line")], rows)
    if not fits(table):  # the workload file has the function that each line called
        rows = [[*row[:-1], re.sub(r" \(\S+\)", "", row[-1])] for row in rows]
    padded = any(calls.call and calls.call.given for calls in shown)
    return [*table_lines(table._replace(rows=rows)), *["* after padding or cropping"] * padded]


def _described(calls: Calls) -> list[str]:
    assert calls.call
    keys = calls.call.keys
    size = str(keys["sizes"]) + "*" * bool(calls.call.given)
    size += "".join(
        f" {key}={keys[key]}".replace(", ", ",") for key in ("filter", "axes") if key in keys
    )
    return [calls.function.replace(".fft.", " "), size, str(keys["precision"]), str(keys["batch"])]


def _line(calls: Calls) -> str:
    first, *others = calls.lines
    return first + f" +{len(others)}" * bool(others)


def _limits(trace: Trace) -> Iterator[str]:
    whole = _seconds(trace.everything)
    if trace.dropped:
        yield (
            f"The workload keeps the {counted(len(trace.jobs), 'costliest job')}. It leaves out "
            f"{len(trace.dropped):,} more, with {percent(_seconds(trace.dropped) / whole)} of the "
            "FFTs' time."
        )
    for calls in trace.inexpressible[:_MOST_REASONS]:
        where = "".join(f" at {line}" for line in calls.lines[:1])
        yield (
            f"Not in the workload: {counted(calls.count, 'call')} of {calls.function}{where}, "
            f"with {calls.why_not} ({format_seconds(calls.seconds)})."
        )
    if rest := trace.inexpressible[_MOST_REASONS:]:
        yield f"Nor are {len(rest):,} more such kinds of call ({format_seconds(_seconds(rest))})."
    if trace.program.unseen:
        yield f"Not seen: any transforms in {listed(trace.program.unseen)}."


def _seconds(some: Sequence[Calls]) -> float:
    return sum(calls.seconds for calls in some)
