"""Time any callable that enqueues work, by the loop that measures every benchmark."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from clbench.base.errors import ClbenchError, InputError
from clbench.measure.harness import Errors, Harness, WrongResultError
from clbench.measure.loop import measure
from clbench.measure.session import Session
from clbench.measure.settings import Settings
from clbench.opencl.devices.device import Device
from clbench.results.case import Case
from clbench.results.record import Measured, Run
from clbench.results.statistics import from_samples


@dataclass(frozen=True)
class Timing(Measured):
    """One call's median time, with its 95% interval. Fields mean what the columns of `load` do."""

    time_s: float
    time_lo_s: float
    time_hi_s: float
    gflops: float | None
    gbps: float | None
    timer: str
    notes: tuple[str, ...]


def timeit(
    device: Device,
    work: Callable[[], object],
    *,
    flops: float | None = None,
    bytes: float | None = None,
    check: Callable[[], object] | None = None,
    time_budget: float = Settings.time_budget,
) -> Timing:
    """Time `work`, which enqueues on `device.queue` and is called many times.

    `check` runs before and after the samples, once the work has ended, and must return true.
    """
    if not callable(work):
        raise InputError(f"expected a function to time, not {type(work).__name__}: add `lambda:`")
    if not 0 < time_budget < math.inf:
        raise InputError(f"time_budget is {time_budget}: give a number of seconds above 0")
    session = Session(device.info, Settings(time_budget=time_budget), device)
    harness = _Callable(work, check)
    if not device.profiles:
        harness.timer = "host"
    harness.flops, harness.bytes = flops, bytes
    name = getattr(work, "__name__", "callable").strip("<>")
    record = measure(harness, Case("kernel", name, "user", (1,), 1), 1, session)
    if record.status != "ok":
        raise ClbenchError(f"the work was not timed: {record.message}")
    median, low, high = from_samples(record.samples)
    gflops, gbps = (amount / median / 1e9 if amount else None for amount in (flops, bytes))
    timing = Timing(median, low, high, gflops, gbps, record.timer, record.notes)
    run = Run("", 0, {device.name: device.info.shareable()}, {}, {}, name)
    object.__setattr__(timing, "entries", (run, replace(record, device=device.name)))
    return timing


class _Callable(Harness):
    def __init__(self, work: Callable[[], object], check: Callable[[], object] | None) -> None:
        super().__init__()
        self._work, self._check = work, check

    def execute(self) -> object:
        return self._work()

    def error(self) -> Errors | None:
        if self._check is None:
            return None
        if not (result := self._check()):
            raise WrongResultError(f"its check returned {result}")
        return Errors()
