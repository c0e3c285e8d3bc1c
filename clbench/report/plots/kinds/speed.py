"""The kinds of plot that set a speed, a time or an energy against the amount of work."""

import math
from collections.abc import Sequence
from operator import attrgetter

from clbench.analysis.metrics import amount, check_metric, has, interval
from clbench.analysis.traits import size_order
from clbench.analysis.transfers import input_bytes
from clbench.base.errors import InputError
from clbench.report.names import Names
from clbench.report.plots import UNITS, Request
from clbench.report.plots.axes import Placed, power_axis, size_axis
from clbench.report.plots.chart import Chart, Curve, Panel, Point, Scale
from clbench.report.plots.panels import dealt, panel_of, with_level
from clbench.report.text.words import figure, listed
from clbench.results.frame.row import BATCHED, Row, grouped, known

_AMOUNTS = {"gflops": "flops", "gbps": "bytes"}
_MOST_LIMITS = 3  # in a panel; more would bury the curves


def throughput(cases: Sequence[Row], names: Names, request: Request) -> Chart:
    def panel(own: Sequence[Row]) -> Panel:
        usual = request.unit or ("gflops" if own[0].benchmark == "fft" else "gbps")
        unit = next((u for u in (usual, *UNITS) if any(known(getattr(r, u)) for r in own)), None)
        if not unit and any(row.measured for row in own):  # a launch has a time and no rate
            return _costs(own, names, request)
        placed = size_axis(own, request.labels)
        found = _rates(own, names, placed, unit or usual, request.metric)
        limits = _copy_limits(own, names, placed, unit or usual) * (request.metric == "time")
        return found._replace(curves=[*found.curves, *limits])

    shown, remarks = _having(cases, names, request.metric)
    return dealt(with_metric("Throughput", request), shown, names, panel, remarks)


def working_set(cases: Sequence[Row], names: Names, request: Request) -> Chart:
    def panel(own: Sequence[Row]) -> Panel:
        placed = power_axis(own, input_bytes, "input of the batch")
        return _rates(own, names, placed, request.unit or "gflops", request.metric, True)

    shown, remarks = _having([r for r in cases if r.benchmark in BATCHED], names, request.metric)
    if not shown:
        raise InputError(
            "these results hold no FFTs: measure some with `clbench fft --working-set 1MiB,64MiB`"
        )
    title = with_metric("Throughput by working set", request)
    chart = dealt(title, shown, names, panel, remarks, rank=None, shape=attrgetter("shape"))
    panels = sorted(chart.panels, key=lambda one: size_order(one.points[0].case)[:3])
    return chart._replace(panels=panels)


def time(cases: Sequence[Row], names: Names, request: Request) -> Chart:
    """Per transform, since an automatic batch evens out the whole."""
    shown, remarks = _having(cases, names, request.metric)
    title = "Energy" if request.metric == "energy" else with_metric("Time", request)
    return dealt(title, shown, names, lambda own: _costs(own, names, request), remarks)


def energy(cases: Sequence[Row], names: Names, request: Request) -> Chart:
    check_metric(cases, "energy")
    return time(cases, names, request._replace(metric="energy"))


def copy(cases: Sequence[Row], names: Names, request: Request) -> Chart:
    def panel(own: Sequence[Row]) -> Panel:
        points = [
            Point(
                r,
                names.series(r),
                _share(r, r.time_s),
                _share(r, r.time_hi_s),
                _share(r, r.time_lo_s),
            )
            for r in own
        ]
        found = panel_of(
            points, size_axis(own, request.labels), Scale("share of the copy rate", "%")
        )
        return with_level(found, 100, "as fast as a copy")

    devices = {names.origin(row) for row in cases if known(row.copy_pct)}
    if not devices:
        raise InputError("no case has a share of the copy rate: measure without --no-peaks")
    shown = [
        r for r in cases if names.origin(r) in devices and (known(r.copy_pct) or not r.measured)
    ]
    remark = "At 100%, a case takes as long as its device takes to copy the same bytes."
    return dealt("Share of the copy limit", shown, names, panel, [remark])


def _share(row: Row, time: float) -> float:
    return row.copy_pct * row.time_s / time


def transfer(cases: Sequence[Row], names: Names, request: Request) -> Chart:
    def panel(own: Sequence[Row]) -> Panel:
        counts = {row.shape: row.bytes for row in own if row.bytes > 0}

        def place(row: Row) -> float:
            """A case that failed early has no count, and stands by the others of its shape."""
            array = row.points * (16 if row.precision == "double" else 8)
            return row.bytes if row.bytes > 0 else counts.get(row.shape, array)

        return _rates(own, names, power_axis(own, place, "bytes moved"), "gbps", "time")

    transfers = [row for row in cases if row.benchmark == "transfer"]
    if not transfers:
        raise InputError("these results hold no transfers: measure some with `clbench transfer`")
    if not (shown := [row for row in transfers if known(row.gbps) or row.status != "ok"]):
        raise InputError("these transfers copy nothing, so they have no rate: use --kind time")
    free = listed(row.operation for row in transfers if row.status == "ok" and not known(row.gbps))
    remarks = [f"Zero-copy on some device, and there without a rate: {free}."] * bool(free)
    return dealt("Transfer rate", shown, names, panel, remarks)


def roofline(cases: Sequence[Row], names: Names, request: Request) -> Chart:
    def intensity(row: Row) -> float:
        return row.flops / row.bytes if row.flops > 0 < row.bytes else math.nan

    def panel(own: Sequence[Row]) -> Panel:
        devices = {names.origin(row): row for row in own if known(row.copy_gbps)}.values()
        ridges = [row.peak_gflops / row.copy_gbps for row in devices]
        spread = list(filter(known, [*map(intensity, own), *ridges])) or [1.0]
        label = "nominal intensity (FLOP/byte)"
        axis, _ = power_axis((), intensity, label, "{:g}".format, also=spread)
        # A case that failed early has no counts, and stands at the left edge.
        left = 1.2 * axis.low
        points = [Point(r, names.series(r), r.gflops, x=max(left, intensity(r))) for r in own]
        curves = [Curve(*one, "marks") for one in grouped(points, attrgetter("series")).items()]
        for row, ridge in zip(devices, ridges, strict=True):
            peak = f", {figure(row.peak_gflops)} GFLOP/s in {row.precision}" * known(ridge)
            roof = names.limit(row, f"peaks of {figure(row.copy_gbps)} GB/s{peak}")
            xs = filter(known, (axis.low, ridge, axis.high))
            corners = [Point(row, roof, min(x * row.copy_gbps, row.peak_gflops), x=x) for x in xs]
            curves.append(Curve(roof, corners, "guide"))
        return Panel(axis, Scale("GFLOP/s", log=True), curves)

    shown = [row for row in cases if row.status != "ok" or known(intensity(row))]
    if not any(known(row.gflops * row.gbps) for row in shown):
        raise InputError("a roofline needs cases with both FLOPs and bytes, and there is none")
    remarks = ["A run that stored no peaks has no roof."] * any(not r.copy_gbps > 0 for r in shown)
    # No line joins the marks, so operations and ranks may share a roof.
    return dealt("Roofline", shown, names, panel, remarks, rank=None, operation=None)


def with_metric(title: str, request: Request) -> str:
    return title + ", with upload and download" * (request.metric == "total")


def _having(cases: Sequence[Row], names: Names, metric: str) -> tuple[list[Row], list[str]]:
    """The cases with that figure and their devices' failures, and a remark on the other devices."""
    devices = {names.origin(row) for row in cases if metric == "time" or has(row, metric)}
    kept = [r for r in cases if names.origin(r) in devices and (r.status != "ok" or has(r, metric))]
    rest = listed((name for name in map(names.origin, cases) if name not in devices), 3)
    return kept, [f"This was not measured on {rest}."] * bool(rest)


def _costs(cases: Sequence[Row], names: Names, request: Request) -> Panel:
    metric = request.metric
    points = [Point(r, names.series(r), amount(r, metric), *interval(r, metric)) for r in cases]
    label, unit = ("energy", "J") if metric == "energy" else ("time", "s")
    scale = Scale(label + " per transform" * (cases[0].benchmark in BATCHED), unit, True, -1)
    return panel_of(points, size_axis(cases, request.labels), scale)


def _rates(
    cases: Sequence[Row], names: Names, placed: Placed, unit: str, metric: str, across: bool = False
) -> Panel:
    points = []
    for row in cases:
        work = row.per_item(getattr(row, _AMOUNTS[unit])) / 1e9 or math.nan
        times = amount(row, metric), *reversed(interval(row, metric))
        y, lo, hi = (work / time for time in times)
        points.append(Point(row, names.series(row), y, lo, hi))
    return panel_of(points, placed, Scale(UNITS[unit], better=1), across)


def _copy_limits(cases: Sequence[Row], names: Names, placed: Placed, unit: str) -> list[Curve]:
    """The rate of a case that ran as fast as its device copies."""
    (axis, place), curves = placed, []
    bounded = (row for row in cases if known(row.copy_pct * getattr(row, unit)))
    devices = grouped(bounded, names.origin)
    for own in devices.values() if len(devices) <= _MOST_LIMITS else ():
        limit = {place(r): r.copy_gbps * getattr(r, _AMOUNTS[unit]) / r.bytes for r in own}
        if unit == "gbps" or len(limit) == 1:
            limit = dict.fromkeys((axis.low, axis.high), max(limit.values()))
        series = names.limit(own[0], "copy limit")
        points = [Point(own[0], series, y, x=x) for x, y in sorted(limit.items())]
        curves.append(Curve(series, points, "guide"))
    return curves
