"""Arrays on the device, in any layout."""

import math
import operator
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pyopencl as cl
from numpy.typing import DTypeLike, NDArray

from clbench._errors import InputError
from clbench.opencl import _layout
from clbench.opencl._device import Device

HostData: TypeAlias = NDArray[Any] | tuple[NDArray[Any], NDArray[Any]]


class DeviceArray:
    """A C-ordered array on a device. Make one with `to_device` or `empty`.

    `buffers` holds its pyopencl buffers: two for a planar complex array, otherwise one.
    A real array is stored plainly; its `layout` is the one that its transform will have.
    """

    def __init__(
        self,
        device: Device,
        shape: tuple[int, ...],
        dtype: np.dtype[Any],
        layout: str,
        buffers: Sequence[cl.Buffer],
    ) -> None:
        self.device = device
        self.shape = shape
        self.dtype = dtype
        self.layout = layout
        self._buffers = tuple(buffers)
        # pyopencl blocks when a transfer's event is dropped, so unfinished ones are kept.
        self._uploads: list[cl.Event] = []

    @property
    def buffers(self) -> tuple[cl.Buffer, ...]:
        if not self._buffers:
            raise InputError("the array was released")
        return self._buffers

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        """The bytes of data, without the blocked layout's padding."""
        return self.size * self.dtype.itemsize

    @property
    def _precision(self) -> str:
        return _layout.precision_of(self.dtype)

    @property
    def _pointers(self) -> tuple[cl.Buffer, cl.Buffer]:
        """The two kernel arguments that `kernels/layout.cl` takes for an array of any layout."""
        return self.buffers[0], self.buffers[-1]

    def __repr__(self) -> str:
        return f"<clbench.DeviceArray {self.shape} {self.dtype} {self.layout}>"

    def set(self, data: HostData, *, blocking: bool = True) -> cl.Event:
        """Refill from an array, or from `(real, imag)`, of the same shape and dtype.

        If not `blocking`, leave `data` unchanged until the returned event completes.
        """
        shape, dtype = _describe(data)
        if (shape, dtype) != (self.shape, self.dtype):
            raise InputError(
                f"the data is {shape} {dtype}, and the array is {self.shape} {self.dtype}"
            )
        self._uploads = [e for e in self._uploads if e.command_execution_status > 0]
        for buffer, content in zip(self.buffers, self._pack(data), strict=True):
            copy = cl.enqueue_copy(self.device.queue, buffer, content, is_blocking=blocking)
            self._uploads.append(copy)
        return self._uploads[-1]

    def get(self) -> NDArray[Any]:
        """The contents as a NumPy array."""
        if self._stored_as_numpy:
            return self._download()[0].view(self.dtype).reshape(self.shape)
        result = np.empty(self.shape, self.dtype)
        result.real, result.imag = self.get_planes()
        return result

    def get_planes(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """The real and the imaginary parts, as two NumPy arrays."""
        if self.dtype.kind != "c":
            raise InputError("a real array has no planes: use get()")
        real, imag = _layout.unpack(self._download(), self.size, self.layout)
        return real.reshape(self.shape), imag.reshape(self.shape)

    def release(self) -> None:
        """Free the device memory now, without waiting for the garbage collector."""
        self._uploads.clear()
        for buffer in self._buffers:
            buffer.release()
        self._buffers = ()

    @property
    def _stored_as_numpy(self) -> bool:
        return self.dtype.kind != "c" or self.layout == "interleaved"

    def _pack(self, data: HostData) -> list[NDArray[Any]]:
        if isinstance(data, tuple):
            return _layout.pack(data[0], data[1], self.layout)
        if self._stored_as_numpy:
            return [np.ascontiguousarray(data)]
        return _layout.pack(data.real, data.imag, self.layout)

    def _download(self) -> list[NDArray[Any]]:
        real = _layout.REAL_DTYPES[self._precision]
        sizes = _layout.buffer_sizes(self.size, self.dtype, self.layout)
        contents = [np.empty(nbytes // real.itemsize, real) for nbytes in sizes]
        for content, buffer in zip(contents, self.buffers, strict=True):
            cl.enqueue_copy(self.device.queue, content, buffer)
        return contents


def _describe(data: HostData) -> tuple[tuple[int, ...], np.dtype[Any]]:
    """The shape and dtype of the array that host data stands for."""
    if isinstance(data, np.ndarray):
        return data.shape, data.dtype
    is_pair = isinstance(data, tuple) and len(data) == 2
    if not (is_pair and all(isinstance(plane, np.ndarray) for plane in data)):
        raise InputError(
            f"expected a NumPy array or a (real, imag) pair of them, not {type(data).__name__}"
        )
    real, imag = data
    if (real.shape, real.dtype) != (imag.shape, imag.dtype) or real.dtype.kind != "f":
        raise InputError(
            f"the planes are {real.shape} {real.dtype} and {imag.shape} {imag.dtype}: "
            "they must have one shape, and both be float32 or both float64"
        )
    return real.shape, _layout.COMPLEX_DTYPES[_layout.precision_of(real.dtype)]


def as_shape(shape: int | Sequence[int]) -> tuple[int, ...]:
    """A checked tuple of positive Python integers."""
    try:
        lengths = tuple(map(operator.index, shape if isinstance(shape, Sequence) else [shape]))
    except TypeError:
        raise InputError(f"shape {shape!r} must be made of whole numbers") from None
    if any(length < 1 for length in lengths):
        raise InputError(f"shape {lengths} is empty: every length must be at least 1")
    return lengths


def empty(
    device: Device, shape: int | Sequence[int], dtype: DTypeLike, layout: str = "interleaved"
) -> DeviceArray:
    """An array on the device whose contents are not set."""
    lengths = as_shape(shape)
    _layout.check_layout(layout)
    _layout.precision_of(dtype)
    sizes = _layout.buffer_sizes(math.prod(lengths), dtype, layout)
    return DeviceArray(device, lengths, np.dtype(dtype), layout, list(map(device._allocate, sizes)))


def to_device(device: Device, data: HostData, layout: str = "interleaved") -> DeviceArray:
    """Copy a NumPy array, or a `(real, imag)` pair, to the device in the given layout."""
    array = empty(device, *_describe(data), layout)
    array.set(data)
    return array
