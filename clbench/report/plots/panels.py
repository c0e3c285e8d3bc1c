"""How cases are dealt out to panels, and how a panel's points become curves."""

from collections.abc import Callable, Sequence
from operator import attrgetter

from clbench.analysis.traits import TRAITS, Trait, cache_name, usual_order, varying
from clbench.base.integers import is_smooth
from clbench.report.names import NAMED_BY_OPERATION, Names, is_face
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
    "params": lambda row: row.problem_params * (row.benchmark not in NAMED_BY_OPERATION),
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
    shown = [[p.y for curve in one.curves for p in curve.points if p.y > 0] for one in panels]
    found = []
    for panel, own in zip(panels, shown, strict=True):
        alike = (ys for one, ys in zip(panels, shown, strict=True) if one.y.label == panel.y.label)
        values = [y for ys in alike for y in ys] if together else own
        low, high = min(values, default=1), max(values, default=1)
        log = panel.y.log or (high > _LOG_FROM * low and panel.y.unit != "%")
        found.append(panel._replace(y=panel.y._replace(log=log, low=low, high=high)))
    return found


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


def _size_family(row: Row) -> str:
    if row.benchmark not in BATCHED or row.points.bit_count() == 1:
        return "pow2"
    return "smooth" if is_smooth(row.points) else "rough"
