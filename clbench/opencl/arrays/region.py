"""A part of an array, such as a halo face, as plain data."""

import math
from dataclasses import dataclass

from clbench.opencl.arrays.strides import Index, Shape, c_strides, indexed, merged_axes


@dataclass(frozen=True)
class Region:
    """Counted in elements of the flattened array."""

    shape: tuple[int, ...]  # as NumPy would give it
    offset: int
    axes: tuple[tuple[int, int], ...]  # (length, stride), innermost first; neighbours are merged
    whole: int  # the size of the array

    @classmethod
    def of_view(cls, shape: Shape, strides: Shape, offset: int, whole: int) -> "Region":
        return cls(shape, offset, tuple(merged_axes(shape, strides)) or ((1, 1),), whole)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def rectangle(self) -> tuple[tuple[int, int, int], tuple[int, int]] | None:
        """The lengths and two pitches of a rectangular copy, if one can move this region."""
        if any(stride <= 0 for _, stride in self.axes):
            return None
        axes = list(self.axes if self.axes[0][1] == 1 else ((1, 1), *self.axes))
        while len(axes) < 3:
            axes.append((1, _cover(axes[-1], self.offset)))
        if len(axes) > 3:
            return None
        (run, _), (rows, row_pitch), (slices, slice_pitch) = axes
        fits = (
            slice_pitch % row_pitch == 0
            and self.offset % row_pitch + run <= row_pitch
            and self.offset % slice_pitch // row_pitch + rows <= slice_pitch // row_pitch
            # NVIDIA refuses a copy whose last pitch, not only its last element, leaves the buffer.
            and (self.offset // slice_pitch + slices) * slice_pitch <= self.whole
        )
        return ((run, rows, slices), (row_pitch, slice_pitch)) if fits else None


def _cover(axis: tuple[int, int], offset: int) -> int:
    """A pitch that holds the whole axis, counted from the start of the array."""
    length, stride = axis
    return (offset // stride + length) * stride


def region_of(shape: Shape, index: Index) -> Region:
    """What `array[index]` selects from a whole array."""
    return Region.of_view(*indexed(shape, c_strides(shape), 0, index), math.prod(shape))
