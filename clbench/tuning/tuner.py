"""Tune one case on one device. Plans run in a worker, so one that crashes costs only its trial."""

import statistics
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import TypeVar

from clbench.fft.model.target import Knobs
from clbench.results.case import Case
from clbench.results.record import Record, Status
from clbench.sweep.schedule import Task
from clbench.sweep.supervisor import Supervisor
from clbench.sweep.worker import WorkerError
from clbench.tuning import search
from clbench.tuning import trials as trials_module

_T = TypeVar("_T")

# The built-in FFT's promise. The tolerance of a benchmark is far looser.
_ACCURACY = {"single": 6e-7, "double": 2e-15}


@dataclass(frozen=True)
class Tuned:
    device: str
    case: Case
    status: Status
    message: str = ""  # why the status is not `ok`
    outcome: search.Outcome | None = None
    changes: str = ""  # the winner's knobs, where they differ from the default ones


def tune_case(supervisor: Supervisor, case: Case, budget_s: float) -> Tuned:
    """The supervisor's settings must turn tuned plans off."""
    deadline = time.monotonic() + budget_s
    default = supervisor.run(Task(supervisor.device.label, 0, case))
    assert isinstance(default, Record)
    if default.status != "ok" or default.batch is None:
        return Tuned(supervisor.device.label, case, default.status, default.message)
    try:
        trials = _Trials(supervisor, default, default.batch, deadline)
        start, family = trials.ask(trials_module.defaults)
        trials.is_new(start)
        default_s = trials.seconds(start) or statistics.median(default.samples)
        found = search.search(
            start, default_s, family, trials.is_new, trials.seconds, trials.has_time
        )
        if found.tried:  # otherwise nothing was learned, and an earlier winner stays
            trials.ask(trials_module.keep, found.winner)
    except WorkerError as error:
        return Tuned(supervisor.device.label, case, error.status, str(error))
    changes = asdict(found.winner or start).items() - asdict(start).items()
    text = " ".join(f"{name}={value}" for name, value in sorted(changes))
    return Tuned(supervisor.device.label, case, "ok", outcome=found, changes=text)


class _Trials:
    def __init__(
        self, supervisor: Supervisor, default: Record, batch: int, deadline: float
    ) -> None:
        self._supervisor = supervisor
        self._subject = default.case, batch
        self._deadline = deadline
        self._error_limit = max(_ACCURACY[default.case.precision], default.error or 0)
        self._seen: set[str | None] = {None}
        self._durations: list[float] = []

    def ask(self, function: Callable[..., _T], *arguments: object) -> _T:
        return self._supervisor.call(function, *self._subject, *arguments)

    def is_new(self, knobs: Knobs) -> bool:
        before = len(self._seen)
        self._seen.add(self.ask(trials_module.fingerprint, knobs))
        return len(self._seen) > before

    def seconds(self, knobs: Knobs) -> float | None:
        started = time.monotonic()
        try:
            record = self.ask(trials_module.trial, knobs)
        except WorkerError:
            return None
        self._durations.append(time.monotonic() - started)
        if record.status != "ok" or (record.error or 0) > self._error_limit:
            return None
        return statistics.median(record.samples)

    def has_time(self, repeats: int) -> bool:
        """A repeat should take as long as the quickest trial, and a new build as the slowest."""
        needed = repeats * min(self._durations, default=0) + max(self._durations, default=0)
        return time.monotonic() + needed < self._deadline
