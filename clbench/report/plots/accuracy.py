"""Relative L2 error against size."""

import math
from collections.abc import Sequence

from matplotlib.figure import Figure

from clbench.base.errors import InputError
from clbench.report.plots import Request
from clbench.report.plots.axes import size_axis
from clbench.report.plots.curves import Point, draw_curves
from clbench.report.plots.draw import Sheet
from clbench.report.plots.series import GREY, Arrangement
from clbench.results.frame.columns import Row, known

OPTIONS = ()
_HIGHEST = 1e40  # the error of a wrong case can be large enough to overflow an axis


def draw(cases: Sequence[Row], request: Request) -> Figure:
    verified = {(row.run, row.device) for row in cases if known(row.error)}
    failed = (row for row in cases if row.status != "ok" and not known(row.error))
    checked = [row for row in cases if known(row.error)]
    checked += [row for row in failed if (row.run, row.device) in verified]
    if not checked:
        raise InputError("no case has an error to plot: none of these was verified by clbench")
    arrangement = Arrangement(checked)
    panels = arrangement.panels(checked, lambda row: row)
    sheet = Sheet(request, "Accuracy", arrangement.shared, panels, lambda row: known(row.error))
    for axes, own in sheet.panels():
        place = size_axis(axes, own, sheet.panel_inches)
        points = [
            Point(row, arrangement.series(row), min(row.error or math.nan, _HIGHEST)) for row in own
        ]
        draw_curves(sheet, axes, points, place)
        if exact := [place(row) for row in own if row.error == 0]:  # a log axis has no zero
            foot = axes.get_xaxis_transform()
            axes.plot(exact, [0.06] * len(exact), "_", color=GREY, transform=foot)
            sheet.explain("exact", color=GREY, marker="_", linestyle="")
        errors = [point.value for point in points]
        sheet.value_axis(axes, "relative L2 error", errors, "{:.2g}".format, log=True)
    return sheet.finish()
