"""The arithmetic of views, with no device. Strides and offsets count elements."""

from functools import lru_cache
from typing import TypeAlias

Shape: TypeAlias = tuple[int, ...]


@lru_cache(maxsize=256)
def c_strides(shape: Shape) -> Shape:
    strides, stride = [], 1
    for length in reversed(shape):
        strides.append(stride)
        stride *= length
    return tuple(reversed(strides))


def is_contiguous(shape: Shape, strides: Shape) -> bool:
    """Whether they are in C order. The stride of an axis of length 1 does not matter."""
    dense = c_strides(shape)
    return strides == dense or all(
        length == 1 or a == b for length, a, b in zip(shape, strides, dense, strict=True)
    )
