"""Large copies between NumPy's memory and a GPU, through pinned memory that is kept.

A driver copies pageable memory with one thread, at a fraction of the bus's rate. Here several
threads each move a chunk between the array and a pinned slot, while others' are on the bus. That
keeps the host's cores busy, so it is slower to upload one block of a batch while another downloads.
"""

import os
from concurrent.futures import ThreadPoolExecutor, wait
from queue import SimpleQueue
from typing import Any

import pyopencl as cl
from numpy.typing import NDArray

from clbench.fft.runtime import cache
from clbench.opencl.arrays.host_memory import pinned_bytes
from clbench.opencl.devices.device import Device

CHUNK_BYTES = 2**21
_FEWEST_CHUNKS = 4
_THREADS = min(16, os.cpu_count() or 1)


class _Slots(SimpleQueue[NDArray[Any]]):
    """With their threads, which end when this leaves the cache."""

    def __init__(self, device: Device) -> None:
        self.nbytes, self.threads = _THREADS * CHUNK_BYTES, ThreadPoolExecutor(_THREADS)
        for slot in pinned_bytes(device, self.nbytes).reshape(_THREADS, -1):
            self.put(slot)


def pays(nbytes: int) -> bool:
    """For a small array, waking the threads takes longer than the driver's own copy."""
    return nbytes >= _FEWEST_CHUNKS * CHUNK_BYTES


def copy(device: Device, buffer: cl.Buffer, data: NDArray[Any], uploads: bool) -> None:
    """`data` is flat bytes. The copy follows the queue's work, and has ended on return."""

    def move(start: int) -> None:
        part, slot = data[start : start + CHUNK_BYTES], slots.get()
        pinned, queue = slot[: part.size], device.queue
        try:
            if uploads:
                pinned[:] = part
                cl.enqueue_copy(queue, buffer, pinned, dst_offset=start, is_blocking=False).wait()
            else:
                cl.enqueue_copy(queue, pinned, buffer, src_offset=start, is_blocking=False).wait()
                part[:] = pinned
        finally:
            slots.put(slot)

    slots = cache.find((device, _Slots)) or cache.keep((device, _Slots), _Slots(device))
    moves = [slots.threads.submit(move, start) for start in range(0, data.size, CHUNK_BYTES)]
    try:
        for each in moves:
            each.result()
    finally:  # after an error or an interrupt, no thread may go on using the arrays
        wait([each for each in moves if not each.cancel()])
