"""Energy against size. It is per transform, since an automatic batch evens out the whole."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from clbench.analysis.speedups import check_metric
from clbench.base.units import format_joules
from clbench.report.plots import Request
from clbench.report.plots.axes import size_axis
from clbench.report.plots.curves import Point, draw_curves, having
from clbench.report.plots.draw import Sheet
from clbench.report.plots.series import Arrangement
from clbench.results.frame.columns import BATCHED, Row, per_item

OPTIONS = ()


def draw(cases: Sequence[Row], request: Request) -> Figure:
    check_metric(cases, "energy")
    cases, remarks = having(cases, "energy")
    arrangement = Arrangement(cases)
    sheet = Sheet(request, "Energy", arrangement.shared, arrangement.panels(cases, lambda row: row))
    sheet.remarks += remarks
    for axes, own in sheet.panels():
        points = [Point(row, arrangement.series(row), per_item(row, row.energy_j)) for row in own]
        draw_curves(sheet, axes, points, size_axis(axes, own, sheet.panel_inches))
        label = "energy per transform" if own[0].benchmark in BATCHED else "energy"
        sheet.value_axis(axes, label, [point.value for point in points], format_joules, log=True)
    return sheet.finish()
