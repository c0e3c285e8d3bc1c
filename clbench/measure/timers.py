"""The three clocks. Each times a bracket around some work, and waits for that work."""

import statistics
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import pyopencl as cl

from clbench.measure.harness import TimerName
from clbench.opencl.devices.device import Device
from clbench.opencl.devices.templates import render

Work = Callable[[], object]

# Against work this long, the host's own latency is small.
_LONG_WORK_S = 0.02
_AGREEMENT = 0.1
# Other load can only lengthen the host's reading, so one agreement in a few tries is enough.
_TRIES = 5


class Timer(ABC):
    name: TimerName
    trusted: bool | None = None  # None until it has been checked

    @abstractmethod
    def _mark(self) -> Any:
        """The moment at which all the work so far is done."""

    @abstractmethod
    def _between(self, before: Any, after: Any) -> float:
        """Waits for `after`."""

    def _enclose(self, work: Work) -> tuple[Any, Any]:
        before = self._mark()
        work()
        return before, self._mark()

    def bracket(self, work: Work) -> float:
        """The seconds from the start of the work to its end."""
        return self._between(*self._enclose(work))

    def laps(self, prepare: Work, work: Work) -> Iterator[float]:
        """Brackets without end. The next is always queued, so the device never rests."""
        previous = None
        while True:
            prepare()
            marks = self._enclose(work)
            if previous:
                yield self._between(*previous)
            previous = marks

    @cached_property
    def cost(self) -> float:
        """The seconds that an empty bracket reads."""
        return max(0.0, statistics.median(self.bracket(lambda: None) for _ in range(9)))


class HostTimer(Timer):
    name = "host"
    trusted = True

    def __init__(self, finish: Work, slowest: Callable[[float], float] = float) -> None:
        """With `Harness.slowest`, a bracket runs from a barrier to the slowest process."""
        self._finish, self._slowest = finish, slowest

    def _enclose(self, work: Work) -> tuple[float, float]:
        self._finish()
        self._slowest(0.0)
        before = time.perf_counter()
        work()
        return before, self._mark()

    def _mark(self) -> float:
        self._finish()
        return time.perf_counter()

    def _between(self, before: float, after: float) -> float:
        return self._slowest(after - before)


class OpenCLTimer(Timer):
    """From the end of one trivial kernel to the start of another, on the in-order queue."""

    name = "opencl"

    def __init__(self, device: Device) -> None:
        self._queue = device.queue
        self._flag = device.allocate(4)
        self._kernel = cl.Kernel(device.build(render("measure/marker.cl")), "mark")
        self._kernel.set_arg(0, self._flag)
        self._mark().wait()

    def _mark(self) -> cl.Event:
        event = cl.enqueue_nd_range_kernel(self._queue, self._kernel, (1,), (1,))
        self._queue.flush()
        return event

    def _between(self, before: cl.Event, after: cl.Event) -> float:
        after.wait()
        return 1e-9 * (after.profile.start - before.profile.end)


class CudaTimer(Timer):
    """CUDA events on CuPy's current stream."""

    name = "cuda"

    def __init__(self) -> None:
        import cupy

        self._cuda = cupy.cuda

    def _mark(self) -> Any:
        event = self._cuda.Event()
        event.record()
        return event

    def _between(self, before: Any, after: Any) -> float:
        after.synchronize()
        return 1e-3 * float(self._cuda.get_elapsed_time(before, after))


def agrees_with_host(timer: Timer, once: Work) -> bool:
    """Whether the timer reads what the host clock does, on long work. The device must be idle."""
    count, tries = 1, 0
    while tries < _TRIES:
        start = time.perf_counter()
        reading = timer.bracket(repeated(once, count))
        host = time.perf_counter() - start
        if host < _LONG_WORK_S:
            count *= 2
        elif abs(reading / host - 1) <= _AGREEMENT:
            return True
        else:
            tries += 1
    return False


def repeated(once: Work, count: int) -> Work:
    def work() -> None:
        for _ in range(count):
            once()

    return work
