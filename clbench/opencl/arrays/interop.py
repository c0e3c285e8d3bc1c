"""Let one call take clbench arrays and pyopencl arrays alike."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any, TypeAlias, TypeVar
from weakref import ref

import numpy as np
import pyopencl as cl
import pyopencl.array

from clbench.base.errors import InputError
from clbench.opencl.arrays.array import DeviceArray, pooled
from clbench.opencl.arrays.strides import Shape, span
from clbench.opencl.devices.device import Device, device_of

Array: TypeAlias = DeviceArray | pyopencl.array.Array
A = TypeVar("A", DeviceArray, pyopencl.array.Array)

# A view is kept while its array lives, as making one takes longer than the rest of a small call.
_views: dict[int, tuple["ref[Any]", tuple[Any, ...], DeviceArray]] = {}


def as_device_array(array: object, device: Device | None = None) -> DeviceArray:
    """The array, or a view of a pyopencl array's memory, for work on `device` or on its own.

    Such a view may have any dtype. Use it inside `honouring_events`.
    """
    if isinstance(array, DeviceArray):
        if device is not None and array.device.order != device.order:
            raise InputError(
                f"the arrays belong to different queues, of {array.device} and {device}: "
                "make them on one device"
            )
        array.check_not_released()
        return array
    if not isinstance(array, pyopencl.array.Array):
        raise InputError(
            "expected an array from clbench.to_device or a pyopencl array, "
            f"not {type(array).__name__}"
        )
    if device is None:
        if array.queue is None:
            raise InputError("the array has no queue: pass array.with_queue(queue)")
        device = device_of(array.queue)
    key = id(array)
    form = device, array.base_data, array.shape, array.strides, array.offset, array.dtype
    kept = _views.get(key)
    if kept is None or kept[1] != form:
        view = _borrowed(array, device)
        kept = _views[key] = ref(array, partial(_views.pop, key)), form, view
    return kept[2]


def _borrowed(array: pyopencl.array.Array, device: Device) -> DeviceArray:
    memory: Any = array.base_data
    if array.context != device.context:
        raise InputError("the arrays belong to different contexts: make them on one device")
    if not array.size:
        raise InputError(f"shape {array.shape} is empty: every length must be at least 1")
    if isinstance(memory, cl.SVMPointer):
        raise InputError("the array is in shared virtual memory: allocate it in a buffer")
    shape, strides, offset, capacity = _in_elements(
        array.shape, array.strides, array.offset, memory.size, array.dtype.itemsize
    )
    borrowed = DeviceArray(device, shape, array.dtype, "interleaved", [memory])
    borrowed.capacity = capacity
    if memory.flags & cl.mem_flags.USE_HOST_PTR:
        borrowed.homes = [(0, memory.get_host_array(1, np.uint8).ctypes.data)]
    elif parent := memory.associated_memobject:
        borrowed.homes = [(parent.int_ptr, memory.offset)]
    else:
        borrowed.homes = [(memory.int_ptr, 0)]
    is_plain = not offset and strides == borrowed.element_strides
    return borrowed if is_plain else borrowed.strided_view(shape, strides, offset)


@lru_cache(maxsize=256)
def _in_elements(
    shape: Shape, strides: Shape, offset: int, nbytes: int, itemsize: int
) -> tuple[Shape, Shape, int, int]:
    """An array's shape, strides and offset, and its buffer's size, from bytes."""
    if any(n % itemsize for n in (offset, *strides)):
        raise InputError(
            f"the array's offset and strides must be multiples of its {itemsize}-byte elements"
        )
    shape, offset = tuple(map(int, shape)), int(offset) // itemsize
    strides = tuple(int(stride) // itemsize for stride in strides)
    start, end = span(shape, strides, offset)
    if start < 0 or end > nbytes // itemsize:
        raise InputError(f"the array reaches outside its buffer of {nbytes} bytes")
    return shape, strides, offset, nbytes // itemsize


def output_for(
    x: A, out: A | None, shape: tuple[int, ...], dtype: np.dtype[Any]
) -> tuple[A, DeviceArray]:
    """`out`, checked, or else a new array of the kind of `x`; and the same as a `DeviceArray`."""
    device = x.device if isinstance(x, DeviceArray) else device_of(x.queue)
    if out is None:
        if isinstance(x, DeviceArray):
            out = pooled(device, shape, dtype, x.layout)
            return out, out
        out = pyopencl.array.empty(device.queue, shape, dtype, allocator=x.allocator)
    target = as_device_array(out, device)
    if (target.shape, target.dtype) != (shape, dtype):
        raise InputError(f"`out` is {out.shape} {out.dtype}, and the result is {shape} {dtype}")
    return out, checked_output(target)


def checked_output(array: DeviceArray) -> DeviceArray:
    axes = zip(array.shape, array.element_strides, strict=True)
    if not array.is_plain and any(length > 1 and not stride for length, stride in axes):
        raise InputError("`out` has a stride of 0, so several results would share an element")
    return array


@contextmanager
def honouring_events(device: Device, *arrays: Array) -> Iterator[None]:
    """Work that the block enqueues follows the pyopencl arrays' events, and becomes one of them."""
    of_pyopencl = [array for array in arrays if not isinstance(array, DeviceArray)]
    if before := [event for array in of_pyopencl for event in array.events]:
        cl.enqueue_barrier(device.queue, wait_for=before)
    yield
    if of_pyopencl:
        done = cl.enqueue_marker(device.queue)
        for array in of_pyopencl:
            array.add_event(done)
