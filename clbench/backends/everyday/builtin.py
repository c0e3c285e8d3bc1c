"""The functions of `clbench.fft`, for `--option builtin.call=function` under either runtime."""

from dataclasses import replace
from functools import partial
from typing import Any

from clbench.backends.everyday.call import everyday_call, in_place
from clbench.backends.protocol import Backend, Planned
from clbench.backends.workspace import array_bytes
from clbench.base.errors import UnsupportedError
from clbench.fft.model.problem import Problem
from clbench.opencl.arrays.array import DeviceArray, upload

_NAME = "call=function"


def functions_of(plans: Backend) -> Backend:
    own = plans.scratch or array_bytes
    return replace(
        plans,
        plan=_plan,
        unsupported=_unsupported,
        scratch=lambda problem: own(problem) + array_bytes(problem),
        convolve=_convolve,
        spectrum=partial(_refuse, "spectrum"),
        frames=partial(_refuse, "spectrum"),
        half=partial(_refuse, "half precision"),
    )


def _unsupported(problem: Problem) -> str | None:
    if problem.params.get("family") or not problem.tuned:
        return f"{_NAME} takes no --family or --no-tuned: only a plan does"
    return in_place(_NAME, problem)


def _refuse(what: str, *arguments: object) -> Planned:
    raise UnsupportedError(f"{_NAME} has no {what}: only a plan does")


def _plan(problem: Problem, src: DeviceArray, dst: DeviceArray) -> Planned:
    from clbench import fft

    return everyday_call(fft, problem, src, lambda array: array, release=fft.clear_cache)


def _convolve(
    problem: Problem, taps: Any, mode: Any, src: DeviceArray, dst: DeviceArray
) -> Planned:
    """Each call transforms the filter too."""
    from clbench import fft
    from clbench.cuda.arrays import lent

    if mode == "circular":
        _refuse("circular mode")
    return Planned(
        partial(fft.fftconvolve, src, upload(lent(src).device, taps[None]), mode, problem.axes),
        notes=["everyday call: clbench.fft.fftconvolve"],
        output=lambda array: array,
        release=fft.clear_cache,
    )
