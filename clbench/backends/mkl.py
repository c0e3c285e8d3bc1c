"""Intel's MKL through DFTI. `mkl_fft` would plan inside each call, and has no split storage."""

import contextlib
import itertools
import time
from collections.abc import Sequence
from ctypes import c_void_p
from functools import partial
from typing import Any

from clbench.backends import dfti, fftw
from clbench.backends.dfti import Descriptor, Dfti
from clbench.backends.installed import versions_of
from clbench.backends.protocol import Backend, Planned
from clbench.backends.strides import Dimension, dimensions_of, unstrided
from clbench.backends.workspace import on_host
from clbench.fft.model.kinds import FOURIER, TRIGONOMETRIC
from clbench.fft.model.problem import Problem

_SPIN_S = 0.2  # for which its idle threads would take cores from the next case
_CALL_POINTS = 1024  # a call from Python costs about as much as transforming this many


def _missing() -> str:
    return "" if dfti.library_path() else "on x86-64 Linux or Windows, run `pip install mkl`"


def _load() -> None:
    # MKL exports FFTW's functions to the whole process. A later pyFFTW would be bound to those.
    with contextlib.suppress(ImportError):
        fftw.BACKEND.load()
    dfti.library()


def _unsupported(problem: Problem) -> str | None:
    if problem.transform in TRIGONOMETRIC:
        return "mkl's DCT and DST take one line a call, with no batch and no second axis"
    if problem.layout == "planar" and problem.transform != "c2c":
        return "mkl has no real transform of a planar array"
    if len(dimensions_of(problem)[0]) > 7:
        return "mkl transforms at most 7 axes"
    return unstrided("mkl", problem)


def _descriptor(problem: Problem, axes: list[Dimension], batch: Dimension) -> Descriptor:
    real = problem.transform != "c2c"
    settings: dict[Dfti, int | Sequence[int]] = {
        Dfti.PLACEMENT: Dfti.INPLACE if problem.in_place else Dfti.NOT_INPLACE,
        Dfti.INPUT_STRIDES: [0, *(axis.source for axis in axes)],  # an offset comes first
        Dfti.OUTPUT_STRIDES: [0, *(axis.target for axis in axes)],
        Dfti.NUMBER_OF_TRANSFORMS: batch.length,
        Dfti.INPUT_DISTANCE: batch.source,
        Dfti.OUTPUT_DISTANCE: batch.target,
    }
    if real:
        settings[Dfti.CONJUGATE_EVEN_STORAGE] = Dfti.COMPLEX_COMPLEX
    if problem.layout == "planar":
        settings[Dfti.COMPLEX_STORAGE] = Dfti.REAL_REAL
    if _destroys_input(problem):
        settings[Dfti.DESTROY_INPUT] = Dfti.ALLOW
    descriptor = Descriptor(
        Dfti[problem.precision.upper()],
        Dfti.REAL if real else Dfti.COMPLEX,
        [axis.length for axis in axes],
    )
    descriptor.commit(settings)
    return descriptor


def _destroys_input(problem: Problem) -> bool:
    """Keeping the input of a C2R over several axes would cost it a copy."""
    return problem.transform == "c2r" and len(problem.axes) > 1 and not problem.in_place


def _plan(problem: Problem, source: Any, target: Any) -> Planned:
    mkl = dfti.library()
    mkl.MKL_Set_Num_Threads_Local(problem.threads)
    axes, loops = dimensions_of(problem)
    # A descriptor has one loop. The innermost vectorizes best, if it leaves a call enough to do.
    if problem.points * loops[-1].length < _CALL_POINTS:
        loops.sort()
    batch = loops.pop()
    peak = dfti.watch_memory()
    descriptor = _descriptor(problem, axes, batch)
    compute = descriptor.compute(problem.inverse)
    calls = []
    for index in itertools.product(*(range(loop.length) for loop in loops)):
        steps = list(zip(index, loops, strict=True))
        given = _pointers(source, sum(i * loop.source for i, loop in steps), problem, "r2c")
        made = _pointers(target, sum(i * loop.target for i, loop in steps), problem, "c2r")
        calls.append((descriptor.handle, *given, *([] if problem.in_place else made)))

    def execute() -> None:
        for arguments in calls:
            if status := compute(*arguments):
                dfti.check(status)

    def release() -> None:
        descriptor.free()
        mkl.MKL_Free_Buffers()
        if problem.threads > 1:
            time.sleep(_SPIN_S)

    sets = dfti.instruction_sets()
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
    planes = array if isinstance(array, tuple) else (array,)
    dtype = problem.real_dtype if problem.transform == real_in else planes[0].dtype
    return [plane.reshape(-1).view(dtype)[offset:].ctypes.data_as(c_void_p) for plane in planes]


BACKEND = Backend(
    "mkl",
    _plan,
    "host",
    layouts=("interleaved", "planar"),
    transforms=FOURIER + TRIGONOMETRIC,  # so that `_unsupported` can give the reason
    unsupported=_unsupported,
    scratch=partial(on_host, smooth=(2, 1), rough=(11, 4), lanes=1),
    missing=_missing,
    load=_load,
    versions=partial(versions_of, "mkl"),
)
