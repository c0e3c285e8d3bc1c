"""Run a problem on NumPy arrays, by way of the default device."""

import ctypes
import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

from clbench.fft.model.transforms import Transform
from clbench.fft.runtime.on_device import execute, transposed
from clbench.opencl.arrays.array import DeviceArray
from clbench.opencl.arrays.host_memory import aligned_bytes
from clbench.opencl.arrays.strides import Shape, runs_backwards, span
from clbench.opencl.devices.device import Device
from clbench.opencl.devices.select import open_device

_ALIGNMENT = 16  # of a complex number in double precision, which is all that the kernels need

default_device = cache(open_device)


def transformed(problem: Transform, x: NDArray[Any], out: NDArray[Any]) -> None:
    is_aligned = out.ctypes.data % _ALIGNMENT == 0
    if runs_backwards(x.shape, x.strides) and out.flags.f_contiguous:
        transformed(transposed(problem), x.T, out.T)
    elif not x.size:
        out.fill(0)
    elif out.flags.c_contiguous and is_aligned and not np.may_share_memory(out, x):
        run(partial(execute, problem), x[tuple(map(slice, problem.src.shape))], out)
    else:
        transformed(problem, x, result := aligned_array(out.shape, out.dtype))
        out[...] = result


def aligned_array(shape: Shape, dtype: np.dtype[Any]) -> NDArray[Any]:
    return aligned_bytes(math.prod(shape) * dtype.itemsize).view(dtype).reshape(shape)


def run(
    work: Callable[[DeviceArray, DeviceArray], object], x: NDArray[Any], result: NDArray[Any]
) -> None:
    device = default_device()
    source = _lent(device, x)
    if device.info.kind == "cpu":
        memory = device.allocate(result.nbytes, cl.mem_flags.USE_HOST_PTR, result)
    else:
        memory = device.allocate(result.nbytes)
    try:
        work(source, DeviceArray(device, result.shape, result.dtype, "interleaved", [memory]))
        cl.enqueue_copy(device.queue, result, memory)  # a driver skips this where they are one
    except BaseException:
        device.queue.finish()  # the kernels must not outlive the caller's arrays
        raise


def _lent(device: Device, x: NDArray[Any]) -> DeviceArray:
    """The array's own memory on a CPU, and a copy on any other device."""
    size, shares = x.itemsize, device.info.kind == "cpu"
    is_aligned = not any(n % size for n in (x.ctypes.data, *x.strides))
    strides = tuple(stride // size for stride in x.strides)
    start, end = span(x.shape, strides, 0)
    if not is_aligned or (end - start > x.size and not shares):
        copy = aligned_array(x.shape, x.dtype)
        copy[...] = x
        return _lent(device, copy)
    start -= (x.ctypes.data + start * size) % _ALIGNMENT // size  # which stays within the page
    stretch = (ctypes.c_char * ((end - start) * size)).from_address(x.ctypes.data + start * size)
    stretch.owner = x  # type: ignore[attr-defined]
    how = cl.mem_flags.USE_HOST_PTR if shares else cl.mem_flags.COPY_HOST_PTR
    memory = device.allocate(len(stretch), how | cl.mem_flags.READ_ONLY, stretch)
    flat = DeviceArray(device, (end - start,), x.dtype, "interleaved", [memory])
    return flat.strided_view(x.shape, strides, -start)
