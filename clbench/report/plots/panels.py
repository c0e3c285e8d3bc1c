"""How cases are dealt out to panels, and how a panel's points become curves."""

from collections.abc import Callable, Sequence
from operator import attrgetter

from clbench.analysis.traits import TRAITS, Trait, cache_name, usual_order, varying
from clbench.base.integers import is_smooth
from clbench.report.names import GREY, LAST, NAMED_BY_OPERATION, Names, Series, is_face
from clbench.report.plots.axes import Placed
from clbench.report.plots.chart import Chart, Curve, Panel, Point, Scale
from clbench.report.text.words import listed
from clbench.results.frame.row import BATCHED, Row, grouped

_MOST_SERIES = 12  # of several devices together; beyond that each device gets its own panels
_LOG_FROM = 40  # values that span more than this would squash the small ones on a linear axis

# What a series does not say of a case, its panel does.
_TRAITS: dict[str, Trait] = {
    "benchmark": attrgetter("benchmark"),
    **TRAITS,
    "operation": lambda row: (
        TRAITS["operation"](row) * (row.benchmark not in NAMED_BY_OPERATION or is_face(row))
    ),
    "params": lambda row: TRAITS["params"](row) * (row.benchmark not in NAMED_BY_OPERATION),
    "layout": lambda row: row.layout * (row.benchmark == "transfer"),
    "cache": cache_name,
    "rank": lambda row: f"{row.ndim}D" * (row.benchmark in BATCHED or row.ndim > 1),
}


def dealt(
    title: str,
    cases: Sequence[Row],
    names: Names,
    draw: Callable[[Sequence[Row]], Panel],
    remarks: Sequence[str] = (),
    **changes: Trait | None,
) -> Chart:
    """A panel for each kind of case. `changes` add traits that make panels, or remove them."""
    origins = list(dict.fromkeys(map(names.origin, cases)))
    crowded = len(origins) > 1 and len(set(map(names.series, cases))) > _MOST_SERIES
    every = _TRAITS | {"origin": names.origin if crowded else None} | changes
    traits = {name: trait for name, trait in every.items() if trait}
    differing = varying(cases, traits)
    groups = grouped(cases, lambda row: tuple(traits[name](row) for name in differing))
    panels = []
    for values in sorted(groups, key=lambda values: list(map(usual_order, values))):
        panel = draw(groups[values])
        panels.append(panel._replace(title=", ".join(filter(None, (*values, panel.title)))))
    # Where everything failed, the marks are all that there is to see.
    filled = [panel for panel in panels if any(point.y >= 0 for point in panel.points)] or panels
    if empty := listed((f"({one.title})" for one in panels if one not in filled), 3):
        remarks = [*remarks, f"Left out, as every case failed or is unsupported: {empty}."]
    same = [trait(cases[0]) for name, trait in traits.items() if name not in differing]
    same += {row.layout for row in cases} if "layout" not in varying(cases) else ()
    subtitle = ", ".join(filter(None, dict.fromkeys((*origins * (len(origins) == 1), *same))))
    together = "origin" in differing
    return Chart(title, subtitle, fitted(filled, together), remarks, together)


def fitted(panels: Sequence[Panel], together: bool) -> list[Panel]:
    """Sets each scale to its values. Devices in their own panels compare only on one scale."""

    def values(own: Sequence[Panel], limits: bool = True) -> list[float]:
        curves = (c for panel in own for c in panel.curves if limits or c.form != "guide")
        return [point.y for curve in curves for point in curve.points if point.y > 0] or [1.0]

    scales: dict[int, Scale] = {}
    for alike in grouped(panels, lambda panel: panel.y.label).values():
        parts = [alike] if together else [[panel] for panel in alike]
        spans = (values(own, limits=False) for own in parts)
        squashed = alike[0].y.unit != "%" and any(max(ys) > _LOG_FROM * min(ys) for ys in spans)
        for own in parts:
            ys, scale = values(own), own[0].y
            scale = scale._replace(log=scale.log or squashed, low=min(ys), high=max(ys))
            if not scale.log:  # a limit that climbs far above the curves may leave the panel
                guides = (c for panel in own for c in panel.curves if c.form == "guide")
                feet = [1.1 * min(point.y for point in curve.points) for curve in guides]
                room = max([1.6 * max(values(own, limits=False)), *feet])
                scale = scale._replace(high=min(scale.high, room))
            scales |= dict.fromkeys(map(id, own), scale)
    return [panel._replace(y=scales[id(panel)]) for panel in panels]


def panel_of(
    points: Sequence[Point], placed: Placed, scale: Scale, across_batches: bool = False
) -> Panel:
    """A line joins like cases only: one batch, and sizes that one algorithm serves."""
    axis, place = placed
    in_place = sorted((one._replace(x=place(one.case)) for one in points), key=attrgetter("x"))
    curves = []
    for one, series in grouped(in_place, attrgetter("series")).items():
        loose = []
        for alike in grouped(series, lambda p: across_batches or p.case.fixed_batch).values():
            families = grouped(alike, lambda point: _size_family(point.case))
            for name, own in families.items():
                distinct = 1 < len(own) == len({point.x for point in own})
                if distinct and (len(families) == 1 or name == "pow2"):
                    curves.append(Curve(one, own, "line"))
                else:
                    loose += own
        curves += [Curve(one, loose, "marks")] * bool(loose)
    return Panel(axis, scale, sorted(curves, key=attrgetter("series")))


def with_level(panel: Panel, y: float, label: str) -> Panel:
    """With a line that belongs to no device, which its marker of -1 tells the page."""
    series, case = Series(LAST, label, GREY, marker=-1), panel.points[0].case
    ends = [Point(case, series, y, x=x) for x in (panel.x.low, panel.x.high)]
    return panel._replace(curves=[*panel.curves, Curve(series, ends, "guide")])


def _size_family(row: Row) -> str:
    if row.benchmark not in BATCHED or row.points.bit_count() == 1:
        return "pow2"
    return "smooth" if is_smooth(row.points) else "rough"
