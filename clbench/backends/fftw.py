"""FFTW through pyFFTW, planned with `FFTW_MEASURE` unless an option says otherwise.

Each problem keeps its wisdom in a file of its own. Runs then need no lock, and a plan that was
cut short is still known as such when it is used again.
"""

import contextlib
import hashlib
import json
import math
import re
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from clbench.backends.fftw_split import SplitPlan
from clbench.backends.installed import has_module, versions_of
from clbench.backends.protocol import Backend, Planned
from clbench.backends.strides import unstrided
from clbench.backends.threads import without_thread_limits
from clbench.backends.workspace import on_host
from clbench.base.cache_dir import cache_dir
from clbench.fft.model.kinds import FOURIER, REAL_DIRECTIONS, TRIGONOMETRIC
from clbench.fft.model.problem import Problem
from clbench.measure.host import processor_name

_SEARCHES = ("measure", "patient", "exhaustive")
# FFTW names types I to IV by whether the input and the output are shifted by half a sample.
_SHIFTS = {"1": "00", "2": "10", "3": "01", "4": "11"}


def _load() -> None:
    with without_thread_limits():
        import_module("pyfftw")


def _direction(problem: Problem) -> str | list[str]:
    """In its place, a real-to-real plan takes a kind for each axis."""
    if problem.transform not in TRIGONOMETRIC:
        return "FFTW_FORWARD" if problem.direction == "forward" else "FFTW_BACKWARD"
    symmetry = "REDFT" if problem.transform.startswith("dct") else "RODFT"
    return [f"FFTW_{symmetry}{_SHIFTS[problem.transform[3]]}"] * len(problem.axes)


def _plan(problem: Problem, source: Any, target: Any) -> Planned:
    import pyfftw

    if problem.in_place and problem.transform in REAL_DIRECTIONS:
        signal = source.view(problem.real_dtype)[..., : problem.shape[-1]]
        source, target = (signal, target) if problem.transform == "r2c" else (source, signal)
    # Keeping the input of a C2R costs FFTW a copy, and in several dimensions it cannot.
    destroys = problem.transform == "c2r"
    limit = problem.plan_time_limit

    def make(effort: str, *more: str) -> Any:
        flags = (f"FFTW_{effort.upper()}", *more, *["FFTW_DESTROY_INPUT"] * destroys)
        if problem.layout == "planar":
            return SplitPlan(problem, source, target, flags)
        return pyfftw.FFTW(
            source,
            target,
            problem.axes,
            _direction(problem),
            flags,
            problem.threads,
            limit if math.isfinite(limit) else None,
        )

    effort = BACKEND.option("effort", problem)
    build = _build(pyfftw, problem.precision)
    pyfftw.forget_wisdom()
    if effort == "estimate":
        plan, cold, cut_at = make(effort), True, -1.0
    else:
        path = _wisdom_file(problem, effort, (pyfftw.__version__, build))
        plan, cold, cut_at = _search(pyfftw, make, effort, limit, path)
    sets = " ".join(re.findall(r"-((?:sse|avx|neon|sve|vsx|altivec|generic)\w*)", build))
    details = {
        "threads": problem.threads,
        "cold_plan": cold,
        "effort": effort,
        "fftw": build,
        "instruction_sets": sets or ("none" if build else "unknown"),
    }
    notes = [f"planning cut short: at {cut_at:g} s, raise --plan-time-limit"] * (cut_at >= 0)
    if "sse2" in sets and "avx2" not in sets:
        notes.append(f"built without AVX2: this FFTW has only {sets}")
    return Planned(plan.execute, details, notes, destroys)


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


def _build(pyfftw: Any, precision: str) -> str:
    """Such as `fftw-3.3.10-sse2-avx`. pyFFTW's public version leaves out the instruction sets."""
    builds = getattr(pyfftw, "_fftw_version_dict", {})
    return str(builds.get({"single": "32", "double": "64"}[precision], ""))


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
    transforms=FOURIER + TRIGONOMETRIC,
    options={"effort": (*_SEARCHES, "estimate")},
    unsupported=partial(unstrided, "fftw"),
    scratch=partial(on_host, smooth=(1, 1), rough=(1, 8), lanes=1),
    missing=lambda: "" if has_module("pyfftw") else "run `pip install pyfftw`",
    load=_load,
    versions=partial(versions_of, "pyfftw"),
)
