"""Intel's MKL through DFTI. `mkl_fft` would plan inside each call, and has no split storage."""

import contextlib
import ctypes
import importlib.metadata
import itertools
import re
import time
from collections.abc import Callable, Sequence
from ctypes import POINTER, byref, c_char_p, c_int, c_int64, c_long, c_void_p
from enum import IntEnum
from functools import cache, partial
from typing import Any

from clbench.backends import fftw
from clbench.backends.protocol import Backend, Planned, versions_of
from clbench.backends.strides import Dimension, dimensions_of, planes_of, unstrided
from clbench.backends.threads import without_thread_limits
from clbench.backends.workspace import on_host
from clbench.base.errors import UnsupportedError
from clbench.fft.model.kinds import TRIGONOMETRIC
from clbench.fft.model.problem import Problem

_SPIN_S = 0.2  # its idle threads spin this long, and would take cores from the next case
_CALL_POINTS = 1024  # a call from Python costs about as much as transforming this many
_MEMORY_ERROR, _UNIMPLEMENTED, _EXCEEDS_INT32 = 1, 6, 9
_PEAK_RESET, _PEAK_DISABLE, _PEAK_ENABLE, _PEAK = -1, 0, 1, 2


class Dfti(IntEnum):
    """The constants of `mkl_dfti.h`, without their prefix."""

    NUMBER_OF_TRANSFORMS = 7
    COMPLEX_STORAGE = 8
    CONJUGATE_EVEN_STORAGE = 10
    PLACEMENT = 11
    INPUT_STRIDES = 12
    OUTPUT_STRIDES = 13
    INPUT_DISTANCE = 14
    OUTPUT_DISTANCE = 15
    DESTROY_INPUT = 28
    COMPLEX = 32
    REAL = 33
    SINGLE = 35
    DOUBLE = 36
    COMPLEX_COMPLEX = 39
    REAL_REAL = 42
    INPLACE = 43
    NOT_INPLACE = 44
    ALLOW = 51


class _Version(ctypes.Structure):
    _fields_ = (
        ("numbers", c_int * 4),
        *((name, c_char_p) for name in ("status", "build", "processor", "platform")),
    )


@cache
def _library_path() -> str | None:
    """The wheel puts its libraries outside the module path, and its list of files says where."""
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        for file in importlib.metadata.files("mkl") or ():
            if re.fullmatch(r"(lib)?mkl_rt[.\d]*\.(so|dll|dylib)[.\d]*", file.name):
                return str(file.locate())
    return None


@cache
def _library() -> ctypes.CDLL:
    # MKL exports FFTW's functions to the whole process. A later pyFFTW would be bound to those.
    with contextlib.suppress(ImportError):
        fftw.BACKEND.load()
    with without_thread_limits():
        mkl = ctypes.CDLL(_library_path())
        mkl.MKL_Set_Dynamic(0)  # or it may take fewer threads than the row says
        mkl.MKL_Get_Max_Threads()  # starts OpenMP
    mkl.DftiErrorMessage.restype = c_char_p
    mkl.MKL_Peak_Mem_Usage.restype = c_int64
    mkl.DftiCreateDescriptor.argtypes = POINTER(c_void_p), c_int, c_int, c_long
    return mkl


def _instruction_sets() -> str:
    """MKL's own words for the code that it chose for this processor."""
    version = _Version()
    _library().MKL_Get_Version(byref(version))
    return str(version.processor.decode(errors="replace").partition(" with ")[0])


def _watch_memory() -> Callable[[], int]:
    """Start counting MKL's allocations. Counting costs time, so reading the peak ends it."""
    mkl = _library()
    mkl.MKL_Free_Buffers()
    mkl.MKL_Peak_Mem_Usage(_PEAK_ENABLE)
    mkl.MKL_Peak_Mem_Usage(_PEAK_RESET)

    def stop() -> int:
        peak: int = mkl.MKL_Peak_Mem_Usage(_PEAK)
        mkl.MKL_Peak_Mem_Usage(_PEAK_DISABLE)
        return max(0, peak)

    return stop


def _check(status: int) -> None:
    if not status:
        return
    message = _library().DftiErrorMessage(c_long(status)).decode(errors="replace")
    if status in (_UNIMPLEMENTED, _EXCEEDS_INT32):
        raise UnsupportedError(message)
    raise (MemoryError if status == _MEMORY_ERROR else RuntimeError)(message)


def _unsupported(problem: Problem) -> str | None:
    if problem.transform in TRIGONOMETRIC:
        return "mkl's DCT and DST take one line a call, with no batch and no second axis"
    if problem.layout == "planar" and problem.transform != "c2c":
        return "mkl has no real transform of a planar array"
    if len(dimensions_of(problem)[0]) > 7:
        return "mkl transforms at most 7 axes"
    return unstrided("mkl", problem)


def _descriptor(problem: Problem, axes: list[Dimension], batch: Dimension) -> c_void_p:
    real = problem.transform != "c2c"
    settings: dict[Dfti, int | Sequence[int]] = {
        Dfti.PLACEMENT: Dfti.INPLACE if problem.in_place else Dfti.NOT_INPLACE,
        Dfti.INPUT_STRIDES: [0, *(axis.src for axis in axes)],  # an offset comes first
        Dfti.OUTPUT_STRIDES: [0, *(axis.dst for axis in axes)],
        Dfti.NUMBER_OF_TRANSFORMS: batch.length,
        Dfti.INPUT_DISTANCE: batch.src,
        Dfti.OUTPUT_DISTANCE: batch.dst,
    }
    if real:
        settings[Dfti.CONJUGATE_EVEN_STORAGE] = Dfti.COMPLEX_COMPLEX
    if problem.layout == "planar":
        settings[Dfti.COMPLEX_STORAGE] = Dfti.REAL_REAL
    if _destroys_input(problem):
        settings[Dfti.DESTROY_INPUT] = Dfti.ALLOW
    mkl, handle, lengths = _library(), c_void_p(), [axis.length for axis in axes]
    kind = Dfti[problem.precision.upper()], Dfti.REAL if real else Dfti.COMPLEX
    sizes = _argument(lengths if len(axes) > 1 else lengths[0])
    _check(mkl.DftiCreateDescriptor(byref(handle), *kind, len(axes), sizes))
    try:
        for name, value in settings.items():
            _check(mkl.DftiSetValue(handle, name, _argument(value)))
        _check(mkl.DftiCommitDescriptor(handle))
    except Exception:
        mkl.DftiFreeDescriptor(byref(handle))
        raise
    return handle


def _argument(value: int | Sequence[int]) -> Any:
    return c_long(value) if isinstance(value, int) else (c_long * len(value))(*value)


def _destroys_input(problem: Problem) -> bool:
    """Keeping the input of a C2R over several axes would cost it a copy."""
    return problem.transform == "c2r" and len(problem.axes) > 1 and not problem.in_place


def _plan(problem: Problem, src: Any, dst: Any) -> Planned:
    mkl = _library()
    mkl.MKL_Set_Num_Threads_Local(problem.threads)
    axes, loops = dimensions_of(problem)
    # A descriptor has one loop. The innermost vectorizes best, if it leaves a call enough to do.
    if problem.points * loops[-1].length < _CALL_POINTS:
        loops.sort()
    batch = loops.pop()
    peak = _watch_memory()
    descriptor = _descriptor(problem, axes, batch)
    compute = mkl.DftiComputeBackward if problem.inverse else mkl.DftiComputeForward
    calls = []
    for index in itertools.product(*(range(loop.length) for loop in loops)):
        turns = list(zip(index, loops, strict=True))
        given = _pointers(src, sum(i * loop.src for i, loop in turns), problem, "r2c")
        made = _pointers(dst, sum(i * loop.dst for i, loop in turns), problem, "c2r")
        calls.append((descriptor, *given, *([] if problem.in_place else made)))

    def execute() -> None:
        for arguments in calls:
            if status := compute(*arguments):
                _check(status)

    def release() -> None:
        mkl.DftiFreeDescriptor(byref(descriptor))
        mkl.MKL_Free_Buffers()
        if problem.threads > 1:
            time.sleep(_SPIN_S)

    sets = _instruction_sets()
    notes = [f"several calls: {len(calls)}, as MKL has one batch axis"] * (len(calls) > 1)
    if "AVX" not in sets:
        notes.append("generic kernels: MKL has faster ones only for Intel's CPUs with AVX2")
    return Planned(
        execute,
        {"threads": mkl.MKL_Get_Max_Threads(), "instruction_sets": sets},
        notes,
        _destroys_input(problem),
        release=release,
        late_details=lambda: {"scratch_bytes": peak()},
    )


def _pointers(array: Any, offset: int, problem: Problem, real_in: str) -> list[c_void_p]:
    """One for each plane. `real_in` is the transform for which this side is real."""
    planes = planes_of(array)
    dtype = problem.real_dtype if problem.transform == real_in else planes[0].dtype
    return [plane.reshape(-1).view(dtype)[offset:].ctypes.data_as(c_void_p) for plane in planes]


BACKEND = Backend(
    "mkl",
    _plan,
    "host",
    layouts=("interleaved", "planar"),
    unsupported=_unsupported,
    scratch=partial(on_host, smooth=(2, 1), rough=(11, 4), lanes=1),
    missing=lambda: "" if _library_path() else "on x86-64 Linux or Windows, run `pip install mkl`",
    load=_library,
    versions=partial(versions_of, "mkl"),
)
