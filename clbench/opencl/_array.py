"""Arrays on the device, in any layout."""

import math
import operator
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import DTypeLike, NDArray

from clbench._errors import InputError, UnsupportedError
from clbench._fork import check_not_forked
from clbench.opencl import _layout, _region_copy
from clbench.opencl._device import Device
from clbench.opencl._host_memory import Staging, mapped_buffers, view_of
from clbench.opencl._region import Index, Region, region_of
from clbench.opencl._storage import HostData, Storage, shape_and_dtype

# A rectangular copy pays for each row. Past this many, packing with a kernel is quicker.
_MOST_ROWS_IN_A_COPY = 4096


class DeviceArray(Storage):
    """A C-ordered array on a device. Make one with `to_device` or `empty`.

    `buffers` holds its pyopencl buffers: two for a planar complex array, otherwise one.
    A real array is stored plainly; its `layout` is the one that its transform will have.
    """

    def __repr__(self) -> str:
        return f"<clbench.DeviceArray {self.shape} {self.dtype} {self.layout}>"

    def set(self, data: HostData, *, blocking: bool = True) -> cl.Event:
        """Refill from an array, or from `(real, imag)`, of the same shape and dtype.

        If not `blocking`, leave `data` unchanged until the returned event completes.
        """
        return self._transfer(self.buffers, self._pack(data), blocking)

    def get(self) -> NDArray[Any]:
        """The contents as a NumPy array."""
        return self._unpack(self._download())

    def get_planes(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """The real and the imaginary parts, as two NumPy arrays."""
        if self.dtype.kind != "c":
            raise InputError("a real array has no planes: use get()")
        real, imag = _layout.unpack(self._download(), self.size, self.layout)
        return real.reshape(self.shape), imag.reshape(self.shape)

    def get_region(self, index: Index) -> NDArray[Any]:
        """`get()[index]`, moving only that part. Write the index as `numpy.s_[:, 0, 2:5]`."""
        region = region_of(self.shape, index)
        if not self._copies_directly(region):
            packed = empty(self.device, region.shape, self.dtype, self.layout)
            _region_copy.pack(self, region, packed)()
            return packed.get()
        part = self._describing(region)
        contents = part._host_buffers()
        cl.wait_for_events(_region_copy.copy_rectangle(self, region, contents, upload=False))
        return part._unpack(contents)

    def set_region(self, index: Index, data: HostData) -> None:
        """Write the part that `index` selects, from an array or `(real, imag)` of its shape."""
        region = region_of(self.shape, index)
        contents = self._describing(region)._pack(data, "the region")
        if self._copies_directly(region):
            cl.wait_for_events(_region_copy.copy_rectangle(self, region, contents, upload=True))
        else:
            packed = empty(self.device, region.shape, self.dtype, self.layout)
            packed._transfer(packed.buffers, contents, blocking=True)
            _region_copy.unpack(self, region, packed)().wait()

    def staging(self, *, pinned: bool = True) -> Staging:
        """Host memory in this array's layout, for repeated transfers at full speed."""
        return Staging(self, pinned)

    @contextmanager
    def mapped(self) -> Iterator[HostData]:
        """On unified memory, a NumPy view of the array itself, valid inside the `with` block.

        A planar array gives `(real, imag)`, and a blocked one reals of shape `(blocks, 2, 32)`.
        Enqueue no work on the array inside the block.
        """
        if not self.device._info.unified_memory:
            raise UnsupportedError(
                f"{self.device.name} does not share memory with the host: use staging()"
            )
        with mapped_buffers(self, cl.map_flags.READ | cl.map_flags.WRITE) as contents:
            yield view_of(self, contents)

    def release(self) -> None:
        """Free the device memory now, without waiting for the garbage collector."""
        check_not_forked()
        self._transfers.clear()
        for buffer in self._buffers:
            buffer.release()
        self._buffers.clear()

    def _describing(self, region: Region) -> Storage:
        """An array with no buffers, to pack and unpack the region's data on the host."""
        return Storage(self.device, region.shape, self.dtype, self.layout, ())

    def _copies_directly(self, region: Region) -> bool:
        rectangle = region.rectangle()
        if rectangle is None or not (self._stored_as_numpy or self.layout == "planar"):
            return False
        return region.size // rectangle[0][0] <= _MOST_ROWS_IN_A_COPY


def as_shape(shape: int | Sequence[int]) -> tuple[int, ...]:
    """A checked tuple of positive Python integers."""
    try:
        given = shape if isinstance(shape, (tuple, Sequence)) else [shape]  # `tuple` is quicker
        lengths = tuple(map(operator.index, given))
    except TypeError:
        raise InputError(f"shape {shape!r} must be made of whole numbers") from None
    if lengths and min(lengths) < 1:
        raise InputError(f"shape {lengths} is empty: every length must be at least 1")
    return lengths


def empty(
    device: Device, shape: int | Sequence[int], dtype: DTypeLike, layout: str = "interleaved"
) -> DeviceArray:
    """An array on the device whose contents are not set."""
    lengths, dtype = as_shape(shape), np.dtype(dtype)
    _layout.check_layout(layout)
    buffers = map(device._allocate, _checked_sizes(lengths, dtype, layout))
    return DeviceArray(device, lengths, dtype, layout, buffers)


@lru_cache(maxsize=256)
def _checked_sizes(shape: tuple[int, ...], dtype: np.dtype[Any], layout: str) -> tuple[int, ...]:
    _layout.precision_of(dtype)
    return _layout.buffer_sizes(math.prod(shape), dtype, layout)


def to_device(device: Device, data: HostData, layout: str = "interleaved") -> DeviceArray:
    """Copy a NumPy array, or a `(real, imag)` pair, to the device in the given layout."""
    array = empty(device, *shape_and_dtype(data), layout)
    array.set(data)
    return array
