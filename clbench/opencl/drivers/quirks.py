"""Where drivers depart from the standard, and what to do about each."""

import ctypes
import mmap
import re
import shutil
import sys
from platform import machine
from typing import Any

import numpy as np
import pyopencl as cl

from clbench.opencl.drivers import bundled_pocl, intel_runtime

POCL = "Portable Computing Language"
_POCL_CPU = POCL, cl.device_type.CPU
_INTEL_CPU = intel_runtime.PLATFORM_NAME, cl.device_type.CPU
_LLVMPIPE = "rusticl", cl.device_type.CPU
_LONGEST_FILL = 2**30
_HUGE_BYTES = 4 * 2**20  # the least that is worth huge pages


def _driver(device: cl.Device) -> tuple[str, Any]:
    return device.platform.name.strip(), device.type & ~cl.device_type.DEFAULT


def survives_clang_builtins(device: cl.Device) -> bool:
    """Whether they are safe to try. Rusticl ends the process at a prefetch, which SPIR-V lacks."""
    return _driver(device) in (_POCL_CPU, _INTEL_CPU)


def may_call_linux(device: cl.Device) -> bool:
    """Whether a kernel might make a system call. Intel's runtime takes no inline assembly."""
    return _driver(device) == _POCL_CPU and (sys.platform, machine()) == ("linux", "x86_64")


def loses_values_at_barriers(device: cl.Device) -> bool:
    """Across a barrier, Intel's CPU runtime gives all work-items one copy of a negated float.

    PoCL from 7.0 on may repeat a load after the barrier, when the memory holds something else.
    """
    if _driver(device) == _POCL_CPU:
        return not re.match(r"[0-6]\.", device.driver_version)
    return _driver(device) == _INTEL_CPU


def cuts_loops_short(device: cl.Device) -> bool:
    """Mesa's llvmpipe silently leaves every loop once a work-item has made 65535 turns in all."""
    return _driver(device) == _LLVMPIPE


def repair_advice(device: cl.Device) -> str:
    """What to do about a driver that cannot build and run a kernel."""
    platform = _driver(device)[0]
    if platform == POCL and not shutil.which("ld"):
        return "PoCL links its kernels with `ld`: install that (`apt-get install binutils`)"
    if bundled_pocl.is_bundled(device):
        return "Install a newer driver (`apt-get install pocl-opencl-icd`, or the `intel` extra)"
    return f"Update or reinstall its driver ({platform} {device.driver_version.strip()})"


def has_unified_memory(device: cl.Device) -> bool:
    """OpenCL 2.0 deprecated this query, and some drivers refuse it."""
    try:
        return bool(device.host_unified_memory)
    except cl.Error:
        return bool(device.type & cl.device_type.CPU)


def fill_buffer(queue: cl.CommandQueue, buffer: cl.Buffer, pattern: Any, nbytes: int) -> None:
    """In pieces, as some of NVIDIA's drivers get a fill of 2 GiB or more wrong (pyopencl#395)."""
    for offset in range(0, nbytes, _LONGEST_FILL):
        cl.enqueue_fill_buffer(queue, buffer, pattern, offset, min(_LONGEST_FILL, nbytes - offset))


def request_huge_pages(buffer: cl.Buffer, device: cl.Device) -> None:
    """For a CPU's large buffer, as NumPy does for the host libraries' arrays.

    Many Linux systems grant them only on request, and with them first use is several times quicker.
    """
    if sys.platform != "linux" or not hasattr(mmap, "MADV_HUGEPAGE") or buffer.size < _HUGE_BYTES:
        return
    queue = cl.CommandQueue(buffer.context, device)  # so that no queued work is waited for
    mapping: Any = cl.enqueue_map_buffer(
        queue, buffer, cl.map_flags.READ, 0, (buffer.size,), np.dtype(np.uint8)
    )
    memory = mapping[0]
    skipped = -memory.ctypes.data % mmap.PAGESIZE
    start, length = memory.ctypes.data + skipped, buffer.size - skipped
    ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(length), mmap.MADV_HUGEPAGE)
    memory.base.release(queue).wait()
