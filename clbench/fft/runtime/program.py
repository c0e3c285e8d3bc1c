"""A blueprint made real on a device: its built kernels, and then what launches them for a batch."""

import math
import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from clbench.base.errors import DeviceError, InputError, UnsupportedError
from clbench.base.fork import check_not_forked
from clbench.base.units import format_bytes
from clbench.fft.codegen.blueprint import Blueprint, design
from clbench.fft.codegen.family import arguments_of
from clbench.fft.model.convolution import AnyProblem
from clbench.fft.model.passes import SCRATCH
from clbench.fft.model.target import Knobs, Target
from clbench.fft.runtime.opencl import NULL, Buffer, Event, Runtime
from clbench.opencl.arrays.layout import buffer_sizes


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


class Launcher:
    """A program for one batch, with its tables and its scratch on the device."""

    def __init__(self, program: Program, batch: int, with_steps: bool = True) -> None:
        runtime, blueprint = program.runtime, program.blueprint
        self.device, self.blueprint, self.batch = runtime.device, blueprint, batch
        _check_memory(runtime, blueprint, batch)
        self.scratch = blueprint.scratch(batch)
        self.nbytes = sum(self.scratch.values()) + program.nbytes
        contents = blueprint.tables.contents
        self._lock = threading.Lock()
        self._buffers = {name: runtime.allocate(n) for name, n in self.scratch.items()}
        self._buffers["tables"] = runtime.allocate(contents.nbytes)
        runtime.write(self._buffers["tables"], 0, contents)

        at = {name: i for i, (_, name) in enumerate(arguments_of(blueprint.problem))}
        self._arrays = at["src_a"], at["src_b"], at["dst_a"], at["dst_b"]
        self._starts = at["src_start"], at["dst_start"]
        self._given = [at[name] for _, name in blueprint.problem.parameters]
        fixed: dict[str, Any] = dict.fromkeys(("src_b", "dst_b", *SCRATCH, "progress"), NULL)
        fixed |= self._buffers | {
            "given_batch": np.int64(batch),
            "with_steps": np.int32(with_steps),
        }
        fixed |= dict.fromkeys(("src_start", "dst_start"), np.int64(0))
        self._kernels = []
        for i, (kernel, built) in enumerate(zip(blueprint.kernels, program.built, strict=True)):
            launch, own = kernel.launch(batch), dict(fixed)
            if launch.progress_bytes:
                own["progress"] = self._buffers[str(i)] = runtime.zeros(launch.progress_bytes)
            self._kernels.append(runtime.launchable(kernel, built, launch.groups))
            for name in own.keys() & at.keys():
                self._kernels[-1].set_argument(at[name], own[name])

    def enqueue(
        self,
        src: Sequence[Buffer],
        dst: Sequence[Buffer],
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
            if not self._buffers:
                raise InputError("the plan was released")
            for set_argument, launch, launch_after in self._kernels:
                set_argument(src_a, src[0])
                set_argument(dst_a, dst[0])
                # Only a planar array has a second buffer, and a driver takes time over each.
                if src[1] is not src[0]:
                    set_argument(src_b, src[1])
                if dst[1] is not dst[0]:
                    set_argument(dst_b, dst[1])
                if starts:
                    set_argument(self._starts[0], np.int64(starts[0]))
                    set_argument(self._starts[1], np.int64(starts[1]))
                for position, value in zip(self._given, given, strict=True) if given else ():
                    set_argument(position, value)
                if events or wait_for or launch():
                    made.append(launch_after(wait_for))
                    wait_for = None
        return made if events else []

    def release(self) -> None:
        with self._lock:
            while self._buffers:
                self._buffers.popitem()[1].release()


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
