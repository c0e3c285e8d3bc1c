"""`scipy.fft`. It takes no output array, so out of place it allocates one."""

from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.backends.installed import versions_of
from clbench.backends.protocol import Backend, Planned
from clbench.backends.threads import without_thread_limits
from clbench.backends.workspace import array_bytes, on_host
from clbench.fft.model.kinds import FOURIER, REAL_DIRECTIONS, TRIGONOMETRIC
from clbench.fft.model.problem import Problem


def _unsupported(problem: Problem) -> str | None:
    if problem.in_place and problem.transform in REAL_DIRECTIONS:
        return "scipy has no in-place real transform"
    return None


def _scratch(problem: Problem) -> int:
    """With its output, and the copy that keeps the input of a C2R over several axes."""
    arrays = (not problem.in_place) + (problem.transform == "c2r" and len(problem.axes) > 1)
    lines = on_host(problem, smooth=(2, 2), rough=(5, 6), lanes=32 // problem.element_bytes)
    return arrays * array_bytes(problem) + lines


@cache
def _load() -> None:
    with without_thread_limits():
        from scipy import fft

        fft.fft(np.zeros((64, 1024), np.complex64), workers=2)  # large enough to start its pool


def _plan(problem: Problem, source: NDArray[Any], target: NDArray[Any]) -> Planned:
    from scipy import fft

    forward = problem.direction == "forward"
    function: Any
    if problem.transform in TRIGONOMETRIC:
        function = fft.dctn if problem.transform.startswith("dct") else fft.dstn
        function = partial(function, type=int(problem.transform[3]))
    elif problem.transform == "c2c":
        function = fft.fftn if forward else fft.ifftn
    else:
        function = fft.rfftn if forward else partial(fft.irfftn, s=problem.lengths)
    execute = partial(
        function,
        source,
        axes=problem.axes,
        norm="backward" if forward else "forward",  # names the direction that is scaled
        overwrite_x=problem.in_place,
        workers=problem.threads,
    )
    return Planned(execute, {"threads": problem.threads})


BACKEND = Backend(
    "scipy",
    _plan,
    "host",
    transforms=FOURIER + TRIGONOMETRIC,
    unsupported=_unsupported,
    scratch=_scratch,
    load=_load,
    versions=partial(versions_of, "scipy"),
)
