"""From a problem to its kernels. Nothing here touches a device."""

from collections.abc import Callable
from dataclasses import dataclass

from clbench.base.errors import UnsupportedError
from clbench.fft.codegen.cpu.family import CpuFamily
from clbench.fft.codegen.family import Family, Kernel
from clbench.fft.codegen.gpu.family import GpuFamily
from clbench.fft.model.problem import Problem
from clbench.fft.model.tables import Tables
from clbench.fft.model.target import Knobs, Target
from clbench.fft.planning.fusion import fuse
from clbench.fft.planning.planner import Planner
from clbench.fft.planning.solvers import SOLVERS
from clbench.fft.runtime.recent import Recent

FAMILIES: dict[str, type[Family]] = {"gpu": GpuFamily, "cpu": CpuFamily}
# For each shape and size class: its kernels, as functions of the batch, and its tables.
_designs: Recent[tuple[list[Callable[[int], Kernel]], Tables]] = Recent(64, 2**28)


@dataclass(frozen=True)
class Blueprint:
    problem: Problem
    target: Target
    knobs: Knobs
    kernels: tuple[Kernel, ...]
    tables: Tables

    @property
    def scratch(self) -> dict[str, int]:
        """The bytes of each scratch buffer."""
        names = {name for kernel in self.kernels for name in kernel.scratch}
        return {name: max(k.scratch.get(name, 0) for k in self.kernels) for name in sorted(names)}

    @property
    def extra_bytes(self) -> int:
        """Device memory beyond the input and the output."""
        return sum(self.scratch.values()) + self.tables.nbytes


def default_knobs(problem: Problem, target: Target) -> Knobs:
    return FAMILIES[target.family].default_knobs(_designed_for(problem, target), target)


def _designed_for(problem: Problem, target: Target) -> Problem:
    return problem._with_batch(FAMILIES[target.family].size_class(problem, target))


def design(problem: Problem, target: Target, knobs: Knobs | None = None) -> Blueprint:
    knobs = knobs or default_knobs(problem, target)
    key = _designed_for(problem, target), target, knobs
    if not (found := _designs.get(key)):
        family = FAMILIES[target.family](*key)
        if not (passes := Planner(SOLVERS, family.cost, knobs, family.batch).solve(family.problem)):
            raise UnsupportedError(f"the device has too little local memory for the {problem}")
        groups = fuse(passes, problem.element_bytes, family.batch, family.approve)
        found = [*map(family.kernel, groups)], family.tables
        _designs.keep(key, found, family.tables.nbytes)
    kernels, tables = found
    return Blueprint(problem, target, knobs, tuple(k(problem._batch) for k in kernels), tables)
