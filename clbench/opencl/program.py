"""Users' own kernels: compile once, launch by name.

Arguments are checked against the kernel's own parameters, which drivers mostly take on trust.
"""

import math
import numbers
import os
import re
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyopencl as cl
import pyopencl.array

from clbench.base.errors import DeviceError, InputError, UnsupportedError
from clbench.base.fork import check_not_forked
from clbench.base.scalar_types import C_TYPES, as_scalar, c_name
from clbench.base.units import format_bytes
from clbench.base.user_source import define_lines, labelled, read_sources, relocated
from clbench.opencl.arrays.array import DeviceArray, as_shape
from clbench.opencl.arrays.layout import REAL_DTYPES, check_layout
from clbench.opencl.devices.device import Device
from clbench.opencl.devices.launch import Launch
from clbench.opencl.devices.probes import kernel_limits
from clbench.opencl.devices.templates import render

Size = int | Sequence[int]

_PRELUDE_HINT = "If you define real or cplx yourself, use --no-prelude (prelude=False in Python)."
_TYPE = re.compile(r"([a-z]+?)(2|3|4|8|16)?\*?")
_SPACES: dict[object, str] = {
    cl.kernel_arg_address_qualifier.GLOBAL: "buffer",
    cl.kernel_arg_address_qualifier.CONSTANT: "buffer",
    cl.kernel_arg_address_qualifier.LOCAL: "local buffer",
}


@dataclass(frozen=True)
class Parameter:
    """Empty where the driver does not tell."""

    name: str = ""
    type_name: str = ""
    kind: str = ""  # `buffer`, `local buffer` or `scalar`
    component: np.dtype[Any] | None = None  # None for a type of the user's own
    width: int = 1

    def __str__(self) -> str:
        return f"{self.type_name} {self.name}".strip()


class Typed(NamedTuple):
    """A buffer or local memory, with the type of its elements."""

    memory: cl.MemoryObjectHolder | cl.SVMPointer | cl.LocalMemory
    dtype: np.dtype[Any] | None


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
            self._kernels[name] = kernel, _parameters_of(kernel, self._precision)
        return self._kernels[name]

    def _prepare(
        self, name: str, arguments: Sequence[Any], global_size: Size, local_size: Size | None
    ) -> Launch:
        """A checked launch. It is valid until this kernel is prepared or launched again."""
        kernel, parameters = self._kernel(name)
        for argument in arguments:
            if isinstance(argument, DeviceArray) and argument.device.queue != self.device.queue:
                raise InputError("an array belongs to another queue: make it on the same device")
        values = _bind(name, parameters, arguments)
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


def _parameters_of(kernel: cl.Kernel, precision: str | None) -> list[Parameter]:
    """`precision` is the prelude's, or None if the source had no prelude."""
    try:
        return [_parameter(kernel, at, precision) for at in range(kernel.num_args)]
    except cl.Error:  # OpenCL lets a driver withhold this for a cached binary
        return [Parameter()] * kernel.num_args


def _parameter(kernel: cl.Kernel, at: int, precision: str | None) -> Parameter:
    query = cl.kernel_arg_info
    type_name = str(kernel.get_arg_info(at, query.TYPE_NAME))
    types = dict(C_TYPES)
    if precision:
        types["real"] = types["cplx"] = REAL_DTYPES[precision]
    match = _TYPE.fullmatch(type_name.replace("unsigned ", "u").replace(" ", ""))
    base, width = match.groups("1") if match else ("", "1")
    return Parameter(
        name=str(kernel.get_arg_info(at, query.NAME)),
        type_name=type_name,
        kind=_SPACES.get(kernel.get_arg_info(at, query.ADDRESS_QUALIFIER), "scalar"),
        component=types.get(base),
        width=2 if base == "cplx" else int(width),
    )


def _bind(name: str, parameters: Sequence[Parameter], arguments: Sequence[Any]) -> list[Any]:
    """What to pass for each parameter. A planar array fills two."""
    values = [value for argument in arguments for value in _spread(argument)]
    if len(values) != len(parameters):
        listed = ", ".join(filter(None, map(str, parameters)))
        planar = " (a planar array counts as two)" if len(values) != len(arguments) else ""
        raise InputError(
            f"{name}({listed}) takes {len(parameters)} arguments, "
            f"and {len(values)} were given{planar}"
        )
    bound = []
    for position, (parameter, value) in enumerate(zip(parameters, values, strict=True), 1):
        try:
            bound.append(_bound(parameter, value))
        except InputError as error:
            raise InputError(f"argument {position} of {name} is `{parameter}`: {error}") from None
    return bound


def _spread(argument: Any) -> list[Any]:
    if isinstance(argument, DeviceArray):
        argument.check_whole("a kernel's argument")
        dtype = argument.dtype if argument.stored_as_numpy else REAL_DTYPES[argument.precision]
        return [Typed(buffer, dtype) for buffer in argument.buffers]
    if isinstance(argument, pyopencl.array.Array):
        if argument.offset or not argument.flags.forc or argument.base_data is None:
            raise InputError("a pyopencl array must be whole and contiguous: pass a copy of a view")
        if not argument.dtype.isnative:
            raise InputError(f"the array is {argument.dtype.str}: swap its bytes on the host first")
        return [Typed(argument.base_data, argument.dtype)]
    if isinstance(argument, cl.MemoryObjectHolder | cl.LocalMemory):
        return [Typed(argument, None)]
    return [argument]


def _bound(parameter: Parameter, value: Any) -> Any:
    if isinstance(value, Typed):
        kind = "local buffer" if isinstance(value.memory, cl.LocalMemory) else "buffer"
        dtype = value.dtype
    elif isinstance(value, np.generic) or (isinstance(value, np.ndarray) and value.dtype.names):
        kind, dtype = "scalar", value.dtype
    elif isinstance(value, numbers.Complex):
        kind, dtype = "scalar", None
    else:
        raise InputError(f"it cannot take a {type(value).__name__}: see clbench.to_device")
    if parameter.kind not in ("", kind):
        raise InputError(f"it needs a {parameter.kind}, and a {kind} was given")
    if dtype is not None and not _agrees(parameter, dtype):
        raise InputError(f"a {kind} of type {c_name(dtype)} was given")
    if isinstance(value, Typed):
        return value.memory
    return value if dtype is not None else as_scalar(value, _scalar_type(parameter))


def _agrees(parameter: Parameter, dtype: np.dtype[Any]) -> bool:
    """A buffer may be read as vectors of its type. Signed and unsigned pass for each other."""
    wanted = parameter.component
    if wanted is None or dtype.kind not in "iufc":
        return True
    width = 2 if dtype.kind == "c" else 1
    return (
        (wanted.kind == "f") == (dtype.kind in "fc")
        and wanted.itemsize * width == dtype.itemsize
        and (parameter.kind != "scalar" or parameter.width == width)
    )


def _scalar_type(parameter: Parameter) -> np.dtype[Any]:
    component = parameter.component
    if component is not None and parameter.width == 1:
        return component
    if component is not None and parameter.width == 2 and component.char in "fd":
        return np.result_type(component, np.complex64)
    raise InputError("give a typed NumPy scalar, such as numpy.int32(5)")
