"""A problem as lengths and strides, which is how the C libraries take it."""

import math
from typing import Any, NamedTuple

from clbench.fft.model.kinds import REAL_DIRECTIONS
from clbench.fft.model.problem import Problem


class Dimension(NamedTuple):
    """Each stride counts its own array's elements, which are real or complex."""

    length: int
    src: int
    dst: int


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
    for axis, (length, src, dst) in enumerate(every):
        if axis not in problem.axes and length > 1:
            adjoins = loops and loops[-1][1:] == (length * src, length * dst)
            loops.append(Dimension(length * (loops.pop().length if adjoins else 1), src, dst))
    whole = Dimension(1, *map(math.prod, shapes))
    return [every[axis] for axis in axes or problem.axes[-1:]], loops or [whole]


def in_place_real(name: str, problem: Problem) -> str | None:
    """The refusal of a library that has no such transform."""
    refused = problem.in_place and problem.transform in REAL_DIRECTIONS
    return f"{name} has no in-place real transform" if refused else None


def unstrided(name: str, problem: Problem) -> str | None:
    """A refusal, if no strides describe where an in-place real transform has its samples."""
    if not in_place_real(name, problem):
        return None
    if problem.layout == "planar":
        return f"{name} has no in-place real transform of a planar array"
    if problem.axes[-1] != len(problem.shape) - 1:
        return f"{name}'s in-place real transforms must include the last axis"
    return None


def planes_of(array: Any) -> tuple[Any, ...]:
    """A planar array on the host is a pair. Any other is one plane."""
    return array if isinstance(array, tuple) else (array,)
