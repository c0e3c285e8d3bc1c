"""Charts. A kind of plot makes a description, which Matplotlib or the report's page then draws."""

from typing import NamedTuple

# Each kind, with the fields of `Request` that it reads. The parser needs this, so it stays light.
KINDS = {
    "throughput": ("metric", "unit"),
    "working-set": ("metric", "unit"),
    "time": ("metric",),
    "energy": (),
    "speedup": ("metric", "by", "baseline"),
    "roofline": (),
    "phases": (),
    "kernels": (),
    "accuracy": (),
    "transfer": (),
    "layouts": ("metric",),
    "copy": (),
    "breakdown": (),
    "strong-scaling": ("link_rate",),
    "weak-scaling": (),
    "winners": (),  # the summary's map, which is no chart
}
UNITS = {"gflops": "GFLOP/s", "gbps": "GB/s"}


class Request(NamedTuple):
    metric: str = "time"
    unit: str | None = None
    by: str | None = None
    baseline: str | None = None
    link_rate: str | None = None
    labels: int = 30  # with more sizes than this, an axis is to scale and labels only some
