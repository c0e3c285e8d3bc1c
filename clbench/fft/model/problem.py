"""A batch of transforms as plain data, for the backends, their plug-ins and the reference."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from clbench.fft.model.kinds import DIRECTIONS, KINDS, REAL_DIRECTIONS
from clbench.opencl.arrays.layout import COMPLEX_DTYPES, REAL_DTYPES


@dataclass(frozen=True)
class Geometry:
    """What any batch of transforms has, and the sizes that follow from it."""

    shape: tuple[int, ...]  # of the whole array; for a real transform, of the real one
    axes: tuple[int, ...]  # a real transform halves the last of these
    transform: str = "c2c"
    direction: str = "forward"  # always forward for r2c and inverse for c2r
    precision: str = "single"
    layout: str = "interleaved"
    in_place: bool = False

    @property
    def inverse(self) -> bool:
        return REAL_DIRECTIONS.get(self.transform, self.direction) == "inverse"

    @property
    def lengths(self) -> tuple[int, ...]:
        return tuple(self.shape[axis] for axis in self.axes)

    @property
    def points(self) -> int:  # of one transform
        return math.prod(self.lengths)

    @property
    def flops(self) -> float:  # by convention: 5 N log2 N, and half that for real data
        per_point = 5 if self.transform == "c2c" else 2.5
        return per_point * math.prod(self.shape) * math.log2(self.points)

    @property
    def round_trip_gain(self) -> int:
        """What an unscaled inverse of the forward transform gives, over what went in."""
        return math.prod(map(KINDS[self.transform].period, self.lengths))

    @property
    def complex_shape(self) -> tuple[int, ...]:
        halved = self.axes[-1] if self.transform in REAL_DIRECTIONS else None
        return tuple(n // 2 + 1 if axis == halved else n for axis, n in enumerate(self.shape))

    @property
    def complex_dtype(self) -> np.dtype[Any]:
        return COMPLEX_DTYPES[self.precision]

    @property
    def real_dtype(self) -> np.dtype[Any]:
        return REAL_DTYPES[self.precision]

    @property
    def element_bytes(self) -> int:
        return self.complex_dtype.itemsize

    def is_real(self, buffer: str) -> bool:
        """Whether `src` or `dst` is a real array. In place, real data lies in the complex one."""
        if self.in_place and self.transform in REAL_DIRECTIONS:
            return False
        kind = KINDS[self.transform]
        return kind.real_input if buffer == "src" else kind.real_output

    def array(self, buffer: str) -> tuple[tuple[int, ...], np.dtype[Any]]:
        """The shape and dtype of `src` or `dst`."""
        if self.is_real(buffer):
            return self.shape, self.real_dtype
        return self.complex_shape, self.complex_dtype

    def __str__(self) -> str:
        return (
            f"{self.transform} {DIRECTIONS[self.inverse]} of {self.shape} over axes {self.axes}, "
            f"{self.precision}, {self.layout}, {'in' if self.in_place else 'out of'} place"
        )


@dataclass(frozen=True)
class Problem(Geometry):
    """Unscaled transforms. Plug-ins receive it, so its fields and their order are public."""

    threads: int = 1  # for host libraries
    plan_time_limit: float = math.inf
    tuned: bool = True
    params: Mapping[str, str] = field(default_factory=dict, hash=False)  # the benchmark case's
