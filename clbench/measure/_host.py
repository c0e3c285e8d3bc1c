"""The `host` entry: the CPU, for backends that need no OpenCL where it has no OpenCL driver."""

import contextlib
import os
import platform
from collections.abc import Sequence
from pathlib import Path

import psutil

from clbench.opencl._info import DeviceInfo

_PLATFORM = "host"


def host_info(index: int = -1) -> DeviceInfo:
    memory = psutil.virtual_memory().total
    return DeviceInfo(
        index=index,
        name="host",
        kind="cpu",
        platform=_PLATFORM,
        vendor=processor_name(),
        driver="",
        opencl_version="",
        compute_units=usable_cores(),
        clock_mhz=0,
        global_memory=memory,
        local_memory=0,
        max_allocation=memory,
        cache_memory=0,
        max_work_group=0,
        vector_width=0,
        fp64=True,
        unified_memory=True,
        timer_resolution_ns=0,
    )


def is_host(info: DeviceInfo) -> bool:
    return info.platform == _PLATFORM


def with_host(devices: Sequence[DeviceInfo]) -> list[DeviceInfo]:
    """The devices, followed by the host entry unless one of them is a CPU."""
    if any(info.kind == "cpu" for info in devices):
        return list(devices)
    return [*devices, host_info(len(devices))]


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def processor_name() -> str:
    with contextlib.suppress(OSError), Path("/proc/cpuinfo").open(errors="replace") as lines:
        for line in lines:
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def free_memory(root: Path = Path("/")) -> int:
    """What can still be allocated, within the limits of a container or a batch job."""
    free: int = psutil.virtual_memory().available
    try:
        own = Path((root / "proc/self/cgroup").read_text().rpartition("0::/")[2].strip())
    except OSError:
        return free
    for group in (own, *own.parents):
        folder = root / "sys/fs/cgroup" / group
        with contextlib.suppress(OSError, ValueError, KeyError):  # no limit is written `max`
            limit = int((folder / "memory.max").read_text())
            used = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
            free = min(free, max(0, limit - int(used["anon"])))
    return free
