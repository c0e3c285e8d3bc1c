"""One rank's side of a transfer between two ranks, kept from crashing or hanging the job.

MPI reaches only the rank's own process, so this one benchmark cannot run in a worker. Its use of
the device is tried there first, where a crash costs one row.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

from clbench.base.errors import UnsupportedError
from clbench.base.mpi import mpi
from clbench.benchmarks.registry import Bench, size_up
from clbench.measure.session import Session
from clbench.mpi.channel import Channel, PeerError
from clbench.mpi.messages import Assignment
from clbench.mpi.ping_pong import Endpoint, ping, pong
from clbench.results.case import Case
from clbench.results.record import Peaks, Record
from clbench.sweep.supervisor import LEAST_SETUP_TIMEOUT_S, Supervisor, failure, stamped
from clbench.sweep.worker import WorkerError, outcome_of

_GRACE_S = 2.0  # for a transfer to notice that it was broken off


def try_in_worker(bench: Bench, case: Case) -> None:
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
        origin = assignment.device, assignment.task
        if mpi().Query_thread() < mpi().THREAD_MULTIPLE:
            return failure(*origin, "unsupported", "MPI lacks THREAD_MULTIPLE")
        channel = self._channel = Channel(self._comm, assignment.peer, assignment.serial)
        try:
            record = self._transfer(assignment, supervisor, channel)
        except WorkerError as error:
            if not isinstance(error, PeerError):
                channel.fail(error.status, str(error))
            self._broken.append(channel)
            self._session = None
            return failure(*origin, error.status, str(error))
        return record and stamped(record, *origin)

    def _transfer(
        self, assignment: Assignment, supervisor: Supervisor, channel: Channel
    ) -> Record | None:
        case, info = assignment.task.case, assignment.device.info
        timeout = assignment.config.timeout
        assert case and info
        supervisor.call(try_in_worker, case)
        session = self._session = self._session or Session(info, assignment.config.settings)

        def synchronize() -> None:
            session.device.queue.finish()  # opens it
            channel.send_control("ready")
            channel.receive_control(sleeping=True)

        self._within(timeout + LEAST_SETUP_TIMEOUT_S, channel, synchronize)
        side = ping if assignment.reports else pong
        return self._within(timeout, channel, lambda: side(case, session, channel))

    def _within(
        self, seconds: float, channel: Channel, work: Callable[[], Record | None]
    ) -> Record | None:
        """In a thread, which is left behind if a driver hangs in it."""
        outcome: Future[Record | None] = Future()

        def run() -> None:
            try:
                outcome.set_result(work())
            except Exception as error:  # noqa: BLE001 - here any failure becomes a record
                known = isinstance(error, WorkerError)
                outcome.set_exception(error if known else WorkerError(*outcome_of(error)))

        threading.Thread(target=run, daemon=True).start()
        try:
            return outcome.result(seconds)
        except TimeoutError:
            channel.cancelled.set()
            self._stuck |= not wait([outcome], _GRACE_S).done
            raise WorkerError("timeout", f"no result within {seconds:g} s (--timeout)") from None
