"""FFTW through pyFFTW, planned with `FFTW_MEASURE` unless an option says otherwise.

Each problem keeps its wisdom in a file of its own. Runs then need no lock, and a plan that was
cut short is still known as such when it is used again.
"""

import contextlib
import ctypes
import hashlib
import json
import math
import re
import weakref
from collections.abc import Callable
from ctypes import c_double, c_ssize_t, c_uint, c_void_p
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from clbench.backends.protocol import Backend, Planned, has_module, versions_of
from clbench.backends.strides import dimensions_of, planes_of, unstrided
from clbench.backends.threads import without_thread_limits
from clbench.backends.workspace import on_host
from clbench.base.cache_dir import cache_dir
from clbench.base.errors import UnsupportedError
from clbench.fft.model.kinds import REAL_DIRECTIONS, TRIGONOMETRIC
from clbench.fft.model.problem import Problem
from clbench.measure.host import processor_name

_SEARCHES = ("measure", "patient", "exhaustive")
# FFTW names types I to IV by whether the input and the output are shifted by half a sample.
_SHIFTS = {"1": "00", "2": "10", "3": "01", "4": "11"}
# From `fftw3.h`.
FLAGS = {
    "FFTW_MEASURE": 0,
    "FFTW_DESTROY_INPUT": 1 << 0,
    "FFTW_EXHAUSTIVE": 1 << 3,
    "FFTW_PATIENT": 1 << 5,
    "FFTW_ESTIMATE": 1 << 6,
    "FFTW_WISDOM_ONLY": 1 << 21,
}
NO_TIME_LIMIT = -1.0


def _load() -> None:
    with without_thread_limits():
        import_module("pyfftw")


class SplitPlan:
    """FFTW's split interface, which pyFFTW does not wrap, from the library that pyFFTW has loaded.

    Like `pyfftw.FFTW`, it raises `RuntimeError` if there is no such plan.
    """

    def __init__(self, problem: Problem, src: Any, dst: Any, flags: tuple[str, ...]) -> None:
        function = partial(_function, problem.precision)
        given, made = ([c_void_p(p.ctypes.data) for p in planes_of(a)] for a in (src, dst))
        if problem.transform == "c2c" and problem.inverse:  # the interface has no sign
            given, made = given[::-1], made[::-1]
        limit = problem.plan_time_limit
        function("set_timelimit")(c_double(limit if math.isfinite(limit) else NO_TIME_LIMIT))
        function("plan_with_nthreads")(problem.threads)
        planner = function(f"plan_guru64_split_dft_{problem.transform}".removesuffix("_c2c"))
        planner.restype = c_void_p
        iodim: Any = c_ssize_t * 3
        axes, loops = ((iodim * len(part))(*part) for part in dimensions_of(problem))
        bits = c_uint(sum(FLAGS[flag] for flag in flags))
        plan = c_void_p(planner(len(axes), axes, len(loops), loops, *given, *made, bits))
        if not plan:
            raise RuntimeError("FFTW found no plan")
        self._arrays = src, dst  # the plan points into them
        self._run = partial(function("execute"), plan)
        weakref.finalize(self, function("destroy_plan"), plan)

    def execute(self) -> None:  # a method, so that whoever holds it keeps the plan alive
        self._run()


def _function(precision: str, name: str) -> Any:
    module, prefix = import_module("pyfftw.pyfftw"), "fftwf" if precision == "single" else "fftw"
    try:  # the search for a symbol includes the libraries that a module links
        return ctypes.CDLL(module.__file__)[f"{prefix}_{name}"]
    except AttributeError:
        raise UnsupportedError("this build of pyFFTW hides FFTW's planar transforms") from None


def _direction(problem: Problem) -> str | list[str]:
    """A real-to-real plan takes a kind for each axis where others take a direction."""
    if problem.transform not in TRIGONOMETRIC:
        return "FFTW_FORWARD" if problem.direction == "forward" else "FFTW_BACKWARD"
    symmetry = "REDFT" if problem.transform.startswith("dct") else "RODFT"
    return [f"FFTW_{symmetry}{_SHIFTS[problem.transform[3]]}"] * len(problem.axes)


def _plan(problem: Problem, src: Any, dst: Any) -> Planned:
    import pyfftw

    if problem.in_place and problem.transform in REAL_DIRECTIONS:
        signal = src.view(problem.real_dtype)[..., : problem.shape[-1]]
        src, dst = (signal, dst) if problem.transform == "r2c" else (src, signal)
    # Keeping the input of a C2R costs FFTW a copy, and in several dimensions it cannot.
    destroys = problem.transform == "c2r"
    limit = problem.plan_time_limit

    def make(effort: str, *more: str) -> Any:
        flags = (f"FFTW_{effort.upper()}", *more, *["FFTW_DESTROY_INPUT"] * destroys)
        if problem.layout == "planar":
            return SplitPlan(problem, src, dst, flags)
        return pyfftw.FFTW(
            src,
            dst,
            problem.axes,
            _direction(problem),
            flags,
            problem.threads,
            limit if math.isfinite(limit) else None,
        )

    effort = BACKEND.option("effort", problem)
    # Such as `fftw-3.3.10-sse2-avx`. pyFFTW's public version leaves out the instruction sets.
    build = getattr(pyfftw, "_fftw_version_dict", {}).get(str(8 * problem.real_dtype.itemsize), "")
    pyfftw.forget_wisdom()
    if effort == "estimate":
        plan, cold, cut_at = make(effort), True, -1.0
    else:
        path = _wisdom_file(problem, effort, (pyfftw.__version__, build))
        plan, cold, cut_at = _search(pyfftw, make, effort, limit, path)
    facts, notes = build_facts(build)
    details = {"threads": problem.threads, "cold_plan": cold, "effort": effort, **facts}
    cut_short = [f"planning cut short: at {cut_at:g} s, raise --plan-time-limit"] * (cut_at >= 0)
    return Planned(plan.execute, details, cut_short + notes, destroys)


def build_facts(build: str) -> tuple[dict[str, str], list[str]]:
    """The details and the notes that FFTW's version string gives."""
    sets = " ".join(re.findall(r"-((?:sse|avx|neon|sve|vsx|altivec|generic)\w*)", build))
    details = {"fftw": build, "instruction_sets": sets or ("none" if build else "unknown")}
    lacks = "sse2" in sets and "avx2" not in sets
    return details, [f"built without AVX2: this FFTW has only {sets}"] * lacks


def _search(
    pyfftw: Any, make: Callable[..., Any], effort: str, limit: float, path: Path
) -> tuple[Any, bool, float]:
    """The plan, whether it was searched for now, and the limit that cut it short, or -1."""

    def stored(effort: str) -> Any:
        with contextlib.suppress(RuntimeError):
            return make(effort, "FFTW_WISDOM_ONLY")
        return None

    cut_at = _import_wisdom(pyfftw, path)
    if plan := stored(effort):
        return plan, False, cut_at
    if limit <= cut_at:  # when its time is up, FFTW keeps the last effort that it finished
        lesser = reversed(_SEARCHES[: _SEARCHES.index(effort)])
        return next(filter(None, map(stored, lesser)), None) or make("estimate"), False, cut_at
    pyfftw.forget_wisdom()  # it records what timed out, and would skip that again
    plan = make(effort)
    cut_at = -1.0 if stored(effort) else limit
    _export_wisdom(pyfftw, path, cut_at)
    return plan, True, cut_at


def _wisdom_file(problem: Problem, effort: str, versions: tuple[str, str]) -> Path:
    kind = problem.transform, problem.direction, problem.precision, problem.layout, problem.in_place
    key = problem.shape, problem.axes, kind, problem.threads, effort, processor_name(), versions
    return cache_dir() / "fftw" / f"{hashlib.sha256(repr(key).encode()).hexdigest()[:32]}.json"


def _import_wisdom(pyfftw: Any, path: Path) -> float:
    """The time limit that cut the stored planning short, or -1. A damaged file counts as none."""
    try:
        stored = json.loads(path.read_bytes())
        double, single, extended = (text.encode() for text in stored["wisdom"])
        cut_at = float(stored["cut_at"])
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return -1.0
    pyfftw.import_wisdom((double, single, extended))
    return cut_at if math.isfinite(cut_at) else -1.0


def _export_wisdom(pyfftw: Any, path: Path, cut_at: float) -> None:
    wisdom = [text.decode() for text in pyfftw.export_wisdom()]
    with contextlib.suppress(OSError):  # a full or read-only cache only costs time
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"wisdom": wisdom, "cut_at": cut_at}), encoding="utf-8")


BACKEND = Backend(
    "fftw",
    _plan,
    "host",
    layouts=("interleaved", "planar"),
    options={"effort": (*_SEARCHES, "estimate")},
    unsupported=partial(unstrided, "fftw"),
    scratch=partial(on_host, smooth=(1, 1), rough=(1, 8), lanes=1),
    missing=lambda: "" if has_module("pyfftw") else "run `pip install pyfftw`",
    load=_load,
    versions=partial(versions_of, "pyfftw"),
)
