"""Who does the tasks: this machine alone here, and the ranks of a job in `clbench.mpi`."""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from typing import Protocol

from clbench.results._record import Peaks, Record
from clbench.sweep import _targets
from clbench.sweep._lane import Lane, Terms
from clbench.sweep._schedule import Task
from clbench.sweep._targets import Request, Target

Queues = Mapping[str, Iterator[Task]]  # a target's label -> its tasks in one round
Entries = Generator[Record | Peaks, None, None]


class Crew(Protocol):
    def find_targets(self, request: Request) -> Sequence[Target]: ...

    def work(self, queues: Queues, terms: Terms, say: Callable[[str], None]) -> Entries:
        """One entry for each task, as it ends."""


class LocalCrew:
    """One case at a time, and one device after another."""

    def __init__(self) -> None:
        self._targets: dict[str, Target] = {}
        self._lanes: dict[str, Lane] = {}

    def find_targets(self, request: Request) -> Sequence[Target]:
        devices = _targets.available()
        chosen = _targets.working(request, _targets.choose(request, devices))
        targets = _targets.targets_of(chosen, devices, request.host_backends)
        self._targets = {target.label: target for target in targets}
        return targets

    def work(self, queues: Queues, terms: Terms, say: Callable[[str], None]) -> Entries:
        for label, tasks in queues.items():
            lane = self._lanes.setdefault(label, Lane(self._targets[label], terms, say))
            try:
                yield from map(lane.do, tasks)
            finally:
                lane.close()
