"""Device memory for a view, of which the self-check writes and reads only the points of a grid."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from psutil import virtual_memory

from clbench.base.integers import ceil_div
from clbench.fft.model.views import View
from clbench.fft.runtime.definitions import Grid
from clbench.fft.runtime.opencl import Buffer, Runtime
from clbench.opencl.arrays.layout import BLOCK, REAL_DTYPES, buffer_sizes
from clbench.opencl.arrays.strides import span

_PAGE = 2**12  # numbers that move at once. A copy of fewer takes just as long
_GUARD, _GUARDED = 64, 2**22  # so many zeros follow an array of up to so many elements


def positions(rng: np.random.Generator, length: int, count: int) -> Any:
    """About so many, ascending. The ends and the middle are among them, as faults gather there."""
    if count >= length:
        return np.arange(length)
    edges = [0, length - 1, length // 2, 1][: max(2, count // 2)]
    return np.unique([*edges, *rng.integers(length, size=max(0, count - len(edges)))])


class SampledArray:
    """A place is a real number's index in the buffers, which count as following each other."""

    def __init__(
        self,
        runtime: Runtime,
        view: View,
        precision: str,
        buffers: Sequence[Buffer] = (),
        is_output: bool = False,
    ) -> None:
        """It starts as zeros, unless it is a large output or it shares these `buffers`."""
        self.shape, self._runtime, self._view = view.shape, runtime, view
        self._halved: int | None = None
        self._number = np.zeros(0, view.dtype).real.dtype
        self._parts = view.dtype.itemsize // self._number.itemsize
        lowest, end = span(view.shape, view.strides, view.offset)
        before = (ceil_div(max(0, -lowest), BLOCK) + 1) * BLOCK * view.shifted
        self._first = before + view.offset
        self._guard = before + end + np.arange(_GUARD * (end < _GUARDED))
        sizes = buffer_sizes(before + end + self._guard.size, view.dtype, view.layout)
        self.start = before * view.dtype.itemsize // REAL_DTYPES[precision].itemsize // len(sizes)
        self._size = sizes[0] // self._number.itemsize
        self._pages = ceil_div(self._size, _PAGE)  # of one buffer
        # Where the memory is the host's, to run out of it would end the process.
        if runtime.device.info.unified_memory and 2 * sum(sizes) > virtual_memory().available:
            raise MemoryError
        make = runtime.allocate if is_output and not self._guard.size else runtime.zeros
        self.buffers = buffers or [*map(make, sizes)]
        self.pointers = self.buffers[0], self.buffers[-1]

    def hold_samples(self, axis: int, length: int) -> None:
        """From now on, positions 2j and 2j + 1 along this axis are the parts of element j."""
        self._halved, self.shape = axis, (*self.shape[:axis], length, *self.shape[axis + 1 :])

    def fill(self, rng: np.random.Generator, grid: Grid) -> Any:
        """Writes noise on the grid, and returns it."""
        places = self._places(grid)
        host, at, runs = self._paged(places)
        if self._number.kind == "f":
            host[at] = rng.standard_normal(at.shape, np.float32)
        else:  # with the top bit set in some, and no zeros
            numbers = rng.integers(1, 200, at.shape)
            host[at] = numbers - 200 * (numbers > 100) * (self._number.kind == "i")
        for run in runs:
            self._runtime.write(*run)
        for buffer in self.buffers:
            self._runtime.prepare_to_read(buffer)
        values: NDArray[Any] = host[at].astype(float)
        return values[0] + 1j * values[1] if len(values) > 1 else values[0]

    def read(self, grid: Grid) -> NDArray[Any]:
        """The real parts on the grid, and the imaginary ones if there are any."""
        return self._read(self._places(grid))

    def guard_is_intact(self) -> bool:
        places = [self._place(self._guard, part) for part in range(self._parts)]
        return not (self._guard.size and self._read(np.stack(places)).any())

    def _read(self, places: NDArray[Any]) -> NDArray[Any]:
        host, at, runs = self._paged(places)
        for run in runs:
            self._runtime.read(*run)
        return np.take(host, at)

    def _places(self, grid: Grid) -> NDArray[Any]:
        indices, parts = list(np.ix_(*grid)), [*range(self._parts)]
        if self._halved is not None:
            indices[self._halved], parts[:] = (
                indices[self._halved] // 2,
                [indices[self._halved] % 2],
            )
        elements = self._first + sum(map(np.multiply, indices, self._view.strides))
        return np.stack([self._place(elements, part) for part in parts])

    def _place(self, elements: Any, part: Any) -> Any:
        if self._view.layout == "planar":
            return elements + part * self._pages * _PAGE
        if self._view.layout == "blocked":
            return 2 * elements - elements % BLOCK + part * BLOCK
        return self._parts * elements + part

    def _paged(self, places: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any], Iterator[Any]]:
        """Host memory for the pages that hold these places, the places in it, and its copies."""
        is_used = np.bincount(places.ravel() // _PAGE) > 0
        pages = np.flatnonzero(is_used)
        host = np.zeros(pages.size * _PAGE, self._number)
        firsts = np.flatnonzero((np.diff(pages, prepend=-2) > 1) | (pages % self._pages == 0))

        def runs() -> Iterator[Any]:
            for page, part in zip(pages[firsts], np.split(host, firsts[1:] * _PAGE), strict=True):
                buffer, start = self.buffers[page // self._pages], int(page % self._pages) * _PAGE
                yield buffer, start * host.itemsize, part[: self._size - start]

        return host, (is_used.cumsum() - 1)[places // _PAGE] * _PAGE + places % _PAGE, runs()
