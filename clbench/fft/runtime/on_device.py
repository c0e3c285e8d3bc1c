"""Carry out a request on device arrays, which may be views."""

from collections.abc import Hashable

import numpy as np

from clbench.fft.functions.plan import prepare
from clbench.fft.functions.request import Request
from clbench.fft.model.kinds import FOURIER
from clbench.fft.model.problem import Ends, Problem, Source
from clbench.fft.runtime.program import Program
from clbench.fft.runtime.recent import Recent
from clbench.opencl.arrays.array import DeviceArray, empty
from clbench.opencl.arrays.layout import BLOCK, REAL_DTYPES
from clbench.opencl.arrays.strides import is_contiguous

_programs: Recent[Program] = Recent(64, 2**28)


def runs_backwards(shape: tuple[int, ...], strides: tuple[int, ...]) -> bool:
    """Whether the axes lie in Fortran's order. The transposed problem is then much the quicker."""
    steps = [abs(stride) for length, stride in zip(shape, strides, strict=True) if length > 1]
    return len(steps) > 1 and steps[0] > 0 and steps == sorted(set(steps))


def execute(request: Request, source: DeviceArray, target: DeviceArray) -> Hashable:
    """Returns the key for `repeat`, if one program did all the work. Otherwise None."""
    if request.transform not in FOURIER and source.dtype.kind == "c":
        _by_parts(request, source, target)
    elif not target.is_plain and runs_backwards(target.shape, target.element_strides):
        execute(request.transposed(), source.T, target.T)
    else:
        if source.shape != request.read:
            source = source.strided_view(
                tuple(map(min, source.shape, request.read)), *_place(source)
            )
        overlap = source.may_overlap(target)
        if _is_dense(request, target) and (not overlap or _are_one(request, source, target)):
            return _enqueue(request, source, target, overlap)
        result = target.empty_like()
        _enqueue(request, source, result, in_place=False)
        target.assign(result)
    return None


def repeat(key: Hashable, source: DeviceArray, target: DeviceArray) -> bool:
    """For plain arrays like those that gave the key. False if its program is no longer kept."""
    if program := _programs.get(key):
        program.enqueue(source.base_pointers, target.base_pointers)
    return program is not None


def _enqueue(
    request: Request, source: DeviceArray, target: DeviceArray, in_place: bool
) -> Hashable:
    starts = None
    if source.element_offset or target.element_offset:
        starts = start_of(source, request.precision), start_of(target, request.precision)
    layout = (target if target.dtype.kind == "c" else source).layout
    is_own = _is_dense(request, source) and source.shape == request.read
    is_own = is_own and _is_native(request, source, layout)
    seen = None if is_own else source_of(source, request.precision, request.read)
    key = source.device, request, layout, in_place, seen, starts is None
    if not (program := _programs.get(key)):
        ends = Ends(request.gain, request.conjugated, request.orthogonal, seen, bool(starts))
        kind = request.transform, request.direction, request.precision
        problem = Problem(request.shape, request.axes, *kind, layout, in_place, _ends=ends)
        program, _ = prepare(source.device, problem)
        _programs.keep(key, program, program.blueprint.extra_bytes)
    program.enqueue(source.base_pointers, target.base_pointers, None, starts)
    return key


def _place(array: DeviceArray) -> tuple[tuple[int, ...], int]:
    return array.element_strides, array.element_offset


def _are_one(request: Request, source: DeviceArray, target: DeviceArray) -> bool:
    alike = source.coincides(target) and request.read == request.out_shape
    return alike and request.transform not in ("r2c", "c2r")


def _unit(array: DeviceArray, precision: str) -> int:
    """The elements by which a kernel's pointer can move, and still point at a whole complex one."""
    if array.dtype.kind == "c":
        return BLOCK if array.layout == "blocked" else 1
    return 2 * REAL_DTYPES[precision].itemsize // array.dtype.itemsize


def _is_dense(request: Request, array: DeviceArray) -> bool:
    if array.is_plain:
        return True
    return array.element_offset % _unit(array, request.precision) == 0 and is_contiguous(
        array.shape, array.element_strides
    )


def _is_native(request: Request, source: DeviceArray, layout: str) -> bool:
    if request.transform in ("c2c", "c2r"):
        return source.dtype.kind == "c" and source.layout == layout
    return source.dtype == REAL_DTYPES[request.precision]


def start_of(array: DeviceArray, precision: str) -> int:
    elements = array.element_offset - array.element_offset % _unit(array, precision)
    reals = elements * array.dtype.itemsize // REAL_DTYPES[precision].itemsize
    return reals // len(array._buffers)


def source_of(array: DeviceArray, precision: str, read: tuple[int, ...] = ()) -> Source:
    """With zeros up to the shape that is `read`."""
    axes = list(zip(array.shape, read or array.shape, array.element_strides, strict=True))
    return Source(
        array.dtype,
        array.layout if array.dtype.kind == "c" else "real",
        tuple(stride if length > 1 else 0 for length, _, stride in axes),
        tuple(length if length < wanted else None for length, wanted, _ in axes),
        array.element_offset % _unit(array, precision),
    )


def _by_parts(request: Request, source: DeviceArray, target: DeviceArray) -> None:
    """A cosine or sine transform of complex numbers is one of each part."""
    given, result = (_unblocked(array) for array in (source, target))
    if given is not source:
        given.assign(source)
    real = request._replace(out_dtype=REAL_DTYPES[request.precision])
    for part in (0, 1):
        execute(real, _part(given, part, real.out_dtype), _part(result, part, real.out_dtype))
    if result is not target:
        target.assign(result)


def _unblocked(array: DeviceArray) -> DeviceArray:
    is_blocked = array.layout == "blocked"
    return empty(array.device, array.shape, array.dtype, "planar") if is_blocked else array


def _part(array: DeviceArray, part: int, dtype: np.dtype[np.floating]) -> DeviceArray:
    step = 1 if array.layout == "planar" else 2
    memory = [array.base_pointers[part]]
    flat = DeviceArray(array.device, (step * array.capacity,), dtype, "interleaved", memory)
    strides = tuple(step * stride for stride in array.element_strides)
    return flat.strided_view(array.shape, strides, step * array.element_offset + part * (step - 1))
