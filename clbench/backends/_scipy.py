"""`scipy.fft` on all cores. It takes no output array, so out of place it allocates one."""

from functools import partial
from importlib import import_module
from typing import Any

from numpy.typing import NDArray

from clbench.backends._installed import versions_of
from clbench.backends._protocol import Backend, Planned
from clbench.fft._problem import Problem


def _unsupported(problem: Problem) -> str | None:
    if problem.in_place and problem.transform != "c2c":
        return "scipy has no in-place real transform"
    return None


def _plan(problem: Problem, source: NDArray[Any], target: NDArray[Any]) -> Planned:
    from scipy import fft

    forward = problem.direction == "forward"
    function: Any
    if problem.transform == "c2c":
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
    unsupported=_unsupported,
    load=partial(import_module, "scipy.fft"),
    versions=partial(versions_of, "scipy"),
)
