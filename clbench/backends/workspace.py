"""Upper estimates of a peer's own memory, for when it has not planned yet or does not tell.

Each backend's factors are rounded up from what its library was seen to take.
"""

import math

from clbench.fft.model.kinds import KINDS
from clbench.fft.model.problem import Problem
from clbench.fft.planning.factors import has_butterflies

ON_CHIP = 1024  # points that a device transforms with no temporary array


def array_bytes(problem: Problem) -> int:
    """The larger of the two arrays."""
    arrays = map(problem.array, ("src", "dst"))
    return max(math.prod(shape) * dtype.itemsize for shape, dtype in arrays)


def fft_length(problem: Problem, length: int) -> int:
    """A DCT or DST of type I is an FFT of the line and its mirror image."""
    kind = KINDS[problem.transform]
    return kind.period(length) if kind.type == 1 else length


def on_host(problem: Problem, smooth: tuple[int, int], rough: tuple[int, int], lanes: int) -> int:
    """Along each axis, shared tables, and buffers for each line that is in progress.

    `smooth` gives the two in lines of complex numbers, and `rough` does so for a length that needs
    Bluestein's or Rader's algorithm. A thread works on `lanes` lines at once.
    """
    elements = 0
    for length in problem.lengths:
        points = fft_length(problem, length)
        tables, buffers = smooth if has_butterflies(points) else rough
        lines = min(math.prod(problem.shape) // length, problem.threads * lanes)
        elements += points * (tables + buffers * lines)
    return elements * problem.element_bytes


def on_device(problem: Problem, rough: int) -> int:
    """One array, or `rough` of them and the chirp's tables for Bluestein's algorithm."""
    lengths = [fft_length(problem, length) for length in problem.lengths]
    padded = [length for length in lengths if length > ON_CHIP and not has_butterflies(length)]
    mirrored = 2 if problem.transform in ("dct1", "dst1") else 1
    if not padded:
        return mirrored * math.prod(problem.complex_shape) * problem.element_bytes
    return (rough * mirrored * math.prod(problem.shape) + 6 * sum(padded)) * problem.element_bytes
