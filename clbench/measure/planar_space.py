"""Planar arrays on the host. A complex one is the pair `(real, imag)`, and a real one is plain."""

import math
from typing import Any

import numpy as np

from clbench.base.integers import ceil_div
from clbench.measure.spaces.arrays import HostSpace
from clbench.measure.spaces.tiles import Tiles
from clbench.opencl.arrays.host_memory import pageable_bytes

_PAGE = 4096
_SKEW = 17 * 64  # or the two parts of an element would compete for one set of the cache


class PlanarHostSpace(HostSpace):
    def empty(self, shape: tuple[int, ...], dtype: np.dtype[Any], layout: str) -> Any:
        if dtype.kind != "c":
            return super().empty(shape, dtype, layout)
        # One block, as FFTW's wisdom holds only for the same distance between the planes.
        nbytes = math.prod(shape) * dtype.itemsize // 2
        distance = ceil_div(nbytes, _PAGE) * _PAGE + _SKEW
        block = pageable_bytes(distance + nbytes)
        parts = block[:nbytes], block[distance:]
        return tuple(part.view(np.finfo(dtype).dtype).reshape(shape) for part in parts)

    def poison(self, array: Any) -> None:
        for plane in array if isinstance(array, tuple) else [array]:
            super().poison(plane)

    def fill(self, array: Any, tiles: Tiles) -> None:
        if not isinstance(array, tuple):
            super().fill(array, tiles)
            return
        period = len(tiles.factors)
        for plane, values in zip(array, (tiles.values.real, tiles.values.imag), strict=True):
            for phase, factor in enumerate(tiles.factors[: len(plane)]):
                entries = plane.reshape(len(plane), -1)[phase::period]
                np.multiply(values[phase % len(values)], factor, out=entries)
