"""Draws one panel of a chart with Matplotlib. Lengths are in points."""

import math
from collections.abc import Callable
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from matplotlib.transforms import ScaledTranslation

from clbench.base.units import format_joules, format_seconds
from clbench.report.names import GREY, LAST, Series, ink
from clbench.report.plots.chart import Axis, Curve, Panel, Scale
from clbench.report.plots.drawing.typography import cut, ems, lines_of, typeset
from clbench.results.frame.row import grouped, known

_MARKERS = ("o", "s", "^", "D", "v", "P", "*", "X", "<", ">", "d", "p", "h")
_DASHES = ("-", "--", ":", "-.", (0, (8, 2)), (0, (8, 2, 1, 2)))
_FILLS = ("full", "none", "left")
_FOOT_MARKS = {"failed": "x", "unsupported": "|", "exact": "_"}
_UNITS: dict[str, Callable[[float], str]] = {
    "s": format_seconds,
    "J": format_joules,
    "x": "{:.4g}x".format,
    "%": "{:.3g}%".format,
}
_DENSE = 60  # sizes in a panel
_SPARSE = 4  # so few sizes leave room to set the series side by side, so that none hides another
_MOST_VECTORS = 300  # an SVG file with more marks in a curve is slow to open, so they become pixels


def draw_panel(axes: Axes, panel: Panel, width: float) -> dict[Series, Line2D]:
    """Returns the entries that it needs in the legend."""
    size = mpl.rcParams["font.size"]
    room = width - 6 * size  # the rest goes to the vertical axis
    axes.set_title("\n".join(lines_of(panel.title, room / size)), parse_math=False)
    sizes = len({point.x for point in panel.points})
    series = list(dict.fromkeys(c.series for c in panel.curves if c.form in ("line", "marks")))
    step = min(7, 0.2 * room / sizes / len(series)) if series and sizes <= _SPARSE else 0
    shifts = {one: step * (at - (len(series) - 1) / 2) for at, one in enumerate(series)}
    entries = {}
    for curve in panel.curves:
        moved = ScaledTranslation(shifts.get(curve.series, 0) / 72, 0, axes.figure.dpi_scale_trans)
        how: dict[str, Any] = {"rasterized": len(curve.points) > _MOST_VECTORS}
        how["transform"] = axes.transData + moved
        if curve.form == "bars":
            style = _bars(axes, curve, room / sizes / size)
        else:
            style = _curve(axes, curve, sizes > _DENSE, how)
        if curve.series.label:
            entries[curve.series] = Line2D([], [], **style)
        for label, own in grouped((p for p in curve.points if p.mark), lambda p: p.mark).items():
            style = {"marker": _FOOT_MARKS[label], "linestyle": "", "markeredgewidth": 1.4}
            how["transform"] = axes.get_xaxis_transform() + moved
            xs = [point.x for point in own]
            axes.plot(xs, [0.03] * len(xs), color=curve.series.colour, label=label, **how, **style)
            entries[Series(2 * LAST, label, GREY)] = Line2D([], [], color=GREY, **style)
    for x, label in panel.events:
        axes.axvline(x, color=GREY, linewidth=0.7, linestyle=":")
        text = axes.annotate(label, (x, 1), (-2, 0), axes.get_xaxis_transform(), "offset points")
        text.set(rotation=90, ha="right", va="top", size="small", parse_math=False, in_layout=False)
    _set_x(axes, panel.x, room)
    _set_y(axes, panel.y, foot=any(point.mark for point in panel.points))
    return entries


def _curve(axes: Axes, curve: Curve, dense: bool, how: dict[str, Any]) -> dict[str, Any]:
    order, label, colour, marker, dash, fill = curve.series
    style: dict[str, Any] = {"color": colour, "linestyle": _DASHES[dash % len(_DASHES)]}
    if curve.form == "guide":
        style |= {"linewidth": 0.8}
    else:
        style |= {"marker": _MARKERS[marker % len(_MARKERS)], "fillstyle": _FILLS[fill % 3]}
    xs, ys = [point.x for point in curve.points], [point.y or math.nan for point in curve.points]
    (line,) = axes.plot(xs, ys, label=label, zorder=2 + 1 / (2 + order), **how, **style)
    line.set(linestyle="" if curve.form == "marks" else style["linestyle"])
    if dense and (curve.form == "marks" or len(xs) > _DENSE):
        line.set(markersize=0.6 * line.get_markersize(), markeredgewidth=0.6, alpha=0.85)
    if spans := [(p.x, p.lo, p.hi) for p in curve.points if known(p.y * p.lo)]:
        places, lows, highs = zip(*spans, strict=True)
        axes.vlines(places, lows, highs, colour, linewidth=0.9, alpha=0.2 if dense else 0.5, **how)
    return style


def _bars(axes: Axes, curve: Curve, ems_each: float) -> dict[str, Any]:
    colour, points = curve.series.colour, [point for point in curve.points if known(point.y)]
    wide = ems_each > 0.6
    half = min(0.42, 3 / ems_each) if wide else 0.5
    corners = ((-half, 0), (half, 0), (half, 1), (-half, 1))
    boxes = [[(p.x + dx, p.y if top else p.lo) for dx, top in corners] for p in points]
    bars = mpl.collections.PolyCollection(boxes, facecolors=colour, linewidths=0, antialiaseds=wide)
    bars.set_rasterized(len(boxes) > _MOST_VECTORS)
    axes.add_collection(bars, autolim=False)
    axes.grid(False, axis="x")
    for point in points if ems_each > 1.2 else ():
        if point.text and (room := (point.y - point.lo) / 5) > 2:
            text = axes.text(point.x, (point.lo + point.y) / 2, cut(point.text, room))
            text.set(color=ink(colour), size="x-small", rotation=90, ha="center", va="center")
            text.set(in_layout=False, clip_on=True, parse_math=False)
    return {"color": colour, "linewidth": 7, "solid_capstyle": "butt"}


def _set_x(axes: Axes, axis: Axis, room: float) -> None:
    """Labels lie level if they fit, else slanted, else upright. Then some are left out."""
    if axis.log:
        axes.set_xscale("log", base=2)
    axes.set(xlim=(axis.low, axis.high), xlabel=axis.label)
    axes.xaxis.set_minor_locator(NullLocator())
    size = axes.xaxis.get_major_ticks(1)[0].label1.get_fontsize()
    scaled = math.log if axis.log else float
    per_unit = room / float(size) / (scaled(axis.high) - scaled(axis.low))
    level = (
        max((ems(name.replace("^", "")) for name in axis.ticks), default=0)
        + 0.8
        + 1.6 * axis.regular
    )
    for angle, pitch in ((0, level), (45, 1.7), (90, 1.15)):  # noqa: B007
        kept, free = {}, -math.inf
        for name, place in axis.ticks.items():
            if per_unit * scaled(place) >= free:
                kept[name], free = place, per_unit * scaled(place) + pitch
        if axis.regular or len(kept) == len(axis.ticks):
            break
    axes.set_xticks(list(kept.values()), list(map(typeset, kept)))
    for text in axes.get_xticklabels() if angle else ():
        text.set(rotation=angle, ha="right", va="center", rotation_mode="anchor")


def _set_y(axes: Axes, scale: Scale, foot: bool) -> None:
    """Fits the values, not their intervals, which are huge where there are two rounds."""
    axes.set_ylabel(scale.label)
    if scale.log:
        margin = max(1.15, (scale.high / scale.low) ** 0.08)
        axes.set(yscale="log", ylim=(scale.low / margin ** (1 + foot), scale.high * margin))
        decades = math.log10(scale.high / scale.low * margin**2)
        ticks = LogLocator(subs=(1.0, 2.0, 5.0) if decades < 2.6 else (1.0,))
        even = MaxNLocator("auto", steps=[1, 2, 5])
        axes.yaxis.set_major_locator(even if decades < 0.9 else ticks)
        axes.yaxis.set_minor_locator(NullLocator())
    else:
        axes.set_ylim(0, 1.08 * scale.high)
    write = _UNITS.get(scale.unit, _number)
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: write(value) if value else "0"))


def _number(value: float) -> str:
    if 1e-3 <= value < 1e6:
        return f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"
    digits, power = f"{value:.1e}".split("e")
    return f"{float(digits):g}×" * (digits != "1.0") + typeset(f"10^{int(power)}")
