"""From a convolution of two shapes to the problems that do it. Nothing here has an array."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from clbench.base.errors import UnsupportedError
from clbench.base.integers import ceil_div
from clbench.fft.model.problem import Ends, Problem, Source, plain
from clbench.fft.planning.blocks import Blocks, Extent, Filtering, least_block, overlap_save
from clbench.fft.planning.factors import has_butterflies
from clbench.fft.planning.fast_lengths import fast_length
from clbench.opencl.arrays.layout import COMPLEX_DTYPES, REAL_DTYPES
from clbench.opencl.arrays.strides import Shape

_LONGEST = 2**40


@dataclass(frozen=True)
class Task:
    """The first axis is not convolved, so that it can be the kernels' batch."""

    shape: Shape  # of the signals
    filter_shape: Shape  # along an axis that is not convolved, theirs or 1
    extents: tuple[tuple[int, Extent], ...]  # by axis, ascending
    circular: bool
    correlates: bool
    is_real: bool
    precision: str

    @property
    def out_shape(self) -> Shape:
        return self._with({axis: extent.results for axis, extent in self.extents})

    @property
    def out_dtype(self) -> np.dtype[Any]:
        return (REAL_DTYPES if self.is_real else COMPLEX_DTYPES)[self.precision]

    @property
    def has_blocks(self) -> bool:
        """Whether it runs by overlap-save. The problem then has an axis of blocks."""
        return any(window.hop for window in self.windows.values())

    @cached_property
    def windows(self) -> dict[int, Blocks]:
        # Along an axis with one tap and all its results, the product alone does the work.
        needed = [(axis, e) for axis, e in self.extents if e.taps > 1 or e.results != e.size]
        extents = needed or self.extents[-1:]
        if len(extents) == 1:
            ((axis, extent),) = extents
            per_point = 1 + self.is_real
            if (
                self.circular
                and not self.is_real
                and extent.size > 1
                and has_butterflies(extent.size)
            ):
                whole = _exact(extent)
                blocks = overlap_save(whole, extent, self.correlates, per_point)
                period = self._padded(extent).period
                return {axis: replace(blocks, period=period) if blocks.hop else whole}
            whole = self._padded(extent, even=self.is_real)
            return {axis: overlap_save(whole, extent, self.correlates, per_point)}
        (first, _), (last, _) = extents[0], extents[-1]
        found: dict[int, Blocks] = {}
        for axis, extent in extents:
            even = self.is_real and axis == last
            if axis == first:  # it is convolved on the chip, where there is no Bluestein
                exact = has_butterflies(extent.size)
            else:  # a real axis can skip rows only where each is transformed by itself
                skips = any(window.period for window in found.values())
                exact = not (even and skips) or (
                    extent.size % 2 == 0 and has_butterflies(extent.size)
                )
            found[axis] = _exact(extent) if self.circular and exact else self._padded(extent, even)
        return found

    def problem(
        self, source: Source, target: Source, layout: str, shifted: bool = False
    ) -> Problem:
        """Of arrays of the signals' and the result's shape."""
        windows, shape = self.windows, self._transformed(self.shape)
        axes, shared = tuple(windows), [n == 1 for n in self.filter_shape]
        is_exact = not self._folds and all(w.size == w.count == w.length for w in windows.values())
        layout = "interleaved" if self.is_real else layout
        own = plain(self.shape, self.out_dtype, layout)
        ends: list[Source | None] = [
            None if is_exact and _is_same(end, own, self.shape) else self._seen(end, lengths)
            for end, lengths in ((source, self.shape), (target, self.out_shape))
        ]
        if self.has_blocks:
            (axis,) = axes
            shape = (*shape[:axis], windows[axis].blocks, *shape[axis:])
            shared.insert(axis, True)
            axes = (axis + 1,)
        filtering = Filtering(tuple(windows.values()), tuple(shared), self.correlates)
        seen = Ends(
            source=ends[0], target=ends[1], shifted=shifted, folded=self._folds, filtering=filtering
        )
        return self._problem(shape, axes, layout, seen)

    def filter_problem(self, source: Source, shifted: bool) -> Problem:
        """Its spectrum, scaled for the way back."""
        shape, axes = self._transformed(self.filter_shape), tuple(self.windows)
        stored = tuple(n if axis in axes else None for axis, n in enumerate(self.filter_shape))
        gain = 1 / np.prod([shape[axis] for axis in axes], dtype=float)
        seen = replace(source, stored=stored)
        ends = Ends(float(gain), source=seen, shifted=shifted, folded=self._folds)
        return self._problem(shape, axes, "interleaved", ends)

    def _problem(self, shape: Shape, axes: Shape, layout: str, ends: Ends) -> Problem:
        transform = "r2c" if self.is_real and not self._folds else "c2c"
        return Problem(shape, axes, transform, "forward", self.precision, layout, _ends=ends)

    @property
    def _folds(self) -> bool:
        return self.is_real and len(self.windows) == 1

    def _padded(self, extent: Extent, even: bool = False) -> Blocks:
        window = least_block(extent, self.circular, self.correlates)
        points = fast_length(max(2, ceil_div(window.length, 1 + even)))
        return replace(window, length=points * (1 + even))

    def _transformed(self, shape: Shape) -> Shape:
        lengths = {axis: w.length // (1 + self._folds) for axis, w in self.windows.items()}
        return tuple(lengths.get(axis, n) for axis, n in enumerate(shape))

    def _seen(self, end: Source, shape: Shape) -> Source:
        strides = list(end.strides)
        stored = [n if axis in self.windows else None for axis, n in enumerate(shape)]
        for axis, window in self.windows.items():
            if window.hop:
                strides.insert(axis, window.hop * strides[axis])
                stored.insert(axis, None)
        return replace(end, strides=tuple(strides), stored=tuple(stored))

    def _with(self, lengths: dict[int, int]) -> Shape:
        return tuple(lengths.get(axis, n) for axis, n in enumerate(self.shape))


def task_of(
    shape: Shape,
    filter_shape: Shape,
    extents: dict[int, Extent],
    circular: bool,
    correlates: bool,
    is_real: bool,
    precision: str,
) -> Task:
    """With a first axis of length 1, if that of the arrays is convolved."""
    if max(extent.size + extent.taps for extent in extents.values()) > _LONGEST:
        raise UnsupportedError(f"a convolution of {shape} with {filter_shape} is over 2^40 long")
    lead = (1,) * (0 in extents)
    moved = tuple((axis + len(lead), extents[axis]) for axis in sorted(extents))
    kind = circular, correlates, is_real, precision
    return Task((*lead, *shape), (*lead, *filter_shape), moved, *kind)


def _exact(extent: Extent) -> Blocks:
    return Blocks(extent.size, extent.size, extent.size)


def _is_same(end: Source, own: Source, shape: Shape) -> bool:
    """The stride of an axis of length 1 does not matter."""
    pairs = zip(shape, end.strides, own.strides, strict=True)
    return replace(end, strides=own.strides) == own and all(n == 1 or a == b for n, a, b in pairs)
