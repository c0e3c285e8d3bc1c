"""The speed of each FFT against the amount of data, which shows launch costs and caches."""

import math
from collections.abc import Sequence
from operator import attrgetter

from matplotlib.figure import Figure

from clbench.analysis.traits import size_order
from clbench.base.errors import InputError
from clbench.fft.model.problem import Problem
from clbench.report.plots import UNITS, Request
from clbench.report.plots.axes import bytes_axis
from clbench.report.plots.curves import draw_curves, having
from clbench.report.plots.draw import Sheet
from clbench.report.plots.series import Arrangement
from clbench.report.plots.throughput import rate
from clbench.results.frame.columns import BATCHED, Row, axes_of, lengths, param

OPTIONS = ("metric", "unit")


def draw(cases: Sequence[Row], request: Request) -> Figure:
    transforms = [row for row in cases if row.benchmark in BATCHED]
    if not transforms:
        raise InputError(
            "these results hold no FFTs: measure some with `clbench fft --working-set 1MiB,64MiB`"
        )
    shown, remarks = having(transforms, request.metric)
    arrangement = Arrangement(shown, rank=lambda row: "", shape=attrgetter("shape"))
    panels = arrangement.panels(shown, lambda row: row)
    panels = dict(sorted(panels.items(), key=lambda panel: size_order(panel[1][0])[:3]))
    title = "Throughput by working set"
    title += ", with upload and download" if request.metric == "total" else ""
    sheet = Sheet(request, title, arrangement.shared, panels)
    sheet.remarks += remarks
    unit = request.unit or "gflops"
    for axes, own in sheet.panels():
        bytes_axis(axes, list(map(_input_bytes, own)), "input of the batch")
        points = [rate(row, arrangement.series(row), unit, request.metric) for row in own]
        draw_curves(sheet, axes, points, _input_bytes, across_batches=True)
        sheet.value_axis(axes, UNITS[unit], [point.value for point in points])
    return sheet.finish()


def _input_bytes(row: Row) -> float:
    """From the case, since a row that failed early has no counts."""
    shape = lengths(row.shape)
    axes = tuple(map(int, axes_of(row.params) or range(len(shape))))
    stored, dtype = Problem(shape, axes, row.transform).array("src")
    kind = param(row.params, "input") or row.precision
    width = {"int8": 0.25, "int16": 0.5, "half": 0.5, "double": 2.0}.get(kind, 1.0)
    return int(row.batch or 1) * math.prod(stored) * dtype.itemsize * width
