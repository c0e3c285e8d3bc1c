"""A convolution, as the user asks for it."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from clbench.fft.model.transforms import Transform
from clbench.fft.model.views import View, plain
from clbench.opencl.arrays.layout import precision_of
from clbench.opencl.arrays.strides import Shape

MODES = "full", "same", "valid", "circular"


class Extent(NamedTuple):
    """Along one axis: so many results, from `start` on in the full linear convolution."""

    size: int
    taps: int
    start: int
    results: int


def extent_of(size: int, taps: int, mode: str, correlates: bool = False) -> Extent:
    """SciPy's modes, and `circular`."""
    if mode == "circular":
        return Extent(size, taps, (taps - 1) * correlates, size)
    results = {"full": size + taps - 1, "same": size, "valid": abs(size - taps) + 1}[mode]
    return _centred(size, taps, results)


def _centred(size: int, taps: int, results: int) -> Extent:
    return Extent(size, taps, (size + taps - 1 - results) // 2, results)


@dataclass(frozen=True)
class ConvolutionProblem:
    src: View
    filter: View  # plain. Along an axis that is not convolved, it has the signals' length or 1
    dst: View  # a linear convolution keeps as much of its middle as fits here
    axes: tuple[int, ...]  # ascending
    mode: str
    dtype: np.dtype[Any]  # of the arithmetic
    layout: str = "interleaved"
    correlates: bool = False

    @property
    def precision(self) -> str:
        return precision_of(self.dtype)

    @property
    def key(self) -> "ConvolutionProblem":
        return self

    @property
    def batch(self) -> int:
        return 1 if 0 in self.axes else self.src.shape[0]

    def extent(self, axis: int) -> Extent:
        size, taps = self.src.shape[axis], self.filter.shape[axis]
        if self.mode == "circular":
            return extent_of(size, taps, self.mode, self.correlates)
        return _centred(size, taps, self.dst.shape[axis])

    def with_batch(self, batch: int) -> "ConvolutionProblem":
        """The first axis is the batch. If it is convolved, a new one comes before it."""
        src, taps, dst, axes = self.src, self.filter, self.dst, self.axes
        if 0 in axes:
            src, taps, dst = (view.with_unit_axis() for view in (src, taps, dst))
            axes = tuple(axis + 1 for axis in axes)
        taps = taps.with_batch(batch) if taps.shape[0] > 1 else taps
        src, dst = src.with_batch(batch), dst.with_batch(batch)
        return replace(self, src=src, filter=taps, dst=dst, axes=axes)

    def bare(self) -> "ConvolutionProblem":
        """Between plain arrays, with one filter and one axis of signals."""
        first = self.axes[0]
        batch = math.prod(self.src.shape[:first])
        src, taps, dst = (
            plain((signals, *view.shape[first:]), self.dtype, self.layout)
            for signals, view in ((batch, self.src), (1, self.filter), (batch, self.dst))
        )
        axes = tuple(axis - first + 1 for axis in self.axes)
        return replace(self, src=src, filter=taps, dst=dst, axes=axes)

    def __str__(self) -> str:
        what = "correlation" if self.correlates else "convolution"
        return (
            f"{self.mode} {what} of {self.src.shape} with {self.filter.shape} "
            f"over axes {self.axes}, {self.dtype}, {self.layout}"
        )


def convolution_of(
    shape: Shape, filter_shape: Shape, axes: Shape, mode: str, dtype: np.dtype[Any], layout: str
) -> ConvolutionProblem:
    """Between plain arrays."""
    sizes = enumerate(zip(shape, filter_shape, strict=True))
    results = tuple(extent_of(n, taps, mode).results if a in axes else n for a, (n, taps) in sizes)
    src, taps, dst = (plain(lengths, dtype, layout) for lengths in (shape, filter_shape, results))
    layout = layout if dtype.kind == "c" else "interleaved"
    return ConvolutionProblem(src, taps, dst, tuple(sorted(axes)), mode, dtype, layout)


AnyProblem = Transform | ConvolutionProblem
