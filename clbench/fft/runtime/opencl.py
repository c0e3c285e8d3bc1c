"""All that programs need of a device: its description, and to build, allocate, copy and launch."""

import mmap
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

from clbench.base.errors import UnsupportedError
from clbench.fft.codegen.family import Kernel
from clbench.fft.model.target import Target
from clbench.opencl.devices import probes
from clbench.opencl.devices.device import Device, with_room
from clbench.opencl.drivers import quirks
from clbench.opencl.drivers.icd import eventless_launch

Buffer: TypeAlias = cl.Buffer
Event: TypeAlias = cl.Event
OUT_OF_MEMORY = MemoryError, cl.MemoryError, UnsupportedError
NULL = np.uintp(0)  # pyopencl before 2026.1.3 takes no None for a buffer
_SPILL_BYTES = 48  # for a work-item; more costs more than another resident work-group gains
_CAPS_TRIED = 3
_MANY_BYTES = 2**25


class Built(NamedTuple):
    """What a kernel really allows and needs shows only once it is built."""

    binary: Any
    largest_group: int
    local_memory: int


class Launchable(NamedTuple):
    set_argument: Callable[[int, Any], None]
    set_buffer: Callable[[int, Any], None]  # the same for a buffer, and no slower
    launch: Callable[[], object]  # with no event. Unless it gives `launched`, the next one is due
    launch_after: Callable[[Sequence[Event] | None], Any]


def least_spilling(kernel: Kernel, with_cap: Callable[[int], tuple[Built, int]]) -> Built:
    """`with_cap` builds with so many registers, and tells the bytes that a work-item spills."""
    for cap in kernel.register_caps[:_CAPS_TRIED] or (0,):
        built, spilled = with_cap(cap)
        if spilled <= _SPILL_BYTES:
            break
    return built


@dataclass(frozen=True)
class Runtime:
    device: Device
    launched: ClassVar[object] = 0

    def target(self, family: str | None = None) -> Target:
        info, driver = self.device.info, self.device.queue.device
        family = family or ("cpu" if info.kind == "cpu" else "gpu")
        found = probes.abilities(self.device)
        return Target(
            family,
            info.compute_units,
            min(info.max_work_group, driver.max_work_item_sizes[0]),
            found.local_memory,
            info.vector_width,
            probes.simd_width(self.device) if family == "gpu" else 1,
            registers=found.registers,
            shared_cache=found.shared_cache,
            ptx=found.ptx,
            clang_builtins=found.clang_builtins,
            system_calls=found.system_calls,
            discards=found.discards,
            volatile_barriers=quirks.loses_values_at_barriers(driver),
            short_loops=quirks.cuts_loops_short(driver),
        )

    def build(self, kernel: Kernel) -> Built:
        driver = self.device.queue.device

        def with_cap(cap: int) -> tuple[Built, int]:
            binary = self.device.build(kernel.source, probes.register_options(cap))
            built = cl.Kernel(binary, kernel.name)
            spilled = probes.spilled_bytes(built, driver) if cap else 0
            return Built(binary, *probes.kernel_limits(built, driver)), spilled

        return least_spilling(kernel, with_cap)

    def launchable(self, kernel: Kernel, built: Built, groups: int) -> Launchable:
        queue, made = self.device.queue, cl.Kernel(built.binary, kernel.name)
        items, group = groups * kernel.group_size, kernel.group_size
        after = partial(
            with_room, cl.enqueue_nd_range_kernel, queue, made, (items,), (group,), None
        )
        quick = eventless_launch(queue, made, items, group)
        return Launchable(partial(self.device.set_argument, made), made.set_arg, quick, after)

    @property
    def current_order(self) -> Callable[[], Hashable]:
        """Launches with the same answer run in order, as all do on a device's one queue.

        None means that a graph is being captured.
        """
        return int

    def constant(self, data: NDArray[Any]) -> Buffer:
        self.write(buffer := self.allocate(data.nbytes), 0, data)
        return buffer

    def allocate(self, nbytes: int) -> Buffer:
        return self.device.allocate(nbytes)

    def zeros(self, nbytes: int) -> Buffer:
        if self.device.info.kind == "cpu" and nbytes >= _MANY_BYTES:
            # The system's fresh pages are zeros, and take no memory until they are written.
            pages = mmap.mmap(-1, nbytes, access=mmap.ACCESS_COPY)
            return self.device.allocate(nbytes, cl.mem_flags.USE_HOST_PTR, pages)
        buffer, pattern = self.allocate(nbytes), np.zeros(np.gcd(nbytes, 128), np.uint8)
        quirks.fill_buffer(self.device.queue, buffer, pattern, nbytes)
        return buffer

    def prepare_to_read(self, zeros: Buffer) -> None:
        """After a few writes. A CPU then maps the untouched pages with far fewer faults."""
        if self.device.info.kind == "cpu":
            quirks.request_huge_pages(zeros, self.device.queue.device)

    def write(self, buffer: Buffer, start: int, data: NDArray[Any]) -> None:
        cl.enqueue_copy(self.device.queue, buffer, data, dst_offset=start)

    def read(self, buffer: Buffer, start: int, data: NDArray[Any]) -> None:
        cl.enqueue_copy(self.device.queue, data, buffer, src_offset=start)
