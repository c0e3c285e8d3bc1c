"""Values against size, with their intervals: what most kinds of plot come down to."""

import math
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.transforms import ScaledTranslation

from clbench.analysis.metrics import has
from clbench.analysis.traits import origin_namer
from clbench.report.plots.draw import MOST_VECTOR_MARKS, Sheet
from clbench.report.plots.series import Series
from clbench.report.text.words import listed
from clbench.results.frame.columns import BATCHED, Row, batch_key, grouped, known

Place = Callable[[Row], float]

_DENSE = 60  # sizes in a panel
# With so few sizes there is room to set the series side by side, so that none hides another.
_SPARSE = 4
_DODGE_POINTS, _WIDEST_DODGE = 7, 0.2  # the step, and the whole as a share of a size's room


class Point(NamedTuple):
    """A value of NaN is a case without figures."""

    case: Row
    series: Series
    value: float
    lo: float = math.nan
    hi: float = math.nan


case_of = attrgetter("case")


def having(cases: Sequence[Row], metric: str) -> tuple[list[Row], list[str]]:
    """The cases with that figure and their devices' failures, and a remark on the other devices."""
    if metric == "time":
        return list(cases), []
    origin = origin_namer(cases)
    devices = {origin(row) for row in cases if has(row, metric)}
    kept = [r for r in cases if has(r, metric) or (r.status != "ok" and origin(r) in devices)]
    rest = listed((name for name in map(origin, cases) if name not in devices), 3)
    return kept, [f"This was not measured on {rest}."] * bool(rest)


def draw_curves(
    sheet: Sheet, axes: Axes, points: Sequence[Point], place: Place, across_batches: bool = False
) -> None:
    sizes = len({place(point.case) for point in points})
    dense = sizes > _DENSE
    curves = grouped(points, attrgetter("series"))
    step = 0.0
    if 0 < sizes <= _SPARSE:
        step = min(_DODGE_POINTS, _WIDEST_DODGE * 72 * sheet.panel_inches / sizes / len(curves))
    for at, (series, own) in enumerate(curves.items()):
        sheet.name_series(series)
        shift = step * (at - (len(curves) - 1) / 2)
        shifted = axes.transData + ScaledTranslation(shift / 72, 0, axes.figure.dpi_scale_trans)
        own.sort(key=lambda point: place(point.case))
        how: dict[str, Any] = {"transform": shifted, "rasterized": len(points) > MOST_VECTOR_MARKS}
        for joined, group in _lines(own, place, across_batches):
            small = sheet.small or (dense and not (joined and len(group) < _DENSE))
            style = {**series.style(), "linestyle": series.line if joined else ""}
            axes.plot(
                [place(point.case) for point in group],
                [point.value for point in group],
                label=series.label,
                linewidth=1 if sheet.small else 1.3,
                markersize=3.2 if small else 5,
                markeredgewidth=0.7 if dense else 1,
                alpha=0.85 if dense else 1,
                zorder=3 - at / len(curves) if sheet.small else 2,  # there the first is the best
                **how,
                **style,
            )
        if spans := [(place(p.case), p.lo, p.hi) for p in own if known(p.value) and known(p.lo)]:
            xs, lows, highs = zip(*spans, strict=True)
            alpha = 0.2 if dense else 0.6
            axes.vlines(xs, lows, highs, series.colour, linewidth=1, alpha=alpha, **how)
        missing = [(place(point.case), point.case) for point in own if point.case.status != "ok"]
        sheet.mark_unmeasured(axes, missing, series.colour)


def _lines(
    points: Sequence[Point], place: Place, across_batches: bool
) -> list[tuple[bool, list[Point]]]:
    """A line joins like cases only: one batch, and FFT sizes that one algorithm serves."""
    lines, loose = [], []
    for alike in grouped(points, lambda point: across_batches or batch_key(point.case)).values():
        families = grouped(alike, lambda point: _size_family(point.case))
        for family, group in families.items():
            distinct = len({place(point.case) for point in group}) == len(group)
            if distinct and len(group) > 1 and (len(families) == 1 or family == "pow2"):
                lines.append((True, group))
            else:
                loose += group
    return [*lines, (False, loose)] if loose else lines


def _size_family(row: Row) -> str:
    rest = int(row.points or 1)
    if row.benchmark not in BATCHED or rest.bit_count() == 1:
        return "pow2"
    for prime in (2, 3, 5, 7, 11, 13):
        while rest % prime == 0:
            rest //= prime
    return "smooth" if rest == 1 else "rough"
