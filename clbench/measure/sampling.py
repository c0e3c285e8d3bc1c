"""Take the samples of a verified harness."""

import math
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from clbench.measure import stopping
from clbench.measure.flush import flush_of
from clbench.measure.harness import Harness
from clbench.measure.monitors import Poll, polling, power_w
from clbench.measure.session import Session
from clbench.measure.timers import HostTimer, Timer, Work, agrees_with_host, repeated
from clbench.results.record import KernelTime
from clbench.results.statistics import SAME_WITHIN

# Work this long warms caches and clocks, and makes the wait for its first launch negligible.
_LONG_S = 5e-3
_WARM_UP_S = 0.01
# A call from Python into a library costs up to about this much.
_CALL_S = 20e-6
_KERNEL_SAMPLES = 5
_MOST_FLUSHES = 32


class _NotPositiveError(Exception):
    """The timer read zero or less."""


@dataclass(frozen=True)
class Samples:
    timer: str
    seconds: tuple[float, ...]
    repeats: int
    launch_bound: bool = False
    notes: Sequence[str] = ()
    readings: dict[str, float] = field(default_factory=dict)
    polls: Sequence[Poll] = ()


class Sampler:
    def __init__(self, harness: Harness, session: Session) -> None:
        self._harness = harness
        self._session = session
        self.host = HostTimer(self.finish, harness.slowest)
        self._enqueue_s = float("inf")  # the least that the host took to start one execution
        self._flush = flush_of(session, harness.timer) if session.settings.cold_cache else None

    def finish(self) -> None:
        self._session.finish()
        self._harness.finish()

    def restore(self) -> None:
        if self._harness.max_repeats is not None:
            self._harness.restore()

    def _prepare(self) -> None:
        self.restore()
        if self._flush:
            self._flush()

    def time(self) -> Samples:
        """On the harness's own timer while that can be trusted, else on the host clock."""
        if self._harness.timer != "host":
            timer = self._session.timer(self._harness.timer)
            if timer.trusted is None:
                self.finish()
                timer.trusted = agrees_with_host(timer, self._restore_and_execute)
            if timer.trusted:
                try:
                    return self._time(timer)
                except _NotPositiveError:
                    timer.trusted = False
        return self._time(self.host)

    def _restore_and_execute(self) -> None:
        self.restore()
        self._harness.execute()

    def _time(self, timer: Timer) -> Samples:
        monitor = self._session.monitor
        repeats, first = self._calibrate(timer)
        if self._session.settings.sustain:
            taken = self._sustained(timer, repeats)
        elif self._flush:
            taken = self._cold(timer, self._flush)
        else:
            taken = self._burst(timer, repeats, first)
        polls = taken.polls or ([monitor.poll()] if monitor else [])
        median = statistics.median(taken.seconds)
        waits_for_host = timer is not self.host and not self._flush
        host_is_behind = waits_for_host and median < min(2 * self._enqueue_s, 1e-3)
        launch_bound = host_is_behind or median < max(3 * timer.cost, _CALL_S)
        return replace(taken, launch_bound=launch_bound, polls=polls)

    def _since(self, start: float) -> float:
        return self._harness.slowest(time.perf_counter() - start)

    def _collect(self, sample: Callable[[], float], *taken: float) -> tuple[float, ...]:
        samples, start = list(taken), time.perf_counter()
        budget = self._session.settings.time_budget
        while not stopping.enough(samples, self._since(start), budget):
            samples.append(sample())
        return tuple(samples)

    def _burst(self, timer: Timer, repeats: int, first: float) -> Samples:
        lead_in = first < _LONG_S and timer is not self.host
        kept = [first] if first >= _LONG_S else []
        samples = self._collect(lambda: self._sample(timer, repeats, lead_in), *kept)
        return Samples(timer.name, samples, repeats)

    def _sustained(self, timer: Timer, repeats: int) -> Samples:
        """Under steady load. The first third of the time is left for the clock to settle."""
        seconds = self._session.settings.sustain
        laps = timer.laps(self.restore, repeated(self._harness.execute, repeats))
        samples = (self._positive(timer, lap) / repeats for lap in laps)
        _draw(samples, seconds / 3, 1)
        with polling(self._session.monitor) as polls:
            times = _draw(samples, seconds * 2 / 3, stopping.MIN_SAMPLES)
        self.finish()
        readings = {"time_p99_s": sorted(times)[math.ceil(0.99 * len(times)) - 1]}
        if watts := power_w(polls):
            # Not joules over executions, which would charge them for restoring their input.
            readings |= {"power_w": watts, "energy_j": watts * statistics.fmean(times)}
        notes, half = [f"sustained: {seconds:g} s"], len(times) // 2
        drift = statistics.median(times[half:]) / statistics.median(times[:half]) - 1
        if abs(drift) > SAME_WITHIN:
            notes.append(f"not settled: the time moved by {drift:+.0%}")
        kept = tuple(times[:: math.ceil(len(times) / stopping.MAX_SAMPLES)])
        return Samples(timer.name, kept, repeats, notes=notes, readings=readings, polls=polls)

    def _cold(self, timer: Timer, flush: Work) -> Samples:
        """One execution a sample. The bracket's cost is then not small, and is taken off."""
        flushes = 1
        if timer is not self.host:
            # Enough flushes to keep the device busy until the whole bracket is queued behind them.
            flush_s = min(self._positive(timer, timer.bracket(flush)) for _ in range(2))
            flushes = min(math.ceil(4 * (self._enqueue_s + _CALL_S) / flush_s), _MOST_FLUSHES)

        def behind_flushes(work: Work) -> float:
            self.restore()
            repeated(flush, flushes)()
            return timer.bracket(work)

        empty_s = max(0.0, min(behind_flushes(lambda: None) for _ in range(3)))

        def sample() -> float:
            seconds = self._positive(timer, behind_flushes(self._harness.execute))
            return seconds - min(empty_s, seconds / 2)

        return Samples(timer.name, self._collect(sample), 1, notes=["cold cache"])

    def _calibrate(self, timer: Timer) -> tuple[int, float]:
        """Warm up, and find the executions in a sample. Returns them with one such sample."""
        self.finish()
        bracket_s, start, repeats = timer.cost, time.perf_counter(), 1
        while True:
            sample = self._sample(timer, repeats)
            wanted = stopping.repeats_for(sample, bracket_s, self._harness.max_repeats)
            if wanted <= repeats and self._since(start) >= _WARM_UP_S:
                return repeats, sample
            repeats = max(repeats, wanted)

    def _sample(self, timer: Timer, repeats: int, lead_in: bool = False) -> float:
        def work() -> None:
            start = time.perf_counter()
            for _ in range(repeats):
                execute()
            self._enqueue_s = min(self._enqueue_s, (time.perf_counter() - start) / repeats)

        execute = self._harness.execute
        # Untimed work keeps the device busy until the first timed launch has been queued.
        if self._harness.max_repeats is not None:
            self._harness.restore()
        elif lead_in:
            execute()
        return self._positive(timer, timer.bracket(work)) / repeats

    def _positive(self, timer: Timer, seconds: float) -> float:
        if seconds <= 0 and timer is not self.host:
            raise _NotPositiveError
        return seconds

    def time_on_host(self, work: Work) -> tuple[float, ...]:
        """Samples of one call each, after one call to warm up."""

        def sample() -> float:
            self._prepare()
            return self.host.bracket(work)

        sample()
        return self._collect(sample)

    def kernels(self, execution_s: float) -> tuple[KernelTime, ...]:
        """Each kernel's median time by its own event."""
        runs = []
        for _ in range(_KERNEL_SAMPLES if execution_s < _LONG_S else 1):
            self._prepare()
            runs.append(self._harness.launches())
            if not runs[-1]:
                return ()
        self.finish()
        kernels = []
        for launches in zip(*runs, strict=True):
            ns = statistics.median(k.event.profile.end - k.event.profile.start for k in launches)
            name, _, flops, moved = launches[0]
            kernels.append(KernelTime(name, 1e-9 * ns, flops, moved))
        return tuple(kernels)


def _draw(samples: Iterator[float], seconds: float, least: int) -> list[float]:
    end = time.perf_counter() + seconds
    drawn: list[float] = []
    while len(drawn) < least or time.perf_counter() < end:
        drawn.append(next(samples))
    return drawn
