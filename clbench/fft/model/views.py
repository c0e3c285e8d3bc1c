"""An input or an output, as a kernel finds it in memory."""

from typing import Any, NamedTuple

import numpy as np

from clbench.fft.model.operations.step import StepCode
from clbench.opencl.arrays.strides import Shape, c_strides


class View(NamedTuple):
    shape: Shape  # along a transformed axis, zeros make up the rest of the length
    dtype: np.dtype[Any]  # of shape (2,) for complex numbers with narrow parts
    layout: str  # `real` unless it is of a complex type
    strides: Shape  # in elements
    # A kernel's pointer moves only by whole complex numbers or blocks. The offset is the rest.
    offset: int = 0
    shifted: bool = False  # the pointer moves, by a distance that each call gives
    step: StepCode | None = None  # the user's code for each element
    folded: bool = False  # the two halves of a real sequence make the points: see `Fold`

    def with_unit_axis(self) -> "View":
        return self._replace(shape=(1, *self.shape), strides=(0, *self.strides))

    def with_batch(self, batch: int) -> "View":
        return self._replace(shape=(batch, *self.shape[1:]))

    def is_like(self, other: "View") -> bool:
        """Whether the same code reads both, wherever they start."""
        pairs = zip(self.shape, self.strides, other.strides, strict=False)
        alike = self._replace(strides=other.strides, shifted=other.shifted) == other
        return alike and all(n == 1 or mine == theirs for n, mine, theirs in pairs)


def plain(shape: Shape, dtype: np.dtype[Any], layout: str = "interleaved") -> View:
    """An array in C order."""
    return View(shape, dtype, layout if dtype.kind == "c" else "real", c_strides(shape))
