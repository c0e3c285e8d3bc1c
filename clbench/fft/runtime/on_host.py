"""Run a problem on NumPy arrays, by way of the default device."""

import ctypes
import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

from clbench.fft.model.transforms import Transform
from clbench.fft.runtime import staging
from clbench.fft.runtime.host_pool import aligned_array
from clbench.fft.runtime.on_device import execute, transposed
from clbench.opencl.arrays.array import DeviceArray, pooled
from clbench.opencl.arrays.layout import ALIGNMENT
from clbench.opencl.arrays.strides import runs_backwards, span
from clbench.opencl.devices.device import Device
from clbench.opencl.devices.select import open_device

default_device = cache(open_device)


def transformed(problem: Transform, x: NDArray[Any], out: NDArray[Any]) -> None:
    if runs_backwards(x.shape, x.strides) and out.flags.f_contiguous:
        transformed(transposed(problem), x.T, out.T)
    elif not x.size:
        out.fill(0)
    elif not out.flags.c_contiguous or out.ctypes.data % ALIGNMENT or np.may_share_memory(out, x):
        transformed(problem, x, result := aligned_array(out.shape, out.dtype))
        out[...] = result
    elif 0 in problem.axes or len(x) == 1 or _fits(x, out):
        run(partial(execute, problem), x[tuple(map(slice, problem.src.shape))], out)
    else:
        for half in (slice(len(x) // 2), slice(len(x) // 2, None)):
            src, dst = (view.with_batch(len(x[half])) for view in (problem.src, problem.dst))
            part = replace(problem, shape=(len(x[half]), *problem.shape[1:]), src=src, dst=dst)
            transformed(part, x[half], out[half])


def _fits(x: NDArray[Any], out: NDArray[Any]) -> bool:
    """Whether the device has room for these, and for scratch of a few times their size."""
    info = default_device().info
    return max(x.nbytes, out.nbytes) <= min(info.max_allocation, info.global_memory // 8)


def run(
    work: Callable[[DeviceArray, DeviceArray], object], x: NDArray[Any], result: NDArray[Any]
) -> None:
    """A CPU works on the arrays' own memory, and any other device on copies."""
    device = default_device()
    src = _lent(device, x)
    if device.info.kind != "cpu":
        work(src, dst := pooled(device, result.shape, result.dtype, "interleaved"))
        if staging.pays(result.nbytes):
            staging.copy(device, dst.pointers[0], result.reshape(-1).view(np.uint8), uploads=False)
        else:
            cl.enqueue_copy(device.queue, result, dst.pointers[0])
        return
    memory = device.allocate(result.nbytes, cl.mem_flags.USE_HOST_PTR, result)
    try:
        work(src, DeviceArray(device, result.shape, result.dtype, "interleaved", [memory]))
        cl.enqueue_copy(device.queue, result, memory)  # a driver skips this where they are one
    except BaseException:
        device.queue.finish()  # the kernels must not outlive the caller's arrays
        raise


def _lent(device: Device, x: NDArray[Any]) -> DeviceArray:
    address, size, shares = x.ctypes.data, x.itemsize, device.info.kind == "cpu"
    is_aligned = math.gcd(address, *x.strides) % size == 0
    strides = tuple([stride // size for stride in x.strides])
    start, end = span(x.shape, strides, 0)
    if not is_aligned or (end - start > x.size and not shares):
        copy = aligned_array(x.shape, x.dtype)
        copy[...] = x
        return _lent(device, copy)
    if shares:
        start -= (address + start * size) % ALIGNMENT // size  # which stays within the page
    stretch = (ctypes.c_char * ((end - start) * size)).from_address(address + start * size)
    stretch.owner = x  # type: ignore[attr-defined]
    if shares or not staging.pays(len(stretch)):
        how = cl.mem_flags.USE_HOST_PTR if shares else cl.mem_flags.COPY_HOST_PTR
        memory = device.allocate(len(stretch), how | cl.mem_flags.READ_ONLY, stretch)
        flat = DeviceArray(device, (end - start,), x.dtype, "interleaved", [memory])
    else:
        flat = pooled(device, (end - start,), x.dtype, "interleaved")
        staging.copy(
            device, flat.pointers[0], np.frombuffer(memoryview(stretch), np.uint8), uploads=True
        )
    return flat.strided_view(x.shape, strides, -start)
