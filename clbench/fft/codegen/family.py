"""What the planner asks of a family of kernels, and what both families share."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from clbench.base.integers import ceil_div, ceil_power_of_two
from clbench.fft.model.operations.real_pairs import Normalize
from clbench.fft.model.passes import Pass
from clbench.fft.model.problem import Problem
from clbench.fft.model.tables import Tables
from clbench.fft.model.target import Knobs, Target
from clbench.fft.planning.butterfly import butterfly
from clbench.fft.planning.factors import prime_factors
from clbench.fft.planning.fusion import Fused
from clbench.opencl.devices.templates import render

_INT_LIMIT = 2**29  # leaves room for twice the batch, and for a last tile's lines past the end
_MANY_POINTS = 2**27  # from here on every doubling is a size class, so that this room is enough


@dataclass(frozen=True)
class Kernel:
    """One launch. Every kernel takes the same arguments: see `kernels/fft/common/points.cl`."""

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
    def __init__(self, problem: Problem, target: Target, knobs: Knobs) -> None:
        self.problem = problem
        self.target = target
        self.knobs = knobs
        self.batch = problem._batch
        self.tables = Tables(problem.precision)

    @staticmethod
    @abstractmethod
    def default_knobs(problem: Problem, target: Target) -> Knobs: ...

    @classmethod
    def size_class(cls, problem: Problem, target: Target) -> int:
        """The batch to design for: 1, or a power of two. Its kernels take the whole class."""
        batch, points = problem._batch, math.prod(problem.shape)
        if points >= _MANY_POINTS:
            return 1 << batch.bit_length() - 1
        nbytes = points // batch * problem.element_bytes // (1 if problem.transform == "c2c" else 2)
        starts = (ceil_div(size, nbytes) for size in cls._class_starts(problem, target, nbytes))
        return ceil_power_of_two(max(start for start in (1, 2, *starts) if start <= batch))

    @staticmethod
    @abstractmethod
    def _class_starts(problem: Problem, target: Target, nbytes: int) -> Iterable[int]:
        """The bytes of data from which other kernels do better. A transform has `nbytes`."""

    @abstractmethod
    def cost(self, pass_: Pass) -> float:
        """Roughly the instructions that the pass takes, or infinity if it does not fit."""

    @abstractmethod
    def approve(self, fused: Fused) -> Fused | None:
        """These passes as they would share a kernel, or None if that does not pay."""

    @abstractmethod
    def kernel(self, fused: Fused) -> Callable[[int], Kernel]:
        """The launch for each batch. All have the same source."""

    def _too_long(self, pass_: Pass) -> bool:
        limit = min(self.knobs.longest, self.knobs.longest_column if pass_.is_columns else 2**62)
        primes = prime_factors(pass_.length)  # these cannot be split, nor twice one in a real pass
        return pass_.transforms and pass_.length > max([limit, *(2 * p for p in primes)])

    def _render(self, fused: Fused, radices: Iterable[int], schedule: object) -> str:
        sides = [side for pass_ in fused.passes for side in (pass_.src, pass_.dst)]
        counts = [pass_.lines for pass_ in fused.passes] + [2 * side.memory.rows for side in sides]
        return render(
            f"fft/{self.target.family}/kernel.cl",
            kernel=schedule,
            fused=fused,
            target=self.target,
            precision=self.problem.precision,
            shifted=self.problem._ends.shifted,
            steps=self.problem._ends.steps,
            has_half=self.problem._ends.has_half,
            parameters=self.problem._ends.parameters,
            wide=max(counts) >= _INT_LIMIT,
            normalizes=any(side.has(Normalize) for side in sides),
            butterflies=[butterfly(radix) for radix in sorted(set(radices))],
        )
