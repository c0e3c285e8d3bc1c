"""Private: the plots. A kind is one module with `draw(cases, request)`, and one line here."""

from dataclasses import dataclass

KINDS = {
    "throughput": "_throughput",
    "working-set": "_working_set",
    "time": "_time",
    "energy": "_energy",
    "speedup": "_speedup",
    "roofline": "_roofline",
    "phases": "_phases",
    "kernels": "_kernels",
    "accuracy": "_accuracy",
    "transfer": "_transfer",
}
UNITS = {"gflops": "GFLOP/s", "gbps": "GB/s"}


@dataclass(frozen=True)
class Request:
    metric: str = "time"
    unit: str | None = None
    by: str | None = None
    baseline: str | None = None
    most_panels: int = 24
