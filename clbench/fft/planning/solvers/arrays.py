"""A problem's arrays, as a pass along one axis sees them.

Beside the buffers there is `result`, which is `dst` as the last store sees it.
"""

import math

from clbench.fft.model.operations.fold import Fold
from clbench.fft.model.operations.step import StepCall
from clbench.fft.model.operations.stored import Axis, Stored, merged
from clbench.fft.model.passes import Memory, Side
from clbench.fft.model.transforms import Transform
from clbench.fft.model.views import View, plain


def points(problem: Transform, buffer: str, axis: int) -> Side:
    shape = problem.complex_shape
    if (view := _view(problem, buffer)) and view.folded:
        return stored_samples(problem, buffer, axis).then(Fold(shape[axis]))
    if view:
        return stored(_name(problem, buffer), shape, axis, view, samples=False)
    layout = "interleaved" if buffer == "hold" else problem.layout
    return Side(Memory(_name(problem, buffer), layout, math.prod(shape[:axis]), shape[axis]))


def samples(problem: Transform, buffer: str, axis: int) -> Side:
    if _view(problem, buffer):
        return stored_samples(problem, buffer, axis)
    shape = problem.shape
    return Side(Memory(_name(problem, buffer), "real", math.prod(shape[:axis]), shape[axis]))


def stored_samples(problem: Transform, buffer: str, axis: int) -> Side:
    """With zeros all around them, even if the array is a plain one."""
    view = _view(problem, buffer) or plain(problem.shape, problem.real_dtype, "real")
    return stored(_name(problem, buffer), problem.shape, axis, view, samples=True)


def home(problem: Transform) -> str:
    """The buffer for the spectrum between passes: the output, if that has room and its type."""
    is_narrow = problem.dst.dtype != problem.complex_dtype
    return "hold" if problem.is_real("dst") or is_narrow else "dst"


def rows_of(problem: Transform, axis: int) -> int:
    """How many neighbouring signals along this axis belong to one transform."""
    start = axis
    while start - 1 in problem.axes:
        start -= 1
    return math.prod(problem.shape[start:axis])


def stored(buffer: str, shape: tuple[int, ...], axis: int, view: View, samples: bool) -> Side:
    axes = [*map(Axis, shape, view.strides, view.shape)]
    around = merged(axes[:axis]), axes[axis], merged(axes[axis + 1 :])
    memory = Memory(buffer, view.layout, math.prod(shape[:axis]), shape[axis])
    step = view.step
    call = StepCall(step, math.prod(shape[-step.rank : axis])) if step else None
    return Side(memory, (Stored(*around, view.dtype, view.offset, samples, call),))


def _view(problem: Transform, buffer: str) -> View | None:
    return problem.view(buffer.replace("result", "dst")) if buffer in ("src", "result") else None


def _name(problem: Transform, buffer: str) -> str:
    return "dst" if buffer == "result" or (buffer == "src" and problem.in_place) else buffer
