"""Text, tables and a chart, set one below another. Lengths are in points, from the top left."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

from clbench.report.plots.chart import Chart
from clbench.report.plots.drawing.figure import QUIET, STYLE, Picture, draw_on
from clbench.report.plots.drawing.typography import FONT, LEADING, ems, lines_of
from clbench.report.table import Table

WIDTH = 511  # within the margins of A4
_BOLD = 1.15  # how much wider it is


class Paper:
    """What has been set so far, in type of one size."""

    def __init__(self, size: float) -> None:
        self.size, self.height = size, 0.0
        self._artists: list[Artist] = []
        self._chart: tuple[Chart, float, float] | None = None  # with its top and its height

    def text(self, text: str, x: float, y: float, scale: float = 1, **style: Any) -> None:
        style = {"va": "center_baseline", "parse_math": False, "color": "#1c1c1c", **style}
        self._artists.append(Text(x, y, text, family=FONT, size=scale * self.size, **style))

    def box(self, x: float, y: float, width: float, height: float, **style: Any) -> None:
        self._artists.append(Rectangle((x, y), width, height, **{"linewidth": 0, **style}))

    def paragraph(self, text: str, scale: float = 1, indent: float = 0, **style: Any) -> None:
        size = self.size * scale
        room = (WIDTH - indent) / size / (_BOLD if "weight" in style else 1)
        for line in lines_of(text, room, most=9):
            self.text(line, indent, self.height + LEADING * size / 2, scale, **style)
            self.height += LEADING * size

    def table(self, table: Table | None, colours: Sequence[str] = ()) -> None:
        if not table:
            return
        size, rows = self.size, [[column.title for column in table.columns], *table.rows]
        widths = [_BOLD * max(map(ems, cells)) + 1 for cells in zip(*rows, strict=True)]
        unit = (WIDTH - 1.2 * size) / sum(widths)
        edges = list(accumulate((unit * width for width in widths), initial=1.2 * size))
        self.height += 0.8 * size
        for number, row in enumerate(rows):
            y, weight = self.height + 0.7 * size, "normal" if number else "bold"
            if number and colours:
                self.box(0, y - 0.35 * size, 0.7 * size, 0.7 * size, facecolor=colours[number - 1])
            for at, (cell, column) in enumerate(zip(row, table.columns, strict=True)):
                x, align = (edges[at + 1], "right") if column.figures else (edges[at], "left")
                self.text(cell, x, y, min(0.95, unit / size), ha=align, weight=weight)
            self.height += 1.4 * size
            self.box(0, self.height - 0.2, WIDTH, 0.4, facecolor="#d8d8d8")
        self.height += 0.3 * size
        self.paragraph(table.caption, 0.8, color=QUIET)
        self.height += 0.8 * size

    def chart(self, chart: Chart | None) -> None:
        if chart:
            series = {curve.series.label for panel in chart.panels for curve in panel.curves}
            legend = sum(5 + ems(label) for label in series) * self.size / WIDTH
            self._chart = chart, self.height + self.size, self.size * (20 + 1.3 * legend)
            self.height = sum(self._chart[1:])

    def figure(self, width: float, height: float, top: float) -> Figure:
        left, sheet = (width - WIDTH) / 2, Picture(figsize=(width / 72, height / 72))
        points = Affine2D().translate(left, top - height).scale(1 / width, -1 / height)
        for artist in self._artists:
            sheet.add_artist(artist).set_transform(points + sheet.transFigure)
        if self._chart:
            chart, above, tall = self._chart
            sheet.set_layout_engine("constrained")
            rows = top + above, tall, max(height - top - above - tall, 1)
            grid = sheet.add_gridspec(3, 3, width_ratios=(left, WIDTH, left), height_ratios=rows)
            with mpl.rc_context(STYLE | {"font.size": 0.85 * self.size, "lines.markersize": 3.2}):
                canvas = sheet.add_subfigure(grid[1, 1], facecolor="none")
                draw_on(canvas, chart, len(chart.panels), WIDTH / 72)
        return sheet
