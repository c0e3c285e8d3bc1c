"""One rank's part of a distributed transform: its arrays, and its stints with their exchanges."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, NamedTuple

from clbench.distributed.boxes import Decomposition, Stint
from clbench.distributed.exchange import Exchange
from clbench.distributed.local import Calls, Fused, Plain
from clbench.distributed.memory import Access, Memory
from clbench.fft.model.problem import Problem

SLOTS = 2  # for a stint's parcels: one is computed while the other is sent

Lap = Callable[[str], object]  # is told the phase that has just ended


class _Sending(NamedTuple):
    """A stint that an exchange follows."""

    parcels: list[tuple[Calls, Access]]  # what computes each, and the way to its slot
    exchange: Exchange
    received: Access


def decomposition_of(whole: Problem, ranks: int, kind: str) -> Decomposition:
    return Decomposition(whole.shape, whole.transform, whole.inverse, ranks, kind)


def parcels_of(boxes: Decomposition, number: int, local: Fused | Plain) -> int:
    return boxes.parcels(number, local.whole.element_bytes) if local.in_parcels else 1


class Transform:
    """From `src` to `dst`. `memory` owns all that it makes.

    Until `connect` it needs no other rank, and executes its own work with no exchange.
    """

    def __init__(
        self, boxes: Decomposition, rank: int, local: Fused | Plain, memory: Memory
    ) -> None:
        self._memory, self._local = memory, local
        whole, stints = local.whole, boxes.stints(rank)
        self.portions = stints[0].src, stints[-1].dst
        self.parcels = [parcels_of(boxes, number, local) for number in range(len(stints) - 1)]
        self._sending: list[_Sending] = []
        self._written: list[Any] = []
        self.src = src = memory.empty(stints[0].src.shape, whole.array("src")[1])
        for number, count in enumerate(self.parcels):
            parcels = self._parcels(stints[number], count, src)
            src = memory.empty(stints[number + 1].src.shape, whole.complex_dtype)
            self._written.append(src)
            exchange = Exchange(boxes, rank, number, count)
            self._sending.append(_Sending(parcels, exchange, memory.access(src)))
        last = stints[-1]
        in_place = self._sending and local.works_in_place(last)
        self.dst = src if in_place else memory.empty(last.dst.shape, whole.array("dst")[1])
        self._last = local.calls(memory, last, last, src, self.dst)

    def connect(self, comm: Any) -> None:
        """All ranks call this together, and from then on execute together."""
        whole = self._local.whole
        dtype = whole.real_dtype if whole.layout == "planar" else whole.complex_dtype
        for sending in self._sending:
            sending.exchange.connect(comm, dtype, self._memory.owned)

    def poison(self) -> None:
        """Fill with NaN what the last execution left, so that a lost message shows."""
        for array in (*self._written, self.dst):
            self._memory.space.poison(array)

    def _parcels(self, stint: Stint, count: int, src: Any) -> list[tuple[Calls, Access]]:
        memory, local = self._memory, self._local
        parcels = [stint.parcel(count, at) for at in range(count)]
        slots = [memory.empty(one.dst.shape, local.whole.complex_dtype) for one in parcels[:SLOTS]]
        accesses = [*map(memory.access, slots)]
        return [
            (local.calls(memory, stint, parcel, src, slots[at % SLOTS]), accesses[at % SLOTS])
            for at, parcel in enumerate(parcels)
        ]

    def execute(self, lap: Lap = lambda phase: None) -> None:
        """The last transform may still be queued on the device when this returns."""
        for sending in self._sending:
            self._send(sending, lap)
        _run(self._last, lap)

    def _send(self, sending: _Sending, lap: Lap) -> None:
        """A parcel is on its way while the device transforms the next."""
        parcels, exchange, received = sending
        with received(True) as dst, ExitStack() as in_flight:
            lap("staging")
            for at, (calls, slot) in enumerate(parcels):
                _run(calls, lap)
                self._memory.start()
                exchange.finish()
                lap("exchange")
                in_flight.close()
                src = in_flight.enter_context(slot(False))
                lap("staging")
                exchange.start(at, src, dst)
                in_flight.callback(exchange.finish)  # after an error too, before memory is freed
                lap("exchange")
            exchange.finish()
            lap("exchange")
        lap("staging")


def _run(calls: Calls, lap: Lap) -> None:
    for phase, call in calls:
        call()
        lap(phase)
