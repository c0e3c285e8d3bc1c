"""Choose among a library's settings by timing a plan of each, on the case's own arrays."""

import contextlib
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from clbench.backends.protocol import Planned
from clbench.measure.timers import HostTimer, Work, repeated

T = TypeVar("T")

_TRIAL_S = 0.01
_TRIALS = 5


def fastest_plan(
    build: Callable[[T], Planned], settings: Sequence[T], finish: Work, limit: float
) -> Planned:
    """The first setting must work. The others are tried for `limit` seconds, and may be refused."""
    deadline = time.perf_counter() + limit
    best, notes = settings[0], []
    least = trial_seconds(build(best).execute, finish)
    for setting in settings[1:]:
        if time.perf_counter() > deadline:
            notes.append(f"planning cut short: at {limit:g} s, raise --plan-time-limit")
            break
        with contextlib.suppress(RuntimeError):
            if (seconds := trial_seconds(build(setting).execute, finish)) < least:
                best, least = setting, seconds
    plan = build(best)  # again, so that only one plan's workspace exists at a time
    return replace(plan, notes=[*plan.notes, *notes])


def trial_seconds(execute: Work, finish: Work) -> float:
    """The best of a few timings. `finish` waits for the device."""
    timer = HostTimer(finish)
    timer.bracket(execute)  # drivers compile lazily
    repeats = math.ceil(_TRIAL_S / timer.bracket(execute))
    return min(timer.bracket(repeated(execute, repeats)) for _ in range(_TRIALS)) / repeats
