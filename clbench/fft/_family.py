"""What the planner asks of a family of kernels, and what both families share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar

from clbench.fft import _gridding
from clbench.fft._butterfly import butterfly
from clbench.fft._factors import small_factors
from clbench.fft._fusion import Fused
from clbench.fft._passes import Pass
from clbench.fft._problem import Problem
from clbench.fft._tables import Tables
from clbench.fft._target import Knobs, Target
from clbench.opencl._templates import render

_INT_LIMIT = 2**30  # leaves room for the lines past the end that a last tile counts


@dataclass(frozen=True)
class Kernel:
    """One launch. Every kernel takes the same arguments: see `kernels/fft/common.cl`."""

    fused: Fused
    source: str
    groups: int
    group_size: int
    summary: tuple[str, ...]  # of how each pass is done
    register_caps: tuple[int, ...] = ()  # the first at which little spills is used
    scratch: dict[str, int] = field(default_factory=dict)  # bytes, by buffer
    progress_bytes: int = 0  # of the counters through which its work-groups hand over

    @property
    def name(self) -> str:
        return str(self.fused)


class Family(ABC):
    # Whether a long, even R2C goes by `_real_split.py`, with no untangling pass.
    splits_even_reals: ClassVar[bool]

    def __init__(self, problem: Problem, target: Target, knobs: Knobs) -> None:
        self.problem = problem
        self.target = target
        self.knobs = knobs

    @staticmethod
    @abstractmethod
    def default_knobs(problem: Problem, target: Target) -> Knobs: ...

    @abstractmethod
    def cost(self, step: Pass) -> float:
        """Roughly the instructions that the pass takes, or infinity if it does not fit."""

    @abstractmethod
    def approve(self, fused: Fused) -> Fused | None:
        """These passes as they would share a kernel, or None if that does not pay."""

    @abstractmethod
    def kernel(self, fused: Fused, tables: Tables) -> Kernel: ...

    def _too_long(self, step: Pass) -> bool:
        across = max(step.neighbours("src"), step.neighbours("dst")) > 1
        doubled = step.dst.form == "mirrored" and step.length % 2 == 0  # see `_real_split.py`
        is_prime = len(small_factors(step.length // (1 + doubled))) <= 1  # which cannot be split
        return step.length > self.knobs.longest_column and across and not is_prime

    def _render(self, template: str, fused: Fused, radices: Iterable[int], **values: Any) -> str:
        largest = max(max(step.lines, 2 * step.axis_length) for step in fused.passes)
        return render(
            template,
            fused=fused,
            precision=self.problem.precision,
            wide=largest >= _INT_LIMIT,
            levelled=any(step.levelled for step in fused.passes),
            butterflies=[butterfly(radix) for radix in sorted(set(radices) - {1})],
            target=self.target,
            knobs=self.knobs,
            **values,
        )


def port_values(step: Pass, tables: Tables) -> dict[str, Any]:
    """What `kernels/fft/ports.cl` needs for the forms of a pass."""
    values: dict[str, Any] = {}
    for port in (step.src, step.dst):
        if port.form == "even_spectrum" and port is step.src and step.digits:
            # One table would be as long as the signal, and as slow to read.
            values["line_roots"] = tables.roots(2 * port.length, (1,), range(step.src_step))
            values["real_roots"] = tables.roots(2 * step.length, (1,), range(step.length))
        elif port.form == "even_spectrum":
            values["real_roots"] = tables.roots(2 * port.length, (1,), range(port.length))
        elif port.form == "tapered_samples":
            values["taper"] = _gridding.taper(port, tables)
        elif port.resamples:
            values["taps"] = _gridding.taps(port, tables.precision)
    return values
