"""Give a CPU device's large buffers huge pages, as NumPy does for its large arrays.

Many Linux systems grant them only on request. With them, first use is several times quicker,
and OpenCL kernels run on the same kind of memory as the host libraries beside them.
"""

import ctypes
import mmap
import sys
from typing import Any

import numpy as np
import pyopencl as cl

WORTHWHILE_BYTES = 4 * 2**20


def request_huge_pages(buffer: cl.Buffer, device: cl.Device) -> None:
    """Only advice: the driver still owns the memory, and a refusal changes nothing."""
    if sys.platform != "linux" or not hasattr(mmap, "MADV_HUGEPAGE"):
        return
    queue = cl.CommandQueue(buffer.context, device)  # so that no queued work is waited for
    mapping: Any = cl.enqueue_map_buffer(
        queue, buffer, cl.map_flags.READ, 0, (buffer.size,), np.dtype(np.uint8)
    )
    memory = mapping[0]
    skipped = -memory.ctypes.data % mmap.PAGESIZE
    start, length = memory.ctypes.data + skipped, buffer.size - skipped
    ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(length), mmap.MADV_HUGEPAGE)
    memory.base.release(queue).wait()
