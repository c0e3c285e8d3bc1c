"""A face of a 2D or 3D array, to or from pinned memory: by a rectangular copy, or packed first."""

import numpy as np
import pyopencl as cl

from clbench.base.errors import UnsupportedError
from clbench.benchmarks.ops.pattern import random_values
from clbench.benchmarks.transfer.base import Transfer, check_arrived
from clbench.measure.workload import Errors
from clbench.opencl.arrays import region_copy
from clbench.opencl.arrays.region import region_of
from clbench.results.case import Case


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


class _RegionTransfer(Transfer):
    def allocate(self) -> None:
        self.index = face_of(self.case)
        self.region = region_of(self.case.shape, self.index)
        self.array = self.new_array(self.case.shape)
        self.packed = self.new_array(self.region.shape)
        self.host = self.packed.staging()
        self.bytes = self.packed.nbytes
        self.data = random_values(self.rng, self.case.shape, self.array.dtype)
        self.packs = self.case.param("method") == "pack"

    def copy_rectangle(self, *, upload: bool) -> None:
        host = self.host.buffers
        cl.wait_for_events(region_copy.copy_rectangle(self.array, self.region, host, upload=upload))

    def nothing(self) -> np.ndarray:
        return np.full(self.region.shape, complex(np.nan, np.nan), self.array.dtype)


class RegionDownload(_RegionTransfer):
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


class RegionUpload(_RegionTransfer):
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
