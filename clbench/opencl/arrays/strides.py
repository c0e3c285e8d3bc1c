"""The arithmetic of views, with no device. Strides and offsets count elements."""

import math
import operator
import reprlib
from collections.abc import Sequence
from functools import lru_cache
from types import EllipsisType
from typing import Any, SupportsIndex, TypeAlias

import numpy as np

from clbench.base.errors import InputError

_Part: TypeAlias = SupportsIndex | slice | EllipsisType | None
Index: TypeAlias = _Part | tuple[_Part, ...]
Shape: TypeAlias = tuple[int, ...]


@lru_cache(maxsize=256)
def c_strides(shape: Shape) -> Shape:
    strides, stride = [], 1
    for length in reversed(shape):
        strides.append(stride)
        stride *= length
    return tuple(reversed(strides))


@lru_cache(maxsize=256)
def is_contiguous(shape: Shape, strides: Shape) -> bool:
    """Whether they are in C order. The stride of an axis of length 1 does not matter."""
    dense = c_strides(shape)
    return strides == dense or all(
        length == 1 or a == b for length, a, b in zip(shape, strides, dense, strict=True)
    )


@lru_cache(maxsize=256)
def span(shape: Shape, strides: Shape, offset: int) -> tuple[int, int]:
    """The lowest element of a view, and one past the highest."""
    reach = [(length - 1) * stride for length, stride in zip(shape, strides, strict=True)]
    return offset + sum(min(r, 0) for r in reach), offset + sum(max(r, 0) for r in reach) + 1


def merged_axes(shape: Shape, strides: Shape) -> list[tuple[int, int]]:
    """(length, stride), innermost first, with as few axes as name the same elements in order."""
    axes: list[tuple[int, int]] = []
    for length, stride in zip(reversed(shape), reversed(strides), strict=True):
        if axes and math.prod(axes[-1]) == stride:
            axes[-1] = (axes[-1][0] * length, axes[-1][1])
        elif length > 1:
            axes.append((length, stride))
    return axes


def whole_numbers(what: str, given: Sequence[Any]) -> Shape:
    """The arguments of a call that takes both `f(2, 3)` and `f((2, 3))`."""
    values = given[0] if len(given) == 1 and np.iterable(given[0]) else given
    try:
        return tuple(map(operator.index, values))
    except TypeError:
        raise InputError(f"{what} {values!r} must be made of whole numbers") from None


@lru_cache(maxsize=256)
def permuted(shape: Shape, strides: Shape, order: Shape) -> tuple[Shape, Shape]:
    if sorted(axis + len(shape) * (axis < 0) for axis in order) != list(range(len(shape))):
        raise InputError(f"axes {order} must name each of the array's {len(shape)} axes once")
    return tuple(shape[axis] for axis in order), tuple(strides[axis] for axis in order)


@lru_cache(maxsize=256)
def resolved_shape(old: Shape, new: Shape) -> Shape:
    """`new`, with its one -1 worked out."""
    if new.count(-1) > 1 or any(length < 1 and length != -1 for length in new):
        raise InputError(f"shape {new} must have lengths of at least 1, and at most one -1")
    size = math.prod(old)
    shape = tuple(size // -math.prod(new) if length == -1 else length for length in new)
    if math.prod(shape) != size:
        raise InputError(f"an array of shape {old} cannot take the shape {new}: the sizes differ")
    return shape


@lru_cache(maxsize=256)
def reshaped_strides(old: Shape, strides: Shape, new: Shape) -> Shape | None:
    """None if no view has that shape, which is when a new axis would straddle two merged ones."""
    axes = iter(merged_axes(old, strides))
    result, left, stride = [], 1, 1
    for length in reversed(new):
        if left == 1 and length > 1:
            left, stride = next(axes)
        if left % length:
            return None
        result.append(stride)
        left, stride = left // length, stride * length
    return tuple(reversed(result))


def indexed(shape: Shape, strides: Shape, offset: int, index: Index) -> tuple[Shape, Shape, int]:
    """The shape, strides and offset of `array[index]`, by NumPy's basic indexing."""
    axes = zip(shape, strides, strict=True)
    lengths, steps = [], []
    for part in _spelled_out(index, len(shape)):
        extent, stride = (1, 0) if part is None else next(axes)
        chosen = range(1) if part is None else _chosen(part, extent)
        offset += chosen.start * stride
        if part is None or isinstance(part, slice):
            lengths.append(len(chosen))
            steps.append(stride * chosen.step if len(chosen) > 1 else stride)
    return tuple(lengths), tuple(steps), offset


def _spelled_out(index: Index, ndim: int) -> list[SupportsIndex | slice | None]:
    parts = list(index) if isinstance(index, tuple) else [index]
    given = [part for part in parts if not isinstance(part, EllipsisType)]
    missing = ndim - sum(part is not None for part in given)
    if missing < 0 or len(parts) - len(given) > 1:
        raise InputError(f"the index {index!r} does not suit an array of {ndim} axes")
    gap = next((at for at, part in enumerate(parts) if part is ...), len(parts))
    return [*given[:gap], *[slice(None)] * missing, *given[gap:]]


def _chosen(part: SupportsIndex | slice, extent: int) -> range:
    try:
        if isinstance(part, bool | np.bool_):  # NumPy would read it as a mask
            raise TypeError
        if isinstance(part, slice):
            chosen = range(extent)[part]
        else:
            start = range(extent)[operator.index(part)]
            chosen = range(start, start + 1)
    except IndexError:
        raise InputError(f"index {part} is outside an axis of length {extent}") from None
    except (TypeError, ValueError):
        raise InputError(
            f"{reprlib.repr(part)} is no index: use integers, slices, `...` and None. "
            "For lists and masks, index the result of get()"
        ) from None
    if not chosen:
        raise InputError(f"{part} selects nothing from an axis of length {extent}")
    return chosen


def overlaps_itself(shape: Shape, strides: Shape, axes: Sequence[int]) -> bool:
    """Whether two indices may name one element. Broadcasting counts only along `axes`."""
    reach, pairs = 0, enumerate(zip(shape, strides, strict=True))
    for stride, n in sorted((abs(s), n) for axis, (n, s) in pairs if n > 1 and (s or axis in axes)):
        if stride <= reach:
            return True
        reach += (n - 1) * stride
    return False


@lru_cache(maxsize=256)
def runs_backwards(shape: Shape, strides: Shape) -> bool:
    """Whether the axes lie in Fortran's order."""
    sizes = [abs(stride) for length, stride in zip(shape, strides, strict=True) if length > 1]
    return len(sizes) > 1 and sizes[0] > 0 and sizes == sorted(set(sizes))
