"""`numpy.fft`, which runs on one thread."""

from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.backends.everyday.call import everyday_call, in_place
from clbench.backends.protocol import Backend, Planned, versions_of
from clbench.backends.workspace import array_bytes, on_host
from clbench.fft.model.kinds import FOURIER
from clbench.fft.model.problem import Problem


def _scratch(problem: Problem) -> int:
    """Each axis makes a new array, and single precision is widened on its way in and out."""
    widened = problem.precision == "single"
    lines = on_host(replace(problem, threads=1), smooth=(2, 2), rough=(5, 6), lanes=4)
    return (min(len(problem.axes), 2) + 4 * widened) * array_bytes(problem) + (1 + widened) * lines


def _plan(problem: Problem, src: NDArray[Any], dst: NDArray[Any]) -> Planned:
    output = partial(np.ascontiguousarray, dtype=dst.dtype)  # NumPy 1 returns double precision
    return everyday_call(np.fft, problem, src, output, details={"threads": 1})


BACKEND = Backend(
    "numpy",
    _plan,
    "host",
    transforms=FOURIER,
    unsupported=partial(in_place, "numpy"),
    scratch=_scratch,
    load=partial(import_module, "numpy.fft"),
    versions=partial(versions_of, "numpy"),
    by_default=False,
)
