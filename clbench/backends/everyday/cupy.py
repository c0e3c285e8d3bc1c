"""`cupy.fft`, and the cosine and sine transforms of `cupyx.scipy.fft`."""

from functools import partial
from importlib import import_module
from typing import Any

from clbench.backends import cufft
from clbench.backends.everyday.call import everyday_call, in_place
from clbench.backends.protocol import Backend, Planned
from clbench.backends.workspace import array_bytes, on_device
from clbench.fft.model.kinds import FOURIER
from clbench.fft.model.problem import Problem


def scratch(problem: Problem) -> int:
    """cuFFT's own, the output and a copy of the input. A DCT or DST takes more steps."""
    arrays = 3 if problem.transform in FOURIER else 8
    return arrays * array_bytes(problem) + on_device(problem, rough=5)


def _load() -> None:
    cufft.BACKEND.load()
    import_module("cupyx.scipy.fft")


def _plan(problem: Problem, src: Any, dst: Any) -> Planned:
    import cupy

    module = import_module("cupy.fft" if problem.transform in FOURIER else "cupyx.scipy.fft")
    release = cupy.fft.config.get_plan_cache().clear
    return everyday_call(module, problem, src, cupy.ascontiguousarray, release=release)


BACKEND = Backend(
    "cupy",
    _plan,
    "cuda",
    transforms=(*FOURIER, "dct2", "dct3", "dst2", "dst3"),
    unsupported=partial(in_place, "cupy"),
    scratch=scratch,
    missing=cufft.BACKEND.missing,
    load=_load,
    versions=cufft.BACKEND.versions,
    by_default=False,
)
