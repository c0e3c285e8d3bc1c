"""Check arguments against a kernel's own parameters, which drivers mostly take on trust."""

import numbers
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyopencl as cl
import pyopencl.array

from clbench.base.errors import InputError
from clbench.base.scalar_types import C_TYPES, as_scalar, c_name
from clbench.opencl.arrays.array import DeviceArray
from clbench.opencl.arrays.layout import REAL_DTYPES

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


def parameters_of(kernel: cl.Kernel, precision: str | None) -> list[Parameter]:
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


def bind(name: str, parameters: Sequence[Parameter], arguments: Sequence[Any]) -> list[Any]:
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
