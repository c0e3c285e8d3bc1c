"""Upload, execution and download of a batch in blocks, with all three under way at once."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pyopencl as cl

from clbench.base.integers import ceil_div
from clbench.measure.spaces.space import Bytes
from clbench.opencl.arrays.array import DeviceArray
from clbench.opencl.arrays.layout import BLOCK

SLOTS = 3  # one for each of the three
# The first upload and the last download overlap nothing, so there are many blocks.
_BLOCKS = 16
_LEAST_BYTES = 2**20  # in a block, or starting it would take longer than moving it


class Slot(NamedTuple):
    """A block's arrays on the device, and a plan for them."""

    source: DeviceArray
    target: DeviceArray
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
    """Call it to take `given` to `result`, which have the bytes of each buffer of the batch."""

    def __init__(
        self,
        make_slot: Callable[[int], Slot],
        batch: int,
        block: int,
        given: Sequence[Bytes],
        result: Sequence[Bytes],
    ) -> None:
        whole, rest = divmod(batch, block)
        slots = [make_slot(block) for _ in range(min(SLOTS, whole))]
        self._turns = [slots[turn % SLOTS] for turn in range(whole)]
        self._turns += [make_slot(rest)] if rest else []
        self._given = self._cut(given, slots[0].source)
        self._result = self._cut(result, slots[0].target)
        self._queue = queue = slots[0].source.device.queue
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
            uploads.append(_copies(self._up, slot.source.buffers, given, free))
            cl.enqueue_barrier(self._queue, uploads[-1])
            slot.execute()
            done = cl.enqueue_marker(self._queue)
            self._queue.flush()
            downloads.append(_copies(self._down, result, slot.target.buffers, [done]))
        self._down.finish()

    def _cut(self, whole: Sequence[Bytes], first: DeviceArray) -> list[list[Bytes]]:
        step = first.buffers[0].size
        return [[data[i * step :][:step] for data in whole] for i in range(self.blocks)]


def _copies(
    queue: cl.CommandQueue,
    targets: Sequence[Any],
    sources: Sequence[Any],
    before: list[cl.Event],
) -> list[cl.Event]:
    events = [
        cl.enqueue_copy(queue, target, source, wait_for=before, is_blocking=False)
        for target, source in zip(targets, sources, strict=True)
    ]
    queue.flush()
    return events
