"""A problem's arrays, as a pass along one axis sees them.

Beside the buffers there is `result`, which is `dst` as the last store sees it.
"""

import math

from clbench.fft.model.operations.fold import Fold
from clbench.fft.model.operations.step import StepCall
from clbench.fft.model.operations.stored import Axis, Stored, merged
from clbench.fft.model.passes import Memory, Side
from clbench.fft.model.problem import Problem, Source, plain


def points(problem: Problem, buffer: str, axis: int) -> Side:
    shape = problem.complex_shape
    if (end := _end(problem, buffer)) and problem._ends.folded:
        return stored_samples(problem, buffer, axis).then(Fold(shape[axis]))
    if end:
        return stored(_name(problem, buffer), shape, axis, end, samples=False)
    layout = "interleaved" if buffer == "hold" else problem.layout
    return Side(Memory(_name(problem, buffer), layout, math.prod(shape[:axis]), shape[axis]))


def samples(problem: Problem, buffer: str, axis: int) -> Side:
    if _end(problem, buffer):
        return stored_samples(problem, buffer, axis)
    shape = problem.shape
    return Side(Memory(_name(problem, buffer), "real", math.prod(shape[:axis]), shape[axis]))


def stored_samples(problem: Problem, buffer: str, axis: int) -> Side:
    """With zeros all around them, even if the array is a plain one."""
    end = _end(problem, buffer) or plain(problem.shape, problem.real_dtype, "real")
    return stored(_name(problem, buffer), problem.shape, axis, end, samples=True)


def home(problem: Problem) -> str:
    """The buffer for the spectrum between passes: the output, if that has room and its type."""
    target = problem._ends.target
    is_narrow = target and target.dtype != problem.complex_dtype
    return "hold" if problem.is_real("dst") or is_narrow else "dst"


def rows_of(problem: Problem, axis: int) -> int:
    """How many neighbouring signals along this axis belong to one transform."""
    start = axis
    while start - 1 in problem.axes:
        start -= 1
    return math.prod(problem.shape[start:axis])


def stored(buffer: str, shape: tuple[int, ...], axis: int, source: Source, samples: bool) -> Side:
    axes = [
        Axis(length, stride, there or length)
        for length, stride, there in zip(shape, source.strides, source.stored, strict=True)
    ]
    around = merged(axes[:axis]), axes[axis], merged(axes[axis + 1 :])
    memory = Memory(buffer, source.layout, math.prod(shape[:axis]), shape[axis])
    step = source.step
    call = StepCall(step, math.prod(shape[-step.rank : axis])) if step else None
    return Side(memory, (Stored(*around, source.dtype, source.offset, samples, call),))


def _end(problem: Problem, buffer: str) -> Source | None:
    return {"src": problem._ends.source, "result": problem._ends.target}.get(buffer)


def _name(problem: Problem, buffer: str) -> str:
    return "dst" if buffer == "result" or (buffer == "src" and problem.in_place) else buffer
