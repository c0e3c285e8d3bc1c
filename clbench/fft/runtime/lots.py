"""Which lots of its kernels the self-check of a huge transform has to run.

A lot is a work-group's lines, or a chunk of a fused kernel. The first kernel may skip those
that load only zeros, as a CPU's large buffers start as zeros. The last kernels may skip those whose
results nobody reads. No driver promises those zeros, and operations that rearrange points are only
guessed at. So a check that fails with these lots is repeated with all.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.fft.codegen.blueprint import Blueprint
from clbench.fft.codegen.family import Kernel
from clbench.fft.model.operations.operation import Access
from clbench.fft.model.passes import End, Pass
from clbench.fft.runtime.definitions import Grid
from clbench.opencl.arrays.strides import Shape

Masks = dict[int, NDArray[np.uint32]]  # by a kernel's number, whether each of its lots runs


def needed(blueprint: Blueprint, src: tuple[Shape, Grid], dst: tuple[Shape, Grid]) -> Masks:
    first, *later = kernels = blueprint.kernels
    if not all(kernel.lot_of for kernel in kernels):
        return {}
    masks = {0: _mask(first, "src", *_as_points(first, "src", *src), by_position=True)}
    dst = _as_points(kernels[-1], "dst", *dst)
    after: list[Pass] = []
    for number, kernel in reversed([*enumerate(later, 1)]):
        if any(pass_.inner != kernel.fused.passes[-1].inner for pass_ in after):
            break  # it works along another axis, of which the later passes take every point
        by_position = not any(pass_.transforms for pass_ in after)
        masks[number] = _mask(kernel, "dst", *dst, by_position)
        after += kernel.fused.passes
    return masks


def _as_points(kernel: Kernel, end: End, shape: Shape, grid: Grid) -> tuple[Shape, Grid]:
    """The same, unless the kernel takes a real array for a complex one of half the width."""
    pass_ = kernel.fused.passes[0 if end == "src" else -1]
    side, size = pass_.side(end), math.prod(shape[1:]) * kernel.fused.batch
    if side.has(Access) or size != 2 * pass_.extent(side):
        return shape, grid
    return (*shape[:-1], shape[-1] // 2), [*grid[:-1], grid[-1] // 2]


def _mask(kernel: Kernel, end: End, shape: Shape, grid: Grid, by_position: bool) -> Any:
    """For the lines that meet the grid at this end of the kernel."""
    assert kernel.lot_of
    fused, number = kernel.fused, 0 if end == "src" else -1
    pass_ = fused.passes[number]
    side, size = pass_.side(end), math.prod(shape[1:]) * fused.batch
    elements = np.ravel_multi_index(np.ix_(*grid), shape)
    signal, rest = np.divmod(elements, size // side.memory.signals)
    position, inner = map(np.unique, np.divmod(rest, pass_.inner))
    outer, signal = map(np.unique, np.divmod(signal, side.memory.signals // pass_.outer))
    count = math.prod(digit.count for digit in pass_.digits)
    turns = _turns(pass_, end, signal, position) if by_position else np.arange(count)
    lines = np.add.outer(np.add.outer(outer * count, turns) * pass_.inner, inner)
    last = fused.lines(pass_, shape[0]) - 1
    mask = np.zeros(kernel.lot_of(number, last) + 1, np.uint32)
    mask[kernel.lot_of(number, lines.clip(max=last))] = 1
    return mask


def _turns(pass_: Pass, end: End, signals: NDArray[Any], positions: NDArray[Any]) -> Any:
    """The digits, as one number, of the lines that may hold these positions of these signals."""
    # Real transforms pack two samples in a point, take every second one, and mirror them.
    near = np.add.outer([positions, positions // 2, positions // 4], [-1, 0, 1]).ravel()
    rest = np.r_[near, -near] % (pass_.side(end).stride or pass_.src.memory.rows)
    turns = np.zeros((2 * signals.size, rest.size), int)
    for digit in pass_.digits:
        if digit.signal:
            turn = np.c_[np.r_[signals, -signals]] // digit.signal % digit.count
        else:
            turn, rest = np.divmod(rest, getattr(digit, end))
        turn = np.minimum(turn, digit.count - 1)
        if digit.zigzag:
            turn = np.minimum(2 * turn, 2 * (digit.count - turn) - 1)
        turns = turns * digit.count + turn
    return np.unique(turns)
