"""Choose among a library's settings by timing a plan of each, on the case's own arrays."""

import contextlib
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from clbench.backends.protocol import Planned
from clbench.measure.timers import HostTimer, repeated

T = TypeVar("T")

_TRIAL_S = 0.01
_TRIALS = 5


def fastest_plan(
    build: Callable[[T], Planned], settings: Sequence[T], finish: Callable[[], object], limit: float
) -> Planned:
    """The first setting must work. The others are tried for `limit` seconds, and may be refused."""
    deadline = time.perf_counter() + limit
    timer = HostTimer(finish)
    best, notes = settings[0], []
    least = _seconds(build(best), timer)
    for setting in settings[1:]:
        if time.perf_counter() > deadline:
            notes.append(f"planning cut short: at {limit:g} s, raise --plan-time-limit")
            break
        with contextlib.suppress(RuntimeError):
            if (seconds := _seconds(build(setting), timer)) < least:
                best, least = setting, seconds
    plan = build(best)  # again, so that only one plan's workspace exists at a time
    return replace(plan, notes=[*plan.notes, *notes])


def _seconds(plan: Planned, timer: HostTimer) -> float:
    timer.bracket(plan.execute)  # drivers compile lazily
    repeats = math.ceil(_TRIAL_S / timer.bracket(plan.execute))
    return min(timer.bracket(repeated(plan.execute, repeats)) for _ in range(_TRIALS)) / repeats
