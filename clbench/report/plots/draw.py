"""The figure around the data: its panels, titles, legend and axis formats.

Users' text is never parsed, or a device called `$x_1$` would be set as a formula.
"""

import io
import math
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from clbench.analysis.traits import usual_order
from clbench.report.plots import Request
from clbench.report.plots.series import GREY, Series
from clbench.report.plots.typography import ems, wrapped
from clbench.report.text.words import listed, one_line
from clbench.results.frame.columns import Row, measured

_MOST_LEGEND_ENTRIES = 40
_MOST_LINES = 4
_HINTING = 1.12  # small text in pixels is up to this much wider than its outlines
_PANEL_INCHES = {1: (8.0, 4.4), 2: (5.6, 3.8), 3: (4.6, 3.3)}  # by the number of columns
_DPI = 130
# Values that span more than this would squash the small ones on a linear axis.
_LOG_FROM = 40
# An SVG with more marks than this in a line is slow to open, so the line becomes pixels.
MOST_VECTOR_MARKS = 300


def plain_number(value: float) -> str:
    return f"{value:.0f}" if value >= 1000 else f"{value:.3g}"


class Picture(Figure):
    """A figure that a notebook shows although pyplot never saw it."""

    def _repr_png_(self) -> bytes:
        return render(self, "png")


def render(figure: Figure, form: str) -> bytes:
    """Without a date, so that the same results give the same file."""
    metadata = {"png": {"Software": None}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
    stream = io.BytesIO()
    with (
        mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "clbench", "pdf.fonttype": 42}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(stream, format=form, dpi=_DPI, metadata=metadata[form])
    return stream.getvalue()


class _Scale(NamedTuple):
    axes: Axes
    label: str
    values: Sequence[float]
    write: Callable[[float], str]
    log: bool


class Sheet:
    """A panel's items are cases, or points that have one. `drawn` tells those with a figure.

    On a `canvas`, the sheet takes the size that it is given and has no heading.
    """

    def __init__(
        self,
        request: Request,
        title: str,
        subtitle: str,
        panels: Mapping[str, Sequence[Any]],
        drawn: Callable[[Row], bool] = measured,
        canvas: Figure | SubFigure | None = None,
    ) -> None:
        self.remarks: list[str] = []
        self._heading = title, subtitle
        self._legend: dict[str, Line2D] = {}
        self._extras: dict[str, Line2D] = {}
        self._scales: list[_Scale] = []
        self._with_foot: set[Axes] = set()
        cases = {name: [getattr(one, "case", one) for one in own] for name, own in panels.items()}
        filled = {name: kept for name, own in cases.items() if (kept := list(filter(drawn, own)))}
        if filled and (empty := listed((f"({name})" for name in panels if name not in filled), 3)):
            self.remarks.append(f"Left out, as every case failed or is unsupported: {empty}.")
        filled = filled or cases  # where everything failed, the marks are all there is to see
        devices = {name: {(r.run, r.device) for r in own} for name, own in filled.items()}
        chosen = _fullest(filled, devices)[: request.most_panels]
        self._panels = {name: items for name, items in panels.items() if name in chosen}
        if len(filled) > len(chosen):
            self.remarks.append(
                f"These are the {len(chosen)} fullest of {len(filled)} panels: "
                "choose others with --where."
            )
        # Devices in panels of their own can be compared only on one scale.
        self._one_scale = len(set().union(*devices.values())) > 1 == max(map(len, devices.values()))
        count = len(self._panels)
        self._columns = 2 if count == 4 else min(count, 3)
        self._rows = math.ceil(count / self._columns)
        self._figure = Picture(layout="constrained")
        self._canvas = canvas or self._figure
        self.small = canvas is not None
        self.panel_inches = _PANEL_INCHES[self._columns][0]
        if canvas:
            self.panel_inches = canvas.bbox.width / canvas.dpi / self._columns

    def panels(self) -> Iterator[tuple[Axes, Sequence[Any]]]:
        for number, (name, items) in enumerate(self._panels.items(), 1):
            axes = self._canvas.add_subplot(self._rows, self._columns, number)
            axes.set_title(
                _fill(name, self.panel_inches - 0.9, 9.5), fontsize=9.5, parse_math=False
            )
            axes.spines[["top", "right"]].set_visible(False)
            axes.grid(color="#e4e4e4", linewidth=0.6)
            axes.set_axisbelow(True)
            axes.tick_params(labelsize=8)
            axes.xaxis.label.set_fontsize(9)
            axes.yaxis.label.set_fontsize(9)
            yield axes, items

    def add_to_title(self, axes: Axes, line: str) -> None:
        lines = axes.get_title(), _fill(line, self.panel_inches - 0.9, 9.5)
        axes.title.set_text("\n".join(filter(None, lines)))

    def name_series(self, series: Series) -> None:
        self._legend.setdefault(series.label, Line2D([], [], markersize=5, **series.style()))

    def explain(self, label: str, **style: Any) -> None:
        """A legend entry for something that is no series, such as a limit."""
        self._extras.setdefault(label, Line2D([], [], **style))

    def mark_unmeasured(self, axes: Axes, found: Sequence[tuple[float, Row]], colour: str) -> None:
        """Cases without figures stand on the foot of the panel."""
        for label, marker, failed in (("failed", "x", True), ("unsupported", "|", False)):
            places = [x for x, row in found if (row.status != "unsupported") == failed]
            if places:
                self._with_foot.add(axes)
                style: dict[str, Any] = {"marker": marker, "linestyle": "", "markeredgewidth": 1.6}
                axes.plot(
                    places,
                    [0.03] * len(places),
                    color=colour,
                    label=label,
                    transform=axes.get_xaxis_transform(),
                    rasterized=len(places) > MOST_VECTOR_MARKS,
                    **style,
                )
                self.explain(label, color=GREY, **style)

    def value_axis(
        self,
        axes: Axes,
        label: str,
        values: Sequence[float],
        write: Callable[[float], str] = plain_number,
        log: bool = False,
    ) -> None:
        """Fits the values, not their intervals, which are huge where there are two rounds."""
        self._scales.append(_Scale(axes, label, values, write, log))

    def _set_scale(self, scale: _Scale) -> None:
        axes = scale.axes
        axes.set_ylabel(scale.label)
        alike = [one for one in self._scales if one.label == scale.label and self._one_scale]
        shown = [value for one in alike or [scale] for value in one.values if value > 0]
        if not shown:
            axes.set_yticks([])
        elif scale.log or max(shown) > _LOG_FROM * min(shown):
            axes.set_yscale("log")
            margin = max(1.25, (max(shown) / min(shown)) ** 0.1)
            foot = 1.5 if any(one.axes in self._with_foot for one in alike or [scale]) else 1
            axes.set_ylim(min(shown) / margin**foot, max(shown) * margin)
            log_ticks(axes.yaxis, scale.write)
        else:
            axes.set_ylim(0, 1.12 * max(shown))

    def finish(self) -> Figure:
        for scale in self._scales:
            self._set_scale(scale)
        width = self.panel_inches * self._columns
        if self.small:
            self._add_legend(width, list(self._legend), 7)
            return self._figure
        names = sorted(self._legend, key=lambda name: list(map(usual_order, name.split(", "))))
        title, subtitle = self._heading
        lines = [_fill(text, width - 0.4, 10) for text in (title, subtitle, *self.remarks) if text]
        heading = self._figure.suptitle("\n".join(lines), fontsize=10, parse_math=False)
        margin = 0.18 * (heading.get_text().count("\n") + 1 + self._add_legend(width, names))
        height = _PANEL_INCHES[self._columns][1] + max(map(_tall_labels, self._figure.axes))
        self._figure.set_size_inches(width, height * self._rows + margin)
        return self._figure

    def _add_legend(self, width: float, names: Sequence[str], size: float = 8.5) -> int:
        """Returns its height in lines."""
        entries = {name: self._legend[name] for name in names[:_MOST_LEGEND_ENTRIES]}
        if hidden := len(names) - len(entries):
            entries[f"and {hidden} more series: narrow with --where"] = Line2D([], [], linewidth=0)
        entries.update(self._extras)
        if not entries:
            return 0
        labels = [_fill(label, width - 0.8, size) for label in entries]
        columns = _legend_columns(labels, 72 * width / size)
        legend = self._canvas.legend(
            list(entries.values()),
            ["?"] * len(labels),  # matplotlib would hide a label that starts with `_`
            loc="outside lower center",
            ncols=columns,
            frameon=False,
            fontsize=size,
            handlelength=2.8,
            columnspacing=1,
        )
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set(text=label, parse_math=False)
        return math.ceil(sum(label.count("\n") + 1 for label in labels) / columns)


def _fullest(
    panels: Mapping[str, Sequence[Row]], devices: Mapping[str, set[tuple[str, str]]]
) -> list[str]:
    """By their number of cases, but every device gets one panel before any gets a second."""
    names = sorted(panels, key=lambda name: -len(panels[name]))
    firsts = {device: name for name in reversed(names) for device in devices[name]}
    return sorted(names, key=lambda name: name not in firsts.values())


def _tall_labels(axes: Axes) -> float:
    """The inches that a title of several lines and slanted ticks would take from the panel."""
    slanted = [ems(tick.get_text()) for tick in axes.get_xticklabels() if tick.get_rotation()]
    return 0.16 * axes.get_title().count("\n") + 0.08 * max(slanted, default=0)


def _legend_columns(labels: Sequence[str], room: float) -> int:
    """As many as fit in `room` ems. An entry's handle and the gaps around it take 5."""
    widths = [5 + _HINTING * max(map(ems, label.split("\n"))) for label in labels]
    fitting = [
        count
        for count in range(1, len(labels) + 1)
        if sum(column.max() for column in np.array_split(widths, count)) <= room
    ]
    # Of those with the fewest rows, the one whose columns are fullest.
    return min(fitting, key=lambda count: math.ceil(len(labels) / count), default=1)


def _fill(text: str, inches: float, size: float) -> str:
    lines = list(wrapped(one_line(text), 72 * inches / size / _HINTING))
    return "\n".join(lines if len(lines) <= _MOST_LINES else [*lines[: _MOST_LINES - 1], "…"])


def log_ticks(axis: Axis, write: Callable[[float], str] = plain_number) -> None:
    """Enough labelled ticks on a logarithmic axis, however few decades it spans."""
    low, high = axis.get_view_interval()
    decades = math.log10(high / low)
    steps = (1.0, 2.0, 5.0) if decades < 2.5 else (1.0,)
    axis.set_major_locator(MaxNLocator(6) if decades < 0.9 else LogLocator(subs=steps))
    axis.set_major_formatter(FuncFormatter(lambda value, _: write(value)))
    axis.set_minor_formatter(NullFormatter())
