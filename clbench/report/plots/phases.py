"""Plan, upload, execution and download. They lie decades apart, so they are not stacked."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from clbench.base.units import format_seconds
from clbench.report.plots import Request
from clbench.report.plots.axes import size_axis
from clbench.report.plots.curves import Point, draw_curves
from clbench.report.plots.draw import Sheet
from clbench.report.plots.series import GREY, Arrangement, numbered
from clbench.results.frame.columns import Row

OPTIONS = ()
_PHASES = {
    "plan_s": numbered("plan", 7),
    "upload_s": numbered("upload", 4),
    "time_s": numbered("execute", 0),
    "download_s": numbered("download", 3),
}


def draw(cases: Sequence[Row], request: Request) -> Figure:
    arrangement = Arrangement(cases, alone=True)
    sheet = Sheet(request, "Phases", arrangement.shared, arrangement.panels(cases, lambda row: row))
    for axes, own in sheet.panels():
        place = size_axis(axes, own, sheet.panel_inches)
        points = [
            Point(row, series, getattr(row, column))
            for column, series in _PHASES.items()
            for row in own
            if row.status == "ok" and getattr(row, column) > 0
        ]
        draw_curves(sheet, axes, points, place)
        sheet.mark_unmeasured(axes, [(place(r), r) for r in own if r.status != "ok"], GREY)
        times = [point.value for point in points]
        sheet.value_axis(axes, "time for the whole batch", times, format_seconds, log=True)
    return sheet.finish()
