"""A problem's arrays, as a pass along one axis sees them."""

import math

from clbench.fft._passes import Side, View
from clbench.fft._problem import Problem, Source
from clbench.fft.pointwise._stored import Axis, Stored, merged
from clbench.opencl._strides import c_strides


def points(problem: Problem, buffer: str, axis: int) -> Side:
    shape = problem.complex_shape
    if buffer == "src" and problem._ends.source:
        return _stored(buffer, shape, axis, problem._ends.source, samples=False)
    layout = "interleaved" if buffer == "hold" else problem.layout
    return Side(View(buffer, layout, math.prod(shape[:axis]), shape[axis]))


def samples(problem: Problem, buffer: str, axis: int) -> Side:
    if buffer == "src" and problem._ends.source:
        return stored_samples(problem, buffer, axis)
    return Side(View(buffer, "real", math.prod(problem.shape[:axis]), problem.shape[axis]))


def stored_samples(problem: Problem, buffer: str, axis: int) -> Side:
    """With zeros all around them, even if the array is a plain one."""
    shape, source = problem.shape, problem._ends.source if buffer == "src" else None
    plain = Source(problem.real_dtype, "real", c_strides(shape), (None,) * len(shape))
    return _stored(buffer, shape, axis, source or plain, samples=True)


def rows_of(problem: Problem, axis: int) -> int:
    """How many neighbouring signals along this axis belong to one transform."""
    start = axis
    while start - 1 in problem.axes:
        start -= 1
    return math.prod(problem.shape[start:axis])


def _stored(buffer: str, shape: tuple[int, ...], axis: int, source: Source, samples: bool) -> Side:
    axes = [
        Axis(length, stride, stored or length)
        for length, stride, stored in zip(shape, source.strides, source.stored, strict=True)
    ]
    around = merged(axes[:axis]), axes[axis], merged(axes[axis + 1 :])
    view = View(buffer, source.layout, math.prod(shape[:axis]), shape[axis])
    return Side(view, (Stored(*around, source.dtype, source.offset, samples),))
