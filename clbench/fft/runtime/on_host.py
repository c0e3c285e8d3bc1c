"""Carry out a request on NumPy arrays, by way of the default device."""

import ctypes
import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

from clbench.base.errors import InputError
from clbench.fft.functions.request import Request
from clbench.fft.runtime.on_device import execute, runs_backwards
from clbench.opencl.arrays.array import DeviceArray
from clbench.opencl.arrays.host_memory import aligned_bytes
from clbench.opencl.arrays.strides import span
from clbench.opencl.devices.device import Device
from clbench.opencl.devices.select import open_device

_ALIGNMENT = 16  # of a complex number in double precision, which is all that the kernels need

default_device = cache(open_device)


def transformed(request: Request, x: NDArray[Any], out: NDArray[Any] | None) -> NDArray[Any]:
    if out is not None:
        _check_output(request, out)
    if runs_backwards(x.shape, x.strides) and (out is None or out.flags.f_contiguous):
        result = transformed(request.transposed(), x.T, None if out is None else out.T).T
        return result if out is None else out
    if out is not None and _can_receive(out, x):
        result = out
    else:
        nbytes = math.prod(request.out_shape) * request.out_dtype.itemsize
        result = aligned_bytes(nbytes).view(request.out_dtype).reshape(request.out_shape)
    if x.size:
        run(partial(execute, request), x[tuple(map(slice, request.read))], result)
    else:
        result.fill(0)
    if out is None or out is result:
        return result
    out[...] = result
    return out


def _check_output(request: Request, out: NDArray[Any]) -> None:
    shape, dtype = request.out_shape, request.out_dtype
    if (out.shape, out.dtype) != (shape, dtype):
        raise InputError(f"`out` is {out.shape} {out.dtype}, and the result is {shape} {dtype}")
    if not out.flags.writeable:
        raise InputError("`out` is read-only")


def _can_receive(out: NDArray[Any], x: NDArray[Any]) -> bool:
    is_aligned = out.ctypes.data % _ALIGNMENT == 0
    return out.flags.c_contiguous and is_aligned and not np.may_share_memory(out, x)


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
        copy = aligned_bytes(x.nbytes).view(x.dtype).reshape(x.shape)
        copy[...] = x
        return _lent(device, copy)
    start -= (x.ctypes.data + start * size) % _ALIGNMENT // size  # which stays within the page
    window = (ctypes.c_char * ((end - start) * size)).from_address(x.ctypes.data + start * size)
    window.owner = x  # type: ignore[attr-defined]
    how = cl.mem_flags.USE_HOST_PTR if shares else cl.mem_flags.COPY_HOST_PTR
    memory = device.allocate(len(window), how | cl.mem_flags.READ_ONLY, window)
    flat = DeviceArray(device, (end - start,), x.dtype, "interleaved", [memory])
    return flat.strided_view(x.shape, strides, -start)
