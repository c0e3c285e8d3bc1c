"""Arrays on the device, in any layout."""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NoReturn, SupportsIndex

import numpy as np
import pyopencl as cl
import pyopencl.array
from numpy.typing import DTypeLike, NDArray

from clbench.base.errors import InputError, UnsupportedError
from clbench.base.fork import check_not_forked
from clbench.opencl.arrays import layout as layout_module
from clbench.opencl.arrays import region_copy
from clbench.opencl.arrays import strides as strides_module
from clbench.opencl.arrays.host_memory import Staging, mapped_buffers, view_of
from clbench.opencl.arrays.region import Region
from clbench.opencl.arrays.storage import HostData, Storage, shape_and_dtype
from clbench.opencl.arrays.strided_copy import strided_copy
from clbench.opencl.arrays.strides import Index
from clbench.opencl.devices.device import Device, as_device
from clbench.opencl.devices.pool import Lease

# A rectangular copy pays for each row. Past this many, packing with a kernel is quicker.
_MOST_ROWS_IN_A_COPY = 4096


class DeviceArray(Storage):
    """An array on a device. Make one with `to_device` or `empty`.

    Indexing, `reshape` and `transpose` give views that share its memory, as in NumPy.
    `buffers` holds its pyopencl buffers: two for a planar complex array, otherwise one.
    A real array is stored plainly; its `layout` is the one that its transform will have.
    """

    def __repr__(self) -> str:
        return f"<clbench.DeviceArray {self.shape} {self.dtype} {self.layout}>"

    # With `__getitem__` alone, Python and NumPy would walk the array element by element.
    __iter__ = None

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        raise TypeError("the array is on a device: use get() to copy it to the host")

    def __eq__(self, other: object) -> bool:
        if other is None:
            return False
        raise TypeError("the array is on a device: compare what get() gives, or use `is`")

    def __bool__(self) -> NoReturn:
        raise TypeError("the array is on a device: test what get() gives, or use `is None`")

    __hash__ = object.__hash__

    def __getitem__(self, index: Index) -> "DeviceArray":
        """A view, for an index of integers, slices, `...` and None."""
        return self.strided_view(
            *strides_module.indexed(self.shape, self.element_strides, self.element_offset, index)
        )

    def reshape(self, *shape: SupportsIndex | Sequence[SupportsIndex]) -> "DeviceArray":
        """The same elements in C order: a view where NumPy gives one, and otherwise a copy.

        One length may be -1.
        """
        new = strides_module.resolved_shape(
            self.shape, strides_module.whole_numbers("shape", shape)
        )
        strides = strides_module.reshaped_strides(self.shape, self.element_strides, new)
        if strides is None:
            return self.copy().reshape(new)
        return self.strided_view(new, strides, self.element_offset)

    def transpose(self, *axes: SupportsIndex | Sequence[SupportsIndex] | None) -> "DeviceArray":
        """A view with the axes in this order, or reversed."""
        if not axes or (len(axes) == 1 and axes[0] is None):
            return self.T
        order = strides_module.whole_numbers("axes", axes)
        shape, strides = strides_module.permuted(self.shape, self.element_strides, order)
        return self.strided_view(shape, strides, self.element_offset)

    @property
    def T(self) -> "DeviceArray":
        """A view with the axes reversed."""
        return self.strided_view(self.shape[::-1], self.element_strides[::-1], self.element_offset)

    def copy(self) -> "DeviceArray":
        """A new C-ordered array in the same layout, made on the device."""
        result = self.empty_like()
        result.assign(self)
        return result

    def as_pyopencl(self) -> pyopencl.array.Array:
        """A pyopencl array on the same memory and queue. It keeps the memory after `release`."""
        if not self.stored_as_numpy:
            raise InputError(
                f"a pyopencl array is interleaved, and this one is {self.layout}: "
                'use clbench.ops.convert(array, "interleaved") first'
            )
        self.leave_pool()
        itemsize, queue = self.dtype.itemsize, self.device.queue
        result = pyopencl.array.Array(
            queue,
            self.shape,
            self.dtype,
            data=cl.Buffer.from_int_ptr(self.base_pointers[0].int_ptr, retain=True),
            offset=self.element_offset * itemsize,
            strides=tuple(stride * itemsize for stride in self.element_strides),
        )
        result.add_event(cl.enqueue_marker(queue))  # for its use on another queue
        return result

    def set(self, data: HostData, *, blocking: bool = True) -> cl.Event:
        """Refill from an array, or from `(real, imag)`, of the same shape and dtype.

        If not `blocking`, leave `data` unchanged until the returned event completes.
        """
        return self.upload_buffers(self.packed(data), blocking)

    def get(self) -> NDArray[Any]:
        """The contents as a NumPy array."""
        return self.unpacked(self.download_buffers())

    def get_planes(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """The real and the imaginary parts, as two NumPy arrays."""
        if self.dtype.kind != "c":
            raise InputError("a real array has no planes: use get()")
        real, imag = layout_module.unpack(self.download_buffers(), self.size, self.layout)
        return real.reshape(self.shape), imag.reshape(self.shape)

    def get_region(self, index: Index) -> NDArray[Any]:
        """`get()[index]`, moving only that part. Write the index as `numpy.s_[:, 0, 2:5]`."""
        return self[index].get()

    def set_region(self, index: Index, data: HostData) -> None:
        """Write the part that `index` selects, from an array or `(real, imag)` of its shape."""
        part = self[index]
        part.upload_buffers(part.packed(data, "the region"), blocking=True)

    def staging(self, *, pinned: bool = True) -> Staging:
        """Host memory in this array's layout, for repeated transfers at full speed."""
        self.check_whole("staging")
        return Staging(self, pinned)

    @contextmanager
    def mapped(self) -> Iterator[HostData]:
        """On unified memory, a NumPy view of the array itself, valid inside the `with` block.

        A planar array gives `(real, imag)`, and a blocked one reals of shape `(blocks, 2, 32)`.
        Enqueue no work on the array inside the block.
        """
        if not self.device.info.unified_memory:
            raise UnsupportedError(
                f"{self.device.name} does not share memory with the host: use staging()"
            )
        if self.layout == "blocked" and not self.stored_as_numpy:
            self.check_whole("mapping the blocked layout")
        flat = self.strided_view((self.capacity,), (1,), 0)
        with mapped_buffers(flat, cl.map_flags.READ | cl.map_flags.WRITE) as contents:
            yield view_of(self, contents)

    def release(self) -> None:
        """Free the device memory now, without waiting for the garbage collector.

        Every view of it is released too.
        """
        check_not_forked()
        if self._buffers and self.size < self.capacity:
            raise InputError("this view is only a part of an array: release that array")
        self._transfers.clear()
        for buffer in self._buffers:
            buffer.release()
        self._buffers.clear()

    def empty_like(self) -> "DeviceArray":
        return pooled(self.device, self.shape, self.dtype, self.layout)

    def assign(self, source: "DeviceArray", shifts: Sequence[int] | None = None) -> None:
        """Enqueue a copy from an array of this shape and dtype, rolled along each axis."""
        if shifts is None and self.coincides(source):
            return
        source = source.copy() if self.may_overlap(source) else source
        is_alike = self.layout == source.layout or self.dtype.kind != "c"
        if shifts is None and is_alike and self.is_whole and source.is_whole:
            self.copy_from(source)
        else:
            strided_copy(self, source, shifts)()

    def upload_buffers(self, contents: Sequence[NDArray[Any]], blocking: bool) -> cl.Event:
        if self.is_whole:
            return self.transfer_buffers(self.shared_buffers, contents, blocking)
        if region := self._as_rectangle():
            copies = region_copy.copy_rectangle(self, region, contents, upload=True)
            return self._track(copies, blocking)
        packed = self.empty_like()
        unpack = strided_copy(self, packed)
        self.transfer_buffers(packed.shared_buffers, contents, blocking=False)
        return self._track([unpack()], blocking)

    def download_buffers(self) -> list[NDArray[Any]]:
        if self.is_whole:
            return super().download_buffers()
        if region := self._as_rectangle():
            contents = self._host_buffers()
            cl.wait_for_events(region_copy.copy_rectangle(self, region, contents, upload=False))
            return contents
        return self.copy().download_buffers()

    def _as_rectangle(self) -> Region | None:
        """The view's elements, if a rectangular copy is the best way to move them."""
        if self.device.dialect != "opencl":
            return None
        region = Region.of_view(
            self.shape, self.element_strides, self.element_offset, self.capacity
        )
        rectangle = region.rectangle()
        if rectangle is None or not (self.stored_as_numpy or self.layout == "planar"):
            return None
        return region if region.size // rectangle[0][0] <= _MOST_ROWS_IN_A_COPY else None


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
    device: Device | cl.CommandQueue,
    shape: int | Sequence[int],
    dtype: DTypeLike,
    layout: str = "interleaved",
) -> DeviceArray:
    """An array on the device whose contents are not set."""
    device, lengths, dtype = as_device(device), as_shape(shape), np.dtype(dtype)
    layout_module.check_layout(layout)
    if dtype not in layout_module.NARROW_DTYPES:
        layout_module.precision_of(dtype)
    buffers = map(device.allocate, _sizes(lengths, dtype, layout))
    return DeviceArray(device, lengths, dtype, layout, buffers)


@lru_cache(maxsize=256)
def _sizes(shape: tuple[int, ...], dtype: np.dtype[Any], layout: str) -> tuple[int, ...]:
    return layout_module.buffer_sizes(math.prod(shape), dtype, layout)


def pooled(
    device: Device, shape: tuple[int, ...], dtype: np.dtype[Any], layout: str
) -> DeviceArray:
    """An array for a result, of any dtype, from the device's pool."""
    sizes = _sizes(shape, dtype, layout)
    lease = Lease([device.pool.take(size) or device.allocate(size) for size in sizes])
    lease.pool, lease.size = device.pool, sizes[0]
    return DeviceArray(device, shape, dtype, layout, lease)


def pooled_maker(
    device: Device, shape: tuple[int, ...], dtype: np.dtype[Any]
) -> Callable[[object], tuple[DeviceArray, cl.Buffer]]:
    """`pooled` in half the time, for many interleaved arrays. Each comes with its buffer."""
    pool, (size,) = device.pool, _sizes(shape, dtype, "interleaved")
    members = vars(DeviceArray(device, shape, dtype, "interleaved", ()))

    def make(_: object) -> tuple[DeviceArray, cl.Buffer]:
        lease = Lease((buffer := pool.take(size) or device.allocate(size),))
        lease.pool, lease.size = pool, size
        made = DeviceArray.__new__(DeviceArray)
        made.__dict__ = own = members.copy()
        own["_buffers"], own["_transfers"] = lease, []
        return made, buffer

    return make


def to_device(
    device: Device | cl.CommandQueue, data: HostData, layout: str = "interleaved"
) -> DeviceArray:
    """Copy a NumPy array, or a `(real, imag)` pair, to the device in the given layout."""
    array = empty(device, *shape_and_dtype(data), layout)
    array.set(data)
    return array


def upload(device: Device, data: NDArray[Any]) -> DeviceArray:
    """Unlike `to_device`, it takes any dtype, and does not wait for the queue."""
    if not data.size:
        raise InputError(f"shape {data.shape} is empty: every length must be at least 1")
    memory = device.upload(np.ascontiguousarray(data))
    return DeviceArray(device, data.shape, data.dtype, "interleaved", [memory])
