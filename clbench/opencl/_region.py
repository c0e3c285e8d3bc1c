"""A part of an array, such as a halo face, as plain data."""

import math
import operator
from dataclasses import dataclass
from types import EllipsisType
from typing import TypeAlias

from clbench._errors import InputError

_Part: TypeAlias = int | slice | EllipsisType
Index: TypeAlias = _Part | tuple[_Part, ...]


@dataclass(frozen=True)
class Region:
    """Counted in elements of the flattened array."""

    shape: tuple[int, ...]  # as NumPy would give it
    offset: int
    axes: tuple[tuple[int, int], ...]  # (length, stride), innermost first; neighbours are merged
    whole: int  # the size of the array

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def rectangle(self) -> tuple[tuple[int, int, int], tuple[int, int]] | None:
        """The lengths and two pitches of a rectangular copy, if one can move this region."""
        axes = list(self.axes if self.axes[0][1] == 1 else ((1, 1), *self.axes))
        while len(axes) < 3:
            axes.append((1, _cover(axes[-1], self.offset)))
        if len(axes) > 3:
            return None
        (run, _), (rows, row_pitch), (slices, slice_pitch) = axes
        fits = (
            min(row_pitch, slice_pitch) > 0
            and slice_pitch % row_pitch == 0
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


def region_of(shape: tuple[int, ...], index: Index) -> Region:
    """What `array[index]` selects, for an index of integers, slices and at most one `...`."""
    lengths: list[int] = []
    axes: list[tuple[int, int]] = []
    offset, stride = 0, 1
    for part, extent in reversed(list(zip(_spelled_out(index, len(shape)), shape, strict=True))):
        chosen = _chosen(part, extent)
        if isinstance(part, slice):
            lengths.insert(0, len(chosen))
        offset += chosen.start * stride
        if len(chosen) > 1:
            if axes and math.prod(axes[-1]) == chosen.step * stride:
                axes[-1] = (axes[-1][0] * len(chosen), axes[-1][1])
            else:
                axes.append((len(chosen), chosen.step * stride))
        stride *= extent
    return Region(tuple(lengths), offset, tuple(axes) or ((1, 1),), stride)


def _spelled_out(index: Index, ndim: int) -> list[int | slice]:
    parts = list(index) if isinstance(index, tuple) else [index]
    given = [part for part in parts if not isinstance(part, EllipsisType)]
    if len(given) > ndim or len(parts) - len(given) > 1:
        raise InputError(f"the index {index!r} does not suit an array of {ndim} axes")
    gap = next((at for at, part in enumerate(parts) if part is ...), len(parts))
    return [*given[:gap], *[slice(None)] * (ndim - len(given)), *given[gap:]]


def _chosen(part: int | slice, extent: int) -> range:
    try:
        if isinstance(part, bool):  # NumPy would read it as a mask
            raise TypeError
        if isinstance(part, slice):
            chosen = range(extent)[part]
        else:
            start = range(extent)[operator.index(part)]
            chosen = range(start, start + 1)
    except IndexError:
        raise InputError(f"index {part} is outside an axis of length {extent}") from None
    except (TypeError, ValueError):
        raise InputError(f"{part!r} is no index: use integers, slices and `...`") from None
    if not chosen:
        raise InputError(f"{part} selects nothing from an axis of length {extent}")
    return chosen
