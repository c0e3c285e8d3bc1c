"""Large NumPy results lie on the memory of dropped ones, as each fresh page costs a fault."""

import ctypes
import math
import weakref
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.opencl.arrays.host_memory import aligned_bytes
from clbench.opencl.arrays.strides import Shape
from clbench.opencl.devices.device import with_room
from clbench.opencl.devices.pool import Pool

_LEAST_BYTES = 2**22  # the C library itself reuses smaller blocks
_MOST_IDLE_BYTES = 2**30


@cache
def _pool() -> Pool[NDArray[np.uint8]]:
    import psutil

    return Pool(min(_MOST_IDLE_BYTES, psutil.virtual_memory().total // 16))


def aligned_array(shape: Shape, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Its values are arbitrary."""
    nbytes = math.prod(shape) * dtype.itemsize
    memory = aligned_bytes(nbytes) if nbytes < _LEAST_BYTES else _leased(nbytes)
    return memory.view(dtype).reshape(shape)


def copied(x: NDArray[Any]) -> NDArray[Any]:
    if x.nbytes < _LEAST_BYTES:
        return x.copy()
    (made := aligned_array(x.shape, x.dtype))[...] = x
    return made


def _leased(nbytes: int) -> NDArray[np.uint8]:
    if (block := _pool().take(nbytes)) is None:
        block = with_room(aligned_bytes, nbytes)
    # NumPy lets a view of a view skip the array between them, but never an owner of another type.
    owner = (ctypes.c_char * nbytes).from_address(block.ctypes.data)
    weakref.finalize(owner, _pool().give, nbytes, block).atexit = False
    return np.frombuffer(memoryview(owner), np.uint8)
