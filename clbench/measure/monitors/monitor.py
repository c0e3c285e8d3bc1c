"""What a monitor offers, and the readings that its polls come to."""

import contextlib
import statistics
import threading
import time
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

_POLL_S = 0.02
# A step of the energy counter is seen up to a poll late, which is 2% of this.
_SHORTEST_READING_S = 1.0


class Poll(NamedTuple):
    """None is what the device cannot tell."""

    time_s: float  # by `time.perf_counter`
    energy_j: float | None  # a counter, which may rise in steps
    clock_mhz: float | None
    throttles: tuple[str, ...] = ()  # why the clock is held down


class Monitor(Protocol):
    """Neither method raises."""

    def poll(self) -> Poll: ...

    def state(self) -> dict[str, object]:
        """The settings that bear on speed, for the run's header."""


@contextlib.contextmanager
def polling(monitor: Monitor | None) -> Iterator[list[Poll]]:
    """A list that grows until the block ends. A poll can take milliseconds, so it has a thread."""
    polls: list[Poll] = []
    stop = threading.Event()

    def work() -> None:
        while monitor and not stop.wait(_POLL_S):
            polls.append(monitor.poll())

    thread = threading.Thread(target=work)
    thread.start()
    try:
        yield polls
    finally:
        end = time.perf_counter()
        stop.set()
        thread.join()
        polls[:] = [poll for poll in polls if poll.time_s <= end]


def power_w(polls: Sequence[Poll]) -> float | None:
    """From the counter's first step to its last, so that no part of a step is lost or gained."""
    counts = [(poll.time_s, poll.energy_j) for poll in polls if poll.energy_j is not None]
    steps = [after for before, after in pairwise(counts) if after[1] != before[1]]
    if not steps or steps != sorted(steps, key=lambda step: step[1]):  # it was reset
        return None
    (start, first), (end, last) = steps[0], steps[-1]
    return (last - first) / (end - start) if end - start >= _SHORTEST_READING_S else None


def clock_mhz(polls: Sequence[Poll]) -> float | None:
    clocks = [poll.clock_mhz for poll in polls if poll.clock_mhz]
    return statistics.fmean(clocks) if clocks else None


def throttle_notes(polls: Sequence[Poll]) -> list[str]:
    reasons = dict.fromkeys(reason for poll in polls for reason in poll.throttles)
    return [f"throttled: by {' and '.join(reasons)}"] if reasons else []
