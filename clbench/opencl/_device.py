"""An opened device: its context, its queue and the programs built for it."""

import re
import warnings
from collections import OrderedDict
from collections.abc import Sequence

import pyopencl as cl

from clbench._errors import DeviceError, InputError, UnsupportedError
from clbench._units import format_bytes
from clbench.opencl._discover import cl_devices, describe, discover
from clbench.opencl._huge_pages import WORTHWHILE_BYTES, request_huge_pages
from clbench.opencl._select import select

# Programs hold device and host memory, so a long sweep must not keep them all.
_CACHED_PROGRAMS = 64


class Device:
    """One OpenCL device with its `context` and an in-order `queue`.

    `open_device` makes one. `Device(queue)` wraps a pyopencl queue that you already have.
    """

    def __init__(self, queue: cl.CommandQueue) -> None:
        if queue.properties & cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE:
            raise InputError("the queue runs out of order: clbench needs an in-order queue")
        self.queue = queue
        self.context = queue.context
        known = cl_devices()
        index = known.index(queue.device) if queue.device in known else -1  # a sub-device
        self._info = describe(queue.device, index)
        self._programs: OrderedDict[tuple[str, ...], cl.Program] = OrderedDict()

    @property
    def name(self) -> str:
        return self._info.name

    @property
    def _profiles(self) -> bool:
        return bool(self.queue.properties & cl.command_queue_properties.PROFILING_ENABLE)

    def __repr__(self) -> str:
        return f"<clbench.Device {self._info.index}: {self.name}>"

    def _build(self, source: str, options: Sequence[str] = ()) -> cl.Program:
        """The built program, cached. A failed build raises with the compiler's log."""
        key = (source, *options)
        if key not in self._programs:
            self._programs[key] = self._compile(source, options)
            if len(self._programs) > _CACHED_PROGRAMS:
                self._programs.popitem(last=False)
        self._programs.move_to_end(key)
        return self._programs[key]

    def _compile(self, source: str, options: Sequence[str]) -> cl.Program:
        program = cl.Program(self.context, source)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                if "-cl-kernel-arg-info" in options:
                    # Any query turns off pyopencl's cache of binaries, which lose that information.
                    program.get_info(cl.program_info.NUM_DEVICES)
                # Without -w, some compilers count their warnings on the process's standard error.
                program.build(["-w", *options], [self.queue.device])
        except cl.Error as error:
            raise DeviceError(f"the build failed on {self.name}: {_build_log(error)}") from None
        return program

    def _allocate(self, nbytes: int, flags: int = 0) -> cl.Buffer:
        if nbytes > self._info.max_allocation:
            raise UnsupportedError(
                f"a buffer of {format_bytes(nbytes)} is needed, and {self.name} allows "
                f"{format_bytes(self._info.max_allocation)}"
            )
        buffer = cl.Buffer(self.context, cl.mem_flags.READ_WRITE | flags, nbytes)
        if self._info.kind == "cpu" and nbytes >= WORTHWHILE_BYTES:
            request_huge_pages(buffer, self.queue.device)
        return buffer

    def _require(self, precision: str) -> None:
        if precision == "double" and not self._info.fp64:
            raise UnsupportedError(f"{self.name} has no double precision")


def _build_log(error: cl.Error) -> str:
    """The error's name and the compiler's log, less pyopencl's additions, which hold paths."""
    text = re.sub(r"(?m)^(Build on <.*|\((options:|source saved as) .*)$", "", str(error))
    text = re.sub(r"(clBuildProgram failed: \w+)( - \1)+", r"\1", text)
    return "\n".join(line for line in text.splitlines() if line.strip())


def open_device(selector: str | int | None = None) -> Device:
    """Open one device with a profiling queue.

    `selector` is an index from `clbench devices`, a part of a name, `gpu` or `cpu`.
    """
    chosen = select(selector, discover())
    if len(chosen) > 1:
        raise InputError(f"{selector!r} names {len(chosen)} devices: open one at a time")
    try:
        context = cl.Context([cl_devices()[chosen[0].index]])
        profiling = cl.command_queue_properties.PROFILING_ENABLE
        return Device(cl.CommandQueue(context, properties=profiling))
    except cl.Error as error:
        raise DeviceError(f"{chosen[0].name} cannot be opened: {error}") from error
