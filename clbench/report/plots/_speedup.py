"""Speed-up over a baseline against size, with the intervals of `compare`."""

import math
from collections.abc import Sequence

from matplotlib.figure import Figure

from clbench._errors import InputError
from clbench.report._labels import usual_order
from clbench.report.plots import Request
from clbench.report.plots._curves import Point, case_of, draw_curves, value_axis
from clbench.report.plots._series import Arrangement
from clbench.report.plots._sheet import GREY, Sheet
from clbench.report.plots._size_axis import size_axis
from clbench.results._frame import Row
from clbench.results._matching import SIDES, choose_baseline, match
from clbench.results._metrics import METRICS
from clbench.results._speedups import speedups

OPTIONS = ("metric", "by", "baseline")


def draw(cases: Sequence[Row], request: Request) -> Figure:
    wanted = (request.by, request.baseline) if request.by or request.baseline else _guess(cases)
    by, baseline = choose_baseline(cases, *wanted)
    matches = match(cases, by, baseline)
    arrangement = Arrangement([one.other for one in matches if one.baseline and one.other])
    points = [
        Point(row, arrangement.series(row), one.difference.speedup, *one.difference.interval())
        for one in speedups(matches, request.metric)[0]
        if (row := one.match.case)
    ]
    for one in matches:
        if one.baseline and one.other:
            status = one.baseline.status if one.other.status == "ok" else one.other.status
            if status != "ok":
                row = one.other._replace(status=status)
                points.append(Point(row, arrangement.series(row), math.nan))
    metric = METRICS[request.metric]
    if not points:
        raise InputError(f"no case has {metric.one} on both sides: try --metric time")
    title = f"{metric.gain.capitalize()} over {baseline}"
    title += ", with upload and download" if request.metric == "total" else ""
    sheet = Sheet(request, title, arrangement.shared, arrangement.panels(points, case_of))
    for axes, own in sheet.panels():
        place = size_axis(axes, [point.case for point in own], sheet.panel_inches)
        draw_curves(sheet, axes, own, place)
        axes.axhline(1, color=GREY, linewidth=0.9)
        values = [1, *(point.value for point in own)]
        value_axis(axes, f"{metric.gain} (above 1x is better)", values, "{:.4g}x".format, log=True)
    return sheet.finish()


def _guess(cases: Sequence[Row]) -> tuple[str, str | None]:
    """The first run; or, within one, the usual peer, layout or device."""
    for by, side in SIDES.items():
        names = list(dict.fromkeys(filter(None, map(side, cases))))
        if len(names) > 1:
            peers = sorted(names, key=lambda name: (name.startswith("builtin"), usual_order(name)))
            return by, names[0] if by in ("run", "device") else peers[0]
    return "run", None
