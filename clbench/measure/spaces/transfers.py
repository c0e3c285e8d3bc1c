"""Moving a case's arrays between the host and the device, whole or as a stream of blocks."""

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pyopencl as cl

from clbench.base.integers import ceil_div
from clbench.measure.session import Session
from clbench.measure.spaces.space import Bytes, DeviceSpace
from clbench.opencl.arrays.array import DeviceArray
from clbench.opencl.arrays.host_memory import pageable_bytes
from clbench.opencl.arrays.layout import BLOCK

# Past any last-level cache. A larger array goes through this much host memory piece by piece.
STAGING_BYTES = 256 * 2**20
SLOTS = 3  # blocks of a stream on the device: one goes up, one runs and one comes down
# The first upload and the last download overlap nothing, so there are many blocks.
_BLOCKS = 16
_LEAST_BYTES = 2**20  # in a block, or starting it would take longer than moving it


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

    def download_from(self, other: Any) -> None:
        """From another array of the same form."""
        for (buffer, _), data in zip(self._space.buffers(other), self.contents, strict=True):
            self._space.read(buffer, 0, data)


class Slot(NamedTuple):
    """A block's arrays on the device, and a plan for them."""

    src: DeviceArray
    dst: DeviceArray
    execute: Callable[[], object]


def block_size(batch: int, input_bytes: int, layout: str) -> int:
    """The entries of the batch in one block. Its bytes must be one run in each buffer."""
    blocks = max(1, min(_BLOCKS, input_bytes // _LEAST_BYTES))
    unit = BLOCK if layout == "blocked" else 1
    return min(batch, ceil_div(batch, blocks * unit) * unit)


def held_entries(batch: int, block: int) -> int:
    """Those on the device at once. A last block that is short has a slot of its own."""
    return min(SLOTS, batch // block) * block + batch % block


class Stream:
    """Upload, execution and download of a batch in blocks, with all three under way at once.

    Call it to take `given` to `result`, which have the bytes of each buffer of the batch. A block's
    input starts with the last `overlap` bytes of the one before.
    """

    def __init__(
        self,
        make_slot: Callable[[int], Slot],
        batch: int,
        block: int,
        given: Sequence[Bytes],
        result: Sequence[Bytes],
        overlap: int = 0,
    ) -> None:
        whole, rest = divmod(batch, block)
        slots = [make_slot(block) for _ in range(min(SLOTS, whole))]
        self._turns = [slots[turn % SLOTS] for turn in range(whole)]
        self._turns += [make_slot(rest)] if rest else []
        self._given = self._cut(given, slots[0].src, overlap)
        self._result = self._cut(result, slots[0].dst)
        self._queue = queue = slots[0].src.device.queue
        # A card has a copy engine for each direction, and one queue would use them in turn.
        self._up, self._down = (cl.CommandQueue(queue.context, queue.device) for _ in range(2))
        queue.finish()

    @property
    def blocks(self) -> int:
        return len(self._turns)

    def __call__(self) -> None:
        # pyopencl waits for a copy when its event is dropped, so all are kept to the end.
        uploads: list[list[cl.Event]] = []
        downloads: list[list[cl.Event]] = []
        for slot, given, result in zip(self._turns, self._given, self._result, strict=True):
            free = downloads[-SLOTS] if len(downloads) >= SLOTS else []
            uploads.append(_copies(self._up, slot.src.buffers, given, free))
            cl.enqueue_barrier(self._queue, uploads[-1])
            slot.execute()
            done = cl.enqueue_marker(self._queue)
            self._queue.flush()
            downloads.append(_copies(self._down, result, slot.dst.buffers, [done]))
        self._down.finish()

    def _cut(
        self, whole: Sequence[Bytes], first: DeviceArray, overlap: int = 0
    ) -> list[list[Bytes]]:
        size = first.buffers[0].size
        return [[data[i * (size - overlap) :][:size] for data in whole] for i in range(self.blocks)]


def _copies(
    queue: cl.CommandQueue,
    dsts: Sequence[Any],
    srcs: Sequence[Any],
    before: list[cl.Event],
) -> list[cl.Event]:
    events = [
        cl.enqueue_copy(queue, dst, src, wait_for=before, is_blocking=False)
        for dst, src in zip(dsts, srcs, strict=True)
    ]
    queue.flush()
    return events
