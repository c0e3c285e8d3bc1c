"""The figure around the data: its panels, titles, legend and axis formats.

Users' text is never parsed, or a device called `$x_1$` would be set as a formula.
"""

import io
import math
import textwrap
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from clbench.report._labels import usual_order
from clbench.report._text import one_line
from clbench.report.plots import Request
from clbench.report.plots._series import Series
from clbench.results._frame import Row

GREY = "#666666"
_MOST_LEGEND_ENTRIES = 40
_PANEL_INCHES = {1: (8.0, 4.4), 2: (5.6, 3.8), 3: (4.6, 3.3)}  # by the number of columns
_CHARACTERS_PER_INCH = 13
_DPI = 130
# An SVG with more marks than this in a line is slow to open, so the line becomes pixels.
MOST_VECTOR_MARKS = 300


class Picture(Figure):
    """A figure that a notebook shows although pyplot never saw it."""

    def _repr_png_(self) -> bytes:
        return render(self, "png")


def render(figure: Figure, form: str) -> bytes:
    """Without a date, so that the same results give the same file."""
    metadata = {"png": {"Software": None}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
    stream = io.BytesIO()
    with (
        mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "clbench"}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(stream, format=form, dpi=_DPI, metadata=metadata[form])
    return stream.getvalue()


class Sheet:
    def __init__(
        self, request: Request, title: str, subtitle: str, panels: Mapping[str, Sequence[Any]]
    ) -> None:
        self.remarks: list[str] = []
        self._heading = title, subtitle
        self._legend: dict[str, Line2D] = {}
        self._extras: dict[str, Line2D] = {}
        largest = set(sorted(panels, key=lambda name: -len(panels[name]))[: request.most_panels])
        self._panels = {name: items for name, items in panels.items() if name in largest}
        if len(panels) > request.most_panels:
            self.remarks.append(
                f"These are the {request.most_panels} fullest of {len(panels)} panels: "
                "choose others with --where."
            )
        count = len(self._panels)
        self._columns = 2 if count == 4 else min(count, 3)
        self._rows = math.ceil(count / self._columns)
        self.panel_inches = _PANEL_INCHES[self._columns][0]
        self._figure = Picture(layout="constrained")

    def panels(self) -> Iterator[tuple[Axes, Sequence[Any]]]:
        for number, (name, items) in enumerate(self._panels.items(), 1):
            axes = self._figure.add_subplot(self._rows, self._columns, number)
            axes.set_title(_fill(name, self.panel_inches - 1), fontsize=9.5, parse_math=False)
            axes.spines[["top", "right"]].set_visible(False)
            axes.grid(color="#e4e4e4", linewidth=0.6)
            axes.set_axisbelow(True)
            axes.tick_params(labelsize=8)
            axes.xaxis.label.set_fontsize(9)
            axes.yaxis.label.set_fontsize(9)
            yield axes, items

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

    def finish(self) -> Figure:
        width = self.panel_inches * self._columns
        title, subtitle = self._heading
        lines = [_fill(text, width * 0.9) for text in (title, subtitle, *self.remarks) if text]
        heading = self._figure.suptitle("\n".join(lines), fontsize=10, parse_math=False)
        margin = 0.18 * (heading.get_text().count("\n") + 1 + self._add_legend(width))
        self._figure.set_size_inches(width, _PANEL_INCHES[self._columns][1] * self._rows + margin)
        return self._figure

    def _add_legend(self, width: float) -> int:
        """Returns its height in lines."""
        names = sorted(self._legend, key=lambda name: list(map(usual_order, name.split(", "))))
        entries = {name: self._legend[name] for name in names[:_MOST_LEGEND_ENTRIES]}
        if hidden := len(names) - len(entries):
            entries[f"and {hidden} more series: narrow with --where"] = Line2D([], [], linewidth=0)
        entries.update(self._extras)
        if not entries:
            return 0
        labels = [_fill(label, width - 1) for label in entries]
        longest = max(len(line) for label in labels for line in label.split("\n"))
        columns = max(1, min(len(labels), int(width * _CHARACTERS_PER_INCH / (longest + 8))))
        legend = self._figure.legend(
            list(entries.values()),
            ["?"] * len(labels),  # matplotlib would hide a label that starts with `_`
            loc="outside lower center",
            ncols=columns,
            frameon=False,
            fontsize=8.5,
            handlelength=2.8,
        )
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set(text=label, parse_math=False)
        return math.ceil(sum(label.count("\n") + 1 for label in labels) / columns)


def _fill(text: str, inches: float) -> str:
    return textwrap.fill(one_line(text), int(inches * _CHARACTERS_PER_INCH), max_lines=4)


def plain_number(value: float) -> str:
    return f"{value:.0f}" if value >= 1000 else f"{value:.3g}"


def log_ticks(axis: Axis, write: Callable[[float], str] = plain_number) -> None:
    """Enough labelled ticks on a logarithmic axis, however few decades it spans."""
    low, high = axis.get_view_interval()
    decades = math.log10(high / low)
    steps = (1.0, 2.0, 5.0) if decades < 3 else (1.0,)
    axis.set_major_locator(MaxNLocator(6) if decades < 0.9 else LogLocator(subs=steps))
    axis.set_major_formatter(FuncFormatter(lambda value, _: write(value)))
    axis.set_minor_formatter(NullFormatter())
