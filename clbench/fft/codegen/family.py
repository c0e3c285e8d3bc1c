"""What the planner asks of a family of kernels, and what both families share."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from clbench.base.integers import ceil_div, ceil_power_of_two
from clbench.fft.model.operations.real_pairs import Normalize
from clbench.fft.model.passes import SCRATCH, Pass
from clbench.fft.model.tables import Arrangement, Tables
from clbench.fft.model.target import Knobs, Target
from clbench.fft.model.transforms import Transform
from clbench.fft.planning.butterfly import butterfly
from clbench.fft.planning.factors import prime_factors
from clbench.fft.planning.fusion import Fused
from clbench.opencl.devices.templates import render

_INT_LIMIT = 2**29  # leaves room for twice the batch, and for a last tile's lines past the end
_MANY_POINTS = 2**27  # from here on every doubling is a size class, so that this room is enough


class Launch(NamedTuple):
    groups: int
    scratch: dict[str, int]  # bytes, by buffer
    progress_bytes: int = 0  # of the counters through which work-groups hand over


@dataclass(frozen=True)
class Kernel:
    fused: Fused
    source: str
    group_size: int
    summary: tuple[str, ...]  # of how each pass is done
    launch: Callable[[int], Launch]  # for a batch
    spectrum: Arrangement | None  # how the filter's spectrum must lie, if the kernel reads it
    register_caps: tuple[int, ...] = ()  # tried in turn, until one spills little
    local_bytes: int = 0  # of its `LOCAL_ARRAY`, which CUDA sizes at the launch
    # From the number of a pass and lines of it, the lots that the self-check can switch off.
    lot_of: Callable[[int, Any], Any] | None = None

    @property
    def name(self) -> str:
        return str(self.fused)


def largest_scratch(needs: Iterable[dict[str, int]]) -> dict[str, int]:
    """The bytes of each buffer, if these use it one after another."""
    return dict(sorted(item for need in needs for item in need.items()))  # the last one stays


def arguments_of(problem: Transform) -> list[tuple[str, str]]:
    """The type and the name of each argument, which all of a problem's kernels take."""
    # Only a kernel says `restrict`. Where a function that has it is inlined, Oclgrind fails.
    return [
        *(("__global real *", name) for name in ("src_a", "src_b", "dst_a", "dst_b", *SCRATCH)),
        ("__global const char *restrict", "tables"),
        ("volatile __global uint *", "progress"),
        *(("long", name) for name in ("given_batch", "src_start", "dst_start")),
        *((kind.replace("*", "*restrict"), name) for kind, name in _parameters(problem)),
    ]


def _parameters(problem: Transform) -> list[tuple[str, str]]:
    """The self-check has no reference for a user's step, so an argument turns steps off."""
    return problem.parameters + [("int", "with_steps")] * bool(problem.steps)


class Family(ABC):
    def __init__(self, problem: Transform, target: Target, knobs: Knobs) -> None:
        self.problem = problem
        self.target = target
        self.knobs = knobs
        self.batch = problem.batch
        self.tables = Tables(problem.precision)

    @staticmethod
    @abstractmethod
    def default_knobs(problem: Transform, target: Target) -> Knobs: ...

    @classmethod
    def size_class(cls, problem: Transform, target: Target) -> int:
        """The batch to design for: 1, or a power of two. Its kernels take the whole class."""
        batch, points = problem.batch, math.prod(problem.shape)
        if points >= _MANY_POINTS:
            return 1 << batch.bit_length() - 1
        nbytes = points // batch * problem.element_bytes // (1 if problem.transform == "c2c" else 2)
        starts = (ceil_div(size, nbytes) for size in cls._class_starts(problem, target, nbytes))
        return ceil_power_of_two(max(start for start in (1, 2, *starts) if start <= batch))

    @staticmethod
    @abstractmethod
    def _class_starts(problem: Transform, target: Target, nbytes: int) -> Iterable[int]:
        """The bytes of data from which other kernels do better. A transform has `nbytes`."""

    @abstractmethod
    def cost(self, pass_: Pass) -> float:
        """Roughly the instructions that the pass takes, or infinity if it does not fit."""

    @abstractmethod
    def approve(self, fused: Fused) -> Fused | None:
        """These passes as they would share a kernel, or None if that does not pay."""

    @abstractmethod
    def kernels(self, groups: list[Fused]) -> list[Kernel]:
        """In the order of their launches."""

    def _too_long(self, pass_: Pass) -> bool:
        limit = min(self.knobs.longest, self.knobs.longest_column if pass_.is_columns else 2**62)
        primes = prime_factors(pass_.length)  # a prime cannot be split, and a real pass doubles it
        return pass_.transforms and pass_.length > max([limit, *(2 * p for p in primes)])

    def _render(self, fused: Fused, radices: Iterable[int], schedule: object) -> str:
        sides = [side for pass_ in fused.passes for side in (pass_.src, pass_.dst)]
        counts = [pass_.lines for pass_ in fused.passes] + [2 * side.memory.rows for side in sides]
        views = self.problem.src, self.problem.dst
        return render(
            f"fft/{self.target.family}/kernel.cl",
            self.target.dialect,
            kernel=schedule,
            fused=fused,
            target=self.target,
            precision=self.problem.precision,
            shifted=any(view.shifted for view in views),
            steps=self.problem.steps,
            has_half=any(view.dtype.base == "f2" for view in views),
            arguments=arguments_of(self.problem),
            parameters=_parameters(self.problem),
            wide=max(counts) >= _INT_LIMIT,
            normalizes=any(side.has(Normalize) for side in sides),
            butterflies=[butterfly(radix) for radix in sorted(set(radices))],
        )
