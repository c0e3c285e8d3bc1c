"""A card's energy and clocks, through NVML (the extra `nvml`), and what its polls come to."""

import contextlib
import os
import statistics
import threading
import time
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from clbench.opencl.devices.info import DeviceInfo

_POLL_S = 0.02
# A step of the energy counter is seen up to a poll late, which is 2% of this.
_SHORTEST_READING_S = 1.0
# Masks of nvmlClocksEventReason. Being idle, or held at a clock that was set, is no throttling.
_THROTTLES = {
    "the power cap": 0x4,
    "heat": 0x20 | 0x40,
    "the power supply": 0x80,
    "a hardware slowdown": 0x8,
    "another card of its sync-boost group": 0x10,
    "the display's clock": 0x100,
    "the board's limit": 0x200,
    "the reliability policy": 0x400,
}
_SET_CLOCK = 1  # in nvmlClockId_t: the target of the application clock


class Poll(NamedTuple):
    """None is what the device cannot tell."""

    time_s: float  # by `time.perf_counter`
    energy_j: float | None  # a counter, which may rise in steps
    clock_mhz: float | None
    throttles: tuple[str, ...] = ()  # why the clock is held down


class Monitor:
    """One card. It only reads, and no method raises."""

    def __init__(self, library: Any, card: object) -> None:
        self._library = library
        self._card = card

    def _get(self, name: str, *arguments: int) -> Any:
        """Older cards, partitions and virtual machines each refuse some queries."""
        try:
            return getattr(self._library, f"nvmlDeviceGet{name}")(self._card, *arguments)
        except self._library.NVMLError:
            return None

    def poll(self) -> Poll:
        clock = self._get("ClockInfo", self._library.NVML_CLOCK_SM)
        reasons = self._get("CurrentClocksEventReasons") or 0
        millijoules = self._get("TotalEnergyConsumption")
        throttles = tuple(name for name, mask in _THROTTLES.items() if reasons & mask)
        return Poll(time.perf_counter(), millijoules and millijoules / 1000, clock, throttles)

    def state(self) -> dict[str, object]:
        """The settings that bear on speed, for the run's header."""
        milliwatts = self._get("EnforcedPowerLimit")
        users = [self._get(f"{kind}RunningProcesses") for kind in ("Compute", "Graphics")]
        others = {process.pid for found in users for process in found or ()} - {os.getpid()}
        core, memory = self._library.NVML_CLOCK_SM, self._library.NVML_CLOCK_MEM
        return {
            "power_limit_w": milliwatts and milliwatts / 1000,
            "top_clock_mhz": self._get("MaxClockInfo", core),
            "top_memory_clock_mhz": self._get("MaxClockInfo", memory),
            "set_clock_mhz": self._get("Clock", core, _SET_CLOCK),
            "set_memory_clock_mhz": self._get("Clock", memory, _SET_CLOCK),
            "other_gpu_processes": None if users[0] is None else len(others),
        }


def monitor_of(info: DeviceInfo) -> Monitor | None:
    if info.kind != "gpu" or not info.uuid:  # NVML refuses the UUID of another vendor's card
        return None
    try:
        import pynvml
    except ImportError:
        return None
    try:
        pynvml.nvmlInit()
        return Monitor(pynvml, pynvml.nvmlDeviceGetHandleByUUID(f"GPU-{info.uuid}"))
    except pynvml.NVMLError:
        return None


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
