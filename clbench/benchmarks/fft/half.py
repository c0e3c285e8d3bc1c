"""A transform whose input and output are stored in half precision."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.backends.protocol import Backend, Planned
from clbench.base.errors import UnsupportedError
from clbench.benchmarks.fft import data, reference
from clbench.benchmarks.fft.data import Data
from clbench.benchmarks.fft.parking import input_and_result
from clbench.benchmarks.fft.work import Operand, Work
from clbench.measure.spaces.space import Space
from clbench.measure.spaces.tiles import scalars

_LARGEST = float(np.finfo(np.float16).max)


@dataclass(frozen=True)
class HalfWork(Work):
    """Its problem is in single precision."""

    @property
    def operands(self) -> tuple[Operand, Operand]:
        src, dst = (
            Operand(shape + (2,) * (dtype.kind == "c"), np.dtype(np.float16))
            for shape, dtype in super().operands
        )
        return src, dst

    @property
    def data_key(self) -> Hashable:
        return "half", super().data_key, self._rows

    @property
    def row_bytes(self) -> int:
        return 2 * max(operand.nbytes for operand in self.with_batch(self._rows).operands)

    def data(self, seed: int) -> Data:
        def make() -> NDArray[Any]:
            given = data.random_input(self.problem, self._rows, seed)
            scalars(given)[...] = scalars(given).astype(np.float16)
            return given

        given, values = input_and_result(
            make, lambda given: reference.reference(self.problem, given, seed)[0], self.workspace
        )
        if (largest := float(abs(scalars(values)).max())) > _LARGEST:
            raise UnsupportedError(
                f"overflow: the result reaches {largest:.0f}, and half ends at {_LARGEST:.0f}"
            )
        return Data(data.distinct(scalars(given)), data.distinct(scalars(values)))

    def unsupported(self, backend: Backend) -> str | None:
        if not backend.half:
            return f"{backend.name} has no half precision"
        if self.problem.in_place or self.problem.layout != "interleaved":
            return "half precision is interleaved and out of place"
        return None

    def plan(self, backend: Backend, space: Space, src: Any, dst: Any) -> Planned:
        assert backend.half
        return backend.half(self.problem, src, dst)

    @property
    def _rows(self) -> int:
        return data.distinct_rows(self.problem)
