"""The CPU and its memory, and the `host` entry that stands for it where it has no OpenCL driver."""

import contextlib
import os
import platform
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import psutil

from clbench.opencl.devices.info import DeviceInfo

_PLATFORM = "host"
_CPUS = Path("/sys/devices/system/cpu")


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


def affinity() -> list[int]:
    allowed = getattr(os, "sched_getaffinity", None)
    return sorted(allowed(0) if allowed else range(os.cpu_count() or 1))


def usable_cores() -> int:
    return len(affinity())


def cpu_state(root: Path = _CPUS) -> dict[str, object]:
    """The settings of the cores that this process may use. None is what Linux does not tell."""
    runs = [[*run] for _, run in groupby(enumerate(affinity()), lambda pair: pair[1] - pair[0])]
    ranges = (f"{run[0][1]}-{run[-1][1]}" if run[1:] else str(run[0][1]) for run in runs)
    governors = {_read(path) for path in _of_usable_cores(root, "cpufreq/scaling_governor")}
    limits = [_read(path) for path in _of_usable_cores(root, "cpufreq/scaling_max_freq")]
    return {
        "cpu_affinity": ",".join(ranges),
        "cpu_governor": ",".join(sorted(filter(None, governors))) or None,
        "cpu_top_clock_mhz": max((int(khz) // 1000 for khz in limits if khz), default=None),
    }


def cache_bytes(root: Path = _CPUS) -> int:
    """All the caches of the cores that this process may use, or 0 where Linux does not tell."""
    sizes = {
        (folder.name, _read(folder / "shared_cpu_list")): _read(folder / "size")
        for folder in _of_usable_cores(root, "cache/index*")
    }
    return sum(1024 * int(size.removesuffix("K")) for size in sizes.values() if size)


def _of_usable_cores(root: Path, pattern: str) -> list[Path]:
    return [path for core in affinity() for path in (root / f"cpu{core}").glob(pattern)]


def _read(path: Path) -> str:
    try:
        return path.read_text().strip()
    except OSError:
        return ""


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
