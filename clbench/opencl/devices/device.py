"""An opened device: its context, its queue and the programs built for it."""

import re
import threading
import warnings
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache, partial
from typing import Any, TypeVar, cast

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

from clbench.base.errors import DeviceError, InputError, UnsupportedError
from clbench.base.fork import check_not_forked
from clbench.base.units import format_bytes
from clbench.opencl.devices.discover import cl_devices, describe
from clbench.opencl.devices.info import DeviceInfo
from clbench.opencl.devices.pool import Pool, clear_pools
from clbench.opencl.drivers.bundled_pocl import correct_target
from clbench.opencl.drivers.quirks import request_huge_pages

# Programs hold device and host memory, so a long sweep must not keep them all.
_CACHED_PROGRAMS = 64
# Warning filters belong to the process, so two builds at once would restore each other's.
_building = threading.Lock()
_BY_VALUE = np.generic, np.ndarray, bytes
_T = TypeVar("_T")


class Device:
    """One OpenCL device with its `context` and an in-order `queue`.

    `open_device` makes one. `Device(queue)` wraps a pyopencl queue that you already have.
    """

    dialect = "opencl"  # of the source that it builds

    def __init__(self, queue: cl.CommandQueue) -> None:
        known = cl_devices()
        if queue.properties & cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE:
            raise InputError("the queue runs out of order: clbench needs an in-order queue")
        correct_target(queue.device)  # a sub-device is a copy of its parent
        self._queue = queue
        self._context = queue.context
        index = known.index(queue.device) if queue.device in known else -1  # a sub-device
        self.info = describe(queue.device, index)
        self.pool: Pool[cl.Buffer] = Pool(self.info.global_memory // 16)
        self._program = lru_cache(_CACHED_PROGRAMS)(partial(_compile, self._context, queue.device))

    @property
    def queue(self) -> cl.CommandQueue:
        check_not_forked()
        return self._queue

    @property
    def context(self) -> cl.Context:
        check_not_forked()
        return self._context

    @property
    def order(self) -> Hashable:
        """Equal for two devices whose work runs in order, so that their arrays may meet."""
        return self.queue

    @property
    def name(self) -> str:
        return self.info.name

    @property
    def profiles(self) -> bool:
        return bool(self.queue.properties & cl.command_queue_properties.PROFILING_ENABLE)

    def __repr__(self) -> str:
        return f"<clbench.Device {self.info.index}: {self.name}>"

    def build(self, source: str, options: Sequence[str] = ()) -> cl.Program:
        """The built program, cached. A failed build raises with the compiler's log."""
        check_not_forked()
        return self._program(source, *options)

    def allocate(self, nbytes: int, flags: int = 0, host: Any = None) -> cl.Buffer:
        if nbytes > self.info.max_allocation:
            raise UnsupportedError(
                f"a buffer of {format_bytes(nbytes)} is needed, and {self.name} allows "
                f"{format_bytes(self.info.max_allocation)}"
            )
        if nbytes > self.pool.limit:  # many drivers report a lack of memory only at its first use
            clear_pools()
        buffer = with_room(cl.Buffer, self.context, flags, nbytes, host)
        if self.info.kind == "cpu" and host is None:
            request_huge_pages(buffer, self.queue.device)
        return buffer

    def upload(self, data: NDArray[Any]) -> cl.Buffer:
        """A new buffer with this contiguous data. It does not wait for the queue."""
        return self.allocate(data.nbytes, cl.mem_flags.COPY_HOST_PTR, data)

    def copy(self, target: Any, source: Any) -> cl.Event:
        """Enqueue a copy of a whole buffer, or between one and an array on the host."""
        is_on_device = isinstance(target, cl.Buffer) and isinstance(source, cl.Buffer)
        how: dict[str, Any] = {} if is_on_device else {"is_blocking": False}
        return cl.enqueue_copy(self.queue, target, source, **how)

    def kernel(self, source: str, name: str) -> tuple[cl.Kernel, int]:
        """With its largest work-group, which may be below the device's."""
        kernel = cl.Kernel(self.build(source), name)
        query = cl.kernel_work_group_info.WORK_GROUP_SIZE
        return kernel, cast("int", kernel.get_work_group_info(query, self.queue.device))

    @staticmethod
    def set_argument(kernel: Any, position: int, value: Any) -> None:
        if isinstance(value, _BY_VALUE):  # for which the public call takes 20 µs
            kernel._set_arg_buf(position, value)
        else:
            kernel.set_arg(position, value)

    def launch_of(
        self, kernel: cl.Kernel, items: tuple[int, ...], group: tuple[int, ...] | None
    ) -> Callable[[], cl.Event]:
        return partial(cl.enqueue_nd_range_kernel, self.queue, kernel, items, group)

    def keep_for_graph(self, *arguments: object) -> None:
        """The buffers of a captured launch must outlive their plan. Only CUDA captures any."""

    def require(self, precision: str) -> None:
        if precision == "double" and not self.info.fp64:
            raise UnsupportedError(f"{self.name} has no double precision")


def with_room(call: Callable[..., _T], *arguments: Any) -> _T:
    """If the driver or the host has no memory for the call, it gets the pools' and tries again."""
    try:
        return call(*arguments)
    except (cl.MemoryError, MemoryError):
        clear_pools()
        return call(*arguments)


@lru_cache(maxsize=16)
def device_of(queue: cl.CommandQueue) -> Device:
    """All work on one pyopencl queue shares its builds and probes."""
    return Device(queue)


def as_device(device: Device | cl.CommandQueue) -> Device:
    if isinstance(device, Device):
        return device
    if not isinstance(device, cl.CommandQueue):
        raise InputError(f"expected a Device or a pyopencl queue, not {type(device).__name__}")
    return device_of(device)


def _compile(context: cl.Context, device: cl.Device, source: str, *options: str) -> cl.Program:
    try:
        return _compile_once(context, device, source, options)
    except DeviceError as error:
        if "error:" in str(error):
            raise
    # PoCL 5 can fail a build that other processes make at that moment, and its log names no error.
    return _compile_once(context, device, source, options)


def _compile_once(
    context: cl.Context, device: cl.Device, source: str, options: Sequence[str]
) -> cl.Program:
    program = cl.Program(context, source)
    try:
        with _building, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="pyopencl")
            if "-cl-kernel-arg-info" in options:
                # Any query turns off pyopencl's cache of binaries, which lose that information.
                warnings.filterwarnings("ignore", "Pre-build attribute access")
                program.get_info(cl.program_info.NUM_DEVICES)
            # Without -w, some compilers count their warnings on the process's standard error.
            program.build(["-w", *options], [device])
    except cl.Error as error:
        name = device.name.strip()
        raise DeviceError(f"the build failed on {name}: {_build_log(error)}") from None
    return program


def _build_log(error: cl.Error) -> str:
    """The error's name and the compiler's log, less pyopencl's additions, which hold paths."""
    text = re.sub(r"(?m)^(Build on <.*|\((options:|source saved as) .*)$", "", str(error))
    text = re.sub(r"(clBuildProgram failed: \w+)( - \1)+", r"\1", text)
    return "\n".join(line for line in text.splitlines() if line.strip())


def open_listed(info: DeviceInfo) -> Device:
    """Open a device that `discover` found, with a profiling queue."""
    try:
        context = cl.Context([cl_devices()[info.index]])
        profiling = cl.command_queue_properties.PROFILING_ENABLE
        return Device(cl.CommandQueue(context, properties=profiling))
    except cl.Error as error:
        raise DeviceError(f"{info.name} cannot be opened: {error}") from error
