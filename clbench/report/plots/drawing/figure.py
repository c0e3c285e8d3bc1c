"""Draws a chart with Matplotlib.

Users' text is never parsed, or a device called `$x_1$` would be set as a formula.
"""

import io
import math
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy

from clbench.base.errors import InputError
from clbench.report.names import Series
from clbench.report.plots.chart import Chart
from clbench.report.plots.drawing.panel import draw_panel
from clbench.report.plots.drawing.typography import LEADING, ems, lines_of

STYLE: Any = {
    "font.size": 9,
    **dict.fromkeys(("axes.titlesize", "axes.labelsize"), "medium"),
    **dict.fromkeys(("xtick.labelsize", "ytick.labelsize", "legend.fontsize"), "small"),
    **dict.fromkeys(("axes.spines.top", "axes.spines.right", "legend.frameon"), False),
    **dict.fromkeys(("axes.grid", "axes.axisbelow"), True),
    "axes.titlelocation": "center",
    "axes.edgecolor": "#666666",
    "grid.color": "#e8e8e8",
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.3,
    "lines.markersize": 4.5,
}
QUIET = "#666666"
MOST_PANELS = 24
_PANEL_INCHES = {1: (7.2, 4.0), 2: (4.8, 3.6), 3: (4.0, 3.4)}  # by the number of columns
_LEAST_PANEL = 9  # its height in ems, with its labels
_MOST_LEGEND_ENTRIES = 40
_PIXELS = 1300  # across a PNG file, at least


class Picture(Figure):
    """A figure that a notebook shows although pyplot never saw it."""

    def _repr_png_(self) -> bytes:
        return render(self, "png", dpi=100)


def render(figure: Figure, form: str, dpi: int | None = None) -> bytes:
    """Without a date, so that the same results give the same file."""
    metadata = {"png": {"Software": None}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
    dpi = dpi or max(130, round(_PIXELS / figure.get_figwidth()))
    stream = io.BytesIO()
    settings: Any = {"svg.fonttype": "none", "svg.hashsalt": "clbench", "pdf.fonttype": 42}
    with mpl.rc_context(settings | {"savefig.bbox": "standard"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(stream, format=form, dpi=dpi, metadata=metadata[form])
    return stream.getvalue()


def figure_of(chart: Chart) -> Figure:
    """At the size that suits its panels, in our own style."""
    with mpl.rc_context(STYLE):
        return sized(chart.fullest(MOST_PANELS), None)


def capacity(inches: tuple[float, float] | None) -> tuple[int, int]:
    """How many columns of panels fit, and how many panels."""
    if not inches:
        return 3, MOST_PANELS
    columns = max(1, min(3, int(inches[0] / 2.2)))
    return columns, min(MOST_PANELS, columns * max(1, int((inches[1] - 0.5) / 1.7)))


def sized(chart: Chart, inches: tuple[float, float] | None) -> Figure:
    """In the style that is in force."""
    count = len(chart.panels)
    columns = min(2 if count == 4 and not inches else count, capacity(inches)[0])
    rows = math.ceil(count / columns)
    width, height = inches or (
        _PANEL_INCHES[columns][0] * columns,
        _PANEL_INCHES[columns][1] * rows,
    )
    figure = Picture(figsize=(width, 1))
    heading = _heading(figure, chart)
    legend = draw_on(figure, chart, columns, width)
    each = (height - (heading + legend) * bool(inches)) / rows
    size = mpl.rcParams["font.size"]
    if 72 * each < _LEAST_PANEL * size:
        raise InputError(
            "this size leaves the plot no room beside its legend: make it taller, or choose fewer "
            "series with --where"
        )
    for axes in figure.axes:  # the title and the other axis take some of the height
        label = lines_of(axes.get_ylabel(), 72 * each / float(axes.yaxis.label.get_fontsize()) - 4)
        axes.set_ylabel("\n".join(label))
    figure.set_figheight(whole := each * rows + heading + legend)
    figure.set_layout_engine("constrained", rect=(0, 0, 1, 1 - heading / whole))
    return figure


def _heading(figure: Figure, chart: Chart) -> float:
    """Returns its height in inches."""
    size, room, used = mpl.rcParams["font.size"], 72 * figure.get_figwidth() - 8, 4.0
    title = lines_of(chart.title, room / (1.2 * size) / 1.15)  # bold type is wider
    remarks = chart.subtitle, *chart.remarks
    notes = [line for text in remarks for line in lines_of(text, room / size)]
    bold = figure.suptitle("\n".join(title), x=0, y=1, size=1.2 * size, weight="bold")
    for text, lines in ((bold, title), (figure.text(0, 1, "\n".join(notes), color=QUIET), notes)):
        corner = offset_copy(figure.transFigure, figure, 4, -used, "points")
        text.set(transform=corner, ha="left", va="top", parse_math=False, in_layout=False)
        used += LEADING * float(text.get_fontsize()) * len(lines) + bool(lines)
    return used / 72 if title or notes else 0


def draw_on(canvas: Figure | SubFigure, chart: Chart, columns: int, inches: float) -> float:
    """The panels, and the legend below them. Returns the height of that in inches."""
    found: dict[Series, Line2D] = {}
    # A column whose panels have many sizes is wider.
    ticks = [max(len(one.x.ticks) for one in chart.panels[at::columns]) for at in range(columns)]
    widths = [1.6 if count > 12 else 1 for count in ticks]
    grid = canvas.add_gridspec(math.ceil(len(chart.panels) / columns), columns, width_ratios=widths)
    for at, panel in enumerate(chart.panels):
        share = widths[at % columns] / sum(widths)
        found |= draw_panel(canvas.add_subplot(grid[at]), panel, 72 * inches * share)
    entries = {series.label: found[series] for series in sorted(found)}
    names = list(entries)
    if hidden := names[_MOST_LEGEND_ENTRIES:]:
        names[_MOST_LEGEND_ENTRIES:] = [f"and {len(hidden)} more: narrow with --where"]
    if not names:
        return 0
    size = mpl.font_manager.FontProperties(size=mpl.rcParams["legend.fontsize"]).get_size()
    room = 72 * inches / size - 1
    labels = ["\n".join(lines_of(name, room - 4)) for name in names]
    count = _legend_columns(labels, room)
    legend = canvas.legend(
        [entries.get(name) or Line2D([], [], linewidth=0) for name in names],
        ["?"] * len(labels),  # Matplotlib would hide a label that starts with `_`
        loc="outside lower center",
        ncols=count,
        handlelength=2.4,
        handletextpad=0.5,
        columnspacing=1,
        labelspacing=0.3,
        borderpad=0.1,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=label, parse_math=False)
    heights = [1.5 + 1.2 * label.count("\n") for label in labels]
    return float(size * max(map(sum, np.array_split(heights, count))) / 72)


def _legend_columns(labels: Sequence[str], room: float) -> int:
    """As many as fit in `room` ems. An entry's handle and the gaps around it take 4."""
    widths = [4 + max(map(ems, label.split("\n"))) for label in labels]
    fitting = [
        count
        for count in range(1, len(labels) + 1)
        if sum(column.max() for column in np.array_split(widths, count)) <= room + 1
    ]
    # Of those with the fewest rows, the one whose columns are fullest.
    return min(fitting, key=lambda count: math.ceil(len(labels) / count), default=1)
