"""A rank's part of a sweep. Tasks run in a thread, so that heartbeats go on meanwhile."""

import threading
import time
from collections.abc import Callable
from typing import Any

from clbench.mpi import placement
from clbench.mpi.messages import (
    HEARTBEAT_S,
    POLL_S,
    Assignment,
    Exited,
    Heartbeat,
    Mailbox,
    Reply,
    Shutdown,
    TargetQuery,
)
from clbench.mpi.peer_transfers import PeerTransfers
from clbench.sweep.child import outcome_of
from clbench.sweep.supervisor import Supervisor, failure

SHUTDOWN_S = 5.0


class RankServer:
    def __init__(
        self,
        mailbox: Mailbox,
        transfers: PeerTransfers,
        host: str,
        rank: int,
        say: Callable[[str], None],
    ):
        self._mailbox, self._transfers, self._host, self._rank, self._say = (
            mailbox,
            transfers,
            host,
            rank,
            say,
        )
        self._supervisors: dict[str, Supervisor] = {}
        self._thread: threading.Thread | None = None
        self._value: Any = None
        self._last_heartbeat = 0.0

    def start(self, message: TargetQuery | Assignment) -> None:
        def work() -> None:
            self._value = (
                self._find(message) if isinstance(message, TargetQuery) else self._run(message)
            )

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
        elif time.monotonic() > self._last_heartbeat + HEARTBEAT_S:
            self._last_heartbeat = time.monotonic()
            self._mailbox.send(0, Heartbeat())

    def serve(self) -> None:
        """The main loop of every rank but 0."""
        try:
            while True:
                self.report()
                received = self._mailbox.receive()
                if received is None:
                    time.sleep(POLL_S)
                elif isinstance(received[1], Shutdown):
                    return
                else:
                    self.start(received[1])
        finally:
            self._mailbox.send(0, Exited(self.close()))
            self._mailbox.flush(SHUTDOWN_S)

    def close(self) -> bool:
        """End the workers. False if something is stuck in this process."""
        self._transfers.cancel()
        if self._thread:
            for supervisor in list(self._supervisors.values()):
                supervisor.kill()
            self._thread.join(SHUTDOWN_S)
            if self._thread.is_alive():
                return False
        for supervisor in self._supervisors.values():
            supervisor.close()
        return self._transfers.clean

    def _find(self, query: TargetQuery) -> Any:
        where = (query.local_rank, self._host, self._rank)
        return placement.targets_of_rank(query.request, *where)

    def _run(self, assignment: Assignment) -> Any:
        label = assignment.target.label
        supervisor = self._supervisors.setdefault(
            label, Supervisor(assignment.target, assignment.config, self._say)
        )
        try:
            return (
                supervisor.run(assignment.task)
                if assignment.peer is None
                else self._transfers.run(assignment, supervisor)
            )
        except Exception as error:  # noqa: BLE001 - rank 0 waits for a row, whatever happens
            return failure(assignment.target, assignment.task, *outcome_of(error))
        finally:
            supervisor.pause()
