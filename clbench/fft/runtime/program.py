"""A blueprint made real on a device: built kernels, tables and scratch."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyopencl as cl

from clbench.base.errors import DeviceError, InputError, UnsupportedError
from clbench.base.units import format_bytes
from clbench.fft.codegen.blueprint import Blueprint, design
from clbench.fft.codegen.family import Kernel
from clbench.fft.model.passes import SCRATCH
from clbench.fft.model.problem import Problem
from clbench.fft.model.target import Knobs, Target
from clbench.opencl.arrays.layout import buffer_sizes
from clbench.opencl.devices import probes
from clbench.opencl.devices.device import Device
from clbench.opencl.drivers import quirks
from clbench.opencl.drivers.icd import eventless_launch

_SPILL_BYTES = 48  # for a work-item; more costs more than another resident work-group gains
_CAPS_TRIED = 3


def target_of(device: Device, family: str | None = None) -> Target:
    info = device.info
    family = family or ("cpu" if info.kind == "cpu" else "gpu")
    found = probes.abilities(device)
    return Target(
        family,
        info.compute_units,
        min(info.max_work_group, device.queue.device.max_work_item_sizes[0]),
        found.local_memory,
        info.vector_width,
        probes.simd_width(device) if family == "gpu" else 1,
        registers=found.registers,
        shared_cache=found.shared_cache,
        ptx=found.ptx,
        clang_builtins=found.clang_builtins,
        discards=found.discards,
        volatile_barriers=quirks.loses_values_at_barriers(device.queue.device),
        short_loops=quirks.cuts_loops_short(device.queue.device),
    )


class Program:
    def __init__(
        self, device: Device, problem: Problem, target: Target, knobs: Knobs | None = None
    ) -> None:
        device.require(problem.precision)
        self.device = device
        while True:
            self.blueprint = design(problem, target, knobs)
            _check_memory(device, self.blueprint)
            self._kernels = [self._build(kernel) for kernel in self.blueprint.kernels]
            # What a kernel really allows shows only once it is built.
            if (tighter := self._real_limits(target)) == target:
                break
            target = tighter
        self._lock = threading.Lock()
        self._buffers: list[cl.Buffer] = []
        self._launches: list[tuple[cl.Kernel, int, int, Callable[[], int]]] = []
        scratch = {name: self._allocate(n) for name, n in self.blueprint.scratch.items()}
        tables = self._upload(self.blueprint.tables.contents)
        numbers = np.array([problem._batch, 0, 0], np.int64)
        for built, kernel in zip(self._kernels, self.blueprint.kernels, strict=True):
            nbytes = kernel.progress_bytes
            progress = self._upload(np.zeros(nbytes, np.uint8)) if nbytes else None
            fixed = [*map(scratch.get, SCRATCH), tables, progress, *numbers]
            for position, argument in enumerate([None] * 4 + fixed):
                built.set_arg(position, argument)
            launch = built, kernel.groups * kernel.group_size, kernel.group_size
            self._launches.append((*launch, eventless_launch(device.queue, *launch)))

    def enqueue(
        self,
        src: Sequence[cl.Buffer],
        dst: Sequence[cl.Buffer],
        wait_for: Sequence[cl.Event] | None = None,
        starts: tuple[int, int] | None = None,
        events: bool = False,
        given: Sequence[Any] = (),
    ) -> list[cl.Event]:
        """`src` and `dst` are each the two pointers of an array.

        For a shifted problem, `starts` has the real numbers that lie before each. `given` has the
        values of the problem's own parameters. The result is each kernel's event, if `events` asks.
        """
        queue = self.device.queue
        made: list[cl.Event] = []
        # The queue is in order, so a call has the scratch to itself if its kernels are adjacent.
        with self._lock:
            if not self._buffers:
                raise InputError("the plan was released")
            for built, items, group, launch in self._launches:
                set_arg = built.set_arg
                set_arg(0, src[0])
                set_arg(2, dst[0])
                # Only a planar array has a second buffer, and a driver takes time over each.
                if src[1] is not src[0]:
                    set_arg(1, src[1])
                if dst[1] is not dst[0]:
                    set_arg(3, dst[1])
                if starts:
                    set_arg(9, np.int64(starts[0]))
                    set_arg(10, np.int64(starts[1]))
                for position, value in enumerate(given, 11) if given else ():
                    set_arg(position, value)
                if events or wait_for or launch():  # if that fails, pyopencl names the error
                    sizes = (items,), (group,)
                    made.append(cl.enqueue_nd_range_kernel(queue, built, *sizes, None, wait_for))
                    wait_for = None
        return made if events else []

    def release(self) -> None:
        with self._lock:
            while self._buffers:
                self._buffers.pop().release()

    def _allocate(self, nbytes: int) -> cl.Buffer:
        self._buffers.append(self.device.allocate(nbytes))
        return self._buffers[-1]

    def _upload(self, data: np.ndarray) -> cl.Buffer:
        buffer = self._allocate(data.nbytes)
        cl.enqueue_copy(self.device.queue, buffer, data)
        return buffer

    def _build(self, kernel: Kernel) -> cl.Kernel:
        for cap in kernel.register_caps[:_CAPS_TRIED] or (0,):
            program = self.device.build(kernel.source, probes.register_options(cap))
            built = cl.Kernel(program, kernel.name)
            if not cap or probes.spilled_bytes(built, self.device.queue.device) <= _SPILL_BYTES:
                break
        return built

    def _real_limits(self, target: Target) -> Target:
        for built, kernel in zip(self._kernels, self.blueprint.kernels, strict=True):
            group, local = probes.kernel_limits(built, self.device.queue.device)
            if group < kernel.group_size:
                if group < 1:
                    raise DeviceError(f"{self.device.name} cannot run {kernel.name} at any size")
                return replace(target, max_work_group=group)
            # Some drivers add a few bytes, and rusticl counts an array up to four times.
            if local > (limit := probes.abilities(self.device).local_memory):
                return replace(
                    target, local_memory=min(target.local_memory, local) * limit // local
                )
        return target


def _check_memory(device: Device, blueprint: Blueprint) -> None:
    problem, info = blueprint.problem, device.info
    sizes = [*blueprint.scratch.values(), blueprint.tables.nbytes]
    ends = {"src": problem._ends.source or problem.in_place, "dst": problem._ends.target}
    for buffer in (name for name, is_other in ends.items() if not is_other):
        shape, dtype = problem.array(buffer)
        sizes += buffer_sizes(int(np.prod(shape, dtype=object)), dtype, problem.layout)
    for needed, what, available in (
        (sum(sizes), "in all", info.global_memory),
        (max(sizes), "in one buffer", info.max_allocation),
    ):
        if needed > available:
            raise UnsupportedError(
                f"the transform needs {format_bytes(needed)} {what}, "
                f"and {device.name} has {format_bytes(available)}"
            )
