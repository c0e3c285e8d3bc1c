"""The `transfer` benchmark: whole arrays between host and device, and within the device.

A transfer to or from the host blocks and is timed on the host clock, since a driver may do part
of it outside any event. Its bytes are counted once.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

from clbench.benchmarks.ops import pattern
from clbench.benchmarks.registry import Footprint
from clbench.benchmarks.transfer import region
from clbench.benchmarks.transfer.base import Transfer, check_arrived
from clbench.measure.session import Session
from clbench.measure.settings import Settings
from clbench.measure.workload import Errors, Workload
from clbench.opencl.arrays.array import DeviceArray
from clbench.opencl.arrays.host_memory import mapped_buffers
from clbench.opencl.arrays.layout import COMPLEX_DTYPES, REAL_DTYPES, buffer_sizes
from clbench.opencl.devices.info import DeviceInfo
from clbench.results.case import Case

ZERO_COPY = "zero-copy: the host shares the device's memory, so no bytes move"


def footprint(case: Case, batch: int, info: DeviceInfo, settings: Settings) -> Footprint:
    if case.operation.startswith("region"):
        region.face_of(case)
    sizes = buffer_sizes(math.prod(case.shape), COMPLEX_DTYPES[case.precision], case.layout)
    arrays = 1 if case.operation in ("upload", "download", "unmap") else 2
    return Footprint(sum(sizes), arrays * sum(sizes), max(sizes), host=4 * sum(sizes))


def workload(case: Case, batch: int, session: Session) -> Workload:
    return _WORKLOADS[case.operation](case, session)


class _Whole(Transfer):
    """`sent` is what each buffer of the array holds, the blocked layout's padding included."""

    def allocate(self) -> None:
        self.array = self.new_array(self.case.shape)
        self.bytes = self.array.nbytes
        if self.session.info.kind == "cpu":
            self.resident_bytes = 2 * self.array.nbytes
        real = REAL_DTYPES[self.case.precision]
        period = [pattern.period_for(())]
        self.sent: list[NDArray[Any]] = [
            np.resize(pattern.random_values(self.rng, period, real), nbytes // real.itemsize)
            for nbytes in self.array.buffer_sizes
        ]

    def send(self, array: DeviceArray) -> None:
        array.transfer_buffers(array.buffers, self.sent, blocking=True)

    def poison(self) -> None:
        pattern.poison(self.array)

    def error(self) -> Errors:
        return check_arrived(self.array.download_buffers(), self.sent)


class _Upload(_Whole):
    def upload(self) -> None:
        self._host = self.array.staging(pinned=self.case.param("memory") == "pinned")
        for buffer, content in zip(self._host.buffers, self.sent, strict=True):
            buffer[:] = content

    def execute(self) -> None:
        self._host.upload()


class _Download(_Whole):
    def upload(self) -> None:
        self._host = self.array.staging(pinned=self.case.param("memory") == "pinned")
        self.send(self.array)

    def poison(self) -> None:
        for buffer in self._host.buffers:
            buffer.fill(np.nan)

    def execute(self) -> None:
        self._host.download()

    def error(self) -> Errors:
        return check_arrived(self._host.buffers, self.sent)


class _Mapping(_Whole):
    def plan(self) -> None:
        if self.session.info.unified_memory:
            self.notes.append(ZERO_COPY)
            self.bytes = self.resident_bytes = None


class _Map(_Mapping):
    """Map for reading, which brings the data to the host, and unmap."""

    def upload(self) -> None:
        self._source = self.new_array(self.case.shape)
        self.send(self._source)
        # A driver may keep the host's copy while the array is unchanged, and then moves nothing.
        # So the device changes the array before each mapping.
        self.max_repeats = None if self.session.info.unified_memory else 1
        self.restore()

    def restore(self) -> None:
        self.array.copy_from(self._source)

    def poison(self) -> None:
        """The mapped memory is the driver's, so it is spoiled through a mapping."""
        with mapped_buffers(self.array, cl.map_flags.WRITE_INVALIDATE_REGION) as contents:
            for content in contents:
                content.fill(np.nan)
        self.restore()

    def execute(self) -> None:
        with mapped_buffers(self.array, cl.map_flags.READ):
            pass
        self.session.finish()

    def error(self) -> Errors:
        with mapped_buffers(self.array, cl.map_flags.READ) as contents:
            return check_arrived(contents, self.sent)


class _Unmap(_Mapping):
    """Map for writing, which moves nothing, and unmap, which takes the data to the device."""

    def poison(self) -> None:
        super().poison()
        self._unwritten = True

    def execute(self) -> None:
        with mapped_buffers(self.array, cl.map_flags.WRITE_INVALIDATE_REGION) as contents:
            if self._unwritten:  # filling the memory is the user's work, so no sample includes it
                for content, values in zip(contents, self.sent, strict=True):
                    content[:] = values
                self._unwritten = False
        self.session.finish()


class _Copy(_Whole):
    """The driver's own copy, counted as a read and a write, like the peak."""

    timer = "opencl"

    def upload(self) -> None:
        self._source = self.new_array(self.case.shape)
        self.send(self._source)
        self.bytes = self.resident_bytes = 2 * self.array.nbytes

    def execute(self) -> None:
        self.array.copy_from(self._source)


_WORKLOADS: dict[str, Callable[[Case, Session], Workload]] = {
    "upload": _Upload,
    "download": _Download,
    "map": _Map,
    "unmap": _Unmap,
    "copy": _Copy,
    "region-upload": region.RegionUpload,
    "region-download": region.RegionDownload,
}
