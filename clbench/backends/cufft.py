"""cuFFT through CuPy's bare plans, which neither copy nor scale as `cupy.fft` does."""

import ctypes
import math
import sys
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from importlib import import_module
from itertools import pairwise
from typing import Any, NamedTuple

from clbench.backends.protocol import Backend, Callback, Planned, has_module, versions_of
from clbench.backends.strides import dimensions_of
from clbench.backends.trials import fastest_plan
from clbench.backends.workspace import on_device
from clbench.base.errors import UnsupportedError
from clbench.fft.model.kinds import FOURIER
from clbench.fft.model.problem import Problem

_WHEELS = ("cupy-cuda13x", "cupy-cuda12x", "cupy-cuda11x", "cupy")
_KINDS = {"c2c": ("C2C", "Z2Z"), "r2c": ("R2C", "D2Z"), "c2r": ("C2R", "Z2D")}
_PATIENT_JIT = 1  # in `cufftProperty`: it turns on the link-time-optimized (LTO) kernels


class Strides(NamedTuple):
    """A problem in the terms of cuFFT's advanced data layout, which has one batch axis."""

    lengths: tuple[int, ...]
    batch: int
    calls: int = 1  # each on an equal share of the array
    embed: tuple[int, ...] | None = None  # None is packed data, padded if real and in place
    stride: int = 1
    distance: int = 0


def strides_of(problem: Problem) -> Strides:
    axes, loops = dimensions_of(problem)
    lengths, batch = tuple(axis.length for axis in axes), loops[-1]
    if batch.src >= axes[0].src:  # the only loop lies outside the transform
        return Strides(lengths, batch.length, distance=math.prod(lengths))
    calls = math.prod(loop.length for loop in loops[:-1])
    embed = lengths[0], *(wide.src // narrow.src for wide, narrow in pairwise(axes))
    return Strides(lengths, batch.length, calls, embed, axes[-1].src, batch.src)


def _missing() -> str:
    if has_module("cupy"):
        return ""
    if sys.platform == "darwin":
        return "it needs an NVIDIA GPU under Linux or Windows"
    return 'with an NVIDIA GPU, run `pip install "cupy-cuda13x[ctk]"` (cuda12x for CUDA 12)'


def _unsupported(problem: Problem) -> str | None:
    axes, loops = dimensions_of(problem)
    if len(axes) > 3:
        return "cufft transforms at most 3 axes"
    if sum(loop.src < axes[0].src for loop in loops) > 1:
        return "cufft has one batch axis, and the axes that are left out do not form one"
    if problem.transform != "c2c" and strides_of(problem).embed:
        return "cufft's real transforms must be over the last axes"
    return None


def _library() -> Any:
    # CuPy 14 finds a cuFFT from pip only through the attribute, which CuPy 13 lacks until the
    # module is imported. This statement tries them in that order.
    from cupy.cuda import cufft

    return cufft


def _lto_handle() -> int:
    """A plan that is still to be made. CuPy does not wrap cuFFT's properties."""
    cufft = _library()
    path = import_module("cuda.pathfinder").load_nvidia_dynamic_lib("cufft").abs_path
    handle: int = cufft.create()
    cufft.setAutoAllocation(handle, 0)
    set_property = ctypes.CDLL(path).cufftSetPlanPropertyInt64
    cufft.check_result(set_property(handle, _PATIENT_JIT, ctypes.c_longlong(1)))
    return handle


def _plan(problem: Problem, src: Any, dst: Any, types: str = "", hop: int = 0) -> Planned:
    """With the kernels that cuFFT ships or with its LTO ones, whichever are faster."""
    import cupy

    def build(lto: bool) -> Planned:
        more = {"prealloc_plan": _lto_handle()} if lto else {}
        plan = _bare_plan(problem, src, dst, types, hop, **more)
        return replace(plan, details=plan.details | {"lto": lto})

    cufft = _library()
    if BACKEND.option("lto", problem) == "off":
        return build(False)
    if not hasattr(cufft, "create") or cufft.getVersion() < 11200:
        plan = build(False)
        return replace(plan, notes=[*plan.notes, "LTO not tried: it needs CuPy 14 and CUDA 12.4"])
    finish = cupy.cuda.runtime.deviceSynchronize
    return fastest_plan(build, (False, True), finish, problem.plan_time_limit)


def _bare_plan(
    problem: Problem, src: Any, dst: Any, types: str = "", hop: int = 0, **more: int
) -> Planned:
    """`types` has CuPy's letters for a real and a complex number, if not the problem's.

    With a `hop`, the input's rows start so many elements apart.
    """
    cufft = _library()
    strides = strides_of(problem)
    real, spectrum = tuple(types or problem.real_dtype.char + problem.complex_dtype.char)
    read = written = strides.embed, strides.stride, strides.distance
    if hop:
        bins = problem.complex_shape[-1]
        read, written = ((problem.points,), 1, hop), ((bins,), 1, bins)
    plan = cufft.XtPlanNd(
        strides.lengths,
        *read,
        real if problem.transform == "r2c" else spectrum,
        *written,
        real if problem.transform == "c2r" else spectrum,
        strides.batch,
        spectrum,
        order="C",
        last_axis=-1,
        last_size=None,
        **more,
    )
    direction = cufft.CUFFT_FORWARD if problem.direction == "forward" else cufft.CUFFT_INVERSE
    shares = list(zip(*(a.reshape(strides.calls, -1) for a in (src, dst)), strict=True))

    def execute() -> None:
        for given, made in shares:
            plan.fft(given, made, direction)

    return Planned(
        execute,
        {"cufft": cufft.getVersion(), "scratch_bytes": plan.work_area.mem.size},
        [f"several calls: {strides.calls}, as cuFFT has one batch axis"] * (strides.calls > 1),
        destroys_input=problem.transform == "c2r",
    )


def _half(problem: Problem, src: Any, dst: Any) -> Planned:
    if any(length.bit_count() > 1 for length in problem.lengths):
        raise UnsupportedError("cufft has half precision only for powers of two")
    return _plan(problem, src, dst, "eE")


def _overlapping(problem: Problem, hop: int, src: Any, dst: Any) -> Planned:
    try:
        return _plan(problem, src, dst, hop=hop)
    except RuntimeError as error:
        raise UnsupportedError(str(error)) from error


def _with_callbacks(
    problem: Problem, src: Any, dst: Any, callbacks: Mapping[str, Callback]
) -> Planned:
    """They are linked into cuFFT's own kernels, which needs CuPy 14 and CUDA 12.8."""
    import cupy

    cufft, given = _library(), {"cb_ver": "jit"}
    for end, (code, data) in callbacks.items():
        given |= {f"cb_{end}": code, f"cb_{end}_name": end[0].upper()}
        given |= {} if data is None else {f"cb_{end}_data": data.data}
    kind = _KINDS[problem.transform][problem.precision == "double"]
    try:
        with cupy.fft.config.set_cufft_callbacks(**given):
            manager = cupy.fft.config.get_current_callback_manager()
            handle = manager.set_callbacks(getattr(cufft, f"CUFFT_{kind}"))
            plan = _bare_plan(problem, src, dst, prealloc_plan=handle)
    except (TypeError, RuntimeError, MemoryError) as error:
        raise UnsupportedError(str(error).partition("\n")[0]) from error
    # cuFFT has only the addresses of the callbacks' arrays, so the plan must keep those.
    return replace(plan, execute=partial(lambda _: plan.execute(), callbacks))


BACKEND = Backend(
    "cufft",
    _plan,
    "cuda",
    transforms=FOURIER,
    options={"lto": ("auto", "off")},
    unsupported=_unsupported,
    scratch=partial(on_device, rough=5),
    missing=_missing,
    load=_library,
    versions=partial(versions_of, "cupy", *_WHEELS),
    half=_half,
    with_callbacks=_with_callbacks,
    overlapping=_overlapping,
)
