"""Large inputs that repeat a short random pattern, so the right answer is short too.

An error is the relative L2 error of the worst stretch of `_STRETCH` elements, so that one bad
element shows in an array of any length.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

from clbench.base.integers import ceil_div
from clbench.measure.harness import Errors
from clbench.opencl.arrays.array import DeviceArray, to_device
from clbench.opencl.arrays.layout import COMPLEX_DTYPES, LAYOUTS, REAL_DTYPES
from clbench.opencl.devices.launch import Launch, fitted_kernel
from clbench.opencl.devices.templates import render
from clbench.opencl.drivers.quirks import fill_buffer

_PRIMES = (16381, 16369, 16363, 16361)
_STRETCH = 1024
_GPU_GROUP = 64


def period_for(shape: Sequence[int]) -> int:
    """A prime that divides no axis, so that no two nearby rows are alike."""
    return next((p for p in _PRIMES if all(length % p for length in shape)), _PRIMES[0])


def random_values(rng: np.random.Generator, shape: Sequence[int], dtype: Any) -> NDArray[Any]:
    """Real or complex, with each part uniform in [-1, 1)."""
    dtype = np.dtype(dtype)
    real = np.finfo(dtype).dtype
    parts: NDArray[Any] = rng.random((*shape, dtype.itemsize // real.itemsize), real)
    parts *= 2
    parts -= 1
    return np.asarray(parts.view(dtype).reshape(shape))


def fill(array: DeviceArray, pattern: NDArray[Any]) -> None:
    values = to_device(array.device, pattern)
    _launch("fill", array, [values.buffers[0], np.uint32(pattern.size)]).wait()


def poison(array: DeviceArray) -> None:
    nan = REAL_DTYPES[array.precision].type(np.nan)
    for buffer, nbytes in zip(array.buffers, array.buffer_sizes, strict=True):
        fill_buffer(array.device.queue, buffer, nan, nbytes)


def device_error(
    array: DeviceArray, right: NDArray[Any], transposed: tuple[int, ...] = (1, 1)
) -> Errors:
    """`transposed` is the rows and columns of the input, if the array is to be its transpose."""
    device, dtype = array.device, COMPLEX_DTYPES[array.precision]
    high = right.astype(dtype)
    tables = [to_device(device, part) for part in (high, (right - high).astype(dtype))]
    sums = np.zeros((ceil_div(array.size, _STRETCH) + _GPU_GROUP, 2), REAL_DTYPES[array.precision])
    errors = to_device(device, sums)
    arguments = [*(table.buffers[0] for table in tables), np.uint32(right.size)]
    _launch("compare", array, [*arguments, *map(np.uint64, transposed), errors.buffers[0]])
    return _relative(errors.get(), right, array.size)


def host_error(array: NDArray[Any], right: NDArray[Any]) -> Errors:
    flat = array.reshape(-1)
    high = right.astype(array.dtype)
    low = (right - high).astype(array.dtype)
    worst = []
    for start in range(0, flat.size, right.size):
        part = flat[start : start + right.size]
        squares = np.abs(part - high[: part.size] - low[: part.size]) ** 2
        sums = np.add.reduceat(squares, np.arange(0, part.size, _STRETCH))
        worst.append((sums.max(), squares.max()))
    return _relative(np.array(worst), right, flat.size)


def _relative(squared_errors: NDArray[Any], right: NDArray[Any], size: int) -> Errors:
    """Each row of `squared_errors` is a stretch's sum, and its largest term."""
    stretch, element = squared_errors.max(axis=0) / np.mean(np.abs(right[:size]) ** 2)
    return Errors(float(np.sqrt(stretch / min(size, _STRETCH))), float(np.sqrt(element)))


def _launch(name: str, array: DeviceArray, arguments: Sequence[Any]) -> cl.Event:
    device = array.device
    source = render("ops/pattern.cl", precision=array.precision, stretch=_STRETCH)
    wanted = 1 if device.info.kind == "cpu" else _GPU_GROUP
    kernel, group = fitted_kernel(device, name, lambda _: source, wanted)
    layout = LAYOUTS.index(array.layout) if array.dtype.kind == "c" else len(LAYOUTS)
    first = [*array.pointers, np.int32(layout), np.uint64(array.size)]
    items = ceil_div(array.size, group * _STRETCH) * group
    return Launch(device, kernel, [*first, *arguments], (items,), (group,))()
