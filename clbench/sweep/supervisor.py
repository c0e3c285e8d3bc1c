"""Starts and replaces each device's worker. A task ends in an entry, whatever the worker does."""

import contextlib
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol, TypeVar

from clbench.benchmarks.peak import measure_peaks
from clbench.benchmarks.registry import Bench
from clbench.measure.settings import Settings
from clbench.results.frame.row import grouped
from clbench.results.record import FAILURES, Peaks, Record, Status
from clbench.sweep.devices import DeviceRequest, RunDevice, local_devices
from clbench.sweep.locks import DeviceLock
from clbench.sweep.schedule import Task
from clbench.sweep.worker import Worker, WorkerError

T = TypeVar("T")
Queues = Mapping[str, Iterator[Task]]  # a device's label -> its tasks in one round
Entries = Generator[Record | Peaks, None, None]

# A short --timeout is meant for cases, not for starting a worker or measuring the peaks.
LEAST_SETUP_TIMEOUT_S = 60.0
# Drivers never unload the kernels that they compile, so a worker that grew this much is replaced.
_GROWTH_LIMIT = 256 * 2**20
_SHARED = "another clbench run is timing this device"


@dataclass(frozen=True)
class WorkerConfig:
    """What a supervisor must know of its sweep. Under MPI, rank 0 sends it to the others."""

    settings: Settings
    timeout: float
    verbose: bool = False
    workers: int = 1


def failure(device: RunDevice, task: Task, status: Status, message: str) -> Record | Peaks:
    """The entry of a task that gave no result."""
    if task.case is None:
        return Peaks(device.label)
    batch = task.case.batch or task.batch
    return stamped(Record(task.case, status, batch=batch, message=message), device, task)


def stamped(record: Record, device: RunDevice, task: Task) -> Record:
    """The record with its origin, and without the name of the user's home folder."""
    message = record.message
    if len((home := Path("~").expanduser()).parts) > 1:
        message = message.replace(str(home), "~")
    return replace(
        record,
        device=device.label,
        round=task.round,
        host=device.host,
        rank=device.rank,
        message=message,
    )


class Supervisor:
    def __init__(
        self,
        device: RunDevice,
        config: WorkerConfig,
        say: Callable[[str], None],
        lock: DeviceLock | None = None,
    ) -> None:
        self.device = device
        self._config = config
        self._say = say
        self._lock = lock or DeviceLock(device.hardware)
        self._warned = False
        self._worker: Worker | None = None
        self._last: Task | None = None
        self._baseline_memory = 0
        self._killed = False

    def run(self, task: Task) -> Record | Peaks:
        if self.device.info is None:
            return failure(self.device, task, "error", self.device.fault)
        if self._needs_restart(task):
            self._stop_worker()
        self._last = task
        alone = self._lock_device()
        try:
            if task.case is None:
                peaks = self.call(measure_peaks, setup=True)
                return replace(peaks, device=self.device.label)
            record = self.call(Bench.run, task.case, task.case.batch or task.batch)
        except WorkerError as error:
            if task.case is None:
                self._say(f"warning: the peaks of {self.device.label} are unknown: {error}")
            return failure(self.device, task, error.status, str(error))
        if not alone:
            record = replace(record, notes=(*record.notes, f"shared device: {_SHARED}"))
        return stamped(self._checked(record), self.device, task)

    def call(self, function: Callable[..., T], *arguments: Any, setup: bool = False) -> T:
        """`function(bench, *arguments)` in the worker, which is replaced if that fails."""
        setup_timeout = max(self._config.timeout, LEAST_SETUP_TIMEOUT_S)
        if self._worker is None:
            self._start(setup_timeout)
        assert self._worker
        try:
            timeout = setup_timeout if setup else self._config.timeout
            return self._worker.call(function, *arguments, timeout=timeout)
        except WorkerError as error:
            if error.status != "unsupported":
                self._stop_worker()
            raise

    def pause(self) -> None:
        """Let another rank have the device. The worker stays, idle."""
        self._lock.release()

    def kill(self) -> None:
        """End the task in progress, and any later one, from another thread."""
        self._killed = True
        if worker := self._worker:
            worker.kill()

    def close(self) -> None:
        self._stop_worker()
        self.pause()

    def _start(self, timeout: float) -> None:
        try:
            self._worker = Worker(self._say if self._config.verbose else None)
            if self._killed:
                self._worker.kill()
            self._worker.call(Bench, self.device.info, self._config.settings, timeout=timeout)
        except WorkerError as error:
            self._stop_worker()
            raise WorkerError(error.status, f"the worker could not start: {error}") from None

    def _stop_worker(self) -> None:
        worker, self._worker, self._baseline_memory = self._worker, None, 0
        if worker:
            worker.close()

    def _needs_restart(self, task: Task) -> bool:
        if self._worker is None or self._last is None:
            return False
        if self._last.round != task.round:
            return True
        if not (task.case and self._last.case) or task.case.shape == self._last.case.shape:
            return False  # cases of one shape share the reference that the worker holds
        memory = self._worker.memory()
        self._baseline_memory = self._baseline_memory or memory
        return memory > self._baseline_memory + _GROWTH_LIMIT

    def _checked(self, record: Record) -> Record:
        """Blame a spoiled context on the case that spoiled it, and not on the next one."""
        if record.status in FAILURES:  # a wrong result may be a stray write
            self._stop_worker()
            return record
        try:
            self.call(Bench.check)
        except WorkerError as error:
            message = f"it left the device unusable: {error}"
            return Record(record.case, error.status, batch=record.batch, message=message)
        return record

    def _lock_device(self) -> bool:
        alone = self._lock.acquire()
        if not (alone or self._warned):
            self._warned = True
            self._say(f"warning: {_SHARED} ({self.device.label}), which slows both runs")
        return alone


class WorkerPool(Protocol):
    """Where tasks run: on this machine, or on the ranks of an MPI job."""

    def find_devices(self, request: DeviceRequest) -> Sequence[RunDevice]: ...

    def work(self, queues: Queues, config: WorkerConfig, say: Callable[[str], None]) -> Entries:
        """One entry for each task, as it ends."""


class LocalPool:
    """One device after another, and one case at a time unless several workers were asked for."""

    def find_devices(self, request: DeviceRequest) -> Sequence[RunDevice]:
        self._devices = {device.label: device for device in local_devices(request)}
        self._supervisors: dict[str, Supervisor] = {}
        return list(self._devices.values())

    def work(self, queues: Queues, config: WorkerConfig, say: Callable[[str], None]) -> Entries:
        for label, tasks in queues.items():
            if config.workers > 1 and self._devices[label].hardware == "cpu":
                yield from _side_by_side(self._devices[label], tasks, config, say)
                continue
            new = Supervisor(self._devices[label], config, say)
            with contextlib.closing(self._supervisors.setdefault(label, new)) as supervisor:
                yield from map(supervisor.run, tasks)


def _side_by_side(
    device: RunDevice, tasks: Iterator[Task], config: WorkerConfig, say: Callable[[str], None]
) -> Entries:
    """A worker takes all the cases of a shape, which share references and compiled kernels."""
    lock = DeviceLock(device.hardware)
    lock.acquire()
    supervisors = [Supervisor(device, config, say, lock) for _ in range(config.workers)]
    idle = list(supervisors)

    def run(alike: list[Task]) -> list[Record | Peaks]:
        supervisor = idle.pop()
        try:
            return list(map(supervisor.run, alike))
        finally:
            idle.append(supervisor)

    threads = ThreadPoolExecutor(config.workers)
    try:
        shapes = grouped(tasks, lambda task: task.case and task.case.shape).values()
        # The last shapes are the slowest, and would leave the other workers idle at the end.
        for done in as_completed([threads.submit(run, alike) for alike in reversed(shapes)]):
            yield from done.result()
    except BaseException:
        for supervisor in supervisors:
            supervisor.kill()
        raise
    finally:
        threads.shutdown(cancel_futures=True)
        for supervisor in supervisors:
            supervisor.close()
