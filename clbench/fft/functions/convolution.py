"""A reusable convolution, which keeps its filter's spectrum."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from clbench.base.errors import InputError
from clbench.cuda.device import CudaDevice
from clbench.fft.functions.checks import check_choice, chosen_axes
from clbench.fft.functions.execution import Executable
from clbench.fft.functions.fftconvolve import as_operand, on_device
from clbench.fft.functions.foreign import AnyDevice, takes_foreign_arrays
from clbench.fft.functions.steps import Step
from clbench.fft.model.convolution import MODES, ConvolutionProblem, convolution_of
from clbench.fft.model.target import Knobs
from clbench.fft.model.views import plain
from clbench.fft.planning.cyclic import cyclic
from clbench.fft.runtime.prepare import spectrum_of
from clbench.opencl.arrays.array import DeviceArray, as_shape
from clbench.opencl.arrays.layout import check_layout, precision_of
from clbench.opencl.devices.device import as_device


class Convolution(Executable[ConvolutionProblem]):
    """The convolution of arrays of one shape with a filter, built once and run often.

    `dtype` is that of the result, real or complex. `filter` is an array on the host or the device.
    It is convolved over its own axes, which are the last of `shape`, or over those that `ndim` or
    `axes` name. Along any other it has a filter for each signal, or a length of 1. `mode` is one
    of SciPy's, or `circular`. `correlate` gives the correlation. The rest is as for `Plan`.
    """

    @takes_foreign_arrays
    def __init__(
        self,
        device: AnyDevice,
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
        tuned: bool | Knobs = True,
        verify: bool | None = None,
    ) -> None:
        device, lengths, taps = as_device(device), as_shape(shape), as_operand(filter, "the filter")
        check_layout(layout)
        check_choice("mode", mode, MODES)
        if not (1 <= len(taps.shape) <= len(lengths) and taps.size):
            raise InputError(f"a filter of shape {taps.shape} does not suit signals of {lengths}")
        ndim = len(taps.shape) if ndim is None and axes is None else ndim
        named = chosen_axes(len(lengths), ndim, axes)
        sizes = (1,) * (len(lengths) - len(taps.shape)) + taps.shape
        _check_fit(lengths, sizes, named, mode)
        problem = convolution_of(lengths, sizes, named, mode, np.dtype(dtype), layout)
        problem = replace(problem, correlates=bool(correlate))
        self._filter_shape, self._verify = taps.shape, verify
        with on_device(device, taps, precision_of(dtype), is_filter=True) as array:
            ends = (load, input_dtype), (store, output_dtype)
            super().__init__(device, _with_filter(problem, array), *ends, family, tuned, verify)
            self._take(array)
        if isinstance(device, CudaDevice):
            device.wait()  # for the filter's spectrum, so that the plan is ready for any stream

    @property
    def output_shape(self) -> tuple[int, ...]:
        """Of the array that `execute` writes."""
        return self._dst[0]

    @takes_foreign_arrays
    def set_filter(self, filter: Any) -> None:
        """Take another filter of the same shape, for later executions."""
        taps = as_operand(filter, "the filter")
        if taps.shape != self._filter_shape:
            raise InputError(f"the filter is {taps.shape}, and the plan needs {self._filter_shape}")
        with on_device(self.launcher.device, taps, self.problem.precision, is_filter=True) as array:
            self._take(array)

    def _take(self, taps: DeviceArray) -> None:
        problem = _with_filter(self.problem, taps)
        self._given = spectrum_of(self.launcher, problem, taps.pointers, self._verify).buffers

    def _heading(self) -> list[str]:
        by_axis = cyclic(self.problem)[0].blocks
        count = math.prod(blocks.blocks for blocks in by_axis)
        method = f"overlap-save in {count} blocks" if by_axis[0].hop else "one block"
        return [str(self.problem), f"{method} of {'x'.join(str(each.length) for each in by_axis)}"]


def _with_filter(problem: ConvolutionProblem, taps: DeviceArray) -> ConvolutionProblem:
    if taps.dtype.kind == "c" and problem.dtype.kind != "c":
        raise InputError("the filter is complex, so the plan needs a complex dtype")
    return replace(problem, filter=plain(problem.filter.shape, taps.dtype, taps.layout))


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
