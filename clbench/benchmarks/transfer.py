"""The `transfer` benchmark: arrays and their faces between host and device, and within the device.

A transfer to or from the host blocks and is timed on the host clock, since a driver may do part
of it outside any event. Its bytes are counted once.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

from clbench.base.errors import UnsupportedError
from clbench.benchmarks.ops import pattern
from clbench.benchmarks.registry import CaseHarness, Footprint
from clbench.measure.harness import Errors, Harness, TimerName, WrongResultError
from clbench.measure.session import Session
from clbench.measure.settings import Settings
from clbench.opencl.arrays import region_copy
from clbench.opencl.arrays.array import DeviceArray
from clbench.opencl.arrays.host_memory import mapped_buffers
from clbench.opencl.arrays.layout import COMPLEX_DTYPES, REAL_DTYPES, buffer_sizes
from clbench.opencl.arrays.region import region_of
from clbench.opencl.devices.info import DeviceInfo
from clbench.results.case import Case

ZERO_COPY = "zero-copy: the host shares the device's memory, so no bytes move"


def footprint(case: Case, batch: int, info: DeviceInfo, settings: Settings) -> Footprint:
    if case.operation.startswith("region"):
        face_of(case)
    sizes = buffer_sizes(math.prod(case.shape), COMPLEX_DTYPES[case.precision], case.layout)
    arrays = 1 if case.operation in ("upload", "download", "unmap") else 2
    return Footprint(sum(sizes), arrays * sum(sizes), max(sizes), host=4 * sum(sizes))


def harness(case: Case, batch: int, session: Session) -> Harness:
    return _WORKLOADS[case.operation](case, batch, session)


class _Transfer(CaseHarness):
    timer: TimerName = "host"
    notes_launch_cost = False  # the latency of a small transfer is what is being measured

    def allocate(self) -> None:
        self.phases.update(alloc=None, plan=None, upload=None)  # they would time making the data
        self.array = self.like_case(self.case.shape)

    def like_case(self, shape: Sequence[int]) -> DeviceArray:
        return self.new_array(shape, COMPLEX_DTYPES[self.case.precision], self.case.layout)


def check_arrived(arrived: Sequence[NDArray[Any]], sent: Sequence[NDArray[Any]]) -> Errors:
    """An error of 0 if every bit is the same. Anything else is wrong, whatever the tolerance."""
    for got, wanted in zip(arrived, sent, strict=True):
        differing = np.count_nonzero(got.view(np.uint32) != wanted.view(np.uint32))
        if differing:
            raise WrongResultError(
                f"{differing:,} of {wanted.nbytes // 4:,} 32-bit words differ from what was sent"
            )
    return Errors()


class _Whole(_Transfer):
    """`sent` is what each buffer of the array holds, the blocked layout's padding included."""

    def allocate(self) -> None:
        super().allocate()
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
        self._source = self.like_case(self.case.shape)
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
        self._source = self.like_case(self.case.shape)
        self.send(self._source)
        self.bytes = self.resident_bytes = 2 * self.array.nbytes

    def execute(self) -> None:
        self.array.copy_from(self._source)


def face_of(case: Case) -> tuple[slice, ...]:
    """The `halo` layers along the axis `face` that lie just inside a halo of that depth."""
    axis, depth = int(case.param("face")), int(case.param("halo", "1"))
    if len(case.shape) < 2:
        raise UnsupportedError("a face needs a shape of several axes")
    if axis >= len(case.shape) or depth > case.shape[axis]:
        raise UnsupportedError(f"{case.shape_text} has no {depth} layers along axis {axis}")
    start = min(depth, case.shape[axis] - depth)
    index = (*[slice(None)] * axis, slice(start, start + depth))
    reason = region_copy.why_no_rectangle(case.layout, region_of(case.shape, index))
    if reason and case.param("method") == "rect":
        raise UnsupportedError(reason)
    return index


class _RegionTransfer(_Transfer):
    """A face, to or from pinned memory: by a rectangular copy, or packed first."""

    def allocate(self) -> None:
        self.index = face_of(self.case)
        self.region = region_of(self.case.shape, self.index)
        super().allocate()
        self.packed = self.like_case(self.region.shape)
        self.host = self.packed.staging()
        self.bytes = self.packed.nbytes
        self.data = pattern.random_values(self.rng, self.case.shape, self.array.dtype)
        self.packs = self.case.param("method") == "pack"

    def copy_rectangle(self, *, upload: bool) -> None:
        host = self.host.buffers
        cl.wait_for_events(region_copy.copy_rectangle(self.array, self.region, host, upload=upload))

    def nothing(self) -> np.ndarray:
        return np.full(self.region.shape, complex(np.nan, np.nan), self.array.dtype)


class _RegionDownload(_RegionTransfer):
    def plan(self) -> None:
        self.array.set(self.data)
        if self.packs:
            self._pack = region_copy.pack(self.array, self.region, self.packed)

    def poison(self) -> None:
        self.host.set(self.nothing())
        self.host.upload()

    def execute(self) -> None:
        if self.packs:
            self._pack()
            self.host.download()
        else:
            self.copy_rectangle(upload=False)

    def error(self) -> Errors:
        return check_arrived([self.host.get()], [np.ascontiguousarray(self.data[self.index])])


class _RegionUpload(_RegionTransfer):
    def plan(self) -> None:
        self.host.set(self.data[self.index])
        if self.packs:
            self._unpack = region_copy.unpack(self.array, self.region, self.packed)

    def poison(self) -> None:
        spoiled = self.data.copy()
        spoiled[self.index] = self.nothing()
        self.array.set(spoiled)
        self.packed.set(self.nothing())

    def execute(self) -> None:
        if self.packs:
            self.host.upload(blocking=False)
            self._unpack().wait()
        else:
            self.copy_rectangle(upload=True)

    def error(self) -> Errors:
        """The rest of the array must be untouched, too."""
        return check_arrived([self.array.get()], [self.data])


_WORKLOADS: dict[str, type[CaseHarness]] = {
    "upload": _Upload,
    "download": _Download,
    "map": _Map,
    "unmap": _Unmap,
    "copy": _Copy,
    "region-upload": _RegionUpload,
    "region-download": _RegionDownload,
}
