"""A blueprint made real on a device: its built kernels, and then what launches them for a batch."""

import math
import threading
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from clbench.base.errors import DeviceError, InputError, UnsupportedError
from clbench.base.fork import check_not_forked
from clbench.base.units import format_bytes
from clbench.fft.codegen.blueprint import Blueprint, design
from clbench.fft.codegen.family import arguments_of
from clbench.fft.model.convolution import AnyProblem
from clbench.fft.model.passes import SCRATCH
from clbench.fft.model.target import Knobs, Target
from clbench.fft.runtime.lots import Masks
from clbench.fft.runtime.opencl import NULL, Buffer, Event, Launchable, Runtime
from clbench.opencl.arrays.layout import buffer_sizes

_MOST_STREAMS = 4  # for which a launcher keeps scratch


class Program:
    """The built kernels of a size class. It holds no device memory."""

    def __init__(
        self, runtime: Runtime, problem: AnyProblem, target: Target, knobs: Knobs | None = None
    ) -> None:
        self.runtime = runtime
        self.passed: set[str] = set()  # the self-checks that it has
        while True:
            self.blueprint = design(problem, target, knobs)
            _check_memory(runtime, self.blueprint, problem.batch)
            self.built = [*map(runtime.build, self.blueprint.kernels)]
            if (tighter := self._real_limits(target)) == target:
                break
            target = tighter
        self.nbytes = self.blueprint.tables.nbytes

    def _real_limits(self, target: Target) -> Target:
        limit = self.runtime.target(target.family).local_memory
        for (_, group, local), kernel in zip(self.built, self.blueprint.kernels, strict=True):
            if group < 1:
                raise DeviceError(
                    f"{self.runtime.device.name} cannot run {kernel.name} at any size"
                )
            if group < kernel.group_size:
                return replace(target, max_work_group=group)
            if local > limit:  # some drivers add a few bytes, and rusticl counts up to four times
                return replace(
                    target, local_memory=min(target.local_memory, local) * limit // local
                )
        return target


class _Bound(NamedTuple):
    """Kernels with their scratch, for launches that run in order."""

    kernels: list[Launchable]
    buffers: list[Buffer]


class Launcher:
    """A program for one batch, with its tables and its scratch on the device."""

    def __init__(
        self, program: Program, batch: int, with_steps: bool = True, only: Masks | None = None
    ) -> None:
        """With `only`, the kernels skip all other lots."""
        self._only = only or {}
        runtime, blueprint = program.runtime, program.blueprint
        self.device, self.blueprint, self.batch = runtime.device, blueprint, batch
        _check_memory(runtime, blueprint, batch)
        self.scratch = blueprint.scratch(batch)
        self.nbytes = sum(self.scratch.values()) + program.nbytes
        self._program, self._with_steps, self._lock = program, with_steps, threading.Lock()
        self._tables: Buffer | None = runtime.constant(blueprint.tables.contents)

        self._at = at = {name: i for i, (_, name) in enumerate(arguments_of(blueprint.problem))}
        self._arrays = at["src_a"], at["src_b"], at["dst_a"], at["dst_b"]
        self._firsts = at["src_a"], at["dst_a"]
        self._starts = at["src_start"], at["dst_start"]
        self._given = [at[name] for _, name in blueprint.problem.parameters]
        self._current_order, self._launched = runtime.current_order, runtime.launched
        self._bound: dict[Hashable, _Bound] = {}  # for each of CUDA's streams, or the one queue
        if self._current_order() is not None:
            self._bind(())

    def _bind(self, given: Sequence[Any]) -> _Bound:
        program, runtime = self._program, self._program.runtime
        if self._tables is None:
            raise InputError("the plan was released")
        scratch = {name: runtime.allocate(n) for name, n in self.scratch.items()}
        fixed: dict[str, Any] = dict.fromkeys(("src_b", "dst_b", *SCRATCH, "progress"), NULL)
        fixed |= dict.fromkeys(("src_start", "dst_start"), np.int64(0))
        fixed |= scratch | {"tables": self._tables, "given_batch": np.int64(self.batch)}
        fixed["with_steps"] = np.int32(self._with_steps)
        bound = _Bound([], [*scratch.values()])
        for i, (kernel, built) in enumerate(
            zip(self.blueprint.kernels, program.built, strict=True)
        ):
            launch, own = kernel.launch(self.batch), dict(fixed)
            if launch.progress_bytes:
                own["progress"] = runtime.zeros(launch.progress_bytes)
                bound.buffers.append(own["progress"])
            elif i in self._only:
                own["progress"] = runtime.constant(self._only[i])
                bound.buffers.append(own["progress"])
            bound.kernels.append(runtime.launchable(kernel, built, launch.groups))
            for name in own.keys() & self._at.keys():
                bound.kernels[-1].set_argument(self._at[name], own[name])
        if (order := self._current_order()) is None:  # a graph gets scratch of its own
            self.device.keep_for_graph(self._tables, *given)
            return bound
        if len(self._bound) == _MOST_STREAMS:
            del self._bound[next(iter(self._bound))]
        return self._bound.setdefault(order, bound)

    def enqueue(
        self,
        src: Sequence[Buffer | int],
        dst: Sequence[Buffer | int],
        starts: tuple[int, int] | None = None,
        given: Sequence[Any] = (),
        wait_for: Sequence[Event] | None = None,
        events: bool = False,
    ) -> list[Event]:
        """`src` and `dst` are each the two pointers of an array.

        For shifted views, `starts` has the real numbers that lie before each. `given` has the
        values of the problem's own parameters. The result is each kernel's event, if `events` asks.
        """
        check_not_forked()
        src_a, src_b, dst_a, dst_b = self._arrays
        made: list[Event] = []
        # The queue is in order, so a call has the scratch to itself if its kernels are adjacent.
        with self._lock:
            bound = self._bound.get(self._current_order()) or self._bind(given)
            for set_argument, set_buffer, launch, launch_after in bound.kernels:
                set_buffer(src_a, src[0])
                set_buffer(dst_a, dst[0])
                # Only a planar array has a second buffer, and a driver takes time over each.
                if src[1] is not src[0]:
                    set_buffer(src_b, src[1])
                if dst[1] is not dst[0]:
                    set_buffer(dst_b, dst[1])
                if starts:
                    set_argument(self._starts[0], np.int64(starts[0]))
                    set_argument(self._starts[1], np.int64(starts[1]))
                for position, value in zip(self._given, given, strict=True) if given else ():
                    set_argument(position, value)
                if events or wait_for or launch() != self._launched:
                    made.append(launch_after(wait_for))
                    wait_for = None
        return made if events else []

    def enqueue_usual(self, src: Buffer | int, dst: Buffer | int) -> None:
        """The same in half the time, if each array is one buffer and nothing else is given."""
        check_not_forked()
        src_a, dst_a = self._firsts
        with self._lock:
            bound = self._bound.get(self._current_order()) or self._bind(())
            for _, set_buffer, launch, launch_after in bound.kernels:
                set_buffer(src_a, src)
                set_buffer(dst_a, dst)
                if launch() != self._launched:
                    launch_after(None)

    def release(self) -> None:
        with self._lock:
            self._tables = None
            while self._bound:
                for buffer in self._bound.popitem()[1].buffers:
                    buffer.release()


def _check_memory(runtime: Runtime, blueprint: Blueprint, batch: int) -> None:
    problem, info = blueprint.problem.with_batch(batch), runtime.device.info
    sizes = [*blueprint.scratch(batch).values(), blueprint.tables.nbytes]
    for buffer in ("src", "dst")[problem.in_place :]:
        if not problem.view(buffer):  # a view may be far smaller than its problem
            shape, dtype = problem.array(buffer)
            sizes += buffer_sizes(math.prod(shape), dtype, problem.layout)
    for needed, what, available in (
        (sum(sizes), "in all", info.global_memory),
        (max(sizes), "in one buffer", info.max_allocation),
    ):
        if needed > available:
            raise UnsupportedError(
                f"the transform needs {format_bytes(needed)} {what}, "
                f"and {info.name} has {format_bytes(available)}"
            )
