"""GFLOP/s or GB/s against size, under the limit that copy bandwidth sets."""

import math
from collections.abc import Sequence
from operator import attrgetter

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clbench.report.plots import UNITS, Request
from clbench.report.plots import time as time_module
from clbench.report.plots.axes import size_axis
from clbench.report.plots.curves import Place, Point, draw_curves, having
from clbench.report.plots.draw import Sheet
from clbench.report.plots.series import GREY, Arrangement, Series
from clbench.results.frame.columns import Row, grouped, known, measured

OPTIONS = ("metric", "unit")
_AMOUNTS = {"gflops": "flops", "gbps": "bytes"}
_MOST_LIMITS = 3  # in a panel; more would bury the curves


def draw(cases: Sequence[Row], request: Request) -> Figure:
    cases, remarks = having(cases, request.metric)
    arrangement = Arrangement(cases)
    title = "Throughput" + (", with upload and download" if request.metric == "total" else "")
    sheet = Sheet(request, title, arrangement.shared, arrangement.panels(cases, lambda row: row))
    sheet.remarks += remarks
    for axes, own in sheet.panels():
        place = size_axis(axes, own, sheet.panel_inches)
        unit = usual_unit(own, request.unit)
        if unit is None:  # such as launch latency, which has a time and no rate
            time_module.draw_panel(sheet, axes, own, arrangement, place, request.metric)
            continue
        points = [rate(row, arrangement.series(row), unit, request.metric) for row in own]
        draw_curves(sheet, axes, points, place)
        limits = _copy_limits(sheet, axes, own, arrangement, place, unit)
        sheet.value_axis(axes, UNITS[unit], [point.value for point in points] + limits)
    return sheet.finish()


def usual_unit(cases: Sequence[Row], wanted: str | None) -> str | None:
    usual = wanted or ("gflops" if cases[0].benchmark == "fft" else "gbps")
    good = list(filter(measured, cases))
    units = (u for u in (usual, *UNITS) if any(known(getattr(row, u)) for row in good))
    return next(units, None) if good else usual


def rate(row: Row, series: Series, unit: str, metric: str = "time") -> Point:
    amount = getattr(row, _AMOUNTS[unit]) / 1e9 or math.nan
    time, fastest, slowest = (getattr(row, f"{metric}{end}_s") for end in ("", "_lo", "_hi"))
    return Point(row, series, amount / time, amount / slowest, amount / fastest)


def _copy_limits(
    sheet: Sheet,
    axes: Axes,
    cases: Sequence[Row],
    arrangement: Arrangement,
    place: Place,
    unit: str,
) -> list[float]:
    """The rate of a case that ran as fast as its device copies. Returns the values drawn."""
    drawn: list[float] = []
    bounded = [row for row in cases if known(row.copy_pct) and known(getattr(row, unit))]
    devices = grouped(bounded, attrgetter("run", "device")).values()
    for own in devices if len(devices) <= _MOST_LIMITS else ():
        limit = {
            place(row): row.copy_gbps * getattr(row, _AMOUNTS[unit]) / row.bytes for row in own
        }
        style = arrangement.limit_style(own[0])
        if unit == "gbps" or len(limit) == 1:
            axes.axhline(max(limit.values()), label="copy limit", **style)
        else:
            axes.plot(*zip(*sorted(limit.items()), strict=True), label="copy limit", **style)
        sheet.explain("limit set by copy bandwidth", color=GREY, linewidth=0.9)
        drawn += limit.values()
    return drawn
