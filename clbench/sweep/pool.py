"""Where tasks run: on this machine, or on the ranks of a job (`clbench.mpi`)."""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from typing import Protocol

from clbench.results.record import Peaks, Record
from clbench.sweep import devices as targets_module
from clbench.sweep.devices import Request, Target
from clbench.sweep.schedule import Task
from clbench.sweep.supervisor import Supervisor, WorkerConfig

Queues = Mapping[str, Iterator[Task]]  # a target's label -> its tasks in one round
Entries = Generator[Record | Peaks, None, None]


class WorkerPool(Protocol):
    def find_targets(self, request: Request) -> Sequence[Target]: ...

    def work(self, queues: Queues, config: WorkerConfig, say: Callable[[str], None]) -> Entries:
        """One entry for each task, as it ends."""


class LocalPool:
    """One case at a time, and one device after another."""

    def __init__(self) -> None:
        self._targets: dict[str, Target] = {}
        self._supervisors: dict[str, Supervisor] = {}

    def find_targets(self, request: Request) -> Sequence[Target]:
        devices = targets_module.available()
        chosen = targets_module.working(request, targets_module.choose(request, devices))
        targets = targets_module.targets_of(chosen, devices, request.host_backends)
        self._targets = {target.label: target for target in targets}
        return targets

    def work(self, queues: Queues, config: WorkerConfig, say: Callable[[str], None]) -> Entries:
        for label, tasks in queues.items():
            supervisor = self._supervisors.setdefault(
                label, Supervisor(self._targets[label], config, say)
            )
            try:
                yield from map(supervisor.run, tasks)
            finally:
                supervisor.close()
