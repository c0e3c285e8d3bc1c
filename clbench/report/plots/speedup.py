"""Speed-up over a baseline against size, with the intervals of `compare`."""

import math
from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter

from matplotlib.figure import Figure

from clbench.analysis.matching import SIDES, Match, choose_baseline, match
from clbench.analysis.metrics import METRICS
from clbench.analysis.speedups import speedups
from clbench.analysis.traits import usual_order
from clbench.base.errors import InputError
from clbench.report.plots import Request
from clbench.report.plots.axes import size_axis
from clbench.report.plots.curves import Point, case_of, draw_curves
from clbench.report.plots.draw import Sheet
from clbench.report.plots.series import GREY, Arrangement
from clbench.report.text.words import listed
from clbench.results.frame.columns import Row, grouped, solver

OPTIONS = ("metric", "by", "baseline")


def draw(cases: Sequence[Row], request: Request) -> Figure:
    wanted = (request.by, request.baseline) if request.by or request.baseline else _guess(cases)
    by, baseline = choose_baseline(cases, *wanted)
    matches, remarks = _matches(cases, by, baseline, request.metric)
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
    sheet.remarks += remarks
    for axes, own in sheet.panels():
        place = size_axis(axes, [point.case for point in own], sheet.panel_inches)
        draw_curves(sheet, axes, own, place)
        axes.axhline(1, color=GREY, linewidth=0.9)
        values = [1, *(point.value for point in own)]
        sheet.value_axis(
            axes, f"{metric.gain} (above 1x is better)", values, "{:.4g}x".format, log=True
        )
    return sheet.finish()


def _matches(
    cases: Sequence[Row], by: str, baseline: str, metric: str
) -> tuple[list[Match], list[str]]:
    """With remarks. A run that shares no case with the baseline does not cost the others' plot."""
    runs = grouped(cases, SIDES["run"])
    matches: list[Match] = []
    apart = []
    for name in (name for name in runs if by == "run" and name != baseline):
        try:
            matches += match(runs[baseline] + runs[name], by, baseline, metric)
        except InputError:
            apart.append(name)
    matches = matches or match(cases, by, baseline, metric)
    remarks = [f"Left out, as they do not pair with {baseline}: {listed(apart, 3)}."] * bool(apart)
    if any(one.fastest for one in matches):
        remarks.append("Where two sides share no backend, the fastest of each is compared.")
    return _renamed(matches), remarks


def _renamed(matches: Sequence[Match]) -> list[Match]:
    """The fastest of a side make one series, whichever backends they are."""
    best = grouped((one for one in matches if one.fastest and one.other), attrgetter("side"))
    mixed = {side for side, own in best.items() if len({solver(one.other) for one in own}) > 1}
    return [
        replace(one, other=one.other._replace(backend=one.backend, variant=""))
        if one.other and one.side in mixed
        else one
        for one in matches
    ]


def _guess(cases: Sequence[Row]) -> tuple[str, str | None]:
    """The first run; or, within one, the usual peer, layout or device."""
    for by, side in SIDES.items():
        names = list(dict.fromkeys(filter(None, map(side, cases))))
        if len(names) > 1:
            peers = sorted(names, key=lambda name: (name.startswith("builtin"), usual_order(name)))
            return by, names[0] if by in ("run", "device") else peers[0]
    return "run", None
