"""Try the parameters that pyvkfft's `tune_config` tries, on the case's own arrays.

That tuner would time both directions, hide its failures, and take minutes on a small array.
"""

import contextlib
import math
import time
from collections.abc import Callable
from dataclasses import replace

import pyopencl as cl

from clbench.backends.protocol import Planned
from clbench.measure.timers import HostTimer, repeated
from clbench.opencl.drivers.quirks import is_nvidia

_TRIAL_S = 0.01
_TRIALS = 5


def tuned(
    build: Callable[[dict[str, int]], Planned], queue: cl.CommandQueue, limit: float
) -> Planned:
    deadline = time.perf_counter() + limit
    timer = HostTimer(queue.finish)
    best: dict[str, int] = {}
    least = _seconds(build(best), timer)
    notes = ["tuned"]
    for parameters in _candidates(queue.device):
        if time.perf_counter() > deadline:
            notes.append(f"planning cut short: at {limit:g} s, raise --plan-time-limit")
            break
        with contextlib.suppress(RuntimeError):  # not every value suits every plan
            if (seconds := _seconds(build(parameters), timer)) < least:
                best, least = parameters, seconds
    plan = build(best)  # again, so that only one plan's workspace exists at a time
    return replace(plan, details=plan.details | {"tuned": True, "parameters": best}, notes=notes)


def _candidates(device: cl.Device) -> list[dict[str, int]]:
    if is_nvidia(device):
        return [{"coalescedMemory": nbytes} for nbytes in (32, 64, 128)]
    return [{"aimThreads": threads} for threads in (32, 64, 128, 256)]


def _seconds(plan: Planned, timer: HostTimer) -> float:
    timer.bracket(plan.execute)  # drivers compile lazily
    repeats = math.ceil(_TRIAL_S / timer.bracket(plan.execute))
    return min(timer.bracket(repeated(plan.execute, repeats)) for _ in range(_TRIALS)) / repeats
