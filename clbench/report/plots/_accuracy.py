"""Relative L2 error against size."""

import math
from collections.abc import Sequence

from matplotlib.figure import Figure

from clbench._errors import InputError
from clbench.report.plots import Request
from clbench.report.plots._curves import Point, draw_curves, value_axis
from clbench.report.plots._series import Arrangement
from clbench.report.plots._sheet import GREY, Sheet
from clbench.report.plots._size_axis import size_axis
from clbench.results._frame import Row, known

OPTIONS = ()
_HIGHEST = 1e40  # the error of a wrong case can be large enough to overflow an axis


def draw(cases: Sequence[Row], request: Request) -> Figure:
    checked = [row for row in cases if known(row.error) or row.status != "ok"]
    if not any(known(row.error) for row in checked):
        raise InputError("no case has an error to plot: none of these was verified by clbench")
    arrangement = Arrangement(checked)
    sheet = Sheet(
        request, "Accuracy", arrangement.shared, arrangement.panels(checked, lambda row: row)
    )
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
        value_axis(axes, "relative L2 error", errors, "{:.2g}".format, log=True)
    return sheet.finish()
