"""The kinds of plot that look inside a case: its phases, kernels, copies and error."""

import math
from collections.abc import Sequence
from itertools import chain, repeat
from operator import attrgetter

from clbench.analysis.metrics import amount
from clbench.analysis.traits import Trait, size_order
from clbench.analysis.transfers import copy_times, with_totals
from clbench.base.errors import InputError
from clbench.report.names import GREY, LAST, Names, Series, shade, subject
from clbench.report.plots import Request
from clbench.report.plots.axes import size_axis
from clbench.report.plots.chart import Chart, Curve, Panel, Point, Scale
from clbench.report.plots.kinds.check import errors_and_bound
from clbench.report.plots.panels import dealt, panel_of
from clbench.report.text.breakdown import parts
from clbench.report.text.words import listed
from clbench.results.frame.checked import is_check
from clbench.results.frame.row import BATCHED, Row, grouped, known

# Phases and kernels are grey, since every colour already means a library.
_PHASES = {
    "plan_s": Series(LAST, "plan", GREY, marker=3, dash=2, fill=1),
    "upload_s": Series(LAST + 1, "upload", GREY, marker=2, dash=1),
    "download_s": Series(LAST + 2, "download", GREY, marker=4, dash=3, fill=1),
}
_KERNELS = [
    Series(at, f"kernel {at}" + " and later" * (at == 6), shade(GREY, tone))
    for at, tone in enumerate((-0.25, 0.6, 0.1, 0.8, -0.45, 0.35), 1)
]
_UPLOAD = Series(LAST, "upload", shade(GREY, 0.7))
_DOWNLOAD = Series(LAST + 1, "download", shade(GREY, 0.35))
_MOST_BARS = 60
_HIGHEST_ERROR = 1e40  # that of a wrong case can be large enough to overflow an axis


def phases(cases: Sequence[Row], names: Names, request: Request) -> Chart:
    """They lie decades apart, so they are not stacked."""

    def panel(own: Sequence[Row]) -> Panel:
        points = [Point(row, names.series(row), row.time_s) for row in own]
        for column, series in _PHASES.items():
            timed = (row for row in own if row.measured and getattr(row, column) > 0)
            points += [Point(row, series, getattr(row, column)) for row in timed]
        return panel_of(
            points, size_axis(own, request.labels), Scale("time for the whole batch", "s", log=True)
        )

    title = "Phases, with the execution in colour"
    return dealt(title, cases, names, panel, origin=lambda row: names.series(row).label)


def kernels(cases: Sequence[Row], names: Names, request: Request) -> Chart:
    def stack(row: Row) -> list[tuple[Series, float, str]]:
        looks = chain(_KERNELS, repeat(_KERNELS[-1]))
        return [(look, one.share, one.name) for look, one in zip(looks, parts(row), strict=False)]

    def panel(own: Sequence[Row]) -> Panel:
        return _stacked(own, list(map(stack, own)), "share of kernel time", request)

    timed = {subject(row) for row in cases if row.kernels}
    if not timed:
        raise InputError("no case has a breakdown: only kernels with their own events give one")
    shown = [row for row in cases if row.kernels or (subject(row) in timed and row.status != "ok")]
    rest = listed(subject(row) for row in cases if subject(row) not in timed)
    remarks = [f"There is no breakdown for {rest}."] * bool(rest)
    title = "Share of each kernel, in the order of launch"
    return dealt(title, shown, names, panel, remarks, origin=lambda row: names.series(row).label)


def breakdown(cases: Sequence[Row], names: Names, request: Request) -> Chart:
    """Of the fastest library on each device that needs copies."""

    def stack(row: Row) -> list[tuple[Series, float, str]]:
        up, down = copy_times(row)
        whole, series = up + row.time_s + down, names.of(names.entrant(row))
        own = series._replace(label=f"kernels of {series.label}")
        return [
            (look, time / whole, "")
            for look, time in ((_UPLOAD, up), (own, row.time_s), (_DOWNLOAD, down))
        ]

    def panel(own: Sequence[Row]) -> Panel:
        sizes = grouped(sorted(own, key=size_order), attrgetter("shape", "fixed_batch")).values()
        best = [min(rows, key=lambda row: amount(row, "time")) for rows in sizes]
        best = best[:: math.ceil(len(best) / _MOST_BARS)]
        return _stacked(best, list(map(stack, best)), "share of the time", request)

    totals = (row for row, _ in with_totals(cases, {}) if row.benchmark in BATCHED and row.measured)
    shown = [row for row in totals if row.memory != "streamed" and sum(copy_times(row)) > 0]
    if not shown:
        raise InputError("no case has copies to and from a device: measure a GPU with --end-to-end")
    remarks = ["Each bar is the fastest library at that size."]
    if rough := listed((names.origin(row) for row in shown if not known(row.total_s)), 3):
        remarks.append(f"On {rough} these are single pageable copies: pinned ones are much faster.")
    if any(known(row.total_s) and not row.imported for row in shown):
        remarks.append("Copies that were timed together are parted by their bytes.")
    apart: dict[str, Trait] = {"origin": names.origin, "memory": attrgetter("memory")}
    return dealt("Where the time goes", shown, names, panel, remarks, **apart)


def _stacked(
    cases: Sequence[Row],
    stacks: Sequence[Sequence[tuple[Series, float, str]]],
    label: str,
    request: Request,
) -> Panel:
    """Each case's stack has the series, the share and the name of its parts, from the foot up."""
    axis, place = size_axis(cases, request.labels, evenly=True)
    points = []
    for row, stack in zip(cases, stacks, strict=True):
        top = 0.0
        for series, share, text in stack or [(Series(LAST, "", GREY), math.nan, "")]:
            foot, top = top, top + 100 * share
            points.append(Point(row, series, top, lo=foot, x=place(row), text=text))
    curves = [Curve(*one, "bars") for one in grouped(points, attrgetter("series")).items()]
    return Panel(axis, Scale(label, "%"), curves)


def accuracy(cases: Sequence[Row], names: Names, request: Request) -> Chart:
    def panel(own: Sequence[Row]) -> Panel:
        points = [Point(row, names.series(row), min(row.error, _HIGHEST_ERROR)) for row in own]
        return panel_of(
            points, size_axis(own, request.labels), Scale("relative L2 error", log=True)
        )

    if all(map(is_check, cases)):
        return errors_and_bound(cases, names)
    verified = {names.origin(row) for row in cases if known(row.error)}
    failed = (row for row in cases if row.status != "ok" and not known(row.error))
    shown = [row for row in cases if known(row.error)]
    shown += [row for row in failed if names.origin(row) in verified]
    if not shown:
        raise InputError("no case has an error to plot: none of these was verified by clbench")
    return dealt("Accuracy", shown, names, panel)
