"""A reusable convolution, which keeps its filter's spectrum."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import DTypeLike

from clbench.base.errors import InputError
from clbench.fft.codegen.blueprint import FAMILIES
from clbench.fft.functions.convolver import program_for, spectrum_of
from clbench.fft.functions.execution import Executable, form_of
from clbench.fft.functions.fftconvolve import as_operand, on_device
from clbench.fft.functions.steps import BoundSteps, Step
from clbench.fft.model.problem import check_choice, chosen_axes, plain
from clbench.fft.model.storage_types import storage_type
from clbench.fft.planning.blocks import extent_of
from clbench.fft.planning.cyclic import task_of
from clbench.opencl.arrays.array import as_shape
from clbench.opencl.arrays.layout import check_layout, precision_of
from clbench.opencl.devices.device import Device, as_device

MODES = "full", "same", "valid", "circular"


class Convolution(Executable):
    """The convolution of arrays of one shape with a filter, built once and run often.

    `dtype` is that of the result, real or complex. `filter` is an array on the host or the device.
    It is convolved over its own axes, which are the last of `shape`, or over those that `ndim` or
    `axes` name. Along any other it has a filter for each signal, or a length of 1. `mode` is one
    of SciPy's, or `circular`. `correlate` gives the correlation. The rest is as for `Plan`.
    """

    def __init__(
        self,
        device: Device | cl.CommandQueue,
        shape: int | Sequence[int],
        dtype: DTypeLike,
        filter: Any,
        *,
        mode: str = "full",
        correlate: bool = False,
        ndim: int | None = None,
        axes: Sequence[int] | None = None,
        layout: str = "interleaved",
        load: Step | None = None,
        store: Step | None = None,
        input_dtype: DTypeLike | None = None,
        output_dtype: DTypeLike | None = None,
        family: str | None = None,
        verify: bool | None = None,
    ) -> None:
        device, lengths, taps = as_device(device), as_shape(shape), as_operand(filter, "the filter")
        check_layout(layout)
        check_choice("mode", mode, MODES)
        if family is not None:
            check_choice("family", family, tuple(FAMILIES))
        precision, is_real = precision_of(dtype), np.dtype(dtype).kind == "f"
        if not (1 <= len(taps.shape) <= len(lengths) and taps.size):
            raise InputError(f"a filter of shape {taps.shape} does not suit signals of {lengths}")
        ndim = len(taps.shape) if ndim is None and axes is None else ndim
        named = chosen_axes(len(lengths), ndim, axes)
        sizes = (1,) * (len(lengths) - len(taps.shape)) + taps.shape
        _check_fit(lengths, sizes, named, mode)
        extents = {axis: extent_of(lengths[axis], sizes[axis], mode, correlate) for axis in named}
        kind = mode == "circular", bool(correlate), is_real, precision
        self._task = task = task_of(lengths, sizes, extents, *kind)
        self._mode, self._filter_shape = mode, taps.shape
        self._check_filter(taps)

        steps, rank, ends, forms = BoundSteps(device, precision), len(lengths) - min(named), [], []
        for name, step, role, given, whole in (
            ("load", load, "input", input_dtype, task.shape),
            ("store", store, "output", output_dtype, task.out_shape),
        ):
            stored = storage_type(f"{role}_dtype", given, precision, is_real)
            keeps_parts = name == "load" or stored.kind in "cV"
            code = steps.add(name, step, whole[-len(lengths) :], min(named), is_real, keeps_parts)
            code = code and replace(code, rank=rank + task.has_blocks)
            ends.append(replace(plain(whole, stored, layout), step=code))
            forms.append(form_of(role, whole[-len(lengths) :], stored, layout))
        problem = task.problem(ends[0], ends[1], layout)
        with steps.blamed():
            program = program_for(device, task, problem, family, verify)
        super().__init__(program, forms[0], forms[1], steps)
        self.set_filter(taps)

    @property
    def output_shape(self) -> tuple[int, ...]:
        """Of the array that `execute` writes."""
        return self._dst.shape

    def set_filter(self, filter: Any) -> None:
        """Take another filter of the same shape, for later executions."""
        taps = as_operand(filter, "the filter")
        self._check_filter(taps)
        with on_device(self._program.device, taps, self._task.precision) as array:
            self._given = spectrum_of(array, self._task, self._program).pointers[:1]

    def describe(self) -> str:
        """The problem, the lengths of the transforms, the kernels, and the memory that they use."""
        windows = self._task.windows.values()
        lengths = "x".join(str(window.length) for window in windows)
        blocks = math.prod(window.blocks for window in windows)
        method = f"overlap-save in {blocks} blocks" if self._task.has_blocks else "one block"
        family = self._program.blueprint.target.family
        lines = [self._title, f"{family} family, {method} of {lengths}"]
        return "\n".join([*lines, *self._kernel_lines()])

    def release(self) -> None:
        """Free the plan's device memory now, without waiting for the garbage collector."""
        super().release()
        self._given = ()

    def __repr__(self) -> str:
        return f"<clbench.fft.Convolution {self._title}>"

    @property
    def _title(self) -> str:
        task = self._task
        what = "correlation" if task.correlates else "convolution"
        return (
            f"{self._mode} {what} of {self._src.shape} with {self._filter_shape}, {task.out_dtype}"
        )

    def _check_filter(self, taps: Any) -> None:
        if taps.shape != self._filter_shape:
            raise InputError(f"the filter is {taps.shape}, and the plan needs {self._filter_shape}")
        if taps.dtype.kind == "c" and self._task.is_real:
            raise InputError("the filter is complex, so the plan needs a complex dtype")


def _check_fit(
    shape: tuple[int, ...], sizes: tuple[int, ...], axes: tuple[int, ...], mode: str
) -> None:
    for axis, (size, taps) in enumerate(zip(shape, sizes, strict=True)):
        if axis not in axes and taps not in (1, size):
            raise InputError(
                f"along axis {axis} there are {size} signals and {taps} filters: "
                "give one for each, or one for all"
            )
        if axis in axes and taps > size and mode in ("valid", "circular"):
            raise InputError(
                f"along axis {axis} the filter has {taps} taps and the signal {size} samples: "
                f"in {mode} mode the filter must not be the longer"
            )
