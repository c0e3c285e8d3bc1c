"""Users' own kernels: compile once, launch by name."""

import math
import os
import re
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pyopencl as cl

from clbench.base.errors import DeviceError, InputError, UnsupportedError
from clbench.base.fork import check_not_forked
from clbench.base.units import format_bytes
from clbench.base.user_source import define_lines, labelled, read_sources, relocated
from clbench.opencl.arrays.array import DeviceArray, as_shape
from clbench.opencl.arrays.layout import REAL_DTYPES, check_layout
from clbench.opencl.devices.device import Device
from clbench.opencl.devices.launch import Launch
from clbench.opencl.devices.probes import kernel_limits
from clbench.opencl.devices.signature import Parameter, bind, parameters_of
from clbench.opencl.devices.templates import render

Size = int | Sequence[int]

_PRELUDE_HINT = "If you define real or cplx yourself, use --no-prelude (prelude=False in Python)."


class Program:
    """Your OpenCL C, built for a device. The same source is built only once for each device.

    Each source is a path, a file name that ends in `.cl`, or the text itself. The prelude defines
    `real` and `cplx` for `precision`, and the `CPLX_` macros for `layout`.
    """

    def __init__(
        self,
        device: Device,
        *sources: str | os.PathLike[str],
        precision: str = "single",
        layout: str = "interleaved",
        defines: Mapping[str, object] | None = None,
        prelude: bool = True,
    ) -> None:
        if not sources:
            raise InputError("a program needs a source: give a .cl file or its text")
        if precision not in REAL_DTYPES:
            raise InputError(f"unknown precision {precision!r}: choose from single, double")
        check_layout(layout)
        device.require(precision)
        self.device = device
        self._precision = precision if prelude else None
        head = render("user/prelude.cl", precision=precision, layout=layout) if prelude else ""
        text = labelled(head, "prelude") + define_lines(defines or {})
        text += "".join(map(_text_of, sources))
        try:
            self._program = device.build(text, ["-cl-kernel-arg-info"])
        except DeviceError as error:
            log = relocated(str(error), text)
            clashes = prelude and re.search(r"redefinition|redeclaration", log)
            raise DeviceError(f"{log}\n{_PRELUDE_HINT}" if clashes else log) from None
        self._kernels: dict[str, tuple[cl.Kernel, list[Parameter]]] = {}
        self._launching = threading.Lock()  # a kernel holds its arguments until it is enqueued

    @property
    def names(self) -> tuple[str, ...]:
        """The kernels in the program."""
        listed = str(self._program.get_info(cl.program_info.KERNEL_NAMES))
        return tuple(filter(None, listed.split(";")))

    def launch(
        self, name: str, *arguments: Any, global_size: Size, local_size: Size | None = None
    ) -> cl.Event:
        """Enqueue a kernel. Launches run in order, so one may read what the last one wrote.

        Arguments are clbench arrays (a planar one fills two parameters), pyopencl arrays and
        buffers, `pyopencl.LocalMemory`, and numbers. They are checked against the kernel's own.
        """
        check_not_forked()
        with self._launching:
            launch = self._prepare(name, arguments, global_size, local_size)
            try:
                return launch()
            except cl.Error as error:
                raise DeviceError(f"{name} could not be launched: {error}") from error

    def prepare(
        self, name: str, arguments: Sequence[Any], global_size: Size, local_size: Size | None
    ) -> Launch:
        """A launch that keeps its arguments, as it has a kernel object of its own."""
        with self._launching:
            launch = self._prepare(name, arguments, global_size, local_size)
            del self._kernels[name]
        return launch

    def parameters(self, name: str) -> list[Parameter]:
        return self._kernel(name)[1]

    def _kernel(self, name: str) -> tuple[cl.Kernel, list[Parameter]]:
        if name not in self._kernels:
            if name not in self.names:
                found = f"choose from {', '.join(self.names)}" if self.names else "it has none"
                raise InputError(f"the source has no kernel {name!r}: {found}")
            kernel = cl.Kernel(self._program, name)
            self._kernels[name] = kernel, parameters_of(kernel, self._precision)
        return self._kernels[name]

    def _prepare(
        self, name: str, arguments: Sequence[Any], global_size: Size, local_size: Size | None
    ) -> Launch:
        """It holds until the next one for this kernel, as they share their arguments."""
        kernel, parameters = self._kernel(name)
        for argument in arguments:
            if isinstance(argument, DeviceArray) and argument.device.queue != self.device.queue:
                raise InputError("an array belongs to another queue: make it on the same device")
        values = bind(name, parameters, arguments)
        whole = as_shape(global_size)
        group = self._required_group(kernel, whole) if local_size is None else as_shape(local_size)
        check_sizes(whole, group)
        self._check_limits(kernel, values, group)
        return Launch(self.device, kernel, values, whole, group)

    def _required_group(self, kernel: cl.Kernel, whole: tuple[int, ...]) -> tuple[int, ...] | None:
        """What `reqd_work_group_size` demands, if the kernel has it."""
        query = cl.kernel_work_group_info.COMPILE_WORK_GROUP_SIZE
        required: Any = kernel.get_work_group_info(query, self.device.queue.device)
        return tuple(required[: len(whole)]) if any(required) else None

    def _check_limits(
        self, kernel: cl.Kernel, values: Sequence[Any], group: tuple[int, ...] | None
    ) -> None:
        """Some drivers abort the process where they should refuse."""
        local = sum(value.size for value in values if isinstance(value, cl.LocalMemory))
        if local > self.device.info.local_memory:
            raise UnsupportedError(
                f"the local buffers take {format_bytes(local)}, and the device has "
                f"{format_bytes(self.device.info.local_memory)}"
            )
        if group is None:
            return
        most, _ = kernel_limits(kernel, self.device.queue.device)
        sides = self.device.queue.device.max_work_item_sizes
        if math.prod(group) > most or any(a > b for a, b in zip(group, sides, strict=False)):
            raise UnsupportedError(
                f"the local size {_text(group)} is too large: this kernel allows "
                f"{most} work-items, within {_text(sides)}"
            )


def check_sizes(whole: tuple[int, ...], group: tuple[int, ...] | None) -> None:
    if not 1 <= len(whole) <= 3:
        raise InputError(f"the global size has {len(whole)} axes: give one, two or three")
    if group is None:
        return
    if len(group) != len(whole):
        raise InputError(
            f"the global size {_text(whole)} and the local size {_text(group)} "
            "must have the same number of axes"
        )
    if any(total % part for total, part in zip(whole, group, strict=True)):
        raise UnsupportedError(
            f"the global size {_text(whole)} is no multiple of the local size {_text(group)}: "
            "round it up, and let the kernel check its index"
        )


def _text(size: Sequence[int]) -> str:
    return "x".join(map(str, size))


def _text_of(source: str | os.PathLike[str]) -> str:
    if isinstance(source, str) and ("\n" in source or not source.lower().endswith(".cl")):
        return labelled(source, "source")
    return read_sources([Path(source)])
