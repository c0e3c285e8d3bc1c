"""Push a case's data out of the caches, by reading other data.

Writing would leave dirty lines, and the next execution would pay for storing them.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyopencl as cl

from clbench.measure.harness import TimerName
from clbench.measure.host import cache_bytes, host_info, usable_cores
from clbench.measure.session import Session
from clbench.opencl.devices.info import DeviceInfo
from clbench.opencl.devices.templates import render
from clbench.opencl.drivers.quirks import fill_buffer

Flush = Callable[[], object]

_TIMES_THE_CACHE = 4  # no cache evicts strictly the oldest line
_LEAST_BYTES = 2**28  # some drivers report only an inner cache
_ITEM_BYTES = 64  # as in flush.cl


def flush_bytes(info: DeviceInfo) -> int:
    cache = max(info.cache_memory, cache_bytes() if info.kind == "cpu" else 0)
    nbytes = min(max(_TIMES_THE_CACHE * cache, _LEAST_BYTES), info.max_allocation)
    return nbytes - nbytes % 2**16


def flush_of(session: Session, timer: TimerName) -> Flush:
    """For the processor that the timer watches. It may leave its work queued."""
    make = {"opencl": _on_opencl, "cuda": _on_cuda, "host": _on_host}[timer]
    return session.keep(("flush", timer), lambda: make(session))


def _on_opencl(session: Session) -> Flush:
    device, nbytes = session.device, flush_bytes(session.info)
    buffer = device.allocate(nbytes)
    fill_buffer(device.queue, buffer, np.uint32(1), nbytes)
    kernel = cl.Kernel(device.build(render("measure/flush.cl")), "flush")
    return lambda: kernel(device.queue, (nbytes // _ITEM_BYTES,), None, buffer)


def _on_cuda(session: Session) -> Flush:
    import cupy

    flush: Flush = cupy.ones(flush_bytes(session.info) // 4, np.float32).sum
    return flush


def _on_host(session: Session) -> Flush:
    """With a thread for each core, as each has caches of its own."""
    shares = np.array_split(np.ones(flush_bytes(host_info()) // 8, np.int64), usable_cores())
    pool = ThreadPoolExecutor(len(shares))
    return lambda: list(pool.map(np.sum, shares))
