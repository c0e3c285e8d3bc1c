"""Where each case's time goes: its kernels, or the legs of a transfer between ranks."""

import json
import math
from collections.abc import Sequence
from typing import NamedTuple

from clbench.analysis import traits
from clbench.base.units import format_seconds
from clbench.report.text.words import GAP, figure, grid, wrap
from clbench.results.frame.columns import Row, grouped, solver

_LONGEST_NAME = 56


class Part(NamedTuple):
    name: str
    time_s: float
    gflops: float
    gbps: float
    share: float


def parts(row: Row) -> list[Part]:
    kernels = [k for k in json.loads(row.kernels or "[]") if (k["time_s"] or 0) > 0]
    whole = sum(kernel["time_s"] for kernel in kernels)
    return [
        Part(
            str(k["name"]),
            k["time_s"],
            (k["flops"] or math.nan) / k["time_s"] / 1e9,
            (k["bytes"] or math.nan) / k["time_s"] / 1e9,
            k["time_s"] / whole,
        )
        for k in kernels
    ]


def kernel_lines(cases: Sequence[Row]) -> list[str]:
    lines = []
    several_runs = len({row.run for row in cases}) > 1
    for group in grouped(cases, lambda row: (row.run, row.device, solver(row))).values():
        name = traits.namer(group)
        timed = [
            (row, found) for row in sorted(group, key=traits.size_order) if (found := parts(row))
        ]
        if not timed:
            continue
        table = [["kernel", "time", "GFLOP/s", "GB/s", "share"]]
        table += [_cells(part) for _, found in timed for part in found]
        body = iter(grid(table))
        origin = f"{group[0].device}, run {group[0].run}" if several_runs else group[0].device
        lines += ["", *wrap(f"{solver(group[0])} on {origin}; {traits.shared(group)}")]
        lines += ["", GAP + next(body)]
        for row, found in timed:
            lines += [*wrap(name(row)), *(GAP + next(body) for _ in found)]
    return lines or ["", "No case has a breakdown: only kernels with their own events give one."]


def _cells(part: Part) -> list[str]:
    name = part.name if len(part.name) <= _LONGEST_NAME else part.name[: _LONGEST_NAME - 3] + "..."
    rates = figure(part.gflops), figure(part.gbps)
    return [name, format_seconds(part.time_s), *rates, f"{part.share:.0%}"]


def leg_lines(cases: Sequence[Row]) -> list[str]:
    """For transfers between ranks, the share of each leg is the result itself."""
    trips = [(row, found) for row in cases if row.operation == "mpi" and (found := parts(row))]
    lines = []
    for group in grouped(trips, lambda trip: (trip[0].run, trip[0].device)).values():
        name = traits.namer([row for row, _ in group])
        legs = list(dict.fromkeys(part.name for _, found in group for part in found))
        table = [["case", "time", *legs]]
        for row, found in group:
            shares = {part.name: f"{part.share:.0%}" for part in found}
            cells = [shares.get(leg, "") for leg in legs]
            table.append([name(row), format_seconds(row.time_s), *cells])
        title = f"Share of each leg from {group[0][0].device}; the time at shape 1 is the latency"
        lines += ["", *wrap(title), "", *grid(table)]
    return lines
