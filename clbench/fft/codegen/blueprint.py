"""From a problem to its kernels. Nothing here touches a device."""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property

from clbench.base.errors import UnsupportedError
from clbench.fft.codegen.cpu.family import CpuFamily
from clbench.fft.codegen.family import Family, Kernel, largest_scratch
from clbench.fft.codegen.gpu.family import GpuFamily
from clbench.fft.model.convolution import AnyProblem, ConvolutionProblem
from clbench.fft.model.tables import Tables
from clbench.fft.model.target import Knobs, Target
from clbench.fft.model.transforms import Transform
from clbench.fft.planning.cyclic import cyclic
from clbench.fft.planning.fusion import fuse
from clbench.fft.planning.planner import Planner
from clbench.fft.planning.solvers import SOLVERS

FAMILIES: dict[str, type[Family]] = {"gpu": GpuFamily, "cpu": CpuFamily}


@dataclass(frozen=True)
class Blueprint:
    """The kernels for every batch of a size class."""

    problem: Transform  # as `designed_for` gives it
    target: Target
    knobs: Knobs
    kernels: tuple[Kernel, ...]
    tables: Tables

    def scratch(self, batch: int) -> dict[str, int]:
        """The bytes of each scratch buffer."""
        return largest_scratch(kernel.launch(batch).scratch for kernel in self.kernels)

    @cached_property
    def digest(self) -> str:
        """Equal for equal kernels, whatever their comments and spacing."""
        batch = self.problem.batch
        parts = [(re.sub(r"//.*|\s", "", k.source), k.register_caps) for k in self.kernels]
        parts += [(str(k.launch(batch)), (k.group_size,)) for k in self.kernels]
        return hashlib.sha256(repr(parts).encode()).hexdigest()


def designed_for(problem: AnyProblem, target: Target) -> Transform:
    """What the solvers get, at the batch that stands for its size class."""
    solved = cyclic(problem)[0] if isinstance(problem, ConvolutionProblem) else problem
    if solved.batch < solved.least_batch:
        solved = solved.with_batch(solved.least_batch)
    return solved.with_batch(FAMILIES[target.family].size_class(solved, target))


def default_knobs(problem: AnyProblem, target: Target) -> Knobs:
    return FAMILIES[target.family].default_knobs(designed_for(problem, target), target)


def design(problem: AnyProblem, target: Target, knobs: Knobs | None = None) -> Blueprint:
    solved, knobs = designed_for(problem, target), knobs or default_knobs(problem, target)
    family = FAMILIES[target.family](solved, target, knobs)
    if not (passes := Planner(SOLVERS, family.cost, knobs, solved.batch).solve(solved)):
        raise UnsupportedError(f"the device has too little local memory for the {problem}")
    groups = fuse(passes, solved.element_bytes, solved.batch, family.approve)
    return Blueprint(solved, target, knobs, tuple(family.kernels(groups)), family.tables)
