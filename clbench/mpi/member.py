"""A rank's part in a distributed case: the three turns that rank 0 calls for, one after another."""

from typing import Any

from clbench.backends import registry as backends
from clbench.benchmarks.distributed.harness import DistributedHarness, rehearse
from clbench.benchmarks.registry import size_up
from clbench.measure.loop import measure
from clbench.measure.session import Session
from clbench.mpi.messages import Assignment
from clbench.mpi.watchdog import watched
from clbench.results.record import Record
from clbench.sweep.supervisor import Supervisor
from clbench.sweep.worker import WorkerError

# After a time-out, rank 0 has this long to print its table and end the job, or is taken as lost.
_PATIENCE_S = 20.0


class Member:
    def __init__(self, comm: Any) -> None:
        self._comm = comm
        self._sessions: dict[str, Session] = {}

    def run(self, assignment: Assignment, supervisor: Supervisor) -> Record | None:
        """None if the case may go on to its next turn. Only the last of them waits for others."""
        case, device, config = assignment.task.case, assignment.device, assignment.config
        assert case and device.info
        settings, rank = config.settings, self._comm.rank
        if assignment.turn == "size up":
            reason = size_up(case, device.info, settings, sharing=device.sharing).unsupported
            return Record(case, "unsupported", message=reason) if reason else None
        if assignment.turn == "rehearse":
            try:
                if not backends.get(case.backend, settings.plugins).distributed:
                    supervisor.call(rehearse, case, rank)
            except WorkerError as error:
                return Record(case, error.status, message=str(error))
            return None
        session = self._sessions.setdefault(device.label, Session(device.info, settings))
        lost = f"rank {rank} on {device.host} has lost rank 0, and ends"
        with watched(config.timeout + _PATIENCE_S, lost):
            return measure(DistributedHarness(case, session, self._comm, rank), case, 1, session)
