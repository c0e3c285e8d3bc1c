"""An array, or a region of it, with the pinned host memory through which it meets MPI."""

from collections.abc import Iterator
from typing import Any

from numpy.typing import NDArray

from clbench.opencl import _region_copy
from clbench.opencl._array import DeviceArray, empty
from clbench.opencl._region import Index, region_of

# Before version 4, MPI counts in 32-bit integers.
_LONGEST_MESSAGE = 2**30


class Port:
    def __init__(self, array: DeviceArray, index: Index | None = None) -> None:
        self.dense = array
        self._pack = self._unpack = None
        if index is not None:
            region = region_of(array.shape, index)
            self.dense = empty(array.device, region.shape, array.dtype, array.layout)
            self._pack = _region_copy.pack(array, region, self.dense)
            self._unpack = _region_copy.unpack(array, region, self.dense)
        self.staging = self.dense.staging()

    def download(self) -> None:
        if self._pack:
            self._pack()
        self.staging.download()

    def upload(self) -> None:
        self.staging.upload(blocking=self._unpack is None)
        if self._unpack:
            self._unpack().wait()

    def messages(self) -> Iterator[NDArray[Any]]:
        """The host memory, in pieces that any MPI can send."""
        for buffer in self.staging.buffers:
            step = _LONGEST_MESSAGE // buffer.itemsize
            for start in range(0, buffer.size, step):
                yield buffer[start : start + step]
