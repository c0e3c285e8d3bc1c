"""FFTW's own distributed transform, from the system's `libfftw3_mpi`.

It runs as FFTW's manual advises for speed: with a searched plan, free to destroy its input, and
with the spectrum left transposed.
"""

import ctypes
import math
import sys
import time
from collections.abc import Callable
from ctypes import byref, c_double, c_ssize_t, c_uint, c_void_p
from functools import cache, partial
from typing import Any

import numpy as np

from clbench.backends.fftw import BACKEND as SERIAL
from clbench.backends.fftw import FLAGS, NO_TIME_LIMIT, build_facts
from clbench.backends.protocol import Backend, Planned, Slab
from clbench.base.errors import UnsupportedError
from clbench.base.mpi import mpi
from clbench.fft.model.kinds import FOURIER
from clbench.fft.model.problem import Problem

_PREFIXES = {"single": "fftwf", "double": "fftw"}
_TRANSPOSED_IN, _TRANSPOSED_OUT = 1 << 29, 1 << 30  # from `fftw3-mpi.h`


def _library(precision: str, part: str) -> ctypes.CDLL:
    name = f"libfftw3{_PREFIXES[precision][4:]}_{part}"
    return ctypes.CDLL(f"{name}.3.dylib" if sys.platform == "darwin" else f"{name}.so.3")


@cache
def _lack(precision: str) -> str:
    """Why this precision's library cannot be used, or nothing."""
    # FFTW's own build may not link its MPI, and then takes the one that the process has.
    ours = ctypes.CDLL(mpi().__file__, ctypes.RTLD_GLOBAL)
    try:
        library = _library(precision, "mpi")
    except OSError:
        return "load your cluster's FFTW module, or run `apt-get install libfftw3-mpi3`"
    # The search for a symbol includes the libraries that each of these links.
    linked = (one for one in (ours, library) if hasattr(one, "MPI_Comm_rank"))
    if len({ctypes.cast(one.MPI_Comm_rank, c_void_p).value for one in linked}) > 1:
        return f"it was built for another MPI than mpi4py's, which is {mpi().get_vendor()[0]}"
    return ""


def _missing() -> str:
    if "mpi4py.MPI" not in sys.modules:  # to look further would start MPI
        return "it runs only under `fft --distributed`, and needs FFTW's MPI library"
    return _lack("single") and _lack("double")


def _unsupported(problem: Problem) -> str | None:
    lack = _missing() or _lack(problem.precision)
    return f"fftw-mpi has no {problem.precision} precision here: {lack}" if lack else None


def _versions() -> dict[str, str]:
    return (
        {} if _missing() else {"fftw-mpi": _build(min(_PREFIXES, key=_lack)).removeprefix("fftw-")}
    )


def _function(precision: str, name: str, part: str = "mpi") -> Any:
    return _library(precision, part)[f"{_PREFIXES[precision]}_{name}"]


def _start(problem: Problem) -> int:
    """Gives the threads that it will use. FFTW ignores all but the first call of an `init`."""
    function, threads = partial(_function, problem.precision), problem.threads
    try:
        function("init_threads", "threads")()  # it must come before `mpi_init`
        function("plan_with_nthreads", "threads")(threads)
    except OSError:
        threads = 1
    function("mpi_init")()
    return threads


def _plan(problem: Problem, comm: Any, empty: Callable[..., Any]) -> tuple[Planned, Slab, Slab]:
    function, rank = partial(_function, problem.precision), len(problem.shape)
    threads, limit = _start(problem), problem.plan_time_limit
    function("set_timelimit")(c_double(limit if math.isfinite(limit) else NO_TIME_LIMIT))
    lengths: Any = c_ssize_t * rank

    # The functions for Fortran take a communicator as an integer, whichever MPI it is.
    local_size = function("mpi_local_size_transposed_f03")
    local_size.restype = c_ssize_t
    found = [c_ssize_t() for _ in range(4)]
    room = local_size(rank, lengths(*problem.complex_shape), comm.py2f(), *map(byref, found))
    rows, first_row, columns, first_column = (one.value for one in found)
    memory = [empty((1, max(room, 1)), problem.complex_dtype)[0] for _ in range(2)]
    height, *inner = problem.complex_shape
    signal = _leading(memory[0], (rows, *inner))
    if problem.transform != "c2c":  # its rows are padded, though it is out of place
        signal = signal.view(problem.real_dtype)[..., : problem.shape[-1]]
    spectrum = _leading(memory[1], (columns, height, *inner[1:]))
    way = -1 if problem.inverse else 1

    effort = BACKEND.option("effort", problem)
    flags = FLAGS[f"FFTW_{effort.upper()}"] | FLAGS["FFTW_DESTROY_INPUT"]
    flags |= _TRANSPOSED_IN if problem.inverse else _TRANSPOSED_OUT
    planner = function(f"mpi_plan_dft_{problem.transform}_f03".replace("_c2c", ""))
    planner.restype = c_void_p
    pointers = [c_void_p(array.ctypes.data) for array in memory[::way]]
    sign, start = [-way] * (problem.transform == "c2c"), time.perf_counter()
    plan = c_void_p(
        planner(rank, lengths(*problem.shape), *pointers, comm.py2f(), *sign, c_uint(flags))
    )
    if not plan:
        raise UnsupportedError("FFTW found no plan")
    facts, notes = build_facts(_build(problem.precision))
    if time.perf_counter() - start >= limit:
        notes.append(f"planning cut short: at {limit:g} s, raise --plan-time-limit")
    planned = Planned(
        partial(function("execute"), plan),
        {"threads": threads, "effort": effort, **facts},
        notes,
        destroys_input=True,
        release=partial(function("destroy_plan"), plan),
    )
    src, dst = (Slab(first_row, signal), Slab(first_column, spectrum))[::way]
    return planned, src, dst


def _leading(flat: Any, shape: tuple[int, ...]) -> Any:
    return np.reshape(flat[: math.prod(shape)], shape)


def _build(precision: str) -> str:
    """Such as `fftw-3.3.10-sse2-avx`."""
    version = ctypes.c_char.in_dll(_library(precision, "mpi"), f"{_PREFIXES[precision]}_version")
    return ctypes.string_at(ctypes.addressof(version)).decode()


def _not_spread(problem: Problem, src: Any, dst: Any) -> Planned:
    raise UnsupportedError("fftw-mpi runs only under `fft --distributed`")


BACKEND = Backend(
    "fftw-mpi",
    _not_spread,
    "host",
    transforms=FOURIER,
    options=SERIAL.options,
    unsupported=_unsupported,
    scratch=SERIAL.scratch,
    missing=_missing,
    versions=_versions,
    by_default=False,
    distributed=_plan,
)
