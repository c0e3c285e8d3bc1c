"""The benchmarks by name, what a case needs, and all that a worker does: a case into a record."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, Protocol, cast

import numpy as np

from clbench.base.errors import UnsupportedError
from clbench.base.units import format_bytes
from clbench.measure.flush import flush_bytes
from clbench.measure.harness import Harness
from clbench.measure.host import free_memory
from clbench.measure.loop import measure
from clbench.measure.session import Session
from clbench.measure.settings import Settings
from clbench.opencl.arrays.array import DeviceArray, empty
from clbench.opencl.devices.device import Device
from clbench.opencl.devices.info import DeviceInfo
from clbench.results.case import Case
from clbench.results.record import Record

_MODULES = {
    **dict.fromkeys(("fft", "convolve", "spectrum"), "clbench.benchmarks.fft.benchmark"),
    "check": "clbench.benchmarks.fft.check",
    "distributed": "clbench.benchmarks.distributed.benchmark",  # its harness needs MPI
    "ops": "clbench.benchmarks.ops.benchmark",
    "transfer": "clbench.benchmarks.transfer",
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


class CaseHarness(Harness):
    """The base of a harness that makes its own device arrays."""

    def __init__(self, case: Case, batch: int, session: Session) -> None:
        super().__init__()
        self.case, self.batch, self.session = case, batch, session
        self.rng = np.random.default_rng(session.settings.seed)
        self.arrays: list[DeviceArray] = []  # released with the case

    def new_array(
        self, shape: Sequence[int], dtype: Any, layout: str = "interleaved"
    ) -> DeviceArray:
        self.arrays.append(empty(self.session.device, shape, dtype, layout))
        return self.arrays[-1]

    def release(self) -> None:
        for array in self.arrays:
            array.release()


class Benchmark(Protocol):
    """A module of this package. One that times nothing has `run` in place of `harness`."""

    def footprint(self, case: Case, batch: int, info: DeviceInfo, settings: Settings) -> Footprint:
        """Raises `UnsupportedError` for a case that is known not to run."""

    def harness(self, case: Case, batch: int, session: Session) -> Harness: ...


@dataclass(frozen=True)
class Sizing:
    batch: int
    footprint: Footprint
    unsupported: str = ""  # the reason, if the case cannot run


def benchmark(case: Case) -> Benchmark:
    name = "distributed" if case.benchmark == "fft" and case.param("ranks") else case.benchmark
    return cast("Benchmark", import_module(_MODULES[name]))


def default_working_set(info: DeviceInfo) -> int:
    """Well past the last-level cache of each kind of device."""
    if info.kind == "cpu":
        return 64 * 2**20
    return (128 if info.unified_memory else 512) * 2**20


def size_up(
    case: Case,
    info: DeviceInfo,
    settings: Settings,
    batch: int | None = None,
    sharing: tuple[int, int] = (1, 1),
) -> Sizing:
    """The batch to run (`batch`, else the case's, else automatic), its memory, and if it can.

    `sharing` counts the processes that need as much at the same time: on the device, and the host.
    """
    batch = batch or case.batch
    module = benchmark(case)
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
    together = replace(needed, device=needed.device * sharing[0], host=needed.host * sharing[1])
    if (shortage := _shortage(together, info, free)) and sharing[1] > 1:
        shortage += ", for all the ranks that share it"
    return Sizing(batch, needed, shortage)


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


class Bench:
    """Measures cases on one device, which is opened when a case first needs it."""

    def __init__(self, info: DeviceInfo, settings: Settings, device: Device | None = None) -> None:
        self.session = Session(info, settings, device)

    def run(self, case: Case, batch: int | None = None) -> Record:
        """A record that is `ok`, `wrong` or `unsupported`. Every other failure is raised."""
        session = self.session
        sizing = size_up(case, session.info, session.settings, batch)
        try:
            if sizing.unsupported:
                raise UnsupportedError(sizing.unsupported)
            module = benchmark(case)
            if run := getattr(module, "run", None):
                return cast("Record", run(case, sizing.batch, session))
            return measure(module.harness(case, sizing.batch, session), case, sizing.batch, session)
        except UnsupportedError as reason:
            return Record(case, "unsupported", message=str(reason))

    def check(self) -> None:
        """Raises if a case has left a context unusable."""
        for check in self.session.checks.values():
            check()
