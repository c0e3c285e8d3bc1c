"""The chart of `clbench check`: both errors by size, under their bound."""

import math
from collections.abc import Sequence
from operator import attrgetter

from clbench.analysis.traits import usual_order
from clbench.report.names import GREY, LAST, Names, Series
from clbench.report.plots.axes import power_axis
from clbench.report.plots.chart import Chart, Curve, Panel, Point, Scale
from clbench.report.plots.panels import fitted
from clbench.results.frame.checked import checked
from clbench.results.frame.row import Row, axes_of, grouped, known, lengths

_BOUND = Series(LAST, "bound", GREY, dash=1)
_ERRORS = {"l2": "relative L2 error", "worst": "worst error, over the peak"}
_HIGHEST = 1e3  # a wrong result's error may be of any size


def errors_and_bound(cases: Sequence[Row], names: Names) -> Chart:
    """A row of two panels for each precision."""
    ran = [row for row in cases if row.status != "unsupported"] or cases
    precisions = grouped(ran, attrgetter("precision"))
    panels = [
        _panel(precisions[precision], names, error)._replace(title=f"{precision} precision")
        for precision in sorted(precisions, key=usual_order)
        for error in _ERRORS
    ]
    subtitle = ", ".join(dict.fromkeys(map(names.origin, ran)))
    remark = "Each mark is one case, at its largest error on six signals."
    return Chart("Errors and their bound", subtitle, fitted(panels, False), [remark])


def _panel(cases: Sequence[Row], names: Names, error: str) -> Panel:
    axis, place = power_axis(cases, _points, "size (points)", _power)
    points, bounds = [], {}
    for row in sorted(cases, key=place):
        found, series = checked(row), names.of(names.entrant(row))
        points.append(Point(row, series, min(getattr(found, error), _HIGHEST), x=place(row)))
        if known(found.bound):
            bounds[place(row)] = Point(row, _BOUND, found.bound, x=place(row))
    guide = list(bounds.values())
    if len(guide) == 1:  # a line needs two ends
        guide = [guide[0]._replace(x=end) for end in (axis.low, axis.high)]
    curves = [Curve(*one, "marks") for one in sorted(grouped(points, attrgetter("series")).items())]
    return Panel(axis, Scale(_ERRORS[error], log=True), [*curves, Curve(_BOUND, guide, "guide")])


def _points(row: Row) -> float:
    sides = lengths(row.shape)
    return float(math.prod(sides[axis] for axis in axes_of(row.shape, row.params)))


def _power(points: float) -> str:
    return f"2^{round(math.log2(points))}"
