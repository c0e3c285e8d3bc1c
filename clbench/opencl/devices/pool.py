"""The buffers of dropped results, kept for the next ones: a driver is slow to allocate and free.

A device's pool serves one in-order queue, so a buffer's next user follows all earlier work on it.
Buffers come back from the garbage collector at any moment, so there is no lock. A race between
threads can only free a buffer early.
"""

from collections import deque
from typing import Any, Generic, TypeVar
from weakref import WeakSet

import pyopencl as cl

_MOST_SIZES, _MOST_OF_A_SIZE = 32, 16
_pools: "WeakSet[Pool[Any]]" = WeakSet()
_Buffer = TypeVar("_Buffer")


class Pool(Generic[_Buffer]):
    def __init__(self, limit: int) -> None:
        self.limit = limit  # bytes that may lie idle
        self._idle: dict[int, deque[_Buffer]] = {}  # by size, the least recently used first
        self._largest = 0  # no idle buffer is larger
        self._newest = 0  # the size that was last given
        _pools.add(self)

    @property
    def nbytes(self) -> int:
        return sum([size * len(buffers) for size, buffers in self._idle.copy().items()])

    def take(self, size: int) -> _Buffer | None:
        try:
            return self._idle[size].pop()
        except LookupError:
            return None

    def give(self, size: int, buffer: _Buffer) -> None:
        # A loop gives back what it has just taken, which was within the bounds.
        if size == self._newest and (buffers := self._idle.get(size)) is not None and not buffers:
            buffers.append(buffer)
            return
        if size > self.limit:
            return
        self._newest = size
        # An empty deque is kept too, since making one takes longer than the rest of this.
        if (buffers := self._idle.pop(size, None)) is None:
            buffers = deque(maxlen=_MOST_OF_A_SIZE)
        buffers.append(buffer)
        self._idle[size] = buffers
        self._largest = max(self._largest, size)
        sizes = len(self._idle)
        if sizes <= _MOST_SIZES and sizes * _MOST_OF_A_SIZE * self._largest <= self.limit:
            return  # as in a loop over small calls, where adding up the sizes takes long
        for oldest in list(self._idle):
            if len(self._idle) <= _MOST_SIZES and self.nbytes <= self.limit:
                break
            self._idle.pop(oldest, None)
        self._largest = max(self._idle.copy(), default=0)

    def clear(self) -> None:
        self._idle.clear()


class Lease(list[cl.Buffer]):
    """An array's buffers. They return to `pool` when the array and all its views are gone."""

    # None once a user has the buffers, who may use them on another queue.
    pool: Pool[cl.Buffer] | None = None
    size = 0  # of each

    def __del__(self) -> None:
        if self.pool:
            for buffer in self:
                self.pool.give(self.size, buffer)


def clear_pools() -> None:
    """Those of all queues, since they may share a card, and the host's."""
    for pool in list(_pools):
        pool.clear()
