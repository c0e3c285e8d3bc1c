"""The larger shapes, near a given one, that FFT libraries are fast at."""

import math
from collections.abc import Sequence

import clbench
from clbench.base.integers import next_length
from clbench.fft.model.kinds import KINDS
from clbench.sweep.sizes import Shape

# From the least padding to the simplest transform. Each gives one shape.
_FACTOR_SETS = ((2, 3, 5, 7), (2, 3, 5), (2, 3), (2,))
MOST_GROWTH = 2.0  # in elements; no speed-up of a smooth shape repays more
_FEWEST = 2


def fast_shape(shape: Shape, axes: Sequence[int], real: bool) -> Shape:
    """What the built-in FFT itself would pad to."""
    return tuple(
        clbench.fft.next_fast_len(n, real and axis == axes[-1])
        if axis in axes and n <= 2**40
        else n
        for axis, n in enumerate(shape)
    )


def padded_for(transforms: Sequence[str], shape: Shape, axes: Sequence[int]) -> list[Shape]:
    """The shapes that suit any of these transforms.

    Type I of length N is an FFT of 2 (N - 1) or 2 (N + 1) points, so that must be the smooth one.
    """

    def moved(start: Shape, by: int) -> Shape:
        return tuple(n + by * (axis in axes and shape[axis] > 1) for axis, n in enumerate(start))

    real = any(name != "c2c" and not KINDS[name].extra for name in transforms)
    return [
        moved(padded, -offset)
        for offset in dict.fromkeys(KINDS[name].extra for name in transforms)
        for padded in padded_shapes(moved(shape, offset), axes, real and not offset)
    ]


def padded_shapes(shape: Shape, axes: Sequence[int], real: bool = False) -> list[Shape]:
    """Smallest first. Only `axes` grow, and the halved axis of a real transform becomes even."""

    def grown(start: Shape, factors: Sequence[int], least: int = 0) -> Shape:
        return tuple(
            next_length(n + least, factors, real and axis == axes[-1])
            if axis in axes and n > 1
            else n
            for axis, n in enumerate(start)
        )

    def is_near(candidate: Shape) -> bool:
        return math.prod(shape) < math.prod(candidate) <= MOST_GROWTH * math.prod(shape)

    found = set(filter(is_near, (grown(shape, factors) for factors in _FACTOR_SETS)))
    found.update(filter(is_near, [fast_shape(shape, axes, real)]))
    # A power of two is not always best: its strides collide in caches. So try what follows, too.
    following = shape
    while len(found) < _FEWEST and is_near(following := grown(following, _FACTOR_SETS[1], 1)):
        found.add(following)
    return sorted(found, key=lambda candidate: (math.prod(candidate), candidate))
