"""From the arguments of SciPy's functions to a problem. Nothing here has an array."""

import math
import os
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Any, Literal, NamedTuple, SupportsIndex, TypeAlias

import numpy as np

from clbench.base.errors import InputError
from clbench.fft.functions.checks import (
    AxisError,
    InputTypeError,
    checked_transform,
    chosen_axes,
    precision_for,
    whole_number,
    whole_numbers,
)
from clbench.fft.model.kinds import DIRECTIONS, KINDS
from clbench.fft.model.problem import Geometry
from clbench.fft.model.transforms import Transform
from clbench.fft.model.views import plain
from clbench.opencl.arrays.strides import Shape

Numbers: TypeAlias = SupportsIndex | Iterable[SupportsIndex] | None
Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
Form: TypeAlias = tuple[Shape, np.dtype[Any], str]  # of an array: its shape, dtype and layout
Checked: TypeAlias = tuple[Transform | None, np.dtype[Any]]

# The power of the round trip's gain that divides a forward transform. An inverse has the rest.
_NORMS = {None: 0, "backward": 0, "ortho": 0.5, "forward": 1}


class Call(NamedTuple):
    """A function's arguments, apart from its arrays."""

    transform: str  # `c2c`, `r2c`, `c2r`, `dct` or `dst`
    inverse: bool  # as its name says, so `hfft` is not
    lengths: Any
    axes: Any
    norm: Any
    workers: Any
    ndim: Any = None
    one_axis: bool = False
    type: Any = None
    orthogonalize: Any = None


def problem_of(call: tuple[Any, ...], x: Form, out: Form | None) -> Checked:
    """The problem between arrays in C order, or None if it has no axis, and the result's dtype.

    `call` has the fields of `Call`. A cosine or sine transform of complex numbers gives the
    problem of either part.
    """
    try:
        return _remembered(x, out, *call)
    except TypeError:  # a list cannot be a key
        return _problem(x, out, *call)


def _problem(x: Form, out: Form | None, *arguments: Any) -> Checked:
    call, given, (_, dtype, layout) = Call(*arguments), tuple(x[0]), x
    name, precision = call.transform, precision_for(dtype, out and out[1])
    if name == "r2c" and dtype.kind == "c":
        raise InputTypeError(f"the input is {dtype}, and this transform needs a real array")
    if not isinstance(call.norm, str | None) or call.norm not in _NORMS:
        raise InputError(
            f'Invalid norm value {call.norm!r}, should be "backward", "ortho" or "forward"'
        )
    _check_workers(call.workers)
    axes, lengths = (_one_axis if call.one_axis else _several_axes)(call, given)
    if name in ("dct", "dst") and (name := f"{name}{whole_number('type', call.type)}") not in KINDS:
        raise InputError(f"invalid {call.transform.upper()} type {call.type}: choose from 1 to 4")
    if not axes:
        if name in ("r2c", "c2r"):
            raise InputError("at least 1 axis must be transformed")
        if out:
            raise InputError("no axis is transformed, so there is nothing to put in `out`")
        return None, dtype
    if name == "c2r" and call.lengths is None:
        even = max(2 * (given[axes[-1]] - 1), not call.one_axis)
        lengths[-1] = out[0][axes[-1]] if out and len(out[0]) == len(given) else int(even)
    if any(n < 1 for n in lengths):
        shown = lengths[0] if call.one_axis else lengths
        raise InputError(f"invalid number of data points ({shown}) specified")

    shape = tuple(lengths[axes.index(i)] if i in axes else n for i, n in enumerate(given))
    written = out[2] if out and name != "c2r" else layout
    asked = Geometry(shape, axes, name, DIRECTIONS[call.inverse], precision, written)
    power = 1 - _NORMS[call.norm] if call.inverse else _NORMS[call.norm]
    orthogonal = call.norm == "ortho" if call.orthogonalize is None else bool(call.orthogonalize)
    problem = checked_transform(asked, orthogonal)
    by_parts = KINDS[name].type and dtype.kind == "c"
    read = plain(given, asked.real_dtype if by_parts else dtype, layout)
    read = read._replace(shape=tuple(map(min, given, problem.src.shape)))
    problem = replace(problem, src=read, gain=1 / math.pow(asked.round_trip_gain, power))
    result = problem.dst.shape, dtype if by_parts else problem.dst.dtype
    if out and out[:2] != result:
        raise InputError("`out` is {} {}, and the result is {} {}".format(*out[:2], *result))
    return problem, result[1]


_remembered = lru_cache(maxsize=256, typed=True)(_problem)  # 8.0 is no length, though it equals one


def _check_workers(workers: Any) -> None:
    if workers is None:
        return
    cores = os.cpu_count() or 1
    if whole_number("workers", workers) == 0:
        raise InputError("workers must not be zero")
    if workers < -cores:
        raise InputError(f"workers value out of range: {workers} is less than {-cores}")


def _one_axis(call: Call, given: Shape) -> tuple[Shape, list[int]]:
    axis = whole_number("axis", call.axes)
    if not -len(given) <= axis < len(given):
        raise AxisError(f"there is no axis {axis} in an array of shape {given}")
    length = given[axis] if call.lengths is None else whole_number("n", call.lengths)
    return (axis % len(given),), [length]


def _several_axes(call: Call, given: Shape) -> tuple[Shape, list[int]]:
    s, ndim = whole_numbers("shape", call.lengths), call.ndim
    if s is not None and call.axes is None and ndim is None:
        if len(s) > len(given):
            raise InputError(f"shape requires more axes than are present: {s} for {given}")
        ndim = len(s)
    axes = chosen_axes(len(given), ndim, call.axes, may_be_empty=call.ndim is None)
    if s is None:
        s = [-1] * len(axes)
    elif (call.transform, call.inverse, len(s)) == ("c2r", True, 1):  # just the last length
        s = [-1] * (len(axes) - 1) + s
    if axes and len(s) != len(axes):
        raise InputError("when given, axes and shape arguments have to be of the same length")
    return axes, [given[axis] if n == -1 else n for axis, n in zip(axes, s, strict=False)]
