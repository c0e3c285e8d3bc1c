"""Two calls that pyopencl lacks, made through the table that starts every OpenCL object.

`cl_khr_icd` fixes that table. Apple's OpenCL has none.
"""

import ctypes
import uuid
from collections.abc import Callable
from ctypes import c_int, c_size_t, c_uint, c_void_p
from functools import partial

import pyopencl as cl

_CL_DEVICE_UUID_KHR = 0x106A
# Each function's place in `cl_icd_dispatch`.
_GET_DEVICE_INFO, _ENQUEUE_ND_RANGE_KERNEL = 3, 59


def _function(device: cl.Device, place: int) -> Callable[..., int]:
    """It converts nothing, so pointers and sizes must come as ctypes objects."""
    table = ctypes.cast(device.int_ptr, ctypes.POINTER(ctypes.POINTER(c_void_p)))[0]
    return ctypes.CFUNCTYPE(c_int)(table[place])


def device_uuid(device: cl.Device) -> uuid.UUID | None:
    if "cl_khr_device_uuid" not in device.extensions.split():
        return None
    found, get_info = ctypes.create_string_buffer(16), _function(device, _GET_DEVICE_INFO)
    query = c_uint(_CL_DEVICE_UUID_KHR)
    failed = get_info(c_void_p(device.int_ptr), query, c_size_t(len(found)), found, None)
    return None if failed else uuid.UUID(bytes=found.raw)


def eventless_launch(
    queue: cl.CommandQueue, kernel: cl.Kernel, items: int, group: int
) -> Callable[[], int]:
    """Enqueues the kernel with no event, or returns an error code. Keep both objects alive.

    An event costs NVIDIA's cards more time than a small transform does.
    """
    if "cl_khr_icd" not in queue.device.platform.extensions.split():
        return lambda: cl.status_code.INVALID_OPERATION
    handles = c_void_p(queue.int_ptr), c_void_p(kernel.int_ptr)
    sizes = (ctypes.byref(c_size_t(size)) for size in (items, group))
    enqueue = _function(queue.device, _ENQUEUE_ND_RANGE_KERNEL)
    return partial(enqueue, *handles, 1, None, *sizes, 0, None, None)
