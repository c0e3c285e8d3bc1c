"""Take the samples of a verified workload."""

import statistics
import time
from dataclasses import dataclass

from clbench.measure import _stopping
from clbench.measure._session import Session
from clbench.measure._timers import HostTimer, Timer, Work, agrees_with_host
from clbench.measure._workload import Workload
from clbench.results._record import KernelTime

# Work this long warms caches and clocks, and makes the wait for its first launch negligible.
_LONG_S = 5e-3
_WARM_UP_S = 0.01
# A call from Python into a library costs up to about this much.
_CALL_S = 20e-6
_KERNEL_SAMPLES = 5


class _NotPositiveError(Exception):
    """The timer read zero or less."""


@dataclass(frozen=True)
class Timing:
    timer: str
    samples: tuple[float, ...]
    repeats: int
    launch_bound: bool = False


class Sampler:
    def __init__(self, workload: Workload, session: Session) -> None:
        self._workload = workload
        self._session = session
        self._host = HostTimer(self.finish)
        self._enqueue_s = float("inf")  # the least that the host took to start one execution

    def finish(self) -> None:
        self._session.finish()
        self._workload.finish()

    def restore(self) -> None:
        if self._workload.max_repeats is not None:
            self._workload.restore()

    def time(self) -> Timing:
        """On the workload's own timer while that can be trusted, else on the host clock."""
        if self._workload.schedule:
            repeats, count = self._workload.schedule
            samples = [self._sample(self._host, repeats) for _ in range(1 + count)]
            return Timing(self._host.name, tuple(samples[1:]), repeats)
        if self._workload.timer != "host":
            timer = self._session.timer(self._workload.timer)
            if timer.trusted is None:
                self.finish()
                timer.trusted = agrees_with_host(timer, self._restore_and_execute)
            if timer.trusted:
                try:
                    return self._time(timer)
                except _NotPositiveError:
                    timer.trusted = False
        return self._time(self._host)

    def _restore_and_execute(self) -> None:
        self.restore()
        self._workload.execute()

    def _time(self, timer: Timer) -> Timing:
        repeats, samples = self._calibrate(timer)
        lead_in = samples[0] < _LONG_S and timer is not self._host
        start = time.perf_counter()
        budget = self._session.settings.time_budget
        if samples[0] < _LONG_S:
            samples.clear()
        while not _stopping.enough(samples, time.perf_counter() - start, budget):
            samples.append(self._sample(timer, repeats, lead_in))
        median = statistics.median(samples)
        host_is_behind = timer is not self._host and median < min(2 * self._enqueue_s, 1e-3)
        launch_bound = host_is_behind or median < max(3 * timer.cost, _CALL_S)
        return Timing(timer.name, tuple(samples), repeats, launch_bound)

    def _calibrate(self, timer: Timer) -> tuple[int, list[float]]:
        """Warm up, and find the executions in a sample. Returns them with one such sample."""
        self.finish()
        bracket_s, start, repeats = timer.cost, time.perf_counter(), 1
        while True:
            sample = self._sample(timer, repeats)
            wanted = _stopping.repeats_for(sample, bracket_s, self._workload.max_repeats)
            if wanted <= repeats and time.perf_counter() - start >= _WARM_UP_S:
                return repeats, [sample]
            repeats = max(repeats, wanted)

    def _sample(self, timer: Timer, repeats: int, lead_in: bool = False) -> float:
        def work() -> None:
            start = time.perf_counter()
            for _ in range(repeats):
                execute()
            self._enqueue_s = min(self._enqueue_s, (time.perf_counter() - start) / repeats)

        execute = self._workload.execute
        # Untimed work keeps the device busy until the first timed launch has been queued.
        if self._workload.max_repeats is not None:
            self._workload.restore()
        elif lead_in:
            execute()
        seconds = timer.bracket(work)
        if seconds <= 0 and timer is not self._host:
            raise _NotPositiveError
        return seconds / repeats

    def time_on_host(self, work: Work) -> tuple[float, ...]:
        """Samples of one call each, after one call to warm up."""
        samples: list[float] = []
        start = time.perf_counter()
        budget = self._session.settings.time_budget
        while not _stopping.enough(samples[1:], time.perf_counter() - start, budget):
            self.restore()
            samples.append(self._host.bracket(work))
        return tuple(samples[1:])

    def kernels(self, execution_s: float) -> tuple[KernelTime, ...]:
        """Each kernel's median time by its own event."""
        runs = []
        for _ in range(_KERNEL_SAMPLES if execution_s < _LONG_S else 1):
            self.restore()
            runs.append(self._workload.launches())
            if not runs[-1]:
                return ()
        self.finish()
        kernels = []
        for launches in zip(*runs, strict=True):
            ns = statistics.median(k.event.profile.end - k.event.profile.start for k in launches)
            name, _, flops, moved = launches[0]
            kernels.append(KernelTime(name, 1e-9 * ns, flops, moved))
        return tuple(kernels)
