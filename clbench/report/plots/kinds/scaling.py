"""The kinds of plot that set distributed transforms against their ranks."""

import math
from collections.abc import Sequence
from itertools import chain
from operator import attrgetter

from clbench.analysis import scaling
from clbench.analysis.traits import Trait
from clbench.base.errors import InputError
from clbench.report.names import Names
from clbench.report.plots import Request
from clbench.report.plots.axes import power_axis
from clbench.report.plots.chart import Chart, Curve, Panel, Point, Scale
from clbench.report.plots.panels import dealt, with_level
from clbench.report.scaling import EFFICIENCY, estimate_remark
from clbench.results.frame.row import Row, param

_TIME = Scale("time", "s", log=True, better=-1)
_EFFICIENCY = Scale("efficiency", "%")


def strong(cases: Sequence[Row], names: Names, request: Request) -> Chart:
    series = scaling.strong(cases, request.link_rate)
    if not any(map(scaling.scales, series)):
        raise InputError(
            "strong scaling needs one size at several counts of ranks: "
            "run `clbench fft --distributed` under each"
        )
    remarks = estimate_remark(chain(*series), request.link_rate)
    return _chart("Strong scaling", series, names, attrgetter("shape"), remarks)


def weak(cases: Sequence[Row], names: Names, request: Request) -> Chart:
    def load(row: Row) -> str:
        return f"about 2^{scaling.load_class(row) / 2:g} points a rank"

    if not (series := scaling.weak(cases)):
        raise InputError(
            "weak scaling needs sizes that grow with the count of ranks, such as 256x256x256 on 2 "
            "and 512x256x256 on 4: run `clbench fft --distributed` under each"
        )
    return _chart("Weak scaling", series, names, load, [])


def _chart(
    title: str, series: Sequence[Sequence[Row]], names: Names, size: Trait, remarks: list[str]
) -> Chart:
    """Each size has a panel of times, and beside it one of efficiencies."""
    by_first = {id(rows[0]): rows for rows in series if scaling.scales(rows)}

    def times(rows: Sequence[Row]) -> list[Point]:
        return [Point(r, names.series(r), r.time_s, r.time_lo_s, r.time_hi_s) for r in rows]

    def shares(rows: Sequence[Row]) -> list[Point]:
        pairs = zip(rows, scaling.efficiencies(rows), strict=True)
        return [Point(row, names.series(row), share) for row, share in pairs]

    def chart(scale: Scale) -> Chart:
        def panel(firsts: Sequence[Row]) -> Panel:
            own = [by_first[id(first)] for first in firsts]
            axis, _ = power_axis([*chain(*own)], attrgetter("ranks"), "ranks", "{:.0f}".format)
            lines = map(times if scale is _TIME else shares, own)
            found = Panel(
                axis, scale, sorted(chain(*map(_curves, lines)), key=attrgetter("series"))
            )
            return found if scale is _TIME else with_level(found, 100, "perfect scaling")

        firsts = [rows[0] for rows in by_first.values()]
        traits: dict[str, Trait] = {"params": lambda row: param(row.params, "distributed")}
        return dealt(title, firsts, names, panel, [EFFICIENCY, *remarks], size=size, **traits)

    left, right = chart(_TIME), chart(_EFFICIENCY)
    pairs = sorted(
        zip(left.panels, right.panels, strict=True), key=lambda p: p[0].points[0].case.points
    )
    return left._replace(panels=[*chain(*pairs)])


def _curves(points: Sequence[Point]) -> list[Curve]:
    """The estimates are a series of their own, which starts at the last point measured."""
    placed = [point._replace(x=point.case.ranks or math.nan) for point in points]
    real = [point for point in placed if point.case.notes != scaling.ESTIMATE]
    usual = real[0].series
    curves = [Curve(usual, real, "line")]
    if guesses := placed[len(real) :]:
        look = usual._replace(label=f"{usual.label}, estimate", dash=2, fill=1)
        start = next(point for point in reversed(real) if point.case.measured)
        guesses = [point._replace(series=look, text="estimate") for point in guesses]
        curves.append(Curve(look, [start, *guesses], "line"))
    return curves
