"""Speed-up over a baseline against size, with the intervals of `compare`."""

import math
from collections.abc import Sequence

from clbench.analysis.matching import SIDES, Match, choose_baseline, match
from clbench.analysis.metrics import METRICS
from clbench.analysis.speedups import speedups
from clbench.analysis.traits import usual_order
from clbench.base.errors import InputError
from clbench.report.names import Names
from clbench.report.plots import Request
from clbench.report.plots.axes import size_axis
from clbench.report.plots.chart import Chart, Panel, Point, Scale
from clbench.report.plots.kinds.speed import with_metric
from clbench.report.plots.panels import dealt, panel_of, with_level
from clbench.report.text.words import listed
from clbench.results.frame.row import Row, grouped


def speedup(cases: Sequence[Row], names: Names, request: Request) -> Chart:
    wanted = (request.by, request.baseline) if request.by or request.baseline else _guess(cases)
    by, baseline = choose_baseline(cases, *wanted)
    matches, remarks = _matches(cases, by, baseline, request.metric)
    metric = METRICS[request.metric]
    points = [
        Point(row, names.series(row), one.difference.speedup, *one.difference.interval())
        for one in speedups(matches, request.metric)[0]
        for row in [one.match.case]
    ]
    for old, new in (one.both for one in matches if one.baseline and one.other):
        if (status := old.status if new.status == "ok" else new.status) != "ok":
            points.append(Point(new._replace(status=status), names.series(new), math.nan))
    if not points:
        raise InputError(f"no case has {metric.one} on both sides: try --metric time")
    of_case = grouped(points, lambda point: id(point.case))
    scale = Scale(f"{metric.gain} (above 1x is better)", "x", log=True)

    def panel(own: Sequence[Row]) -> Panel:
        found = panel_of(
            [p for row in own for p in of_case[id(row)]], size_axis(own, request.labels), scale
        )
        return with_level(found, 1, baseline)

    title = with_metric(f"{metric.gain.capitalize()} over {baseline}", request)
    return dealt(title, [own[0].case for own in of_case.values()], names, panel, remarks)


def layouts(cases: Sequence[Row], names: Names, request: Request) -> Chart:
    others = sorted({row.layout for row in cases} - {"", "interleaved"}, key=usual_order)
    if not others or all(row.layout != "interleaved" for row in cases):
        raise InputError("these results hold one layout: measure with --layout interleaved,planar")
    chart = speedup(cases, names, request._replace(by="layout", baseline="interleaved"))
    title = with_metric(f"{listed(others).capitalize()} against interleaved", request)
    remark = "Each library is set against itself. Below 1x, the layout costs time."
    return chart._replace(title=title, remarks=[remark, *chart.remarks])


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
    if device := next((one.against for one in matches if one.against), ""):
        matches = [one for one in matches if one.against in ("", device)]
        remarks.append(f"Where no device of {baseline} is alike, the baseline is {device}.")
    if any(one.fastest for one in matches):
        remarks.append("Where two sides share no backend, the fastest of each is compared.")
    return matches, remarks


def _guess(cases: Sequence[Row]) -> tuple[str, str | None]:
    """The first run; or, within one, the usual peer, layout or device."""
    for by, side in SIDES.items():
        names = list(dict.fromkeys(filter(None, map(side, cases))))
        if len(names) > 1:
            peers = sorted(names, key=lambda name: (name.startswith("builtin"), usual_order(name)))
            return by, names[0] if by in ("run", "device") else peers[0]
    return "run", None
