"""Time against size. It is per transform, since an automatic batch evens out the whole."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clbench._units import format_seconds
from clbench.report.plots import Request
from clbench.report.plots._curves import Place, Point, draw_curves, value_axis
from clbench.report.plots._series import Arrangement
from clbench.report.plots._sheet import Sheet
from clbench.report.plots._size_axis import size_axis
from clbench.results._frame import Row, per_item

OPTIONS = ("metric",)


def draw(cases: Sequence[Row], request: Request) -> Figure:
    arrangement = Arrangement(cases)
    title = "Time" + (", with upload and download" if request.metric == "total" else "")
    sheet = Sheet(request, title, arrangement.shared, arrangement.panels(cases, lambda row: row))
    for axes, own in sheet.panels():
        place = size_axis(axes, own, sheet.panel_inches)
        draw_panel(sheet, axes, own, arrangement, place, request.metric)
    return sheet.finish()


def draw_panel(
    sheet: Sheet,
    axes: Axes,
    cases: Sequence[Row],
    arrangement: Arrangement,
    place: Place,
    metric: str,
) -> None:
    columns = [f"{metric}{end}_s" for end in ("", "_lo", "_hi")]
    points = [
        Point(row, arrangement.series(row), *(per_item(row, getattr(row, c)) for c in columns))
        for row in cases
    ]
    draw_curves(sheet, axes, points, place)
    label = "time per transform (s)" if cases[0].benchmark == "fft" else "time (s)"
    value_axis(axes, label, [point.value for point in points], format_seconds, log=True)
