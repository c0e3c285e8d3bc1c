"""A problem as lengths and strides, which is how the C libraries take it."""

import math
from typing import NamedTuple

from clbench.fft.model.kinds import REAL_DIRECTIONS
from clbench.fft.model.problem import Problem


class Dimension(NamedTuple):
    """Each stride counts its own array's elements, which are real or complex."""

    length: int
    source: int
    target: int


def dimensions_of(problem: Problem) -> tuple[list[Dimension], list[Dimension]]:
    """The transform's dimensions and the loops around it, outermost first. Neither is empty."""
    spectrum = problem.complex_shape
    signal = problem.shape
    if problem.in_place and problem.transform != "c2c":
        signal = (*spectrum[:-1], 2 * spectrum[-1])
    shapes = (spectrum, signal) if problem.transform == "c2r" else (signal, spectrum)
    every = [
        Dimension(length, *(math.prod(shape[axis + 1 :]) for shape in shapes))
        for axis, length in enumerate(problem.shape)
    ]
    # An axis of length 1 changes nothing, unless it is halved, and libraries refuse some.
    halved = None if problem.transform == "c2c" else problem.axes[-1]
    axes = [axis for axis in problem.axes if problem.shape[axis] > 1 or axis == halved]
    loops: list[Dimension] = []
    for axis, (length, source, target) in enumerate(every):
        if axis not in problem.axes and length > 1:
            adjoins = loops and loops[-1][1:] == (length * source, length * target)
            loops.append(Dimension(length * (loops.pop().length if adjoins else 1), source, target))
    whole = Dimension(1, *map(math.prod, shapes))
    return [every[axis] for axis in axes or problem.axes[-1:]], loops or [whole]


def unstrided(name: str, problem: Problem) -> str | None:
    """Why no strides describe the real samples that lie in an in-place complex array."""
    if not problem.in_place or problem.transform not in REAL_DIRECTIONS:
        return None
    if problem.layout == "planar":
        return f"{name} has no in-place real transform of a planar array"
    if problem.axes[-1] != len(problem.shape) - 1:
        return f"{name}'s in-place real transforms must include the last axis"
    return None
