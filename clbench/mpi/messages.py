"""Messages between rank 0 and the others. Nothing here blocks.

MPI's own waits spin, which would take a core from the rank that is timing a CPU, and never end
if the other side is gone.
"""

import time
from collections import deque
from dataclasses import dataclass
from typing import Any

from clbench.base.mpi import mpi
from clbench.sweep.devices import DeviceRequest, RunDevice
from clbench.sweep.schedule import Task
from clbench.sweep.supervisor import WorkerConfig

POLL_S = 0.01
HEARTBEAT_S = 1.0
HEARTBEAT = "a busy rank still answers"
SHUTDOWN = "a rank is to exit"


@dataclass(frozen=True)
class DeviceQuery:
    """Asks for a rank's devices."""

    request: DeviceRequest
    local_rank: int  # among the ranks of its node


@dataclass(frozen=True)
class Assignment:
    """Asks for one task. Both ranks of a transfer get one, and all ranks of a distributed case."""

    task: Task
    device: RunDevice
    config: WorkerConfig
    serial: int
    peer: int | None = None  # the rank at the other end of a transfer
    turn: str = ""  # of a distributed case, which all ranks take together

    @property
    def reports(self) -> bool:
        """Whether this rank gives the record. Of a transfer's two ranks, only the sender does."""
        return self.device.label == self.task.device


@dataclass(frozen=True)
class Reply:
    """The devices for a `DeviceQuery`, or the entry of an `Assignment`."""

    value: Any


@dataclass(frozen=True)
class Exited:
    clean: bool  # False if a transfer is stuck, so that MPI could not end in order


class Mailbox:
    def __init__(self, comm: Any) -> None:
        self._comm = comm
        self.rank = comm.Get_rank()
        self._sending: list[Any] = []
        self._to_self: deque[Any] = deque()

    def send(self, rank: int, message: Any) -> None:
        if rank == self.rank:
            self._to_self.append(message)
        else:
            self._sending.append(self._comm.isend(message, rank))

    def receive(self) -> tuple[int, Any] | None:
        """The next message and its sender, if one is here."""
        if self._to_self:
            return self.rank, self._to_self.popleft()
        self._forget_sent()
        status = mpi().Status()
        # The first probe may only make MPI look at the network.
        message = self._comm.improbe(status=status) or self._comm.improbe(status=status)
        return (status.Get_source(), message.recv()) if message else None

    def flush(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self._forget_sent() and time.monotonic() < deadline:
            time.sleep(POLL_S)

    def _forget_sent(self) -> int:
        self._sending = [request for request in self._sending if not request.Test()]
        return len(self._sending)
