"""A rank's part of a sweep. Tasks run in a thread, so that heartbeats go on meanwhile."""

import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from clbench.base.terminal import say
from clbench.mpi import messages, placement
from clbench.mpi.member import Member
from clbench.mpi.messages import Assignment, DeviceQuery, Exited, Mailbox, Reply
from clbench.mpi.peer_transfers import PeerTransfers
from clbench.sweep.supervisor import Supervisor, failure
from clbench.sweep.worker import outcome_of

SHUTDOWN_S = 5.0


class RankServer:
    def __init__(
        self,
        mailbox: Mailbox,
        transfers: PeerTransfers,
        member: Member,
        nodes: Sequence[placement.Node],
    ) -> None:
        self._mailbox, self._transfers, self._member = mailbox, transfers, member
        self._host, self._cores = nodes[mailbox.rank].host, placement.own_cores(mailbox.rank, nodes)
        self._confined = ExitStack()
        self._supervisors: dict[str, Supervisor] = {}
        self._thread: threading.Thread | None = None
        self._value: Any = None
        self._last_heartbeat = 0.0

    def start(self, message: DeviceQuery | Assignment) -> None:
        def work() -> None:
            if isinstance(message, Assignment):
                self._value = self._run(message)
            else:
                where = message.local_rank, self._host, self._mailbox.rank
                self._value = placement.devices_of_rank(message.request, *where)

        if isinstance(message, DeviceQuery) and message.request.own_cores:
            self._confined.enter_context(placement.confined(self._cores))  # new threads inherit it
        self._value = None
        self._thread = threading.Thread(target=work, daemon=True)
        self._thread.start()

    def report(self) -> None:
        """Send rank 0 the reply once the task has ended, and heartbeats until then."""
        if self._thread is None:
            return
        if not self._thread.is_alive():
            self._thread = None
            self._mailbox.send(0, Reply(self._value))
        elif time.monotonic() > self._last_heartbeat + messages.HEARTBEAT_S:
            self._last_heartbeat = time.monotonic()
            self._mailbox.send(0, messages.HEARTBEAT)

    def serve(self) -> None:
        """The main loop of every rank but 0."""
        try:
            while True:
                self.report()
                received = self._mailbox.receive()
                if received is None:
                    time.sleep(messages.POLL_S)
                elif received[1] == messages.SHUTDOWN:
                    return
                else:
                    self.start(received[1])
        finally:
            self._mailbox.send(0, Exited(self.close()))
            self._mailbox.flush(SHUTDOWN_S)

    def close(self) -> bool:
        """End the workers. False if something is stuck in this process."""
        self._transfers.cancel()
        self._confined.close()
        if self._thread:
            for supervisor in list(self._supervisors.values()):
                supervisor.kill()
            self._thread.join(SHUTDOWN_S)
            if self._thread.is_alive():
                return False
        for supervisor in self._supervisors.values():
            supervisor.close()
        return self._transfers.clean

    def _run(self, assignment: Assignment) -> Any:
        new = Supervisor(assignment.device, assignment.config, say)
        supervisor = self._supervisors.setdefault(assignment.device.label, new)
        try:
            if assignment.turn:
                return self._member.run(assignment, supervisor)
            if assignment.peer is None:
                return supervisor.run(assignment.task)
            return self._transfers.run(assignment, supervisor)
        except Exception as error:  # noqa: BLE001 - rank 0 waits for a row, whatever happens
            return failure(assignment.device, assignment.task, *outcome_of(error))
        finally:
            supervisor.pause()
