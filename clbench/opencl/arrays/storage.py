"""How an array lies in its buffers, and whole copies between those and the host."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import product
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

from clbench.base.errors import InputError
from clbench.base.integers import ceil_div
from clbench.opencl.arrays import layout as layout_module
from clbench.opencl.arrays.strides import Shape, c_strides, is_contiguous, span
from clbench.opencl.devices.device import Device
from clbench.opencl.devices.pool import Lease

HostData: TypeAlias = NDArray[Any] | tuple[NDArray[Any], NDArray[Any]]
S = TypeVar("S", bound="Storage")


class Storage:
    """The part of a `DeviceArray` that its staging memory and its region copies build on."""

    element_offset = 0
    is_plain = True  # C-contiguous from offset 0, though it may end before the buffers
    # For each borrowed buffer: the handle of the memory that it lies in, and the bytes before.
    homes: Sequence[tuple[int, int]] = ()

    def __init__(
        self,
        device: Device,
        shape: tuple[int, ...],
        dtype: np.dtype[Any],
        layout: str,
        buffers: Iterable[cl.Buffer],
    ) -> None:
        self.device = device
        self.shape: Shape = shape
        self.dtype = dtype
        self.layout = layout
        # In elements of the flat array that the buffers hold, whatever its layout.
        self.element_strides = c_strides(shape)
        self.capacity = math.prod(shape)
        # Views share both lists.
        self._buffers = buffers if isinstance(buffers, Lease) else list(buffers)
        # pyopencl blocks when a transfer's event is dropped, so unfinished ones are kept.
        self._transfers: list[cl.Event] = []

    @property
    def buffers(self) -> tuple[cl.Buffer, ...]:
        self.check_whole("`buffers`")
        self.leave_pool()
        return self.shared_buffers

    def leave_pool(self) -> None:
        """Before the memory is handed out, since its use can then no longer be followed."""
        if isinstance(self._buffers, Lease):
            self._buffers.pool = None

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        """The bytes of data, without the blocked layout's padding."""
        return self.size * self.dtype.itemsize

    @property
    def precision(self) -> str:
        return layout_module.precision_of(self.dtype)

    @property
    def part_dtype(self) -> np.dtype[Any]:
        """Of the numbers in the buffers."""
        return layout_module.REAL_DTYPES[self.precision] if self.dtype.kind == "c" else self.dtype

    @property
    def pointers(self) -> tuple[cl.Buffer, cl.Buffer]:
        """The two kernel arguments that `kernels/layout.cl` takes for an array of any layout."""
        if not self.is_plain:
            raise InputError(
                "the array is a view with an offset or strides, which this call does not take: "
                "copy() it first"
            )
        return self.base_pointers

    @property
    def base_pointers(self) -> tuple[cl.Buffer, cl.Buffer]:
        """`pointers` for any view. The kernel must apply the offset and the strides itself."""
        buffers = self._buffers or self.shared_buffers  # which raises if they were released
        return buffers[0], buffers[-1]

    @property
    def shared_buffers(self) -> tuple[cl.Buffer, ...]:
        """The buffers, of which a view may be only a part."""
        self.check_not_released()
        return tuple(self._buffers)

    @property
    def is_whole(self) -> bool:
        """Whether the buffers hold just this array, in its order."""
        return self.is_plain and self.size == self.capacity

    @property
    def stored_as_numpy(self) -> bool:
        return self.dtype.kind != "c" or self.layout == "interleaved"

    @property
    def buffer_sizes(self) -> tuple[int, ...]:
        return layout_module.buffer_sizes(self.size, self.dtype, self.layout)

    def strided_view(self: S, shape: Shape, strides: Shape, offset: int) -> S:
        """Other elements of the same buffers. `offset` counts from their start, unchecked."""
        view = type(self)(self.device, shape, self.dtype, self.layout, ())
        view.element_strides, view.element_offset, view.capacity = strides, offset, self.capacity
        view.is_plain = offset == 0 and is_contiguous(shape, strides)
        view._buffers, view._transfers, view.homes = self._buffers, self._transfers, self.homes
        return view

    def may_overlap(self, other: "Storage") -> bool:
        """Whether the stretches of memory that hold them meet. Their dtypes may differ."""
        # Only borrowed memory can lie in an array that it is no view of.
        if not (self.homes or other.homes or self._buffers is other._buffers):
            return False
        if self.homes and other.homes and self.homes[0][0] != other.homes[0][0]:
            return False
        pairs = product(_stretches(self), _stretches(other))
        return any(a[0] == b[0] and a[1] < b[2] and b[1] < a[2] for a, b in pairs)

    def coincides(self, other: "Storage") -> bool:
        """Whether each element lies just where the other's does, in the same buffers."""
        return _place(self) == _place(other)

    def check_not_released(self) -> None:
        if not self._buffers:
            raise InputError("the array was released")

    def check_whole(self, what: str) -> None:
        self.check_not_released()
        if not self.is_whole:
            raise InputError(
                f"{what} needs a whole array in C order, and this is a view: copy() it first"
            )

    def packed(self, data: HostData, what: str = "the array") -> list[NDArray[Any]]:
        """What each buffer holds for this data, as flat real arrays."""
        shape, dtype = shape_and_dtype(data)
        if (shape, dtype) != (self.shape, self.dtype):
            raise InputError(
                f"the data is {shape} {dtype}, and {what} is {self.shape} {self.dtype}"
            )
        if self.stored_as_numpy and not isinstance(data, tuple):
            return [np.ascontiguousarray(data, dtype).reshape(-1).view(self.part_dtype)]
        parts = data if isinstance(data, tuple) else (data.real, data.imag)
        real, imag = (np.asarray(part, self.part_dtype) for part in parts)
        return layout_module.pack(real, imag, self.layout)

    def unpacked(self, contents: Sequence[NDArray[Any]]) -> NDArray[Any]:
        if self.stored_as_numpy:
            return contents[0].view(self.dtype).reshape(self.shape)
        result = np.empty(self.size, self.dtype)
        result.real, result.imag = layout_module.unpack(contents, self.size, self.layout)
        return result.reshape(self.shape)

    def _host_buffers(self) -> list[NDArray[Any]]:
        real = self.part_dtype
        return [np.empty(nbytes // real.itemsize, real) for nbytes in self.buffer_sizes]

    def download_buffers(self) -> list[NDArray[Any]]:
        contents = self._host_buffers()
        self.transfer_buffers(contents, self.shared_buffers, blocking=True)
        return contents

    def copy_from(self, source: "Storage") -> None:
        """Enqueue the driver's own copy from an array of the same size and layout."""
        for target, origin in zip(self.shared_buffers, source.shared_buffers, strict=True):
            self.device.copy(target, origin)

    def transfer_buffers(
        self, targets: Sequence[Any], sources: Sequence[Any], blocking: bool
    ) -> cl.Event:
        """Copy buffer by buffer between host and device. The event is the last copy's."""
        copies = [self.device.copy(*ends) for ends in zip(targets, sources, strict=True)]
        return self._track(copies, blocking)

    def _track(self, copies: Sequence[cl.Event], blocking: bool) -> cl.Event:
        """Wait for transfers, or keep them until they end. The event is the last one's."""
        if blocking:
            for copy in copies:
                copy.wait()
            self._transfers.clear()
        else:
            with suppress(IndexError):  # none is left, maybe through another thread's view
                while self._transfers[0].command_execution_status <= 0:
                    del self._transfers[0]
            self._transfers.extend(copies)
        return copies[-1]


def _place(array: Storage) -> tuple[object, ...]:
    layout = array.stored_as_numpy or array.layout
    strides = [
        stride for n, stride in zip(array.shape, array.element_strides, strict=True) if n > 1
    ]
    return array.base_pointers, array.element_offset, array.shape, strides, array.dtype, layout


def _stretches(array: Storage) -> list[tuple[int, int, int]]:
    """For each buffer: the handle of its memory, and the bytes where the view starts and ends."""
    start, end = span(array.shape, array.element_strides, array.element_offset)
    run = layout_module.BLOCK if array.layout == "blocked" and array.dtype.kind == "c" else 1
    size = run * array.dtype.itemsize // len(array.shared_buffers)
    homes = array.homes or [(buffer.int_ptr, 0) for buffer in array.shared_buffers]
    return [(home, at + start // run * size, at + ceil_div(end, run) * size) for home, at in homes]


def shape_and_dtype(data: HostData) -> tuple[tuple[int, ...], np.dtype[Any]]:
    """The shape and dtype of the array that host data stands for, in this machine's byte order."""
    if isinstance(data, np.ndarray):
        return data.shape, data.dtype.newbyteorder("=")
    is_pair = isinstance(data, tuple) and len(data) == 2
    if not (is_pair and all(isinstance(plane, np.ndarray) for plane in data)):
        raise InputError(
            f"expected a NumPy array or a (real, imag) pair of them, not {type(data).__name__}"
        )
    real, imag = data
    shape, dtype = shape_and_dtype(real)
    if (shape, dtype) != shape_and_dtype(imag) or dtype.kind != "f":
        raise InputError(
            f"the planes are {real.shape} {real.dtype} and {imag.shape} {imag.dtype}: "
            "they must have one shape, and both be float32 or both float64"
        )
    return shape, layout_module.COMPLEX_DTYPES[layout_module.precision_of(dtype)]
