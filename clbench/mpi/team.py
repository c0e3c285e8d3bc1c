"""Rank 0 of `fft --distributed`: all ranks take each case together, as if they were one device."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from clbench.base.errors import DeviceError
from clbench.base.mpi import mpi
from clbench.mpi.coordinator import Coordinator
from clbench.mpi.messages import Assignment
from clbench.mpi.watchdog import watched
from clbench.opencl.devices.info import DeviceInfo
from clbench.results.case import Case
from clbench.results.frame.row import grouped
from clbench.results.record import FAILURES, Record
from clbench.sweep.devices import DeviceRequest, RunDevice
from clbench.sweep.output import StoppedError
from clbench.sweep.request import SweepRequest
from clbench.sweep.schedule import Task
from clbench.sweep.supervisor import LEAST_SETUP_TIMEOUT_S, Entries, Queues, WorkerConfig, stamped
from clbench.sweep.worker import WorkerError

_GRACE_S = 2.0  # for rank 0 to notice a time-out by itself
_ADVICE = "Finished rows are kept: run it again with -o FILE --resume"


class Team:
    """A `WorkerPool`."""

    def __init__(self, coordinator: Coordinator) -> None:
        self._coordinator = coordinator
        self._teams: dict[str, RunDevice] = {}  # what the rows name, with no rank and no host
        self._members: dict[str, list[RunDevice]] = {}  # by the team's label, each rank's device

    def spread(self, request: SweepRequest) -> SweepRequest:
        """Each of its cases as one transform on these ranks."""

        def cases(info: DeviceInfo) -> Iterator[Case]:
            for case in request.cases(info):
                own = case.with_params(ranks=str(self._coordinator.size))
                yield replace(own, batch=case.batch or 1)

        return replace(request, cases=cases)

    def find_devices(self, request: DeviceRequest) -> Sequence[RunDevice]:
        """Those of rank 0, each under the names of all the models that work with it."""
        if mpi().Query_thread() < mpi().THREAD_MULTIPLE:
            raise DeviceError("--distributed needs an MPI library with MPI_THREAD_MULTIPLE")
        found = self._coordinator.find_devices(replace(request, own_cores=True))
        for device in found:
            if device.info is None:
                raise DeviceError(f"on rank {device.rank} ({device.host}): {device.fault}")
        ranks = [*grouped(found, lambda device: device.rank).values()]
        for at in range(len(ranks[0])):  # a rank's own device, and any CPU for host backends
            members = _with_sharing([own[min(at, len(own) - 1)] for own in ranks])
            label = " + ".join(dict.fromkeys(one.info.name for one in members if one.info))
            self._members[label] = members
            self._teams[label] = replace(members[0], label=label, host="", rank=None)
        return [*self._teams.values()]

    def work(self, queues: Queues, config: WorkerConfig, say: Callable[[str], None]) -> Entries:
        # One device's peaks say nothing of a team's.
        for task in (task for tasks in queues.values() for task in tasks if task.case):
            assert task.case
            team = self._teams[task.device]
            try:
                yield stamped(self._record(task, config), team, task)
            except WorkerError as error:
                yield stamped(Record(task.case, error.status, message=str(error)), team, task)
                raise StoppedError(f"the ranks cannot go on together: {error}") from None

    def _record(self, task: Task, config: WorkerConfig) -> Record:
        """Raises `WorkerError` if some rank is lost, or was left waiting inside MPI."""
        members, setup = self._members[task.device], config.timeout + LEAST_SETUP_TIMEOUT_S
        for turn in ("size up", "rehearse"):
            if refusals := {r: no for r, no in self._turn(task, config, turn, 2 * setup) if no}:
                rank = min(refusals, key=lambda r: (refusals[r].status not in FAILURES, r))
                everywhere = len(refusals) == len(members)
                return refusals[rank] if everywhere else _from(members[rank], refusals[rank])
        records = {}
        for rank, record in self._turn(task, config, "measure", config.timeout):
            if record.status == "error":
                raise WorkerError("error", _from(members[rank], record).message)
            records[rank] = record
        memory = max(one.details.get("rank_bytes", 0) for one in records.values())
        details = {"rank_bytes": memory or None, "nodes": len({one.host for one in members})}
        notes = [*records[0].notes, *_crowding(members)]
        return replace(records[0], details=records[0].details | details, notes=tuple(notes))

    def _turn(
        self, task: Task, config: WorkerConfig, turn: str, seconds: float
    ) -> Iterator[tuple[int, Record]]:
        assert task.case
        name = f"{task.case.backend} {task.case.shape_text}"
        hung = f"rank 0 hangs in {name}, past --timeout, and is killed. {_ADVICE}"
        dead = f"a rank died in {name}, or the job was killed: the launcher says which. {_ADVICE}"
        members = self._members[task.device]
        with watched(seconds + _GRACE_S, hung, dead):
            assignments = [Assignment(task, one, config, 0, turn=turn) for one in members]
            yield from self._coordinator.together(assignments, seconds, config.timeout)


def _with_sharing(members: Sequence[RunDevice]) -> list[RunDevice]:
    devices = Counter((one.host, one.hardware) for one in members)
    nodes = Counter(one.host for one in members)
    return [replace(m, sharing=(devices[m.host, m.hardware], nodes[m.host])) for m in members]


def _from(member: RunDevice, record: Record) -> Record:
    return replace(record, message=f"on rank {member.rank} ({member.host}): {record.message}")


def _crowding(members: Sequence[RunDevice]) -> Iterator[str]:
    cores = Counter((one.host, one.state.get("cpu_affinity")) for one in members)
    if (most := max(cores.values())) > 1:
        yield f"shared cores: up to {most} ranks take turns on one"
    cards = (one.sharing[0] for one in members if one.hardware != "cpu")
    if (most := max(cards, default=0)) > 1:
        yield f"shared device: up to {most} ranks use one"
