"""GFLOP/s against arithmetic intensity, under the device's measured peaks."""

from collections.abc import Sequence
from operator import attrgetter

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clbench.base.errors import InputError
from clbench.report.plots import Request
from clbench.report.plots.draw import MOST_VECTOR_MARKS, Sheet, log_ticks
from clbench.report.plots.series import GREY, Arrangement
from clbench.report.text.words import figure
from clbench.results.frame.columns import Row, grouped, known

OPTIONS = ()


def draw(cases: Sequence[Row], request: Request) -> Figure:
    shown = [row for row in cases if row.status != "ok" or known(_intensity(row))]
    if not any(known(row.gflops * row.gbps) for row in shown):
        raise InputError("a roofline needs cases with both FLOPs and bytes, and there is none")
    # No line joins the marks, so operations and ranks may share a roof.
    arrangement = Arrangement(shown, rank=lambda row: "", operation=lambda row: "")
    sheet = Sheet(
        request, "Roofline", arrangement.shared, arrangement.panels(shown, lambda row: row)
    )
    if not all(known(row.copy_gbps) for row in shown):
        sheet.remarks.append("A run that stored no peaks has no roof.")
    for axes, own in sheet.panels():
        _panel(sheet, axes, own, arrangement)
    return sheet.finish()


def _intensity(row: Row) -> float:
    return float(row.flops / row.bytes) if row.flops > 0 < row.bytes else float("nan")


def _panel(sheet: Sheet, axes: Axes, cases: Sequence[Row], arrangement: Arrangement) -> None:
    devices = {(row.run, row.device): row for row in cases if known(row.copy_gbps)}.values()
    ridges = [row.peak_gflops / row.copy_gbps for row in devices]
    spread = list(filter(known, [*map(_intensity, cases), *ridges])) or [1.0]
    left, right = min(spread) / 2, max(spread) * 2
    values = [row.gflops for row in cases]
    for row, ridge in zip(devices, ridges, strict=True):
        xs = np.array([left, ridge, right] if known(ridge) else [left, right])
        roof = np.fmin(xs * row.copy_gbps, row.peak_gflops)
        style = arrangement.limit_style(row)
        axes.plot(xs, roof, **style)
        # Roofs lie too close to each other and to the marks for labels on the lines.
        peaks = f"{figure(row.copy_gbps)} GB/s"
        peaks += f", {figure(row.peak_gflops)} GFLOP/s in {row.precision}" if known(ridge) else ""
        if len(devices) > 1:
            sheet.explain(f"peaks of {arrangement.origin(row)}: {peaks}", **style)
        else:
            sheet.explain("measured peaks", color=GREY, linewidth=1)
            sheet.add_to_title(axes, f"peaks: {peaks}")
        values += list(roof)
    many = len(cases) > MOST_VECTOR_MARKS
    for series, own in grouped(cases, arrangement.series).items():
        sheet.name_series(series)
        marks = list(map(_intensity, own)), list(map(attrgetter("gflops"), own))
        style = {**series.style(), "linestyle": "", "markersize": 2.5 if many else 5}
        axes.plot(*marks, label=series.label, alpha=0.8, rasterized=many, **style)
        # A case that failed early has no counts, and stands at the left edge.
        missing = [(np.fmax(_intensity(r), left * 1.2), r) for r in own if r.status != "ok"]
        sheet.mark_unmeasured(axes, missing, series.colour)
    axes.set(xscale="log", xlim=(left, right), xlabel="nominal intensity (FLOP/byte)")
    log_ticks(axes.xaxis)
    sheet.value_axis(axes, "GFLOP/s", values, log=True)
