"""A kernel with its arguments and sizes set, so that running it again costs one call."""

from collections.abc import Callable, Sequence
from typing import Any

import pyopencl as cl

from clbench.opencl.devices.device import Device


class Launch:
    """Call it to enqueue the kernel. It keeps its arguments alive, which OpenCL does not."""

    def __init__(
        self,
        device: Device,
        kernel: cl.Kernel,
        arguments: Sequence[Any],
        global_size: tuple[int, ...],
        local_size: tuple[int, ...] | None,
    ) -> None:
        self.name: str = kernel.function_name
        self._kernel, self._arguments = kernel, tuple(arguments)
        for position, argument in enumerate(arguments):
            device.set_argument(kernel, position, argument)
        self._enqueue = device.launch_of(kernel, global_size, local_size)

    def __call__(self) -> cl.Event:
        return self._enqueue()

    def rebind(self, first: Sequence[Any]) -> None:
        """Others in place of the first arguments. The caller keeps those alive."""
        self._arguments = (None,) * len(first) + self._arguments[len(first) :]
        for position, argument in enumerate(first):
            self._kernel.set_arg(position, argument)


def fitted_kernel(
    device: Device, name: str, source_for: Callable[[int], str], group: int
) -> tuple[cl.Kernel, int]:
    """The kernel and its work-group size: the power of two `group`, halved until it fits."""
    limit = device.info.max_work_group
    while True:
        group = min(group, 1 << (limit.bit_length() - 1))
        kernel, limit = device.kernel(source_for(group), name)
        if group <= limit:
            return kernel, group
