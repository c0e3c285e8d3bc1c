"""ducc0's FFT. It has no plan object: the first execution fills its cache of plans."""

from functools import cache, partial
from importlib import import_module
from typing import Any

from numpy.typing import NDArray

from clbench.backends.protocol import Backend, Planned, has_module, versions_of
from clbench.backends.strides import in_place_real
from clbench.backends.threads import without_thread_limits
from clbench.backends.workspace import on_host
from clbench.fft.model.kinds import TRIGONOMETRIC
from clbench.fft.model.problem import Problem

_LONG = 2**14


def _scratch(problem: Problem) -> int:
    """It puts lines side by side in vectors of up to 64 bytes, but not long complex rows."""
    rows = problem.transform == "c2c" and problem.axes == (len(problem.shape) - 1,)
    lanes = 1 if rows and problem.points >= _LONG else 64 // problem.real_dtype.itemsize
    return on_host(problem, smooth=(2, 2), rough=(3, 6), lanes=lanes)


@cache
def _library() -> Any:
    with without_thread_limits():
        ducc = import_module("ducc0")
        ducc.misc.thread_pool_size()  # starts the pool
    return ducc


def _plan(problem: Problem, src: NDArray[Any], dst: NDArray[Any]) -> Planned:
    ducc = _library()
    ducc.misc.resize_thread_pool(problem.threads)  # a call gets no more than the pool has
    # Keeping the input of a C2R over several axes would cost it a copy.
    destroys = problem.transform == "c2r" and len(problem.axes) > 1
    name = problem.transform
    options: dict[str, object] = {"forward": not problem.inverse}
    if name in TRIGONOMETRIC:
        name, options = name[:3], {"type": int(name[3])}
    elif name == "c2r":
        options.update(lastsize=problem.lengths[-1], allow_overwriting_input=destroys)
    function = getattr(ducc.fft, name)
    execute = partial(
        function, src, axes=problem.axes, out=dst, nthreads=problem.threads, **options
    )
    details = {"threads": ducc.misc.thread_pool_size()}
    if hasattr(ducc.misc, "cpu_info"):
        details["instruction_sets"] = ducc.misc.cpu_info().get("active_profile")
    return Planned(execute, details, destroys_input=destroys)


BACKEND = Backend(
    "ducc",
    _plan,
    "host",
    unsupported=partial(in_place_real, "ducc"),
    scratch=_scratch,
    missing=lambda: "" if has_module("ducc0") else "run `pip install ducc0`",
    load=_library,
    versions=partial(versions_of, "ducc0"),
)
