"""Two calls that pyopencl lacks, made through the ICD loader that pyopencl itself uses.

Only the loader can find a driver's functions: from `cl_khr_icd` 2.0 on, the table that starts an
OpenCL object may hold nothing but a tag.
"""

import ctypes
import sys
import uuid
from collections.abc import Callable
from ctypes import c_size_t, c_void_p
from functools import partial
from importlib import import_module

import pyopencl as cl

_CL_DEVICE_UUID_KHR = 0x106A
# Except on Windows, the search for a symbol includes the libraries that a module links.
_LOADER = ctypes.CDLL(
    "OpenCL.dll" if sys.platform == "win32" else import_module("pyopencl._cl").__file__
)


def device_uuid(device: cl.Device) -> str:
    """Empty if the driver does not tell."""
    if "cl_khr_device_uuid" not in device.extensions.split():
        return ""
    found, handle = ctypes.create_string_buffer(16), c_void_p(device.int_ptr)
    failed = _LOADER.clGetDeviceInfo(handle, _CL_DEVICE_UUID_KHR, c_size_t(len(found)), found, None)
    return "" if failed or not any(found.raw) else str(uuid.UUID(bytes=found.raw))


def eventless_launch(
    queue: cl.CommandQueue, kernel: cl.Kernel, items: int, group: int
) -> Callable[[], int]:
    """Enqueues the kernel with no event, or returns an error code. Keep both objects alive.

    An event costs NVIDIA's cards more time than a small transform does.
    """
    handles = c_void_p(queue.int_ptr), c_void_p(kernel.int_ptr)
    sizes = (ctypes.byref(c_size_t(size)) for size in (items, group))
    return partial(_LOADER.clEnqueueNDRangeKernel, *handles, 1, None, *sizes, 0, None, None)
