"""Rank 0: it sends each task to the rank that has the device, and collects the entries."""

import itertools
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from clbench.base.errors import InputError
from clbench.mpi import placement
from clbench.mpi.messages import (
    HEARTBEAT_S,
    POLL_S,
    SHUTDOWN,
    Assignment,
    DeviceQuery,
    Exited,
    Mailbox,
    Reply,
)
from clbench.mpi.server import SHUTDOWN_S, RankServer
from clbench.results.record import Peaks, Record
from clbench.sweep.devices import DeviceRequest, RunDevice
from clbench.sweep.schedule import Task
from clbench.sweep.supervisor import LEAST_SETUP_TIMEOUT_S, Entries, Queues, WorkerConfig, failure
from clbench.sweep.worker import WorkerError

_LEAST_SILENCE_S = 5.0  # several heartbeats


@dataclass
class _Pending:
    """A message that a rank has yet to answer, and when it last gave a sign of life."""

    message: DeviceQuery | Assignment
    last_seen: float = field(default_factory=time.monotonic)


class Coordinator:
    """A `WorkerPool`. Tasks run at once only where they share neither a rank nor a device."""

    def __init__(self, mailbox: Mailbox, server: RankServer, hosts: Sequence[str]) -> None:
        self.size = len(hosts)
        self._mailbox, self._server, self._hosts = mailbox, server, hosts
        self._devices: dict[str, RunDevice] = {}
        self._busy: dict[int, _Pending] = {}
        self._silent: set[int] = set()
        self._exited: dict[int, Exited] = {}
        self._serials = itertools.count()

    def find_devices(self, request: DeviceRequest) -> Sequence[RunDevice]:
        for rank, host in enumerate(self._hosts):
            self._ask(rank, DeviceQuery(request, self._hosts[:rank].count(host)))
        found: dict[int, list[RunDevice]] = {}
        deadline = time.monotonic() + LEAST_SETUP_TIMEOUT_S
        while self._busy and time.monotonic() < deadline:
            for rank, _, reply in self._replies():
                found[rank] = reply.value
        self._silent.update(self._busy)
        self._busy.clear()
        devices = [
            device
            for rank, host in enumerate(self._hosts)
            for device in found.get(rank)
            or [placement.no_device(host, rank, "its driver failed to list the devices")]
        ]
        if not any(device.info for device in devices):
            raise InputError(f"no rank has a device: {devices[0].fault}")
        self._devices = {device.label: device for device in devices}
        return devices

    def work(self, queues: Queues, config: WorkerConfig, say: Callable[[str], None]) -> Entries:
        waiting = {label: task for label in queues if (task := next(queues[label], None))}
        silence_limit = max(config.timeout, _LEAST_SILENCE_S)
        while waiting or self._busy:
            for task in self._startable(list(waiting.values())):
                del waiting[task.device]
                device = self._devices[task.device]
                if device.info is None:
                    yield failure(device, task, "error", device.fault)
                elif device.rank in self._silent:
                    continue  # its cases stay missing, for --resume
                elif _is_transfer(task) and self._peer(device) is None:
                    yield failure(device, task, "unsupported", "it needs two ranks with devices")
                else:
                    self._start(task, config)
                # It goes to the back of the line, so that ranks which share a device alternate.
                if following := next(queues[task.device], None):
                    waiting[task.device] = following
            for _, assignment, reply in self._replies():
                if isinstance(assignment, Assignment) and assignment.reports and reply.value:
                    yield reply.value
            yield from self._time_out(silence_limit, say)

    def together(
        self, parts: Sequence[Assignment], seconds: float, silence: float
    ) -> Iterator[tuple[int, Any]]:
        """Gives each rank its part, and yields the replies. Raises if one is late or silent."""
        for rank, part in enumerate(parts):
            self._ask(rank, part)
        deadline = time.monotonic() + seconds
        while self._busy:
            yield from ((rank, reply.value) for rank, _, reply in self._replies())
            now = time.monotonic()
            # A rank that waits for another still sends heartbeats, so the silent one is to blame.
            limit = 2 * HEARTBEAT_S if now > deadline else max(silence, _LEAST_SILENCE_S)
            if late := [rank for rank, one in self._busy.items() if now - one.last_seen > limit]:
                self._silent.update(late)
                others = f" and {len(late) - 1} more" * (len(late) > 1)
                who = f"rank {late[0]} on {self._hosts[late[0]]}{others}"
                raise WorkerError(
                    "timeout", f"{who} gave no sign of life: it died, hangs or is cut off"
                )
            if self._busy and now > deadline:
                raise WorkerError("timeout", f"no result within {seconds:g} s (--timeout)")

    def shut_down(self) -> bool:
        """Tell the other ranks to exit. False if one is stuck, and the job must be aborted."""
        others = set(range(1, self.size))
        for rank in others - self._exited.keys():
            self._mailbox.send(rank, SHUTDOWN)
        clean = self._server.close()
        deadline = time.monotonic() + 3 * SHUTDOWN_S
        while others - self._silent - self._exited.keys() and time.monotonic() < deadline:
            received = self._mailbox.receive()
            if received is None:
                time.sleep(POLL_S)
            elif isinstance(received[1], Exited):
                self._exited[received[0]] = received[1]
        return clean and all(rank in self._exited and self._exited[rank].clean for rank in others)

    def _startable(self, tasks: Sequence[Task]) -> Iterator[Task]:
        """Those whose rank and device are free. Start each before asking for the next one."""
        for task in tasks:
            running = [p.message for p in self._busy.values() if isinstance(p.message, Assignment)]
            # A transfer has the network, and so the whole job, to itself.
            if running and (_is_transfer(task) or any(a.peer is not None for a in running)):
                return
            needs = _resources(self._devices[task.device])
            if not any(needs & _resources(assignment.device) for assignment in running):
                yield task

    def _start(self, task: Task, config: WorkerConfig) -> None:
        device, serial = self._devices[task.device], next(self._serials)
        assert device.rank is not None
        peer = self._peer(device) if _is_transfer(task) else None
        self._ask(
            device.rank, Assignment(task, device, config, serial, peer.rank if peer else None)
        )
        if peer and peer.rank is not None:
            self._ask(peer.rank, Assignment(task, peer, config, serial, device.rank))

    def _peer(self, device: RunDevice) -> RunDevice | None:
        """The next rank in a ring of those that work."""
        ring = [
            d
            for d in self._devices.values()
            if d.chosen and d.info and d.info.opencl_version and d.rank not in self._silent
        ]
        if device not in ring or len(ring) < 2:
            return None
        return ring[(ring.index(device) + 1) % len(ring)]

    def _ask(self, rank: int, message: DeviceQuery | Assignment) -> None:
        self._busy[rank] = _Pending(message)
        if rank == 0:
            self._server.start(message)
        else:
            self._mailbox.send(rank, message)

    def _replies(self) -> Iterator[tuple[int, DeviceQuery | Assignment, Reply]]:
        """Those that have arrived. It sleeps first while ranks are busy, so as not to spin."""
        if self._busy:
            time.sleep(POLL_S)
        self._server.report()
        while received := self._mailbox.receive():
            rank, message = received
            if isinstance(message, Exited):  # a signal reached that rank first, or alone
                self._exited[rank] = message
                raise KeyboardInterrupt
            if rank in self._busy:
                self._busy[rank].last_seen = time.monotonic()
                if isinstance(message, Reply):
                    yield rank, self._busy.pop(rank).message, message

    def _time_out(
        self, silence_limit: float, say: Callable[[str], None]
    ) -> Iterator[Record | Peaks]:
        cutoff = time.monotonic() - silence_limit
        late = [rank for rank, pending in self._busy.items() if pending.last_seen < cutoff]
        for rank in late:
            assignment = self._busy.pop(rank).message
            self._silent.add(rank)
            message = (
                f"rank {rank} on {self._hosts[rank]} gave no sign of life for {silence_limit:g} s"
            )
            say(f"warning: {message}: its other cases are left for --resume")
            if isinstance(assignment, Assignment) and assignment.reports:
                yield failure(assignment.device, assignment.task, "timeout", message)


def _is_transfer(task: Task) -> bool:
    """Whether it goes from one rank to the next."""
    return task.case is not None and (task.case.benchmark, task.case.operation) == (
        "transfer",
        "mpi",
    )


def _resources(device: RunDevice) -> set[Hashable]:
    return {device.rank, (device.host, device.hardware)}
