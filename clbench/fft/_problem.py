"""What is to be transformed: checked, plain data."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from clbench._errors import InputError
from clbench.opencl._layout import COMPLEX_DTYPES, REAL_DTYPES, check_layout

TRANSFORMS = ("c2c", "r2c", "c2r")
DIRECTIONS = ("forward", "inverse")


@dataclass(frozen=True)
class Problem:
    shape: tuple[int, ...]  # of the whole array; for a real transform, of the real one
    axes: tuple[int, ...]  # a real transform halves the last of these
    precision: str
    transform: str = "c2c"
    inverse: bool = False
    layout: str = "interleaved"
    in_place: bool = False
    scaled: bool = False

    def __post_init__(self) -> None:
        check_layout(self.layout)
        check_choice("transform", self.transform, TRANSFORMS)
        if self.transform != "c2c" and self.inverse != (self.transform == "c2r"):
            raise InputError("r2c is always forward and c2r always inverse: leave out `direction`")

    @property
    def complex_shape(self) -> tuple[int, ...]:
        if self.transform == "c2c":
            return self.shape
        return tuple(n // 2 + 1 if a == self.axes[-1] else n for a, n in enumerate(self.shape))

    @property
    def points(self) -> int:
        """The points of one transform."""
        return math.prod(self.shape[axis] for axis in self.axes)

    @property
    def element_bytes(self) -> int:
        return COMPLEX_DTYPES[self.precision].itemsize

    def is_real(self, buffer: str) -> bool:
        """Whether `src` or `dst` is a real array. In place, real data lies in the complex one."""
        return not self.in_place and self.transform == {"src": "r2c", "dst": "c2r"}[buffer]

    def array(self, buffer: str) -> tuple[tuple[int, ...], np.dtype[Any]]:
        """The shape and dtype of `src` or `dst`."""
        if self.is_real(buffer):
            return self.shape, REAL_DTYPES[self.precision]
        return self.complex_shape, COMPLEX_DTYPES[self.precision]

    def __str__(self) -> str:
        return (
            f"{self.transform} {DIRECTIONS[self.inverse]} of {self.shape} over axes {self.axes}, "
            f"{self.precision}, {self.layout}, {'in' if self.in_place else 'out of'} place, "
            f"{'scaled' if self.scaled and self.inverse else 'unscaled'}"
        )


def check_choice(what: str, value: object, choices: Sequence[str]) -> None:
    if value not in choices:
        raise InputError(f"unknown {what} {value!r}: choose from {', '.join(choices)}")


def chosen_axes(rank: int, ndim: int | None, axes: Sequence[int] | None) -> tuple[int, ...]:
    """The axes that `ndim` or `axes` name, counted from 0. Neither means all."""
    if ndim is not None and axes is not None:
        raise InputError("give `ndim` or `axes`, not both")
    try:
        count = rank if ndim is None else operator.index(ndim)
        named = range(rank - count, rank) if axes is None else list(map(operator.index, axes))
    except TypeError:
        raise InputError("`ndim` must be a whole number, and `axes` a sequence of them") from None
    if not 1 <= count <= rank:
        raise InputError(f"cannot transform {count} axes of an array that has {rank}")
    if not named or any(not -rank <= axis < rank for axis in named):
        raise InputError(f"axes {tuple(named)} must name at least one of the array's {rank} axes")
    result = tuple(axis % rank for axis in named)
    if len(set(result)) < len(result):
        raise InputError(f"axes {tuple(named)} name one axis twice")
    return result
