"""What is to be transformed: plain data, for the library, the backends and the reference."""

import math
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from clbench.base.errors import InputError
from clbench.fft.model.kinds import DIRECTIONS, FOURIER, KINDS, REAL_DIRECTIONS, TRIGONOMETRIC
from clbench.fft.model.operations.step import StepCode
from clbench.fft.planning.blocks import Filtering
from clbench.opencl.arrays.layout import COMPLEX_DTYPES, REAL_DTYPES
from clbench.opencl.arrays.strides import c_strides


@dataclass(frozen=True)
class Source:
    """An input or an output that is not the problem's own: a view, or of another type or shape."""

    dtype: np.dtype[Any]  # of shape (2,) for complex numbers with narrow parts
    layout: str  # `real` unless it is of a complex type
    strides: tuple[int, ...]  # in elements
    stored: tuple[int | None, ...]  # the length of each axis that zeros make up
    offset: int = 0  # what is left of it, as a kernel's pointers move only by aligned steps
    step: StepCode | None = None

    def _with_unit_axis(self) -> "Source":
        return replace(self, strides=(0, *self.strides), stored=(None, *self.stored))


def plain(shape: tuple[int, ...], dtype: np.dtype[Any], layout: str) -> Source:
    """An array in C order."""
    layout = layout if dtype.kind == "c" else "real"
    return Source(dtype, layout, c_strides(shape), (None,) * len(shape))


@dataclass(frozen=True)
class Ends:
    """What the library's functions have done in the first load and the last store."""

    gain: float = 1.0
    conjugated: bool = False  # the spectrum of a real transform is
    orthogonal: bool = False  # a cosine or sine transform weighs its ends, as `orthogonalize` says
    source: Source | None = None
    shifted: bool = False  # the arrays may start anywhere in their buffers
    target: Source | None = None
    folded: bool = False  # the halves of a real sequence make the points: see `pointwise/_fold.py`
    filtering: Filtering | None = None  # the transform is followed by a product and its inverse

    @property
    def steps(self) -> list[StepCode]:
        return [end.step for end in (self.source, self.target) if end and end.step]

    @property
    def has_half(self) -> bool:
        return any(end and end.dtype.base == np.float16 for end in (self.source, self.target))

    @property
    def parameters(self) -> list[tuple[str, str]]:
        """The type and the name of each argument that kernels take after the usual ones."""
        spectrum = [("__global const real *", "filter")] * bool(self.filtering)
        return spectrum + [parameter for step in self.steps for parameter in step.in_kernel]


@dataclass(frozen=True)
class Problem:
    """A batch of transforms. Plug-ins receive it, so its fields and their order are public."""

    shape: tuple[int, ...]  # of the whole array; for a real transform, of the real one
    axes: tuple[int, ...]  # a real transform halves the last of these
    transform: str = "c2c"
    direction: str = "forward"  # always forward for r2c and inverse for c2r
    precision: str = "single"
    layout: str = "interleaved"
    in_place: bool = False
    threads: int = 1  # for host libraries
    plan_time_limit: float = math.inf
    tuned: bool = True
    params: Mapping[str, str] = field(default_factory=dict, hash=False)  # the benchmark case's
    scaled: bool = False  # an inverse is divided by its points; benchmarks never ask for it
    _ends: Ends = field(default=Ends(), repr=False, kw_only=True)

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

    @property
    def _gain(self) -> float:
        """All that the result is multiplied by."""
        divided = self.scaled and self.inverse
        return self._ends.gain / (round_trip_gain(self.transform, self.lengths) if divided else 1)

    def _as_forward(self) -> "Problem":
        """The inverse of a cosine or sine transform is a forward one, of type 3 for 2."""
        if self.transform in FOURIER or not self.inverse:
            return self
        transform = self.transform.translate(str.maketrans("23", "32"))
        ends = replace(self._ends, gain=self._gain)
        return replace(self, transform=transform, direction="forward", _ends=ends)

    @property
    def _batch_axes(self) -> int:
        """The leading axes that kernels take as one argument. Those of a view do not merge."""
        merges = not (self._ends.source or self._ends.target or self._ends.filtering)
        return min(self.axes) if merges else min(1, *self.axes)

    @property
    def _batch(self) -> int:
        return math.prod(self.shape[: self._batch_axes])

    def _with_batch(self, batch: int) -> "Problem":
        """With those axes as one, and with nothing that the built-in FFT ignores."""
        lead, forward = self._batch_axes, self._as_forward()
        source, target = (
            end._with_unit_axis() if end and not lead else end
            for end in (self._ends.source, self._ends.target)
        )
        return Problem(
            (batch, *self.shape[lead:]),
            tuple(axis - lead + 1 for axis in self.axes),
            forward.transform,
            forward.direction,
            self.precision,
            "interleaved" if self.transform in TRIGONOMETRIC else self.layout,
            self.in_place,
            _ends=replace(self._ends, gain=self._gain, source=source, target=target),
        )

    def is_real(self, buffer: str) -> bool:
        """Whether `src` or `dst` is a real array. In place, real data lies in the complex one."""
        if self.transform in TRIGONOMETRIC:
            return True
        return not self.in_place and self.transform == {"src": "r2c", "dst": "c2r"}[buffer]

    def array(self, buffer: str) -> tuple[tuple[int, ...], np.dtype[Any]]:
        """The shape and dtype of `src` or `dst`."""
        if self.is_real(buffer):
            return self.shape, self.real_dtype
        return self.complex_shape, self.complex_dtype

    def __str__(self) -> str:
        return (
            f"{self.transform} {DIRECTIONS[self.inverse]} of {self.shape} over axes {self.axes}, "
            f"{self.precision}, {self.layout}, {'in' if self.in_place else 'out of'} place, "
            f"{'scaled' if self.scaled and self.inverse else 'unscaled'}"
        )


def round_trip_gain(transform: str, lengths: Sequence[int]) -> int:
    """What an unscaled inverse of a transform gives, over what went in."""
    return math.prod(map(KINDS[transform].period, lengths))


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
