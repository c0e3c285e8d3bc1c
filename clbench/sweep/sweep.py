"""A sweep: the tasks that a file still lacks are handed out, and each entry is written at once."""

import contextlib
import random
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from clbench.base.errors import ClbenchError, InputError
from clbench.benchmarks.registry import Footprint, Sizing, size_up
from clbench.measure.host import is_host
from clbench.results import file
from clbench.results.case import Case
from clbench.results.record import Peaks, Record, Run
from clbench.sweep import resuming, schedule
from clbench.sweep.devices import DeviceRequest
from clbench.sweep.output import Output, new_run
from clbench.sweep.request import SweepOptions, SweepRequest
from clbench.sweep.resuming import TUNED, conditions_of
from clbench.sweep.schedule import Task
from clbench.sweep.supervisor import LocalPool, WorkerConfig, WorkerPool


class Sweep:
    """Making one checks the input and lists the cases. `open` takes the file, `records` measures.

    Records are counted and never kept, so that memory stays flat.
    """

    def __init__(
        self, request: SweepRequest, options: SweepOptions, pool: WorkerPool | None = None
    ) -> None:
        self._request, self._options, self._pool = request, options, pool or LocalPool()
        self.settings = request.settings
        selector = ",".join(options.device) or None
        wanted = DeviceRequest(selector, bool(request.host_backends), request.builds_kernels)
        devices = self._pool.find_devices(wanted)
        self._whole = schedule.agenda_of(request, devices)
        self.devices = {d.label: d for d in devices if d.label in self._whole}
        self.agenda = self._share({})
        self.counts: Counter[str] = Counter()  # of statuses, those of a resumed file included
        self.run = new_run(request, options, list(self.devices.values()))
        self._done: dict[tuple[str, Case], int] = {}  # bit n is set once round n is in the file
        self._batches: dict[tuple[str, Case], int] = {}
        self._have_peaks: set[str] = set()
        backends = {case.backend for cases in self._whole.values() for case in cases}
        self.conditions = {backend: conditions_of(backend, request) for backend in backends}

    @property
    def total(self) -> int:
        """The measurements in all rounds."""
        return sum(self._rounds(label) * len(cases) for label, cases in self.agenda.items())

    @property
    def path(self) -> Path:
        return self._output.path

    @contextlib.contextmanager
    def open(self) -> Iterator[None]:
        self._output = Output(self._options)
        with contextlib.closing(self._output):
            if self._options.resume and self._output.has_run():
                self._recall(self.path)
                self._output.mend()
            else:
                self._output.start(self.run)
            yield

    def preview(self) -> Iterator[dict[str, Any]]:
        """In place of `open`: each case that is still to be measured, with its batch and memory."""
        path = self._options.output
        if self._options.resume and path and path.is_file() and path.stat().st_size:
            self._recall(path)
        for label, cases in self.agenda.items():
            device = self.devices[label]
            for case in filter(partial(self._is_missing, label), cases):
                size = Sizing(0, Footprint(0), device.fault)
                if device.info:
                    batch = self._batches.get((label, case))
                    size = size_up(case, device.info, self.settings, batch, device.sharing)
                memory = {"device_bytes": size.footprint.device, "host_bytes": size.footprint.host}
                together = sum if device.info and device.info.unified_memory else max
                row = {
                    "device": label,
                    "case": case,
                    **memory,
                    "peak_bytes": together(memory.values()),
                }
                yield row | {"batch": size.batch, "message": size.unsupported}

    def _recall(self, path: Path) -> None:
        """Learn what the file already holds, or refuse it."""
        statuses: dict[tuple[str, Case, int], str] = {}
        unlike: dict[tuple[str, Case], str] = {}
        for entry in file.entries(path):
            if isinstance(entry, Run):
                resuming.check_resumable(entry, self.run, str(path))
            elif isinstance(entry, Peaks):
                self._have_peaks.add(entry.device)
            else:
                self._note(entry)
                statuses[entry.device, entry.case, entry.round] = entry.status
                if difference := self._difference(entry, str(path)):
                    unlike[entry.device, entry.case] = difference
        if self._options.mpi_split:
            owners = {schedule.problem_of(case): label for label, case in self._done}
            self.agenda = self._share(owners)
        wanted = {label: set(cases) for label, cases in self.agenda.items()}
        for (label, case), difference in unlike.items():
            if case in wanted.get(label, ()) and self._is_missing(label, case):
                raise resuming.refusal(str(path), difference)
        self.counts.update(
            status
            for (label, case, number), status in statuses.items()
            if case in wanted.get(label, ()) and number < self._rounds(label)
        )

    def _difference(self, old: Record, name: str) -> str:
        """Why this record's case can get no more rounds. Other code is refused for all cases."""
        backend = old.case.backend
        now = self.conditions.get(backend, {})
        changed = [key for key in now if old.conditions.get(key, now[key]) != now[key]]
        if changed and changed[0] != TUNED:
            raise resuming.refusal(name, f"for {backend}, the {changed[0]} has changed")
        if backend in self._request.code and not old.conditions:
            return f"it does not say which code of {backend} it timed"
        return f"the {TUNED} have changed" if changed else ""

    def _with_conditions(self, record: Record) -> Record:
        """Each round's workers load a user's code anew, so it may change under a run."""
        backend = record.case.backend
        conditions = self.conditions[backend]
        may_merge = backend in self._request.code and (record.device, record.case) in self._done
        if may_merge and conditions_of(backend, self._request) != conditions:
            raise ClbenchError(
                f"the code of {backend} was edited during the run, which stops so that its rounds "
                f"do not mix: those so far are in {self.path}"
            )
        return replace(record, conditions=conditions)

    def records(self, say: Callable[[str], None]) -> Generator[Record, None, None]:
        """Measure what is missing. Each record is on disk before it is given."""
        timeout = self._options.timeout + self.settings.sustain
        config = WorkerConfig(self.settings, timeout, self._options.verbose, self._request.workers)
        for number in range(self._options.rounds):
            rng = random.Random(f"{self.run.seed} {self.run.date} {number}")
            labels = [label for label in self.agenda if number < self._rounds(label)]
            if self._options.rounds > 1:
                rng.shuffle(labels)
            queues = {label: self._tasks(label, number, rng) for label in labels}
            with contextlib.closing(self._pool.work(queues, config, say)) as entries:
                for entry in entries:
                    if isinstance(entry, Record):
                        self._output.append(self._with_conditions(entry))
                        self._note(entry)
                        self.counts[entry.status] += 1
                        yield entry
                    elif entry != Peaks(entry.device):
                        self._output.append(entry)

    def _is_missing(self, label: str, case: Case) -> bool:
        """Whether any round of it is still to be measured."""
        return bool(~self._done.get((label, case), 0) & (2 ** self._rounds(label) - 1))

    def _rounds(self, label: str) -> int:
        return self._options.rounds if self.devices[label].info else 1

    def _note(self, record: Record) -> None:
        key = (record.device, record.case)
        self._done[key] = self._done.get(key, 0) | 1 << record.round
        if record.batch and record.case.batch is None:
            self._batches.setdefault(key, record.batch)

    def _tasks(self, label: str, number: int, rng: random.Random) -> Iterator[Task]:
        cases = [c for c in self.agenda[label] if not self._done.get((label, c), 0) >> number & 1]
        if self._options.rounds > 1:
            cases = schedule.shuffled(cases, rng)
        info = self.devices[label].info
        has_peaks = not self._options.no_peaks and info and not is_host(info)
        if cases and has_peaks and label not in self._have_peaks:
            self._have_peaks.add(label)
            yield Task(label, number, None)
        for case in cases:
            yield Task(label, number, case, self._batches.get((label, case)))

    def _share(self, owners: dict[Case, str]) -> schedule.Agenda:
        if not self._options.mpi_split:
            return self._whole
        devices = list(self.devices.values())
        for chosen in (True, False):
            models = {
                f"{d.info.name} (driver {d.info.driver}, {d.info.compute_units} units)": d.rank
                for d in reversed(devices)
                if d.info and d.chosen == chosen
            }
            if len(models) > 1:
                found = " and ".join(f"rank {rank} has {name}" for name, rank in models.items())
                raise InputError(
                    f"--mpi-split needs identical devices, but {found}: "
                    "choose one model with --device, or use --mpi alone"
                )
        return schedule.round_robin(self._whole, devices, owners)
