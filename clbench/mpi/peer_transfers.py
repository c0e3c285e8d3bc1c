"""One rank's side of a transfer between two ranks, kept from crashing or hanging the job.

MPI reaches only the rank's own process, so this one benchmark cannot run in a worker. Its use of
the device is tried there first, where a crash costs one row.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from clbench.base.errors import UnsupportedError
from clbench.measure.session import Session
from clbench.mpi.channel import Channel, PeerError
from clbench.mpi.library import mpi
from clbench.mpi.messages import Assignment
from clbench.results.case import Case
from clbench.results.record import Peaks, Record
from clbench.sweep.child import outcome_of
from clbench.sweep.supervisor import LEAST_SETUP_TIMEOUT_S, Supervisor, failure, stamped
from clbench.sweep.worker import WorkerError

if TYPE_CHECKING:
    from typing import Any

    from clbench.benchmarks.bench import Bench

_GRACE_S = 2.0  # for a transfer to notice that it was broken off


def try_in_worker(bench: Bench, case: Case) -> None:
    from clbench.benchmarks.registry import size_up
    from clbench.mpi.ping_pong import Endpoint

    if reason := size_up(case, bench.session.info, bench.session.settings).unsupported:
        raise UnsupportedError(reason)
    end = Endpoint(case, bench.session, sender=True)
    end.download()
    end.upload()


class PeerTransfers:
    def __init__(self, comm: Any) -> None:
        self._comm = comm
        self._session: Session | None = None
        self._channel: Channel | None = None
        self._broken: list[Channel] = []  # MPI may still read or write their memory
        self._stuck = False

    @property
    def clean(self) -> bool:
        return not self._stuck and all(channel.idle for channel in self._broken)

    def cancel(self) -> None:
        if self._channel:
            self._channel.cancelled.set()

    def run(self, assignment: Assignment, supervisor: Supervisor) -> Record | Peaks | None:
        assert assignment.peer is not None
        if mpi().Query_thread() < mpi().THREAD_MULTIPLE:
            return failure(
                assignment.target, assignment.task, "unsupported", "MPI lacks THREAD_MULTIPLE"
            )
        channel = self._channel = Channel(self._comm, assignment.peer, assignment.serial)
        try:
            record = self._transfer(assignment, supervisor, channel)
        except WorkerError as error:
            if not isinstance(error, PeerError):
                channel.fail(error.status, str(error))
            self._broken.append(channel)
            self._session = None
            return failure(assignment.target, assignment.task, error.status, str(error))
        return record and stamped(record, assignment.target, assignment.task)

    def _transfer(
        self, assignment: Assignment, supervisor: Supervisor, channel: Channel
    ) -> Record | None:
        from clbench.mpi.ping_pong import ping, pong

        case, info, timeout = (
            assignment.task.case,
            assignment.target.info,
            assignment.config.timeout,
        )
        assert case and info
        supervisor.call(try_in_worker, case)
        session = self._session = self._session or Session(info, assignment.config.settings)

        def synchronize() -> None:
            session.device.queue.finish()  # opens it
            channel.send_control("ready")
            channel.receive_control(sleeping=True)

        self._within(timeout + LEAST_SETUP_TIMEOUT_S, channel, synchronize)
        side = ping if assignment.target.label == assignment.task.device else pong
        return self._within(timeout, channel, lambda: side(case, session, channel))

    def _within(
        self, seconds: float, channel: Channel, work: Callable[[], Record | None]
    ) -> Record | None:
        """In a thread, which is left behind if a driver hangs in it."""
        outcome: list[Record | WorkerError | None] = []

        def run() -> None:
            try:
                outcome.append(work())
            except WorkerError as error:
                outcome.append(error)
            except Exception as error:  # noqa: BLE001 - here any failure becomes a record
                outcome.append(WorkerError(*outcome_of(error)))

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        thread.join(seconds)
        if thread.is_alive():
            channel.cancelled.set()
            thread.join(_GRACE_S)
            self._stuck |= thread.is_alive()
            raise WorkerError("timeout", f"no result within {seconds:g} s (--timeout)")
        if isinstance(outcome[0], WorkerError):
            raise outcome[0]
        return outcome[0]
