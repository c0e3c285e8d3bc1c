"""Time against size. It is per transform, since an automatic batch evens out the whole."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clbench.base.units import format_seconds
from clbench.report.plots import Request
from clbench.report.plots.axes import size_axis
from clbench.report.plots.curves import Place, Point, draw_curves, having
from clbench.report.plots.draw import Sheet
from clbench.report.plots.series import Arrangement, Series
from clbench.results.frame.columns import BATCHED, Row, per_item

OPTIONS = ("metric",)


def draw(cases: Sequence[Row], request: Request) -> Figure:
    cases, remarks = having(cases, request.metric)
    arrangement = Arrangement(cases)
    title = "Time" + (", with upload and download" if request.metric == "total" else "")
    sheet = Sheet(request, title, arrangement.shared, arrangement.panels(cases, lambda row: row))
    sheet.remarks += remarks
    for axes, own in sheet.panels():
        place = size_axis(axes, own, sheet.panel_inches)
        draw_panel(sheet, axes, own, arrangement, place, request.metric)
    return sheet.finish()


def duration(row: Row, series: Series, metric: str) -> Point:
    times = (getattr(row, f"{metric}{end}_s") for end in ("", "_lo", "_hi"))
    return Point(row, series, *(per_item(row, time) for time in times))


def draw_panel(
    sheet: Sheet,
    axes: Axes,
    cases: Sequence[Row],
    arrangement: Arrangement,
    place: Place,
    metric: str,
) -> None:
    points = [duration(row, arrangement.series(row), metric) for row in cases]
    draw_curves(sheet, axes, points, place)
    label = "time per transform" if cases[0].benchmark in BATCHED else "time"
    sheet.value_axis(axes, label, [point.value for point in points], format_seconds, log=True)
