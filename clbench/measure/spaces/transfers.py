"""Moving a case's arrays between the host and the device, for its phases and its total."""

import time
from collections.abc import Callable
from typing import Any

from clbench.measure.session import Session
from clbench.measure.spaces.space import Bytes, DeviceSpace
from clbench.opencl.arrays.host_memory import pageable_bytes

# Past any last-level cache. A larger array goes through this much host memory piece by piece.
STAGING_BYTES = 256 * 2**20


def transfer_seconds(session: Session, space: DeviceSpace, array: Any, *, upload: bool) -> float:
    """The time to move all of the array from or to pageable memory. An upload overwrites it.

    The copy is the same whichever library will use the data, and costs more than all of a GPU
    case's samples. So a worker times it once for each set of buffer sizes.
    """
    sizes = tuple(nbytes for _, nbytes in space.buffers(array))

    def measure() -> float:
        staging: list[Bytes] = session.keep("staging", lambda: [pageable_bytes(0)])
        if len(staging[0]) < min(max(sizes), STAGING_BYTES):
            staging[0] = pageable_bytes(min(max(sizes), STAGING_BYTES))
        copy, host = space.write if upload else space.read, staging[0]
        space.finish()
        start = time.perf_counter()
        for buffer, nbytes in space.buffers(array):
            for offset in range(0, nbytes, len(host)):
                copy(buffer, offset, host[: nbytes - offset])
        space.finish()
        return time.perf_counter() - start

    return session.keep(("transfer", space.timer, upload, sizes), measure)


class HostCopy:
    """An array's bytes in `pageable` or `pinned` host memory."""

    def __init__(self, space: DeviceSpace, array: Any, memory: str) -> None:
        allocate: Callable[[int], Bytes] = space.pinned if memory == "pinned" else pageable_bytes
        self._space = space
        self._pairs = [(buffer, allocate(nbytes)) for buffer, nbytes in space.buffers(array)]

    @property
    def contents(self) -> list[Bytes]:
        return [data for _, data in self._pairs]

    def upload(self) -> None:
        for buffer, data in self._pairs:
            self._space.write(buffer, 0, data)

    def download(self) -> None:
        for buffer, data in self._pairs:
            self._space.read(buffer, 0, data)
