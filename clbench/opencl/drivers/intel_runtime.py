"""Intel's CPU runtime, from the `intel` extra.

The wheel's `.icd` file names a path on the machine that built it, and the ICD loader reads its
settings only once, perhaps before clbench is imported. So the runtime is asked for its platform
as the loader would ask it. Later calls find it through the dispatch table in each of its objects.
"""

import ctypes
import importlib.metadata
import logging
from functools import cache

import pyopencl as cl

PLATFORM_NAME = "Intel(R) OpenCL"  # its GPU drivers add a word

_GetPlatformIDs = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_uint, ctypes.c_void_p, ctypes.c_void_p)


@cache
def platforms() -> list[cl.Platform]:
    """Its one platform, or none without the extra."""
    files = [
        file
        for distribution in importlib.metadata.distributions(name="intel-opencl-rt")
        for file in distribution.files or ()
        if file.name == "libintelocl.so"
    ]
    if not files:
        return []
    try:
        return [_load(str(files[0].locate()))]
    except OSError as error:
        logging.getLogger("clbench").warning(
            "warning: Intel's CPU runtime cannot be loaded (%s): reinstall the `intel` extra", error
        )
        return []


def _load(path: str) -> cl.Platform:
    address_of = ctypes.CDLL(path).clGetExtensionFunctionAddress
    address_of.restype = ctypes.c_void_p
    get_platforms = _GetPlatformIDs(address_of(b"clIcdGetPlatformIDsKHR"))
    platform = ctypes.c_void_p()
    status = get_platforms(1, ctypes.byref(platform), None)
    if status or not platform.value:
        raise OSError(f"it offers no platform, with status {status}")
    return cl.Platform.from_int_ptr(platform.value)
