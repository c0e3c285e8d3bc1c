"""The FFT benchmark: a case as a problem for a backend, and the memory that it takes."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from clbench._errors import UnsupportedError
from clbench.backends import _registry as backends
from clbench.backends._protocol import Backend
from clbench.backends._threads import thread_limits
from clbench.benchmarks import _fft_data
from clbench.benchmarks._fft_workload import FftWorkload, operands
from clbench.benchmarks._registry import Footprint
from clbench.fft._problem import REAL_DIRECTIONS, TRIGONOMETRIC, Problem
from clbench.measure._host import is_host, usable_cores
from clbench.measure._session import Session
from clbench.measure._settings import Settings
from clbench.measure._transfers import STAGING_BYTES
from clbench.opencl._info import DeviceInfo
from clbench.opencl._layout import buffer_sizes
from clbench.results._case import Case

# The reference takes this many times the bytes of its input: a wider copy, a result and twiddles.
_REFERENCE_FACTOR = 6
# Unscaled, types II and III are each other's inverse, and types I and IV their own.
_INVERSES = {"dct2": "dct3", "dct3": "dct2", "dst2": "dst3", "dst3": "dst2"}


def _kind(case: Case) -> tuple[str, str]:
    """The transform and direction that a backend gets. It never sees an inverse DCT or DST."""
    name = case.transform
    if name in TRIGONOMETRIC and case.direction == "inverse":
        return _INVERSES.get(name, name), "forward"
    return name, REAL_DIRECTIONS.get(name, case.direction)


def problem_of(case: Case, batch: int, info: DeviceInfo, settings: Settings) -> Problem:
    chosen = case.param("axes")
    axes = map(int, chosen.split(",")) if chosen else range(len(case.shape))
    transform, direction = _kind(case)
    return Problem(
        shape=(batch, *case.shape),
        axes=tuple(sorted(1 + axis % len(case.shape) for axis in axes)),
        transform=transform,
        direction=direction,
        precision=case.precision,
        layout="interleaved" if case.param("convert") else case.layout,
        in_place=case.placement == "in",
        threads=int(case.param("host.threads") or usable_cores()),
        plan_time_limit=settings.plan_time_limit,
        tuned=settings.tuned,
        params=dict(case.params),
    )


def filling(
    cases: Iterable[Case], working_sets: Sequence[int], info: DeviceInfo, settings: Settings
) -> Iterator[Case]:
    """Each automatic batch as a fixed one for each working set, so that they are distinct cases."""
    # Rivals stay side by side, and a shape's cases share its reference.
    for _, alike in itertools.groupby(cases, lambda case: case.shape):
        for working_set, case in itertools.product(working_sets, alike):
            one = operands(problem_of(case, 1, info, settings), packed=False)[0].nbytes
            yield replace(case, batch=case.batch or max(1, working_set // one))


def _check(backend: Backend, problem: Problem, case: Case, info: DeviceInfo) -> None:
    if not backends.runs_on(backend, info):
        why = ", which is no OpenCL device: see `clbench devices`" if is_host(info) else ""
        raise UnsupportedError(f"{backend.name} does not run on {info.name}{why}")
    if problem.transform == "dct1" and 1 in problem.lengths:
        raise UnsupportedError("dct1 is not defined for an axis of length 1: it needs two points")
    if problem.transform not in backend.transforms:
        advice = " in its `supported_transforms`" * backend.is_plugin
        raise UnsupportedError(f"{backend.name} has no {problem.transform}{advice}")
    converts = backend.memory == "opencl" and "interleaved" in backend.layouts
    if (problem.layout if converts else case.layout) not in backend.layouts:
        advice = ": add --convert to time it with conversions" if converts else ""
        raise UnsupportedError(f"{backend.name} has no {case.layout} layout{advice}")
    if reason := backend.missing() or backend.unsupported(problem):
        raise UnsupportedError(reason)


def footprint(case: Case, batch: int, info: DeviceInfo, settings: Settings) -> Footprint:
    backend = backends.get(case.backend, settings.plugins)
    problem = problem_of(case, batch, info, settings)
    _check(backend, problem, case, info)
    source, target = operands(problem)
    arrays = (source,) if problem.in_place else (source, target)
    buffers = [size for a in arrays for size in buffer_sizes(a.size, a.dtype, case.layout)]
    complex_bytes = math.prod(problem.complex_shape) * problem.complex_dtype.itemsize
    staged = [a.nbytes for a in arrays if a.dtype.kind == "c" and problem.layout != case.layout]
    scratch = backend.scratch(problem) if backend.scratch else complex_bytes
    held = sum(buffers) + sum(staged) + scratch

    row, tiles = _fft_data.row_bytes(problem), _fft_data.tile_bytes(problem)
    mirrored = 2 if problem.transform in TRIGONOMETRIC else 1  # its FFT may be twice as long
    host = tiles + _REFERENCE_FACTOR * mirrored * row
    given = operands(problem, packed=False)[0].nbytes
    if backend.memory == "host":
        joined = complex_bytes if case.layout == "planar" else 0  # a copy, to check the planes
        return Footprint(given, host=host + held + joined)
    host += min(max(buffers), STAGING_BYTES)
    if case.param("end_to_end"):
        host += source.nbytes + target.nbytes
    largest = max(*buffers, *staged, row) if backend.memory == "opencl" else 0
    return Footprint(given, held + (0 if info.kind == "cpu" else tiles), largest, host)


def workload(case: Case, batch: int, session: Session) -> FftWorkload:
    backend = backends.get(case.backend, session.settings.plugins)
    problem = problem_of(case, batch, session.info, session.settings)
    if thread_limits():  # or a reference or a table would start SciPy's threads under them
        backends.get("scipy").load()
    backend.load()
    return FftWorkload(backend, problem, case, session)
