"""Messages between the two ranks of one transfer. Every wait can be cancelled."""

import threading
import time
from typing import Any

from clbench.base.mpi import mpi, yield_cpu
from clbench.mpi.arrays import StagedArray
from clbench.mpi.messages import POLL_S
from clbench.results.record import Status
from clbench.sweep.worker import WorkerError

_TRANSFERS_APART = 10_000  # tags repeat after this many, and stay below MPI's least limit


class PeerError(WorkerError):
    """The other end failed, and said why."""


class Channel:
    def __init__(self, comm: Any, peer: int, serial: int) -> None:
        self.peer = peer
        self.cancelled = threading.Event()
        self._comm = comm
        # Tags of its own, so that what a failed transfer left behind never reaches a later one.
        first = 3 * (serial % _TRANSFERS_APART)
        self._data, self._control, self._failure = range(first, first + 3)
        self._requests: list[Any] = []
        self._failure_request: Any = None

    @property
    def idle(self) -> bool:
        """False while MPI still holds memory of ours."""
        return bool(mpi().Request.Testall(self._requests))

    def send(self, staged: StagedArray) -> None:
        self._complete([self._comm.Isend(m, self.peer, self._data) for m in staged.messages()])

    def receive(self, staged: StagedArray) -> None:
        requests = [self._comm.Irecv(m, self.peer, self._data) for m in staged.messages()]
        try:
            self._complete(requests)
        except WorkerError:
            for request in filter(None, requests):
                request.Cancel()
            raise

    def send_control(self, message: Any) -> None:
        self._complete([self._comm.isend(message, self.peer, self._control)])

    def receive_control(self, *, sleeping: bool = False) -> Any:
        """The peer's next control message, or None if data comes instead."""
        wait = (lambda: time.sleep(POLL_S)) if sleeping else yield_cpu
        while not self._comm.Iprobe(self.peer, self._control):
            if self._comm.Iprobe(self.peer, self._data):
                if not self._comm.Iprobe(self.peer, self._control):  # one may precede the data
                    return None
            else:
                self._check()
                wait()
        return self._comm.recv(source=self.peer, tag=self._control)

    def fail(self, status: Status, message: str) -> None:
        self._failure_request = self._comm.isend((status, message), self.peer, self._failure)

    def _complete(self, requests: list[Any]) -> None:
        self._requests = requests
        test = mpi().Request.Testall
        while not test(requests):
            self._check()
            yield_cpu()

    def _check(self) -> None:
        if self.cancelled.is_set():
            raise WorkerError("timeout", "the transfer was broken off")
        if self._comm.Iprobe(self.peer, self._failure):
            status, message = self._comm.recv(source=self.peer, tag=self._failure)
            raise PeerError(status, f"on rank {self.peer}: {message}")
