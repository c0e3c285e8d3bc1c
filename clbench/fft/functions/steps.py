"""Users' own steps, and their arguments on the way to a kernel."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import pyopencl.array

from clbench.base.errors import DeviceError, InputError
from clbench.cuda.arrays import lent
from clbench.fft.functions.checks import as_numbers
from clbench.fft.model.operations.formats import INTEGERS
from clbench.fft.model.operations.step import StepCode
from clbench.fft.model.views import View
from clbench.opencl.arrays.array import DeviceArray, upload
from clbench.opencl.arrays.interop import as_device_array
from clbench.opencl.arrays.layout import COMPLEX_DTYPES, REAL_DTYPES
from clbench.opencl.arrays.strides import Shape, c_strides
from clbench.opencl.devices.device import Device
from clbench.opencl.devices.templates import render

_FLOATS = {"e": "half", "f": "float", "d": "double", "F": "float2", "D": "double2"}
_OWN_NAMES = "z", "signal", "position"
_UNDER_CUDA = "\nUnder CUDA, write cplx(x, y) for (cplx)(x, y), and name parts only by .x and .y"


class Step:
    """Lines of OpenCL C that change `z`, an element that a plan is loading or storing.

    `signal` is its number in the batch, and `position` its place in that signal, in C order.
    `index[k]` is its index along axis k of the array. Each keyword is a name that the code can use:
    a number, or an array to read from. The product of two complex numbers is `cmul(a, b)`.
    """

    def __init__(self, code: str, /, **arguments: Any) -> None:
        if not isinstance(code, str):
            raise InputError(f"a step's code is a string, not {type(code).__name__}")
        for name in arguments:
            if name in _OWN_NAMES or not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
                raise InputError(f"a step's argument cannot be named {name!r}")
        self.code, self.arguments = code, arguments

    def __repr__(self) -> str:
        return f"<clbench.fft.Step {self.code!r}>"


class Argument(NamedTuple):
    name: str
    type: str
    shape: tuple[int, ...]
    value: Any  # a NumPy scalar or a buffer
    array: Any = None  # the user's own, if it is on the device


class BoundSteps:
    """A plan's steps, with their arguments in the order of the kernel's."""

    def __init__(self, device: Device, precision: str) -> None:
        self._device, self._precision = device, precision
        self._codes: list[StepCode] = []
        self._arguments: list[Argument] = []
        self._checks: list[tuple[slice, Callable[[list[Argument]], None]]] = []

    def add(self, name: str, step: Any, view: View, first: int, is_real: bool) -> StepCode | None:
        """For an array whose axes before `first` are the batch. The load comes before the store."""
        if step is None:
            return None
        if not isinstance(step, Step):
            raise InputError(f"`{name}` must be a clbench.fft.Step, not {type(step).__name__}")
        from clbench.fft.functions.step_check import Number, Table, check_step  # slow to import

        shape = view.shape
        keeps_parts = name == "load" or view.dtype.kind == "c" or bool(view.dtype.shape)

        def known(argument: Argument) -> Any:
            number = Number.COMPLEX if _element_type(argument).endswith("2") else Number.REAL
            if argument.shape:
                return Table(math.prod(argument.shape), number)
            return argument.value.astype(np.int64) if argument.value.dtype.kind in "iu" else number

        def check(arguments: list[Argument]) -> None:
            names = {"z": Number.REAL if is_real else Number.COMPLEX}
            names |= {argument.name: known(argument) for argument in arguments}
            check_step(name, step.code, names, shape, first, keeps_parts)

        check(arguments := [self._argument(*item) for item in step.arguments.items()])
        start = len(self._arguments)
        self._checks.append((slice(start, start + len(arguments)), check))
        parameters = tuple((argument.type, argument.name) for argument in arguments)
        indexed = "index" in step.code and "index" not in step.arguments
        indices = (*_digits("signal", shape[:first]), *_digits("position", shape[first:]))
        kind, size = "real" if is_real else "cplx", math.prod(shape[first:])
        code = StepCode(
            name, step.code, kind, parameters, len(shape) - first, size, indices * indexed
        )
        self._codes.append(code)
        self._arguments += arguments
        return code

    def arguments(self, changed: Mapping[str, Any] | None) -> list[Argument]:
        if not changed:
            return self._arguments
        names = [argument.name for argument in self._arguments]
        for name in changed:
            if name not in names:
                raise InputError(f"no step has an argument {name!r}: they have {names}")
            if names.count(name) > 1:
                raise InputError(f"both steps have an argument {name!r}: give each its own name")
        new = [self._like(a, changed[a.name]) if a.name in changed else a for a in self._arguments]
        for own, check in self._checks:  # a whole number may be a part of an index
            if any(a.name in changed and isinstance(a.value, np.integer) for a in new[own]):
                check(new[own])
        return new

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """If a build in the block fails, and so does a step by itself, that is the error."""
        try:
            yield
        except DeviceError:
            for code in self._codes:
                self._build_alone(code)
            raise

    def _build_alone(self, code: StepCode) -> None:
        dialect = self._device.dialect
        try:
            self._device.build(
                render("fft/step.cl", dialect, precision=self._precision, steps=[code])
            )
        except DeviceError as error:
            lines = dict(enumerate(code.code.split("\n"), 1))
            named = map(int, re.findall(rf"(?<!the ){code.name} step[:(](\d+)", str(error)))
            quoted = (f"\nline {n}: {lines[n].strip()}" for n in sorted(lines.keys() & named))
            message = f"the {code.name} step does not compile: {error}{''.join(quoted)}"
            raise InputError(message + _UNDER_CUDA * (dialect == "cuda")) from None

    def _like(self, old: Argument, value: Any) -> Argument:
        new = self._argument(old.name, value)
        if not old.shape and not new.shape:
            with np.errstate(all="ignore"):
                return old._replace(value=_same_number(old, new))
        if (new.type, new.shape) != (old.type, old.shape):
            raise InputError(
                f"`{old.name}` is now {_described(new)}, and was planned as {_described(old)}"
            )
        return new

    def _argument(self, name: str, value: Any) -> Argument:
        value = lent(value, may_copy=False)
        if isinstance(value, DeviceArray | pyopencl.array.Array):
            array, own = as_device_array(value, self._device), value
            if not (array.is_plain and array.stored_as_numpy):
                raise InputError(f"`{name}` must be interleaved, and no view: copy or convert it")
            if array.dtype.kind == "b" or not array.dtype.isnative:  # true may be any byte but 0
                raise InputError(f"`{name}` is {array.dtype.str} on the device: convert it first")
        else:
            data = self._in_precision(as_numbers(value, f"`{name}`"))
            if not data.ndim:
                return Argument(name, _type_of(name, data.dtype), (), data[()])
            array, own = upload(self._device, data), None
        kind = _type_of(name, array.dtype)
        if kind.startswith("double"):
            self._device.require("double")
        pointer = f"__global const {kind} *"
        return Argument(name, pointer, array.shape or (1,), array.base_pointers[0], own)

    def _in_precision(self, data: Any) -> Any:
        dtypes = {"f": REAL_DTYPES, "c": COMPLEX_DTYPES}.get(data.dtype.kind)
        if data.dtype.kind == "b":
            return np.asarray(data.view(np.uint8) != 0)
        return data.astype(dtypes[self._precision]) if dtypes else data


def _type_of(name: str, dtype: np.dtype[Any]) -> str:
    if dtype.kind in "biu":
        return "u" * (dtype.kind != "i") + INTEGERS[dtype.itemsize]
    if dtype.char not in _FLOATS:
        raise InputError(f"`{name}` is {dtype}, which OpenCL devices do not have")
    return _FLOATS[dtype.char]


def _same_number(old: Argument, new: Argument) -> Any:
    """The new one, in the type of the old."""
    dtype = old.value.dtype
    if new.value.dtype.kind == "c" and dtype.kind != "c":
        raise InputError(f"`{old.name}` is now a {new.type}, and was planned as a {old.type}")
    value = new.value.astype(dtype)
    if dtype.kind in "biu" and value.item() != new.value.item():
        raise InputError(f"`{old.name}` is {new.value}, and was planned as a {old.type}")
    return value


def _digits(number: str, shape: Shape) -> list[str]:
    """The index along each axis. The first has no bound, as it may count the batch."""
    axes = enumerate(zip(shape, c_strides(shape), strict=True))
    return [f"{number} / {stride}" + f" % {n}" * bool(axis) for axis, (n, stride) in axes]


def _element_type(argument: Argument) -> str:
    return argument.type.removeprefix("__global const ").removesuffix(" *")


def _described(argument: Argument) -> str:
    kind = _element_type(argument)
    return f"a {argument.shape} array of {kind}" if argument.shape else f"a {kind}"
