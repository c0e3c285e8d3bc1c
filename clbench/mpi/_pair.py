"""One rank's side of a transfer between two ranks, kept from crashing or hanging the job.

MPI reaches only the rank's own process, so this one benchmark cannot run in a worker. Its use of
the device is rehearsed there first, where a crash costs one row.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from clbench._errors import UnsupportedError
from clbench.measure._session import Session
from clbench.mpi._library import mpi
from clbench.mpi._link import Link, PeerError
from clbench.mpi._post import Order
from clbench.results._case import Case
from clbench.results._record import Peaks, Record
from clbench.sweep._child import outcome_of
from clbench.sweep._lane import LEAST_SETUP_TIMEOUT_S, Lane, failure, stamped
from clbench.sweep._worker import WorkerError

if TYPE_CHECKING:
    from typing import Any

    from clbench.benchmarks._bench import Bench

_GRACE_S = 2.0  # for a transfer to notice that it was broken off


def rehearse(bench: Bench, case: Case) -> None:
    from clbench.benchmarks._registry import size_up
    from clbench.mpi._ping_pong import End

    if reason := size_up(case, bench.session.info, bench.session.settings).unsupported:
        raise UnsupportedError(reason)
    end = End(case, bench.session, sender=True)
    end.download()
    end.upload()


class Pairs:
    def __init__(self, comm: Any) -> None:
        self._comm = comm
        self._session: Session | None = None
        self._link: Link | None = None
        self._broken: list[Link] = []  # MPI may still read or write their memory
        self._stuck = False

    @property
    def clean(self) -> bool:
        return not self._stuck and all(link.idle for link in self._broken)

    def cancel(self) -> None:
        if self._link:
            self._link.cancelled.set()

    def do(self, order: Order, lane: Lane) -> Record | Peaks | None:
        assert order.peer is not None
        if mpi().Query_thread() < mpi().THREAD_MULTIPLE:
            return failure(order.target, order.task, "unsupported", "MPI lacks THREAD_MULTIPLE")
        link = self._link = Link(self._comm, order.peer, order.serial)
        try:
            record = self._transfer(order, lane, link)
        except WorkerError as error:
            if not isinstance(error, PeerError):
                link.fail(error.status, str(error))
            self._broken.append(link)
            self._session = None
            return failure(order.target, order.task, error.status, str(error))
        return record and stamped(record, order.target, order.task)

    def _transfer(self, order: Order, lane: Lane, link: Link) -> Record | None:
        from clbench.mpi._ping_pong import ping, pong

        case, info, timeout = order.task.case, order.target.info, order.terms.timeout
        assert case and info
        lane.call(rehearse, case)
        session = self._session = self._session or Session(info, order.terms.settings)

        def meet() -> None:
            session.device.queue.finish()  # opens it
            link.say("ready")
            link.hear(patiently=True)

        self._within(timeout + LEAST_SETUP_TIMEOUT_S, link, meet)
        play = ping if order.target.label == order.task.device else pong
        return self._within(timeout, link, lambda: play(case, session, link))

    def _within(
        self, seconds: float, link: Link, work: Callable[[], Record | None]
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
            link.cancelled.set()
            thread.join(_GRACE_S)
            self._stuck |= thread.is_alive()
            raise WorkerError("timeout", f"no result within {seconds:g} s (--timeout)")
        if isinstance(outcome[0], WorkerError):
            raise outcome[0]
        return outcome[0]
