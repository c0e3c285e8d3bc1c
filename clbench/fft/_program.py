"""A blueprint made real on a device: built kernels, tables and scratch."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyopencl as cl

from clbench._errors import DeviceError, UnsupportedError
from clbench._units import format_bytes
from clbench.fft._family import Kernel
from clbench.fft._fusion import SCRATCH
from clbench.fft._planner import Blueprint, design
from clbench.fft._problem import Problem
from clbench.fft._target import Knobs, Target
from clbench.opencl import _probes
from clbench.opencl._device import Device
from clbench.opencl._layout import buffer_sizes

_SPILL_BYTES = 48  # for a work-item; more costs more than another resident work-group gains
_CAPS_TRIED = 3


def target_of(device: Device, family: str | None = None) -> Target:
    info = device._info
    family = family or ("cpu" if info.kind == "cpu" else "gpu")
    found = _probes.abilities(device)
    return Target(
        family,
        info.compute_units,
        min(info.max_work_group, device.queue.device.max_work_item_sizes[0]),
        found.local_memory,
        info.vector_width,
        registers=found.registers,
        shared_cache=found.shared_cache,
        ptx=found.ptx,
        clang_builtins=found.clang_builtins,
        discards=found.discards,
    )


class Program:
    def __init__(
        self, device: Device, problem: Problem, target: Target, knobs: Knobs | None = None
    ) -> None:
        device._require(problem.precision)
        self.device = device
        while True:
            self.blueprint = design(problem, target, knobs)
            _check_memory(device, self.blueprint)
            self._kernels = [self._build(kernel) for kernel in self.blueprint.kernels]
            # What a kernel really allows shows only once it is built.
            if (tighter := self._real_limits(target)) == target:
                break
            target = tighter
        scratch = self.blueprint.scratch
        self._buffers = {name: device._allocate(nbytes) for name, nbytes in scratch.items()}
        self._upload("tables", self.blueprint.tables.contents())
        if "progress" in scratch:
            self._upload("progress", np.zeros(scratch["progress"], np.uint8))

    def enqueue(
        self,
        src: Sequence[cl.Buffer],
        dst: Sequence[cl.Buffer],
        wait_for: Sequence[cl.Event] | None = None,
    ) -> list[cl.Event]:
        """`src` and `dst` are each the two pointers of an array."""
        own = map(self._buffers.get, (*SCRATCH, "tables", "progress"))
        arguments = (*src, *dst, *own)
        events: list[cl.Event] = []
        for built, kernel in zip(self._kernels, self.blueprint.kernels, strict=True):
            built.set_args(*arguments)
            sizes = (kernel.groups * kernel.group_size,), (kernel.group_size,)
            before = None if events else wait_for
            events.append(
                cl.enqueue_nd_range_kernel(self.device.queue, built, *sizes, None, before)
            )
        return events

    def release(self) -> None:
        for buffer in self._buffers.values():
            buffer.release()
        self._buffers.clear()

    def _upload(self, name: str, data: np.ndarray) -> None:
        if name not in self._buffers:
            self._buffers[name] = self.device._allocate(data.nbytes)
        cl.enqueue_copy(self.device.queue, self._buffers[name], data)

    def _build(self, kernel: Kernel) -> cl.Kernel:
        for cap in kernel.register_caps[:_CAPS_TRIED] or (0,):
            program = self.device._build(kernel.source, _probes.register_options(cap))
            built = cl.Kernel(program, kernel.name)
            if not cap or _probes.spilled_bytes(built, self.device.queue.device) <= _SPILL_BYTES:
                break
        return built

    def _real_limits(self, target: Target) -> Target:
        for built, kernel in zip(self._kernels, self.blueprint.kernels, strict=True):
            group, local = _probes.kernel_limits(built, self.device.queue.device)
            if group < kernel.group_size:
                if group < 1:
                    raise DeviceError(f"{self.device.name} cannot run {kernel.name} at any size")
                return replace(target, max_work_group=group)
            excess = local - _probes.abilities(self.device).local_memory
            if excess > 0:
                return replace(target, local_memory=min(target.local_memory, local) - 2 * excess)
        return target


def _check_memory(device: Device, blueprint: Blueprint) -> None:
    problem, info = blueprint.problem, device._info
    sizes = [*blueprint.scratch.values(), blueprint.tables.nbytes]
    for buffer in ("dst",) if problem.in_place else ("src", "dst"):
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
