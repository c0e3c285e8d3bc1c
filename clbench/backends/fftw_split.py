"""FFTW's split interface, which pyFFTW does not wrap, from the library that pyFFTW has loaded."""

import ctypes
import math
import weakref
from ctypes import c_double, c_ssize_t, c_uint, c_void_p
from functools import partial
from typing import Any

from clbench.backends.strides import Dimension, dimensions_of
from clbench.base.errors import UnsupportedError
from clbench.fft.model.problem import Problem

# From `fftw3.h`.
_FLAGS = {
    "FFTW_MEASURE": 0,
    "FFTW_DESTROY_INPUT": 1 << 0,
    "FFTW_EXHAUSTIVE": 1 << 3,
    "FFTW_PATIENT": 1 << 5,
    "FFTW_ESTIMATE": 1 << 6,
    "FFTW_WISDOM_ONLY": 1 << 21,
}
_NO_TIME_LIMIT = -1.0
_PREFIXES = {"single": "fftwf_", "double": "fftw_"}
_PLANNERS = {"c2c": "split_dft", "r2c": "split_dft_r2c", "c2r": "split_dft_c2r"}


class SplitPlan:
    """Like `pyfftw.FFTW`, it raises `RuntimeError` if there is no such plan."""

    def __init__(self, problem: Problem, source: Any, target: Any, flags: tuple[str, ...]) -> None:
        function = partial(_function, problem.precision)
        given, made = _pointers(source), _pointers(target)
        if problem.transform == "c2c" and problem.inverse:  # the interface has no sign
            given, made = given[::-1], made[::-1]
        limit = problem.plan_time_limit
        function("set_timelimit")(c_double(limit if math.isfinite(limit) else _NO_TIME_LIMIT))
        function("plan_with_nthreads")(problem.threads)
        planner = function(f"plan_guru64_{_PLANNERS[problem.transform]}")
        planner.restype = c_void_p
        axes, loops = map(_iodims, dimensions_of(problem))
        bits = c_uint(sum(_FLAGS[flag] for flag in flags))
        plan = c_void_p(planner(len(axes), axes, len(loops), loops, *given, *made, bits))
        if not plan:
            raise RuntimeError("FFTW found no plan")
        self._arrays = source, target  # the plan points into them
        self._run = partial(function("execute"), plan)
        weakref.finalize(self, function("destroy_plan"), plan)

    def execute(self) -> None:
        self._run()


def _function(precision: str, name: str) -> Any:
    import pyfftw

    try:  # the search for a symbol includes the libraries that a module links
        return ctypes.CDLL(pyfftw.pyfftw.__file__)[_PREFIXES[precision] + name]
    except AttributeError:
        raise UnsupportedError("this build of pyFFTW hides FFTW's planar transforms") from None


def _pointers(array: Any) -> list[c_void_p]:
    return [c_void_p(p.ctypes.data) for p in (array if isinstance(array, tuple) else [array])]


def _iodims(dimensions: list[Dimension]) -> Any:
    return (c_ssize_t * 3 * len(dimensions))(*((c_ssize_t * 3)(*one) for one in dimensions))
