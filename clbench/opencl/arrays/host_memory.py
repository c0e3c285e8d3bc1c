"""Host memory that mirrors a device array: pinned or pageable staging, and mapped views."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

from clbench.opencl.arrays import layout
from clbench.opencl.arrays.storage import HostData, Storage
from clbench.opencl.devices.device import Device

# Some drivers copy at half speed from less aligned memory. A page suits all of them.
_ALIGNMENT = 4096


class Staging:
    """Host memory in the layout of one device array. Make it with `DeviceArray.staging`.

    `view` is the memory as NumPy sees it, in the forms that `DeviceArray.mapped` gives.
    `buffers` is the same memory as flat real arrays, one for each buffer on the device.
    """

    def __init__(self, array: Storage, pinned: bool) -> None:
        self._array = array
        real = array.part_dtype
        memory = [
            pinned_bytes(array.device, nbytes) if pinned else pageable_bytes(nbytes)
            for nbytes in array.buffer_sizes
        ]
        self.buffers: tuple[NDArray[Any], ...] = tuple(part.view(real) for part in memory)
        self.view: HostData = view_of(array, self.buffers)

    def set(self, data: HostData) -> None:
        """Fill the host memory from an array or from `(real, imag)`. Nothing is uploaded."""
        for buffer, content in zip(self.buffers, self._array.packed(data), strict=True):
            buffer[:] = content

    def get(self) -> NDArray[Any]:
        """A copy of the host memory as a NumPy array. Nothing is downloaded."""
        return self._array.unpacked([buffer.copy() for buffer in self.buffers])

    def upload(self, *, blocking: bool = True) -> cl.Event:
        """Copy to the device. If not `blocking`, leave the memory alone until the event ends."""
        return self._array.transfer_buffers(self._array.buffers, self.buffers, blocking)

    def download(self, *, blocking: bool = True) -> cl.Event:
        """Copy from the device. If not `blocking`, the data is there once the event ends."""
        return self._array.transfer_buffers(self.buffers, self._array.buffers, blocking)


def pinned_bytes(device: Device, nbytes: int) -> NDArray[np.uint8]:
    """Zeroed memory that the device can reach directly. It lives as long as any view of it."""
    buffer = device.allocate(nbytes, cl.mem_flags.ALLOC_HOST_PTR)
    memory = _map(device, buffer, nbytes, cl.map_flags.READ | cl.map_flags.WRITE)
    memory.fill(0)
    return memory


def pageable_bytes(nbytes: int) -> NDArray[np.uint8]:
    """Zeroed ordinary memory, with every page touched: untouched ones would flatter a copy."""
    memory = aligned_bytes(nbytes)
    memory.fill(0)
    return memory


def aligned_bytes(nbytes: int) -> NDArray[np.uint8]:
    spare = np.empty(nbytes + _ALIGNMENT, np.uint8)
    return spare[-spare.ctypes.data % _ALIGNMENT :][:nbytes]


@contextmanager
def mapped_buffers(array: Storage, flags: int) -> Iterator[list[NDArray[Any]]]:
    """The array's buffers as flat real arrays. Without unified memory the driver copies them."""
    real = array.part_dtype
    with ExitStack() as stack:
        contents = []
        for buffer, nbytes in zip(array.buffers, array.buffer_sizes, strict=True):
            memory: Any = _map(array.device, buffer, nbytes, flags)
            stack.callback(memory.base.release, array.device.queue)
            contents.append(memory.view(real))
        yield contents


def _map(device: Device, buffer: cl.Buffer, nbytes: int, flags: Any) -> NDArray[np.uint8]:
    result: Any = cl.enqueue_map_buffer(device.queue, buffer, flags, 0, (nbytes,), np.dtype("u1"))
    memory: NDArray[np.uint8] = result[0]  # pyopencl's annotation leaves out the event
    return memory


def view_of(array: Storage, contents: Sequence[NDArray[Any]]) -> HostData:
    """What the buffers hold, in the shape that suits the layout, without a copy."""
    if array.stored_as_numpy:
        return _strided(array, contents[0].view(array.dtype))
    if array.layout == "planar":
        return _strided(array, contents[0]), _strided(array, contents[1])
    return contents[0].reshape(-1, 2, layout.BLOCK)


def _strided(array: Storage, flat: NDArray[Any]) -> NDArray[Any]:
    strides = [stride * flat.itemsize for stride in array.element_strides]
    return np.ndarray(array.shape, flat.dtype, flat, array.element_offset * flat.itemsize, strides)
