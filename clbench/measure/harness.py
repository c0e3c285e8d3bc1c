"""What a benchmark gives the measuring loop."""

# ruff: noqa: B027 (most methods are optional)

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    import pyopencl as cl

    from clbench.results.record import KernelTime

TimerName = Literal["opencl", "cuda", "host"]


class WrongResultError(Exception):
    """Raised by `Harness.error` for a fault that no error figure expresses."""


class Errors(NamedTuple):
    """How far an output is from the right one. Neither figure is finite if a value is not."""

    l2: float = 0.0  # relative, of the worst entry of the batch
    element: float = 0.0  # of the worst element, over the RMS of its entry
    crest: float = 0.0  # the largest right value over that RMS, if the result is unlike noise


class KernelEvent(NamedTuple):
    """One kernel of an execution, with its event."""

    name: str
    event: cl.Event
    flops: float = 0.0
    bytes: float = 0.0


class Harness(ABC):
    """One case, ready to run. Only `execute` and `error` must be written.

    The loop calls, in this order:

        allocate, plan, upload
        poison, execute, error          the first verification
        download
        ([restore], execute * K) * n    the samples
        [restore], launches or parts
        [restore], poison, execute, error
        round_trip, and if it gives a function: ([restore], that function) * n, error
        release                         always, even if `allocate` failed

    Any method may leave work queued: the loop calls `finish` before it reads the host clock.
    Any may raise `UnsupportedError`. The attributes are read after `plan`.
    """

    timer: TimerName = "opencl"
    flops: float | None = None  # nominal, of one execution
    bytes: float | None = None  # input plus output, of one execution
    resident_bytes: int | None = None  # the memory touched, for the `fits in cache` note
    tolerance: float | None = None  # in place of the precision's, such as 0 for a copy
    # One element may be off by so many tolerances. Of N rounding errors in proportion to Gaussian
    # values, the worst is about ln(N) / sqrt(2) times their RMS: 19.6 for the limit of 2^40.
    element_tolerances = 20
    # Set if executing changes the input: how often it may run before `restore` is due.
    max_repeats: int | None = None
    # Whether to note a case that mostly times its launch. False where the launch is the subject.
    notes_launch_cost: bool = True

    def __init__(self) -> None:
        self.notes: list[str] = []
        self.details: dict[str, Any] = {}
        # The loop times each of `allocate`, `plan`, `upload` and `download` that is overridden.
        # A figure put here (`alloc`, `plan`, `upload`, `download`) replaces the loop's, and
        # None leaves the phase out.
        self.phases: dict[str, float | None] = {}

    def allocate(self) -> None:
        """Make the buffers."""

    def plan(self) -> None:
        """Build programs and plans. The first execution counts towards this phase."""

    def upload(self) -> None:
        """Put the input in place."""

    def download(self) -> None:
        """Bring the output to the host."""

    def poison(self) -> None:
        """Fill the output with NaN, so that an element left unwritten shows."""

    @abstractmethod
    def execute(self) -> object:
        """Start one execution. This alone is timed."""

    @abstractmethod
    def error(self) -> Errors | None:
        """The output's errors, or None if there is nothing to compare it with."""

    def restore(self) -> None:
        """Put the input back. Called only if `max_repeats` is set."""

    def finish(self) -> None:
        """Wait for work that is not on the device's OpenCL queue."""

    def launches(self) -> Sequence[KernelEvent]:
        """Execute once and return each kernel's event, or do nothing if there are none."""
        return ()

    def parts(self) -> tuple[KernelTime, ...]:
        """In place of `launches` on the host clock: execute, and say where the time goes."""
        return ()

    def slowest(self, seconds: float) -> float:
        """Where several processes run the loop together: wait for all, and give the longest time.

        Each reading of the host clock goes through here, so they all decide alike.
        """
        return seconds

    def round_trip(self) -> Callable[[], object] | None:
        """A function that uploads, executes once and downloads, if that is to be sampled."""
        return None

    def release(self) -> None:
        """Free the buffers and plans."""
