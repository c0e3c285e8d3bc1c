"""From a problem to its kernels. Nothing here touches a device."""

from dataclasses import dataclass

from clbench._errors import UnsupportedError
from clbench.fft._family import Family, Kernel
from clbench.fft._fusion import fuse
from clbench.fft._planner import Planner
from clbench.fft._problem import Problem
from clbench.fft._tables import Tables
from clbench.fft._target import Knobs, Target
from clbench.fft.cpu._family import CpuFamily
from clbench.fft.gpu._family import GpuFamily
from clbench.fft.solvers import SOLVERS

FAMILIES: dict[str, type[Family]] = {"gpu": GpuFamily, "cpu": CpuFamily}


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
    return FAMILIES[target.family].default_knobs(problem, target)


def design(problem: Problem, target: Target, knobs: Knobs | None = None) -> Blueprint:
    knobs = knobs or default_knobs(problem, target)
    family = FAMILIES[target.family](problem, target, knobs)
    if not (passes := Planner(family, SOLVERS).solve(problem)):
        raise UnsupportedError(f"the device has too little local memory for the {problem}")
    groups = fuse(passes, problem.element_bytes, family.approve)
    return Blueprint(problem, target, knobs, tuple(map(family.kernel, groups)), family.tables)
