"""The benchmarks by name, and what a case needs. Nothing here opens a device."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Protocol, cast

from clbench.base.errors import UnsupportedError
from clbench.base.units import format_bytes
from clbench.measure.flush import flush_bytes
from clbench.measure.host import free_memory
from clbench.measure.session import Session
from clbench.measure.settings import Settings
from clbench.measure.workload import Workload
from clbench.opencl.devices.info import DeviceInfo
from clbench.results.case import Case

_MODULES = {
    **dict.fromkeys(("fft", "convolve", "spectrum"), "clbench.benchmarks.fft.benchmark"),
    "ops": "clbench.benchmarks.ops.benchmark",
    "transfer": "clbench.benchmarks.transfer.benchmark",
    "peak": "clbench.benchmarks.peak",
    "kernel": "clbench.benchmarks.kernel.benchmark",
}

# An automatic batch leaves the rest for drivers, other programs and what estimates miss.
_AUTOMATIC_SHARE = 0.8


@dataclass(frozen=True)
class Footprint:
    """The memory that a case takes, in bytes."""

    input: int  # what an automatic batch grows until it fills the working set
    device: int = 0  # in all, with temporaries
    largest: int = 0  # the largest OpenCL buffer
    host: int = 0
    automatic_batch: int | None = None  # where bytes are not what decides it


class Benchmark(Protocol):
    """A module of this package."""

    def footprint(self, case: Case, batch: int, info: DeviceInfo, settings: Settings) -> Footprint:
        """Raises `UnsupportedError` for a case that is known not to run."""

    def workload(self, case: Case, batch: int, session: Session) -> Workload: ...


@dataclass(frozen=True)
class Sizing:
    batch: int
    footprint: Footprint
    unsupported: str = ""  # the reason, if the case cannot run


def benchmark(name: str) -> Benchmark:
    return cast("Benchmark", import_module(_MODULES[name]))


def default_working_set(info: DeviceInfo) -> int:
    """Well past the last-level cache of each kind of device."""
    if info.kind == "cpu":
        return 64 * 2**20
    return (128 if info.unified_memory else 512) * 2**20


def size_up(case: Case, info: DeviceInfo, settings: Settings, batch: int | None = None) -> Sizing:
    """The batch to run (`batch`, else the case's, else automatic), its memory, and if it can."""
    batch = batch or case.batch
    module = benchmark(case.benchmark)
    free = free_memory()
    flush = flush_bytes(info) if settings.cold_cache else 0

    def footprint(count: int) -> Footprint:
        own = module.footprint(case, count, info, settings)
        if own.device:
            return replace(own, device=own.device + flush)
        return replace(own, host=own.host + flush)

    def too_many(count: int) -> bool:
        return bool(_shortage(footprint(count), info, free, _AUTOMATIC_SHARE))

    try:
        if batch is None:
            working_set = settings.working_set or default_working_set(info)
            one = footprint(1)
            batch = one.automatic_batch or max(1, working_set // max(1, one.input))
            if too_many(batch):
                batch = max(1, bisect_left(range(1, batch), True, key=too_many))
        needed = footprint(batch)
    except UnsupportedError as reason:
        return Sizing(batch or 1, Footprint(0), str(reason))
    if case.precision == "double" and needed.device and not info.fp64:
        return Sizing(batch, needed, f"{info.name} has no double precision")
    return Sizing(batch, needed, _shortage(needed, info, free))


def _shortage(needed: Footprint, info: DeviceInfo, free: int, share: float = 1.0) -> str:
    on_host = needed.host + (needed.device if info.unified_memory else 0)
    for what, wanted, available in (
        ("of device memory", needed.device, info.global_memory * share),
        ("in one buffer", needed.largest, info.max_allocation),
        ("of host memory", on_host, free * share),
    ):
        if wanted > available:
            return (
                f"needs {format_bytes(wanted)} {what} ({wanted:,} bytes), and "
                f"{format_bytes(available)} is available ({int(available):,} bytes)"
            )
    return ""
