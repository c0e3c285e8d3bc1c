"""One rank's side of a distributed case. All ranks run the measuring loop, and in step."""

import math
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from clbench.backends.protocol import Planned
from clbench.backends.threads import thread_notes
from clbench.base.mpi import mpi, wait_for
from clbench.benchmarks.distributed.answer import Deviation, question_and_answer
from clbench.benchmarks.distributed.benchmark import parts_of
from clbench.benchmarks.registry import Bench
from clbench.distributed.boxes import Portion
from clbench.distributed.memory import Access, Memory, Planes
from clbench.distributed.transform import Transform
from clbench.measure.harness import Errors, Harness, WrongResultError
from clbench.measure.loop import releasing
from clbench.measure.session import Session
from clbench.measure.stopping import finite_repeats
from clbench.results.case import Case
from clbench.results.frame.row import PHASES
from clbench.results.record import KernelTime

_PHASE_SAMPLES = 5
_LARGEST_INPUT = 100.0  # times its RMS, which is ample


class _End(NamedTuple):
    portion: Portion
    access: Access


class DistributedHarness(Harness):
    timer = "host"

    def __init__(self, case: Case, session: Session, comm: Any, rank: int) -> None:
        """With no `comm`, it can only plan and execute, and sends nothing."""
        super().__init__()
        self._comm, self._rank = comm, rank
        self._backend, self._boxes, self._local = parts_of(case, session.info, session.settings)
        self._whole = whole = self._local.whole
        self._backend.load()
        self._memory = Memory(self._backend.memory, whole, session)
        self._transform: Transform | None = None
        self._execute: Callable[[], object] = lambda: None
        self._ends: list[_End] = []  # the input and the output
        self._kept: Planes = ()  # the input, if executing destroys it
        self._input, self._answer = question_and_answer(whole, session.settings.seed)
        self.flops = whole.flops
        self.bytes = sum(math.prod(s) * t.itemsize for s, t in map(whole.array, ("src", "dst")))
        self.phases["upload"] = None

    def plan(self) -> None:
        plans = self._library_plan() if self._backend.distributed else self._own_plans()
        for plan in plans:
            self.details.update(plan.details)
        self.notes.extend(dict.fromkeys(str(note) for plan in plans for note in plan.notes))
        if self._backend.memory == "host":
            self.notes.extend(thread_notes(self._whole.threads, self._backend.is_plugin))
        scratch = sum(plan.details.get("scratch_bytes", 0) for plan in plans)
        self.details.pop("scratch_bytes", None)
        self.details.update(grid=self._boxes.grid_text, rank_bytes=self._memory.nbytes + scratch)
        if plans and plans[0].destroys_input:
            self.notes.append("may destroy its input")
            largest = float(np.finfo(self._whole.real_dtype).max)
            self.max_repeats = finite_repeats(self._whole.points, _LARGEST_INPUT, largest)

    def _own_plans(self) -> Sequence[Planned]:
        made = self._transform = Transform(self._boxes, self._rank, self._local, self._memory)
        if self._comm:
            made.connect(self._comm)
        self._execute = made.execute
        self._ends = [*map(self._end, made.portions, (made.src, made.dst))]
        self._answer = self._answer.scaled(self._local.gain)
        self.details["parcels"] = made.parcels
        return self._local.plans

    def _library_plan(self) -> list[Planned]:
        assert self._backend.distributed
        plan, *slabs = self._backend.distributed(self._whole, self._comm, self._memory.empty)
        self._memory.owned.callback(plan.release)
        self._execute = plan.execute
        stints = self._boxes.stints(0)
        for (first, array), usual in zip(slabs, (stints[0].src, stints[-1].dst), strict=True):
            box = dict(zip(usual.order, map(range, array.shape), strict=True))
            box[usual.order[0]] = range(first, first + len(array))
            portion = Portion(tuple(box[axis] for axis in sorted(box)), usual.order)
            self._ends.append(self._end(portion, array))
        return [plan]

    def _end(self, portion: Portion, array: Any) -> _End:
        """Any pinned memory for it is taken only while it is filled or checked."""
        return _End(portion, lambda writes: self._memory.access(array)(writes))

    def upload(self) -> None:
        portion, access = self._ends[0]
        with access(True) as planes:
            self._input.fill(portion, planes)
            if self.max_repeats:
                self._kept = [plane.copy() for plane in planes]

    def restore(self) -> None:
        with self._ends[0].access(True) as planes:
            for plane, kept in zip(planes, self._kept, strict=True):
                plane[...] = kept

    def poison(self) -> None:
        if self._transform:
            self._transform.poison()
        else:
            with self._ends[1].access(True) as (plane,):
                plane.fill(math.nan)

    def execute(self) -> None:
        self._execute()

    def finish(self) -> None:
        self._memory.space.finish()

    def slowest(self, seconds: float) -> float:
        longest = np.array([seconds])
        wait_for([self._comm.Iallreduce(mpi().IN_PLACE, longest, mpi().MAX)])
        return float(longest[0])

    def _of_all_ranks(self, value: Any) -> list[Any]:
        self.slowest(0.0)  # MPI's own wait would not share a core with a rank that is behind
        return list(self._comm.allgather(value))

    def error(self) -> Errors:
        portion, access = self._ends[1]
        with access(False) as planes:
            portions = self._of_all_ranks(self._answer.deviation(portion, planes))
        if spoiled := [rank for rank, one in enumerate(portions) if not math.isfinite(one.squares)]:
            raise WrongResultError(
                f"on rank {spoiled[0]}, a value is not finite or was not written"
            )
        whole, worst = Deviation(*np.sum(portions, axis=0)), max(one.worst for one in portions)
        return Errors(
            math.sqrt(whole.squares / whole.energy),
            math.sqrt(worst * whole.elements / whole.energy),
        )

    def parts(self) -> tuple[KernelTime, ...]:
        """The mean over the ranks. Each phase waits for the device, so none hides another."""
        if not self._transform:
            return ()
        samples = [self._phase_times(self._transform) for _ in range(_PHASE_SAMPLES)]
        times = np.median(np.mean(self._of_all_ranks(samples), axis=0), axis=0)
        sent = self._boxes.sent(0) * self._whole.element_bytes
        flops, moved = {"transform": self._whole.flops / self._boxes.ranks}, {"exchange": sent}
        return tuple(
            KernelTime(phase, float(seconds), flops.get(phase, 0.0), moved.get(phase, 0.0))
            for phase, seconds in zip(PHASES, times, strict=True)
        )

    def _phase_times(self, transform: Transform) -> list[float]:
        if self.max_repeats:
            self.restore()
        self.finish()
        self.slowest(0.0)
        times, last = dict.fromkeys(PHASES, 0.0), time.perf_counter()

        def lap(phase: str) -> None:
            nonlocal last
            self.finish()
            before, last = last, time.perf_counter()
            times[phase] += last - before

        transform.execute(lap)
        return list(times.values())

    def release(self) -> None:
        self._memory.release()
        self._transform, self._execute, self._ends, self._kept = None, lambda: None, [], ()


def rehearse(bench: Bench, case: Case, rank: int) -> None:
    """A rank's own work in its worker, where a crash or a hang costs one row and not the job."""
    with releasing(DistributedHarness(case, bench.session, None, rank)) as harness:
        harness.plan()
        harness.execute()
        harness.finish()
