"""The plots. A kind is one module with `draw(cases, request)`, and one line here."""

from dataclasses import dataclass

KINDS = {
    "throughput": "throughput",
    "working-set": "working_set",
    "time": "time",
    "energy": "energy",
    "speedup": "speedup",
    "roofline": "roofline",
    "phases": "phases",
    "kernels": "kernels",
    "accuracy": "accuracy",
    "transfer": "transfer",
}
UNITS = {"gflops": "GFLOP/s", "gbps": "GB/s"}


@dataclass(frozen=True)
class Request:
    metric: str = "time"
    unit: str | None = None
    by: str | None = None
    baseline: str | None = None
    most_panels: int = 24
