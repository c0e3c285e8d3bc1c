"""Values against size, with their intervals: what most kinds of plot come down to."""

import math
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import NamedTuple

from matplotlib.axes import Axes

from clbench.report.plots._series import Series
from clbench.report.plots._sheet import MOST_VECTOR_MARKS, Sheet, log_ticks, plain_number
from clbench.results._frame import Row, batch_key, grouped, known

Place = Callable[[Row], float]

_DENSE = 60  # sizes in a panel
# Values that span more than this would squash the small ones on a linear axis.
_LOG_FROM = 40


class Point(NamedTuple):
    """A value of NaN is a case without figures."""

    case: Row
    series: Series
    value: float
    lo: float = math.nan
    hi: float = math.nan


case_of = attrgetter("case")


def draw_curves(sheet: Sheet, axes: Axes, points: Sequence[Point], place: Place) -> None:
    dense = len({place(point.case) for point in points}) > _DENSE
    for series, own in grouped(points, attrgetter("series")).items():
        sheet.name_series(series)
        own.sort(key=lambda point: place(point.case))
        pixels = len(points) > MOST_VECTOR_MARKS
        for joined, group in _lines(own, place):
            style = {**series.style(), "linestyle": series.line if joined else ""}
            axes.plot(
                [place(point.case) for point in group],
                [point.value for point in group],
                label=series.label,
                linewidth=1.3,
                markersize=2.5 if dense and not (joined and len(group) < _DENSE) else 5,
                markeredgewidth=0.5 if dense else 1,
                alpha=0.7 if dense else 1,
                rasterized=pixels,
                **style,
            )
        if spans := [(place(p.case), p.lo, p.hi) for p in own if known(p.value) and known(p.lo)]:
            xs, lows, highs = zip(*spans, strict=True)
            alpha = 0.2 if dense else 0.6
            axes.vlines(xs, lows, highs, series.colour, linewidth=1, alpha=alpha, rasterized=pixels)
        missing = [(place(point.case), point.case) for point in own if point.case.status != "ok"]
        sheet.mark_unmeasured(axes, missing, series.colour)


def _lines(points: Sequence[Point], place: Place) -> list[tuple[bool, list[Point]]]:
    """A line joins like cases only: one batch, and FFT sizes that one algorithm serves."""
    lines, loose = [], []
    for alike in grouped(points, lambda point: batch_key(point.case)).values():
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
    if row.benchmark != "fft" or rest.bit_count() == 1:
        return "pow2"
    for prime in (2, 3, 5, 7, 11, 13):
        while rest % prime == 0:
            rest //= prime
    return "smooth" if rest == 1 else "rough"


def value_axis(
    axes: Axes,
    label: str,
    values: Sequence[float],
    write: Callable[[float], str] = plain_number,
    log: bool = False,
) -> None:
    """Fits the values, not their intervals, which are huge where there are two rounds."""
    axes.set_ylabel(label)
    shown = [value for value in values if value > 0]
    if not shown:
        axes.set_yticks([])
    elif log or max(shown) > _LOG_FROM * min(shown):
        axes.set_yscale("log")
        margin = max(1.25, (max(shown) / min(shown)) ** 0.1)
        axes.set_ylim(min(shown) / margin, max(shown) * margin)
        log_ticks(axes.yaxis, write)
    else:
        axes.set_ylim(0, 1.12 * max(shown))
