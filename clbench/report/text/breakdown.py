"""Where each case's time goes: its kernels, or the legs of a transfer between ranks."""

import json
import math
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from clbench.analysis import traits
from clbench.base.units import format_seconds
from clbench.report.table import Table, titled
from clbench.report.text.terminal import table_lines, wrap
from clbench.report.text.words import figure
from clbench.results.frame.row import Row, grouped


class Part(NamedTuple):
    name: str
    time_s: float
    gflops: float
    gbps: float
    share: float


def parts(row: Row) -> list[Part]:
    kernels = [k for k in json.loads(row.kernels or "[]") if (k["time_s"] or 0) > 0]
    whole = sum(kernel["time_s"] for kernel in kernels)
    found = []
    for kernel in kernels:
        time = kernel["time_s"]
        gflops, gbps = ((kernel[key] or math.nan) / time / 1e9 for key in ("flops", "bytes"))
        found.append(Part(str(kernel["name"]), time, gflops, gbps, time / whole))
    return found


def kernel_lines(cases: Sequence[Row]) -> Iterator[str]:
    timed = sorted(filter(parts, cases), key=traits.size_order)
    if not timed:
        yield from ("", "No case has a breakdown: only kernels with their own events give one.")
    several_runs = len({row.run for row in cases}) > 1
    for (run, device, solver), own in grouped(timed, attrgetter("run", "device", "solver")).items():
        name = traits.namer(own)
        body = [
            [name(row) * (at == 0), part.name, *_figures(part)]
            for row in own
            for at, part in enumerate(parts(row))
        ]
        table = Table(titled(["case", "kernel", "time", "GFLOP/s", "GB/s", "share"], 2), body)
        origin = device + f", run {run}" * several_runs
        yield from ("", *wrap(f"{solver} on {origin}; {traits.shared(own)}"), "")
        yield from table_lines(table)


def _figures(part: Part) -> list[str]:
    rates = figure(part.gflops), figure(part.gbps)
    return [format_seconds(part.time_s), *rates, f"{part.share:.0%}"]


def leg_lines(cases: Sequence[Row]) -> Iterator[str]:
    """For transfers between ranks, the share of each leg is the result itself."""
    trips = (row for row in cases if row.operation == "mpi" and parts(row))
    for (_, device), own in grouped(trips, attrgetter("run", "device")).items():
        name = traits.namer(own)
        shares = [{part.name: f"{part.share:.0%}" for part in parts(row)} for row in own]
        legs = list(dict.fromkeys(leg for one in shares for leg in one))
        body = [
            [name(row), format_seconds(row.time_s), *(share.get(leg, "") for leg in legs)]
            for row, share in zip(own, shares, strict=True)
        ]
        title = f"Share of each leg from {device}; the time at shape 1 is the latency"
        yield from ("", *wrap(title), "")
        yield from table_lines(Table(titled(["case", "time", *legs]), body))
