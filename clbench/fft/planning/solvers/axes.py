"""Any Fourier transform as one transform along each of its axes, or of its small images."""

import math
from dataclasses import replace

from clbench.fft.model.operations.arithmetic import Conjugate, Conjugated, scaling
from clbench.fft.model.passes import Pass, RealAxis
from clbench.fft.model.transforms import FourierProblem
from clbench.fft.planning.factors import largest_factor
from clbench.fft.planning.planner import Offers, Planner
from clbench.fft.planning.solvers import arrays


def axis_by_axis(problem: FourierProblem, passes: int, planner: Planner) -> Offers:
    shape = problem.complex_shape
    axes = problem.axes if problem.transform == "c2c" else problem.axes[:-1]
    # The last axes come next to the real one, so that their passes can share a kernel.
    todo = sorted((axis for axis in axes if shape[axis] > 1), reverse=problem.transform != "c2r")
    if problem.transform == "c2c" and not todo:
        todo = [axes[0]]  # which copies
    home = arrays.home(problem)
    merged = image_axes(problem, todo, planner)
    todo = todo[max(0, len(merged) - 1) :]

    def solved(buffers: list[str]) -> list[Pass]:
        """Each complex axis takes the data from one of these buffers to the next."""
        wholes = [
            complex_axis(problem, axis, buffers[i], buffers[i + 1], axis == todo[-1])
            for i, axis in enumerate(todo)
        ]
        if merged:
            wholes[0] = as_image(wholes[0], merged)
        parts: list[Pass | RealAxis] = [*wholes]
        if problem.transform != "c2c":
            place, buffer = (len(todo), buffers[-1]) if problem.inverse else (0, buffers[0])
            parts.insert(place, real_axis(problem, buffer))
        plans = [planner.solve(part) for part in parts]
        return [pass_ for plan in plans for pass_ in plan] if all(plans) else []

    buffers = [home if problem.transform == "r2c" else "src"] + [home] * len(todo)
    if problem.transform != "c2r":
        buffers[-1] = "result"
    found = solved(buffers)
    if problem.transform == "c2c" and len(todo) > 1 and _goes_there_and_back(found[-2:]):
        found = solved([*buffers[:-2], "hold", "result"])
    yield found


def image_axes(problem: FourierProblem, todo: list[int], planner: Planner) -> tuple[int, ...]:
    """The lengths of as many of the last axes as one pass can take together, if two or more."""
    if problem.transform != "c2c" or not problem.is_plain:
        return ()
    for count in range(len(todo), 1, -1):
        shape = tuple(problem.shape[axis] for axis in reversed(todo[:count]))
        points = math.prod(problem.shape[todo[count - 1] :])
        fits = math.prod(shape) == points <= planner.knobs.largest_image
        if fits and largest_factor(points) <= planner.knobs.largest_butterfly:
            pass_ = complex_axis(problem, todo[count - 1], "src", "dst", last=False)
            if planner.solve(as_image(pass_, shape), 1):
                return shape
    return ()


def as_image(pass_: Pass, shape: tuple[int, ...]) -> Pass:
    """The pass over an image's first axis, as one over all of them."""
    points = math.prod(shape)
    src, dst = (replace(s, memory=replace(s.memory, rows=points)) for s in (pass_.src, pass_.dst))
    return Pass(points, pass_.outer, 1, src, dst, shape=shape)


def _goes_there_and_back(last: list[Pass]) -> bool:
    """Whether the last axis visits scratch only as its first pass cannot work in place."""
    return bool(last) and last[-1].src.memory.buffer == "work" and not last[0].between


def complex_axis(problem: FourierProblem, axis: int, source: str, target: str, last: bool) -> Pass:
    flip = (Conjugate(),) * (problem.inverse != problem.conjugated)
    scale = scaling(problem.gain) if last and problem.transform == "c2c" else ()
    src, dst = (arrays.points(problem, buffer, axis) for buffer in (source, target))
    inner = math.prod(problem.complex_shape[axis + 1 :])
    return Pass(
        src.memory.rows, src.memory.signals, inner, src.then(*flip), dst.then(*scale, *flip)
    )


def real_axis(problem: FourierProblem, spectrum_buffer: str) -> RealAxis:
    axis = problem.axes[-1]
    spectrum = arrays.points(problem, spectrum_buffer, axis)
    real = arrays.samples(problem, "result" if problem.inverse else "src", axis)
    return RealAxis(
        problem.shape[axis],
        math.prod(problem.shape[axis + 1 :]),
        problem.inverse,
        (spectrum if problem.in_place else real).then(*scaling(problem.gain)),
        spectrum.then(*[Conjugated()] * problem.conjugated),
        arrays.rows_of(problem, axis),
    )
