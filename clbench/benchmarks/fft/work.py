"""What a case of an FFT library computes: its arrays, its counts, its data and its plan."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from clbench.backends.protocol import Backend, Planned
from clbench.benchmarks.fft import data, parking
from clbench.benchmarks.fft.data import Data
from clbench.fft.model.problem import Problem
from clbench.measure.spaces.space import Space


class Operand(NamedTuple):
    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize


def spectrum_bytes(problem: Problem) -> int:
    return math.prod(problem.complex_shape) * problem.element_bytes


@dataclass(frozen=True)
class Work:
    """A bare transform. Half precision and the pipelines are subclasses."""

    problem: Problem

    @property
    def operands(self) -> tuple[Operand, Operand]:
        """The input and the output. In place, real samples are packed into the complex array."""
        return Operand(*self.problem.array("src")), Operand(*self.problem.array("dst"))

    @property
    def moved(self) -> tuple[Operand, Operand]:
        """The same without that packing."""
        return replace(self, problem=replace(self.problem, in_place=False)).operands

    @property
    def overlap_bytes(self) -> int:
        """Of the input of some entries, what the next entries read too."""
        return 0

    @property
    def is_batch_averaged(self) -> bool:
        """Whether the output is one row, the mean of the entries' results."""
        return False

    @property
    def flops(self) -> float:
        return self.problem.flops

    @property
    def data_key(self) -> Hashable:
        """Equal where the data is."""
        return data.key_of(self.problem)

    @property
    def row_bytes(self) -> int:
        """The most that one array of the tiles takes. There are three."""
        return data.row_bytes(self.problem)

    @property
    def reference_bytes(self) -> int:
        """What making the tiles takes, besides themselves."""
        return parking.uncovered(self.workspace, self.row_bytes)

    @property
    def workspace(self) -> int:
        """What the reference takes besides its input and its result."""
        return data.workspace(self.problem, self._rows)

    @property
    def _rows(self) -> int:
        """The distinct transforms that have a reference of their own."""
        return data.rows_and_factors(self.problem)[0]

    def planning_bytes(self, backend: Backend) -> int:
        """The host memory that making a plan's tables takes."""
        return 0

    def data(self, seed: int) -> Data:
        return data.make_data(self.problem, seed)

    def with_batch(self, batch: int) -> Self:
        return replace(self, problem=replace(self.problem, shape=(batch, *self.problem.shape[1:])))

    def transforms(self, backend: Backend) -> list[Problem]:
        """Those that the library must be able to do."""
        return [self.problem]

    def unsupported(self, backend: Backend) -> str | None:
        """Any other reason why it cannot run."""
        return None

    def buffers(self, backend: Backend) -> list[int]:
        """The bytes of each array between the input and the output."""
        return []

    def scratch(self, backend: Backend) -> int:
        """An estimate of all the memory besides the operands."""

        own = map(backend.scratch or spectrum_bytes, self.transforms(backend))
        return sum(own) + sum(self.buffers(backend))

    def plan(self, backend: Backend, space: Space, src: Any, dst: Any) -> Planned:
        return backend.plan(self.problem, src, dst)
