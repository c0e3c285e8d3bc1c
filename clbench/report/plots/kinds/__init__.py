"""The function that describes each kind of plot. A new kind is one line here and one in `KINDS`."""

from collections.abc import Callable, Sequence

from clbench.report.names import Names
from clbench.report.plots import Request
from clbench.report.plots.chart import Chart
from clbench.report.plots.kinds import parts, scaling, speed, speedup
from clbench.results.frame.row import Row

DESCRIBE: dict[str, Callable[[Sequence[Row], Names, Request], Chart]] = {
    "throughput": speed.throughput,
    "working-set": speed.working_set,
    "time": speed.time,
    "energy": speed.energy,
    "speedup": speedup.speedup,
    "roofline": speed.roofline,
    "phases": parts.phases,
    "kernels": parts.kernels,
    "accuracy": parts.accuracy,
    "transfer": speed.transfer,
    "layouts": speedup.layouts,
    "copy": speed.copy,
    "breakdown": parts.breakdown,
    "strong-scaling": scaling.strong,
    "weak-scaling": scaling.weak,
}
