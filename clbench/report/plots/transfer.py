"""The rate of transfers against the bytes that they move."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clbench.base.errors import InputError
from clbench.report.plots import Request
from clbench.report.plots.axes import bytes_axis
from clbench.report.plots.curves import Place, draw_curves
from clbench.report.plots.draw import Sheet
from clbench.report.plots.series import Arrangement
from clbench.report.plots.throughput import rate
from clbench.report.text.words import listed
from clbench.results.frame.columns import Row, known

OPTIONS = ()


def draw(cases: Sequence[Row], request: Request) -> Figure:
    transfers = [row for row in cases if row.benchmark == "transfer"]
    if not transfers:
        raise InputError("these results hold no transfers: measure some with `clbench transfer`")
    shown = [row for row in transfers if known(row.gbps) or row.status != "ok"]
    if not shown:
        raise InputError("these transfers copy nothing, so they have no rate: use --kind time")
    arrangement = Arrangement(shown)
    sheet = Sheet(
        request, "Transfer rate", arrangement.shared, arrangement.panels(shown, lambda row: row)
    )
    if free := listed(r.operation for r in transfers if r.status == "ok" and not known(r.gbps)):
        sheet.remarks.append(f"Zero-copy on some device, and there without a rate: {free}.")
    for axes, own in sheet.panels():
        points = [rate(row, arrangement.series(row), "gbps") for row in own]
        draw_curves(sheet, axes, points, _bytes_axis(axes, own))
        sheet.value_axis(axes, "GB/s", [point.value for point in points])
    return sheet.finish()


def _bytes_axis(axes: Axes, cases: Sequence[Row]) -> Place:
    counts = {row.shape: row.bytes for row in cases if row.bytes > 0}

    def place(row: Row) -> float:
        """A case that failed early has no count, and stands by the others of its shape."""
        array = (row.points or 1) * (16 if row.precision == "double" else 8)
        return float(row.bytes if row.bytes > 0 else counts.get(row.shape, array))

    bytes_axis(axes, list(map(place, cases)), "bytes moved")
    return place
