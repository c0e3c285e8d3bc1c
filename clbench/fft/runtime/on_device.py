"""Run a problem on device arrays, which may be views."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from clbench.fft.model.convolution import ConvolutionProblem
from clbench.fft.model.transforms import Transform, TrigonometricProblem
from clbench.fft.model.views import View, plain
from clbench.fft.runtime.prepare import kept, spectrum_of
from clbench.opencl.arrays.array import DeviceArray, pooled
from clbench.opencl.arrays.layout import BLOCK, REAL_DTYPES
from clbench.opencl.arrays.strides import Shape, runs_backwards


def execute(problem: Transform, src: DeviceArray, dst: DeviceArray) -> None:
    """The problem's views are those of arrays in C order. Others get theirs here."""
    view = problem.src
    if (
        src.is_plain
        and dst.is_plain
        and (src.element_strides, src.dtype) == (view.strides, view.dtype)
    ):
        found = problem.overwriting if src is dst else None if src.may_overlap(dst) else problem
        if found:
            kept(src.device, found).enqueue(src.base_pointers, dst.base_pointers)
            return
    if isinstance(problem, TrigonometricProblem) and src.dtype.kind == "c":
        _by_parts(problem, src, dst)
    elif not dst.is_plain and runs_backwards(dst.shape, dst.element_strides):
        execute(transposed(problem), src.T, dst.T)
    else:
        read = src if src.shape == view.shape else src[tuple(map(slice, view.shape))]
        (view, first), (written, second) = (view_of(x, problem.precision) for x in (read, dst))
        found = _between(problem, view, written)
        if found and read.may_overlap(dst):
            found = found.overwriting if read.coincides(dst) else None
        if found:
            starts = (first, second) if view.shifted or written.shifted else None
            kept(src.device, found).enqueue(src.base_pointers, dst.base_pointers, starts)
        else:
            execute(problem, src, result := dst.empty_like())
            dst.assign(result)


def convolve(
    problem: ConvolutionProblem, src: DeviceArray, taps: DeviceArray, dst: DeviceArray
) -> None:
    """`src` is broadcast to the problem's shape. `taps` and `dst` are plain."""
    shape, lengths = problem.src.shape, zip(src.shape, src.element_strides, strict=True)
    strides = tuple(stride * (n > 1) for n, stride in lengths) or (0,)
    view, start = view_of(src.strided_view(shape, strides, src.element_offset), problem.precision)
    problem = replace(
        problem, src=view, filter=plain(problem.filter.shape, taps.dtype, taps.layout)
    )
    launcher = kept(dst.device, problem)
    spectrum = spectrum_of(launcher, problem, taps.pointers, None)
    launcher.enqueue(src.base_pointers, dst.pointers, (start, 0), spectrum.pointers[:1])


def transposed(problem: Transform) -> Transform:
    """For arrays in Fortran's order, on which the problem itself would be much slower."""
    src, dst = (plain(view.shape[::-1], *view[1:3]) for view in (problem.src, problem.dst))
    axes = tuple(len(problem.shape) - 1 - axis for axis in problem.axes)
    return replace(problem, shape=problem.shape[::-1], axes=axes, src=src, dst=dst)


@lru_cache(maxsize=256)
def _between(problem: Transform, src: View, dst: View) -> Transform | None:
    """None unless the output is in C order, as kernels need it."""
    return replace(problem, src=src, dst=dst) if dst.is_like(problem.dst) else None


def view_of(array: DeviceArray, precision: str) -> tuple[View, int]:
    """With the real numbers by which a kernel's pointer moves."""
    place = array.element_strides, array.element_offset
    return _placed(array.shape, array.dtype, array.layout, *place, REAL_DTYPES[precision].itemsize)


@lru_cache(maxsize=256)
def _placed(
    shape: Shape, dtype: Any, layout: str, strides: Shape, offset: int, real: int
) -> tuple[View, int]:
    view = plain(shape, dtype, layout)
    unit = {"blocked": BLOCK, "real": 2 * real // dtype.itemsize}.get(view.layout, 1)
    axes = zip(shape, strides, view.strides, strict=True)
    strides = tuple(stride if n > 1 else dense for n, stride, dense in axes)
    start = (offset - offset % unit) * dtype.itemsize // real // (1 + (view.layout == "planar"))
    return View(*view[:3], strides, offset % unit, bool(offset)), start


def _by_parts(problem: Transform, src: DeviceArray, dst: DeviceArray) -> None:
    """A cosine or sine transform of complex numbers is one of each part."""
    given, result = (_unblocked(array) for array in (src, dst))
    if given is not src:
        given.assign(src)
    elif src.may_overlap(dst) and not src.coincides(dst):
        given = src.copy()  # the first part's result could fall on the second part
    for part in (0, 1):
        execute(problem, *(_part(array, part, problem.real_dtype) for array in (given, result)))
    if result is not dst:
        dst.assign(result)


def _unblocked(array: DeviceArray) -> DeviceArray:
    is_blocked = array.layout == "blocked"
    return pooled(array.device, array.shape, array.dtype, "planar") if is_blocked else array


def _part(array: DeviceArray, part: int, dtype: np.dtype[np.floating]) -> DeviceArray:
    apart = 1 if array.layout == "planar" else 2
    memory = [array.base_pointers[part]]
    flat = DeviceArray(array.device, (apart * array.capacity,), dtype, "interleaved", memory)
    flat.homes = [array.homes[-part] if array.homes else (memory[0].int_ptr, 0)]
    strides = tuple(apart * stride for stride in array.element_strides)
    return flat.strided_view(
        array.shape, strides, apart * array.element_offset + part * (apart - 1)
    )
