"""The summary's plot: a few curves of speed against size, without and with transfers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from matplotlib.figure import Figure, SubFigure

from clbench.analysis.metrics import has
from clbench.base.units import format_seconds
from clbench.report.plots import UNITS, Request
from clbench.report.plots.axes import size_axis
from clbench.report.plots.curves import Point, draw_curves
from clbench.report.plots.draw import Picture, Sheet
from clbench.report.plots.series import numbered
from clbench.report.plots.throughput import rate, usual_unit
from clbench.report.plots.time import duration
from clbench.results.frame.columns import Row

INCHES = 7.1, 2.75


@dataclass(frozen=True)
class Overview:
    caption: str
    curves: Mapping[str, Sequence[Row]]
    totals: bool

    def picture(self) -> Figure:
        figure = Picture(figsize=INCHES, layout="constrained")
        self.draw(figure)
        return figure

    def draw(self, canvas: Figure | SubFigure) -> None:
        cases = [row for own in self.curves.values() for row in own]
        unit = usual_unit(cases, None)
        metrics = {"without transfers": "time", "with transfers": "total"}
        panels: dict[str, list[Point]] = {}
        for title, metric in metrics.items() if self.totals else [("", "time")]:
            for slot, (name, own) in enumerate(self.curves.items()):
                series = numbered(name, slot)
                for row in (row for row in own if has(row, metric)):
                    panels.setdefault(title, []).append(
                        rate(row, series, unit, metric) if unit else duration(row, series, metric)
                    )
        sheet = Sheet(Request(), "", "", panels, canvas=canvas)
        for axes, points in sheet.panels():
            draw_curves(sheet, axes, points, size_axis(axes, cases, sheet.panel_inches, few=True))
            values = [point.value for point in points]
            if unit:
                sheet.value_axis(axes, UNITS[unit], values)
            else:
                sheet.value_axis(axes, "time", values, format_seconds, log=True)
        sheet.finish()
