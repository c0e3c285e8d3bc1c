"""FFTW through pyFFTW, planned with `FFTW_MEASURE`.

Each problem keeps its wisdom in a file of its own. Runs then need no lock, and a plan that was
cut short is still known as such when it is used again.
"""

import contextlib
import hashlib
import json
import math
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from clbench._cache_dir import cache_dir
from clbench.backends._installed import has_module, versions_of
from clbench.backends._protocol import Backend, Planned
from clbench.backends._strides import unstrided
from clbench.backends._threads import without_thread_limits
from clbench.fft._problem import Problem
from clbench.measure._host import processor_name


def _load() -> None:
    with without_thread_limits():
        import_module("pyfftw")


def _plan(problem: Problem, source: NDArray[Any], target: NDArray[Any]) -> Planned:
    import pyfftw

    if problem.in_place and problem.transform != "c2c":
        signal = source.view(problem.real_dtype)[..., : problem.shape[-1]]
        source, target = (signal, target) if problem.transform == "r2c" else (source, signal)
    # Keeping the input of a C2R costs FFTW a copy, and in several dimensions it cannot.
    destroys = problem.transform == "c2r"
    limit = problem.plan_time_limit

    def make(*flags: str) -> Any:
        return pyfftw.FFTW(
            source,
            target,
            problem.axes,
            "FFTW_FORWARD" if problem.direction == "forward" else "FFTW_BACKWARD",
            (*flags, *["FFTW_DESTROY_INPUT"] * destroys),
            problem.threads,
            limit if math.isfinite(limit) else None,
        )

    def measured_before() -> Any:
        with contextlib.suppress(RuntimeError):
            return make("FFTW_MEASURE", "FFTW_WISDOM_ONLY")
        return None

    path = _wisdom_file(problem, pyfftw.__version__)
    pyfftw.forget_wisdom()
    cut_at = _import_wisdom(pyfftw, path)
    plan = measured_before()
    cold = plan is None and limit > cut_at
    if cold:
        pyfftw.forget_wisdom()  # it records what timed out, and would skip that again
        plan = make("FFTW_MEASURE")
        cut_at = -1.0 if measured_before() else limit
        _export_wisdom(pyfftw, path, cut_at)
    elif plan is None:
        plan = make("FFTW_ESTIMATE")  # what FFTW falls back on when its time is up
    notes = [f"planning cut short: at {cut_at:g} s, raise --plan-time-limit"] * (cut_at >= 0)
    return Planned(plan.execute, {"threads": problem.threads, "cold_plan": cold}, notes, destroys)


def _wisdom_file(problem: Problem, version: str) -> Path:
    kind = problem.transform, problem.direction, problem.precision, problem.in_place
    key = problem.shape, problem.axes, kind, problem.threads, processor_name(), version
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
    unsupported=partial(unstrided, "fftw"),
    scratch=lambda problem: 4 * math.prod(problem.lengths) * problem.complex_dtype.itemsize,
    missing=lambda: "" if has_module("pyfftw") else "run `pip install pyfftw`",
    load=_load,
    versions=partial(versions_of, "pyfftw"),
)
