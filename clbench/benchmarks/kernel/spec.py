"""What `clbench kernel` was asked to run, and what that comes to in one case. No device here."""

import contextlib
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.base.errors import InputError
from clbench.base.scalar_types import as_scalar
from clbench.benchmarks.kernel import arithmetic
from clbench.benchmarks.kernel.argument import Argument
from clbench.benchmarks.kernel.reference import Function, as_expected
from clbench.results.case import Case

LOCAL = "local"  # the param for the local size, beside the defines; it is a keyword of OpenCL C


@dataclass(frozen=True, eq=False)
class KernelSpec:
    """Plain data, so it crosses processes."""

    source: str
    arguments: tuple[Argument, ...]
    global_size: str = "n"
    flops: str = ""
    bytes: str = ""  # empty: every buffer once, and an inout buffer twice
    prelude: bool = True
    function: Function | None = None
    expected: tuple[NDArray[Any], ...] = ()


@dataclass(frozen=True)
class Resolved:
    names: dict[str, Any]  # what arithmetic may use
    defines: dict[str, str]
    global_size: tuple[int, ...]
    local_size: tuple[int, ...] | None
    values: tuple[Any, ...]  # for each argument: a scalar's value, or a buffer's shape
    nbytes: tuple[int, ...]  # for each argument, in global memory
    flops: float | None
    bytes: float | None


def resolve(spec: KernelSpec, case: Case) -> Resolved:
    """Raises `InputError` for arithmetic or files that do not suit the case."""
    defines = {name: value for name, value in case.params if name != LOCAL}
    local = tuple(map(int, case.param(LOCAL).split("x"))) if case.param(LOCAL) else None
    names = _names(case, local, defines)
    whole = arithmetic.lengths(spec.global_size, names)
    if len(whole) > 3 or (local and len(local) != len(whole)):
        raise InputError(
            f"--global {spec.global_size} has {len(whole)} axes: give up to three, "
            "as many as --local has, like --global n1,n0 --local 16x16"
        )
    values, nbytes = [], []
    for argument in spec.arguments:
        try:
            values.append(_value(argument, case, names))
        except InputError as error:
            raise InputError(f"--arg {argument.text}: {error}") from None
        is_global = argument.is_input or argument.is_output
        item = argument.dtype(case.precision).itemsize
        nbytes.append(math.prod(values[-1]) * item if is_global else 0)
    outputs = [(a, shape) for a, shape in zip(spec.arguments, values, strict=True) if a.is_output]
    for right, (argument, shape) in zip(spec.expected, outputs, strict=False):
        as_expected(right, math.prod(shape), argument.text)
    moved = sum(n * (a.is_input + a.is_output) for a, n in zip(spec.arguments, nbytes, strict=True))
    return Resolved(
        names,
        defines,
        whole,
        local,
        tuple(values),
        tuple(nbytes),
        flops=(arithmetic.amount(spec.flops, names) if spec.flops else 0) or None,
        bytes=(arithmetic.amount(spec.bytes, names) if spec.bytes else moved) or None,
    )


def _names(case: Case, local: tuple[int, ...] | None, defines: dict[str, str]) -> dict[str, Any]:
    names: dict[str, Any] = {"n": math.prod(case.shape)}
    names |= {f"n{axis}": length for axis, length in enumerate(case.shape)}
    if local:
        names["l"] = math.prod(local)
        names |= {f"l{axis}": length for axis, length in enumerate(local)}
    names["real_bytes"] = 8 if case.precision == "double" else 4
    for name, value in defines.items():
        with contextlib.suppress(InputError):  # a define need not be a number
            names.setdefault(name, arithmetic.number(value, {}))
    return names


def _value(argument: Argument, case: Case, names: dict[str, Any]) -> Any:
    if argument.role == "scalar":
        value = arithmetic.number(argument.arithmetic, names)
        return as_scalar(value, argument.dtype(case.precision))
    shape = arithmetic.lengths(argument.arithmetic, names) if argument.arithmetic else case.shape
    if argument.data is not None and np.size(argument.data) != math.prod(shape):
        raise InputError(
            f"the file has {argument.data.size:,} values, and the buffer {math.prod(shape):,}: "
            f"change --sizes, or write {argument.role}:{argument.type}:{argument.data.size}=FILE"
        )
    return shape
