"""The operations: what each reads, writes and counts. The parser reads this, so it stays light."""

from dataclasses import dataclass
from typing import Literal

from clbench.results.case import Case


@dataclass(frozen=True)
class Operation:
    inputs: int  # complex arrays
    flops: int  # for each element
    output: Literal["complex", "real", "scalar"] = "complex"
    peers: tuple[str, ...] = ("pyopencl", "numpy")

    @property
    def written(self) -> float:
        """The output's size over one input's."""
        return {"complex": 1, "real": 0.5, "scalar": 0}[self.output]


OPERATIONS = {
    "multiply": Operation(inputs=2, flops=6),
    "conj-multiply": Operation(inputs=2, flops=6),
    "scale": Operation(inputs=1, flops=6),
    "axpy": Operation(inputs=2, flops=8),
    "abs2": Operation(inputs=1, flops=3, output="real"),
    "dot": Operation(inputs=2, flops=8, output="scalar"),
    "transpose": Operation(inputs=1, flops=0, peers=("numpy",)),  # pyopencl's only makes a view
    "convert": Operation(inputs=1, flops=0, peers=()),
}
BACKENDS = ("builtin", "pyopencl", "numpy")


def why_not(case: Case) -> str:
    """Empty if the backend can do it."""
    backend, operation, layout = case.backend, case.operation, case.layout
    if backend == "builtin":
        return ""
    if layout != "interleaved":
        return f"{backend} has no {layout} layout"
    return "" if backend in OPERATIONS[operation].peers else f"{backend} has no {operation}"
