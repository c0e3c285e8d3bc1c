"""`scipy.fft`. It takes no output array, so out of place it allocates one."""

from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.backends.protocol import Backend, Planned, versions_of
from clbench.backends.strides import in_place_real
from clbench.backends.threads import without_thread_limits
from clbench.backends.workspace import array_bytes, on_host
from clbench.base.own_scipy import own_scipy
from clbench.fft.model.kinds import KINDS
from clbench.fft.model.problem import Problem


def _scratch(problem: Problem) -> int:
    """With its output, and the copy that keeps the input of a C2R over several axes."""
    arrays = (not problem.in_place) + (problem.transform == "c2r" and len(problem.axes) > 1)
    lines = on_host(problem, smooth=(2, 2), rough=(5, 6), lanes=32 // problem.element_bytes)
    return arrays * array_bytes(problem) + lines


@cache
def _load() -> None:
    with without_thread_limits():
        from scipy import fft

        with own_scipy():
            fft.fft(np.zeros((64, 1024), np.complex64), workers=2)  # enough to start its pool


def _plan(problem: Problem, src: NDArray[Any], dst: NDArray[Any]) -> Planned:
    from scipy import fft

    kind = KINDS[problem.transform]
    name = "ifft" if problem.transform == "c2c" and problem.inverse else kind.function
    transform = partial(
        getattr(fft, f"{name}n"),
        src,
        axes=problem.axes,
        norm="forward" if problem.inverse else "backward",  # names the direction that is scaled
        overwrite_x=problem.in_place,
        workers=problem.threads,
        **({"type": kind.type} if kind.type else {"s": problem.lengths} if name == "irfft" else {}),
    )
    own = own_scipy()  # a plug-in in this worker may have set another

    def execute() -> Any:
        with own:
            return transform()

    return Planned(execute, {"threads": problem.threads})


BACKEND = Backend(
    "scipy",
    _plan,
    "host",
    unsupported=partial(in_place_real, "scipy"),
    scratch=_scratch,
    load=_load,
    versions=partial(versions_of, "scipy"),
)
