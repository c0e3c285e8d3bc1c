"""The steps in NumPy, on one thread or on as many as the library has."""

import math
import timeit
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.benchmarks.pipelines.padding import Place

# It is handed its input, since a library on the host may return a new array each time.
Call = Callable[[Any], Any]

_SHARE = 2**16  # the fewest elements that are worth a thread
_CACHED = 2**15  # elements that stay in the cache from one call to the next
_TRIES = 3
_LONG_ROW = 2**14  # NumPy buffers rows of under half this, which is up to eight times slower


class HostSteps:
    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._pool = ThreadPoolExecutor(threads)

    def clear(self, dst: NDArray[Any]) -> Call:
        return lambda _: self._shared(lambda part: part.fill(0), dst.reshape(-1))

    def copy(self, dst: NDArray[Any], shape: tuple[int, ...], start: Place, end: Place) -> Call:
        def block(array: NDArray[Any], place: Place) -> NDArray[Any]:
            strides = [stride * array.itemsize for stride in place.strides]
            return np.ndarray(shape, array.dtype, array, place.offset * array.itemsize, strides)

        into = block(dst, end)
        return lambda given: self._shared(np.copyto, into, block(given, start))

    def multiply(self, dst: NDArray[Any], table: NDArray[Any]) -> Call:
        rows = dst.size // table.size
        most = max(1, _LONG_ROW // table.size)
        table = np.tile(table.reshape(-1), next(n for n in range(most, 0, -1) if rows % n == 0))
        into = dst.reshape(-1, table.size)
        factors = np.broadcast_to(table, into.shape)
        return lambda given: self._shared(np.multiply, given.reshape(into.shape), factors, into)

    def widen(self, src: NDArray[Any], dst: NDArray[Any], window: NDArray[Any] | None) -> Call:
        parts, given = (array.reshape(-1).view(array.real.dtype) for array in (dst, src))
        if window is None:
            return lambda _: self._shared(np.copyto, parts, given)
        call = self.multiply(parts, window.repeat(parts.size // dst.size))
        return lambda _: call(given)

    def power(self, dst: NDArray[Any]) -> Call:
        return lambda given: self._shared(_power, given.reshape(-1), dst.reshape(-1))

    def tune(self, execute: Callable[[], object]) -> dict[str, Any]:
        """Keep the threads only if they pay: they take time to wake, and a library's may spin."""

        def seconds(threads: int) -> float:
            self._threads = threads
            return min(timeit.repeat(execute, number=1, repeat=_TRIES))

        if self._threads > 1:
            with np.errstate(all="ignore"):  # the input is not there yet
                self._threads = min((1, self._threads), key=seconds)
        return {"step_threads": self._threads}

    def release(self) -> None:
        self._pool.shutdown()

    def _shared(self, function: Callable[..., object], *arrays: NDArray[Any]) -> None:
        """Each thread takes a slice along the first axis that shares out evenly."""
        shape = arrays[0].shape
        count = max(1, min(self._threads, math.prod(shape) // _SHARE))
        even = (axis for axis, n in enumerate(shape) if n % count == 0 or n >= 16 * count)
        axis = next(even, shape.index(max(shape)))

        def share(number: int) -> None:
            part = slice(shape[axis] * number // count, shape[axis] * (number + 1) // count)
            function(*(array[(slice(None),) * axis + (part,)] for array in arrays))

        others = [self._pool.submit(share, number) for number in range(1, count)]
        share(0)
        for other in others:
            other.result()


def _power(spectrum: NDArray[Any], power: NDArray[Any]) -> None:
    squares = np.empty(2 * min(_CACHED, len(power)), power.dtype)
    for start in range(0, len(power), _CACHED):
        parts = spectrum[start : start + _CACHED].view(power.dtype)
        done = np.square(parts, out=squares[: len(parts)])
        np.add(done[::2], done[1::2], out=power[start : start + _CACHED])
