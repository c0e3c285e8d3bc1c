"""One kernel that copies between two views of one shape and dtype, in any layouts."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from clbench.base.integers import ceil_div
from clbench.opencl.arrays.storage import Storage
from clbench.opencl.devices.launch import Launch, fitted_kernel
from clbench.opencl.devices.templates import render

_WORDS = {1: "uchar", 2: "ushort", 4: "uint", 8: "ulong", 16: "ulong2"}
_LEAST_RANK = 4  # unused axes cost nothing, so most copies share one build
_FILLS_A_GPU = 2**20  # words; a smaller copy is quickest with a work-item for each


class _Axis(NamedTuple):
    """As `kernels/strided_copy.cl` reads it, in words."""

    length: int
    target_stride: int
    source_stride: int
    shift: int


_UNUSED = _Axis(1, 0, 0, 0)


def strided_copy(target: Storage, source: Storage, shifts: Sequence[int] | None = None) -> Launch:
    """A launch of `target[...] = numpy.roll(source, shifts, every axis)`. They must not overlap."""
    device, itemsize = target.device, target.dtype.itemsize
    if target.stored_as_numpy and source.stored_as_numpy:
        word = math.gcd(itemsize, max(_WORDS))
        layouts, words = ("plain", "plain"), itemsize // word
    else:
        layouts, word, words = (target.layout, source.layout), itemsize // 2, 1
    axes = _axes(target, source, shifts or [0] * len(target.shape), words)
    text = _source(device.dialect, _WORDS[word], *layouts, len(axes))
    on_cpu = device.info.kind == "cpu"
    kernel, group = fitted_kernel(device, "strided_copy", lambda _: text, 16 if on_cpu else 128)
    # On a CPU a work-item takes a run of a line. On a GPU neighbours take neighbouring points.
    count, length = target.size * words, axes[0].length
    steps = 1024 if on_cpu else 4 if count >= _FILLS_A_GPU else 1
    sharers = ceil_div(length, steps)
    gap, hop = (steps, 1) if on_cpu else (1, sharers)
    items = count // length * sharers
    numbers = (
        target.element_offset * words,
        source.element_offset * words,
        items,
        sharers,
        gap,
        hop,
        steps,
    )
    packed = [np.array(value, np.int64).tobytes() for value in (*numbers, *axes)]
    arguments = [*target.base_pointers, *source.base_pointers, *packed]
    return Launch(device, kernel, arguments, (ceil_div(items, group) * group,), (group,))


def _axes(target: Storage, source: Storage, shifts: Sequence[int], words: int) -> list[_Axis]:
    """In the order of the target's memory, innermost first. Neighbours merge where they can."""
    given = [
        _Axis(length, to * words, origin * words, -shift % length)
        for length, to, origin, shift in zip(
            target.shape, target.element_strides, source.element_strides, shifts, strict=True
        )
    ]
    axes: list[_Axis] = []
    for axis in (_Axis(words, 1, 1, 0), *sorted(given, key=lambda axis: abs(axis.target_stride))):
        if axis.length == 1:
            continue
        length, to, origin, shift = axes[-1] if axes else _UNUSED
        follows = (axis.target_stride, axis.source_stride) == (length * to, length * origin)
        if axes and follows and not shift:
            axes[-1] = _Axis(length * axis.length, to, origin, length * axis.shift)
        else:
            axes.append(axis)
    return axes + [_UNUSED] * (_LEAST_RANK - len(axes))


@lru_cache(maxsize=64)
def _source(dialect: str, word: str, target: str, source: str, rank: int) -> str:
    return render("strided_copy.cl", dialect, word=word, target=target, source=source, rank=rank)
