"""The steps as kernels from `kernels/measure/step.cl`, which both OpenCL and CUDA compile."""

import math
from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

from numpy.typing import NDArray

from clbench.base.integers import ceil_div
from clbench.benchmarks.pipelines import formulas
from clbench.benchmarks.pipelines.formulas import Formula
from clbench.benchmarks.pipelines.steps import Piece, Stage, Steps
from clbench.opencl.arrays.array import DeviceArray, upload
from clbench.opencl.devices.launch import Launch, fitted_kernel
from clbench.opencl.devices.templates import render

_GROUP = 256
_TURNS = 4  # elements for each work-item, so that enough loads are in flight
_Source = Callable[[int], str]  # for each work-group size


class _KernelSteps(Steps):
    def clear(self, target: Any) -> Stage:
        return self.stage(formulas.zeros(target))

    def copy(self, source: Any, target: Any, piece: Piece) -> Stage:
        return self.stage(formulas.copied(source, target, piece), math.prod(piece.shape))

    def multiply(self, source: Any, target: Any, table: NDArray[Any]) -> Stage:
        return self.stage(formulas.product(source, target, table))

    def widen(self, source: Any, target: Any, window: NDArray[Any] | None) -> Stage:
        return self.stage(formulas.widened(source, target, window))

    def power(self, source: Any, target: Any) -> Stage:
        return self.stage(formulas.power(source, target))

    def stage(self, formula: Formula, count: int = 0) -> Stage:
        count = count or formula.target.size
        text = partial(
            render,
            "measure/step.cl",
            cuda=not isinstance(formula.target, DeviceArray),
            formula=formula,
            count=count,
            turns=_TURNS,
            **formula.types,
        )
        launch = self._launch(lambda group: text(group=group), count, formula)
        return lambda _: launch()

    @abstractmethod
    def _launch(self, text: _Source, count: int, formula: Formula) -> Callable[[], object]: ...


class OpenCLSteps(_KernelSteps):
    def _launch(self, text: _Source, count: int, formula: Formula) -> Callable[[], object]:
        source, device, table = formula.source, formula.target.device, formula.table
        kernel, group = fitted_kernel(device, "each", text, _GROUP)
        arrays = source, formula.target, source if table is None else upload(device, table)
        items = ceil_div(count, group * _TURNS) * group
        return Launch(device, kernel, [array.buffers[0] for array in arrays], (items,), (group,))


class CudaSteps(_KernelSteps):
    def _launch(self, text: _Source, count: int, formula: Formula) -> Callable[[], object]:
        import cupy

        source, table = formula.source, formula.table
        arrays = source, formula.target, source if table is None else cupy.asarray(table)
        blocks = ceil_div(count, _GROUP * _TURNS)
        return partial(cupy.RawKernel(text(_GROUP), "each"), (blocks,), (_GROUP,), arrays)
