"""What a device can do beyond the standard. Nothing is relied on before a test kernel has shown it.

`CLBENCH_PORTABLE=1` turns all of it off.
"""

import os
from dataclasses import dataclass, replace
from typing import cast
from weakref import WeakKeyDictionary

import numpy as np
import pyopencl as cl

from clbench.base.errors import DeviceError
from clbench.opencl.devices.device import Device
from clbench.opencl.devices.templates import render
from clbench.opencl.drivers import nvidia
from clbench.opencl.drivers.quirks import may_call_linux, survives_clang_builtins

LEAST_SHARED_CACHE = 32 * 2**20  # the tiles under way fill a smaller one, so it keeps nothing
_SIMD_WIDTHS = (8, 64)  # of real GPUs; a CPU's driver may prefer any multiple
_GROUPS, _GROUP_SIZE = 512, 64


@dataclass(frozen=True)
class Abilities:
    local_memory: int
    registers: int = 0
    shared_cache: int = 0
    ptx: bool = False
    clang_builtins: bool = False
    system_calls: bool = False
    discards: bool = False


_known: WeakKeyDictionary[Device, Abilities] = WeakKeyDictionary()


def is_portable() -> bool:
    return os.environ.get("CLBENCH_PORTABLE", "0") not in ("", "0")


def abilities(device: Device) -> Abilities:
    standard = Abilities(device.info.local_memory)
    if is_portable():
        return standard
    if device not in _known:
        probe = _nvidia if nvidia.is_nvidia(device.queue.device) else _other
        _known[device] = probe(device, standard)
    return _known[device]


def _other(device: Device, standard: Abilities) -> Abilities:
    if not survives_clang_builtins(device.queue.device):
        return standard
    can_call = may_call_linux(device.queue.device)
    if can_call and works(device, clang_builtins=True, system_calls=True):
        return replace(standard, clang_builtins=True, system_calls=True)
    return replace(standard, clang_builtins=works(device, clang_builtins=True))


def _nvidia(device: Device, standard: Abilities) -> Abilities:
    card = device.queue.device
    found = replace(standard, registers=card.registers_per_block_nv)
    if not (local := nvidia.local_bytes(card)):
        return found
    fuses = (cache := device.info.cache_memory) >= LEAST_SHARED_CACHE
    all_work = works(device, local_bytes=local, ptx=True, discards=fuses)  # saves two builds
    if all_work or works(device, local_bytes=local):
        found = replace(found, local_memory=local)
    if all_work or works(device, ptx=True):
        found = replace(found, ptx=True)
        if fuses:
            discards = all_work or works(device, discards=True)
            found = replace(found, shared_cache=cache, discards=discards)
    return found


def works(device: Device, *, local_bytes: int = 1024, **uses: bool) -> bool:
    """Whether a kernel that uses these `Abilities` builds, runs and gives the right sums."""
    words = local_bytes // 4
    source = render("probe.cl", words=words, uses=Abilities(local_bytes, **uses))
    group_size = 1 if device.info.kind == "cpu" else _GROUP_SIZE
    sums = np.zeros((_GROUPS, group_size), np.uint32)
    try:
        kernel = cl.Kernel(device.build(source), "probe")
        buffer = device.allocate(sums.nbytes)
        kernel.set_args(buffer)
        cl.enqueue_nd_range_kernel(device.queue, kernel, (sums.size,), (group_size,))
        cl.enqueue_copy(device.queue, sums, buffer)
    except (cl.Error, DeviceError):
        return False
    return bool((sums.sum(1) == words * np.arange(_GROUPS) + words * (words - 1) // 2).all())


def simd_width(device: Device) -> int:
    """The work-items that run in step. OpenCL tells that only of a kernel."""
    if nvidia.is_nvidia(device.queue.device):
        return int(device.queue.device.warp_size_nv)
    source = render("probe.cl", words=256, uses=Abilities(1024))
    query = cl.kernel_work_group_info.PREFERRED_WORK_GROUP_SIZE_MULTIPLE
    kernel = cl.Kernel(device.build(source), "probe")
    multiple = cast(int, kernel.get_work_group_info(query, device.queue.device))
    return int(np.clip(multiple, *_SIMD_WIDTHS))


def register_options(cap: int) -> list[str]:
    """Build options that hold a work-item to `cap` registers. Only NVIDIA's targets set one."""
    return [f"-cl-nv-maxrregcount={cap}"] if cap else []


def spilled_bytes(kernel: cl.Kernel, device: cl.Device) -> int:
    """What a work-item keeps in memory for lack of registers."""
    return int(kernel.get_work_group_info(cl.kernel_work_group_info.PRIVATE_MEM_SIZE, device))


def kernel_limits(kernel: cl.Kernel, device: cl.Device) -> tuple[int, int]:
    """The largest work-group of a built kernel, and the local memory that it takes."""
    if nvidia.is_nvidia(device):  # it answers 256 for any kernel, though larger groups run
        return device.max_work_group_size, 0
    query = cl.kernel_work_group_info
    group = kernel.get_work_group_info(query.WORK_GROUP_SIZE, device)
    return group, kernel.get_work_group_info(query.LOCAL_MEM_SIZE, device)
