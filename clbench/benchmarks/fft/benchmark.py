"""The benchmarks of FFT libraries: a case as work for a backend, and the memory that it takes."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from clbench.backends import registry as backends
from clbench.backends.protocol import Backend
from clbench.backends.threads import thread_limits
from clbench.base.errors import UnsupportedError
from clbench.benchmarks.fft.half import HalfWork
from clbench.benchmarks.fft.harness import FftHarness
from clbench.benchmarks.fft.work import Work
from clbench.benchmarks.pipelines.convolve import Convolve
from clbench.benchmarks.pipelines.frames import FramedSpectrum
from clbench.benchmarks.pipelines.spectrum import Spectrum
from clbench.benchmarks.registry import Footprint
from clbench.fft.model.kinds import KINDS, REAL_DIRECTIONS, TRIGONOMETRIC
from clbench.fft.model.problem import Problem
from clbench.measure.host import is_host, usable_cores
from clbench.measure.session import Session
from clbench.measure.settings import Settings
from clbench.measure.spaces.transfers import STAGING_BYTES, block_size, held_entries
from clbench.opencl.arrays.layout import buffer_sizes
from clbench.opencl.devices.info import DeviceInfo
from clbench.results.case import Case, hop_of


def _kind(case: Case) -> tuple[str, str]:
    """The transform and direction that a backend gets. It never sees an inverse DCT or DST."""
    name = case.transform
    if name in TRIGONOMETRIC and case.direction == "inverse":
        return KINDS[name].inverse, "forward"
    return name, REAL_DIRECTIONS.get(name, case.direction or "forward")


def problem_of(case: Case, batch: int, settings: Settings) -> Problem:
    chosen = case.param("axes")
    axes = map(int, chosen.split(",")) if chosen else range(len(case.shape))
    transform, direction = _kind(case)
    return Problem(
        shape=(batch, *case.shape),
        axes=tuple(sorted(1 + axis % len(case.shape) for axis in axes)),
        transform=transform,
        direction=direction,
        precision="single" if case.precision == "half" else case.precision,
        layout="interleaved" if case.param("convert") else case.layout,
        in_place=case.placement == "in",
        threads=int(case.param("host.threads") or usable_cores()),
        plan_time_limit=settings.plan_time_limit,
        tuned=settings.tuned,
        params=dict(case.params),
    )


def work_of(case: Case, batch: int, settings: Settings) -> Work:
    problem = problem_of(case, batch, settings)
    if case.benchmark == "convolve":
        lengths = case.param("filter", case.shape_text).split("x")
        return Convolve(problem, tuple(map(int, lengths)), case.param("mode"))
    if hop := case.param("hop"):
        kind, average = (case.param("input"), case.param("window")), case.param("average", "1")
        every = average == "all"
        return FramedSpectrum(
            problem, *kind, hop_of(hop, problem.points), 1 if every else int(average), every
        )
    if case.benchmark == "spectrum":
        return Spectrum(problem, case.param("input"), case.param("window"))
    return HalfWork(problem) if case.precision == "half" else Work(problem)


def filling(
    cases: Iterable[Case], working_sets: Sequence[int], settings: Settings
) -> Iterator[Case]:
    """Each automatic batch as a fixed one for each working set, so that they are distinct cases."""
    # Rivals stay side by side, and a shape's cases share its reference.
    for _, alike in itertools.groupby(cases, lambda case: case.shape):
        for working_set, case in itertools.product(working_sets, alike):
            one = work_of(case, 1, settings).moved[0].nbytes
            yield replace(case, batch=case.batch or max(1, working_set // one))


def check_supported(backend: Backend, work: Work, case: Case, info: DeviceInfo) -> None:
    problem, transforms = work.problem, work.transforms(backend)
    if not backends.runs_on(backend, info):
        why = ", which is no OpenCL device: see `clbench devices`" if is_host(info) else ""
        raise UnsupportedError(f"{backend.name} does not run on {info.name}{why}")
    if problem.transform == "dct1" and 1 in problem.lengths:
        raise UnsupportedError("dct1 is not defined for an axis of length 1: it needs two points")
    for one in transforms:
        if one.transform not in backend.transforms:
            advice = " in its `supported_transforms`" * backend.is_plugin
            raise UnsupportedError(f"{backend.name} has no {one.transform}{advice}")
    converts = backend.memory == "opencl" and "interleaved" in backend.layouts
    if (problem.layout if converts else case.layout) not in backend.layouts:
        advice = ": add --convert to time it with conversions" if converts else ""
        raise UnsupportedError(f"{backend.name} has no {case.layout} layout{advice}")
    if backend.memory == "cuda" and case.param("end_to_end") == "streamed":
        raise UnsupportedError(f"{backend.name} is not streamed, which takes OpenCL's queues")
    reasons = backend.missing(), work.unsupported(backend), *map(backend.unsupported, transforms)
    if reason := next(filter(None, reasons), None):
        raise UnsupportedError(reason)


def footprint(
    case: Case, batch: int, info: DeviceInfo, settings: Settings, work: Work | None = None
) -> Footprint:
    backend = backends.for_case(case, info, settings.plugins)
    work = work or work_of(case, batch, settings)
    check_supported(backend, work, case, info)
    problem, (src, dst) = work.problem, work.operands
    arrays = (src,) if problem.in_place else (src, dst)
    buffers = [size for a in arrays for size in buffer_sizes(a.size, a.dtype, case.layout)]
    staged = [a.nbytes for a in arrays if a.dtype.kind == "c" and problem.layout != case.layout]
    held = sum(buffers) + sum(staged) + work.scratch(backend)

    given, tiles = work.moved[0].nbytes, 3 * work.row_bytes
    host = tiles + max(work.reference_bytes, work.planning_bytes(backend))
    if backend.memory == "host":
        return Footprint(given, host=host + held)
    host += min(max(buffers), STAGING_BYTES)
    if case.param("end_to_end"):
        host += src.nbytes + dst.nbytes
    if case.param("end_to_end") == "streamed":
        held += held * held_entries(batch, block_size(batch, src.nbytes, case.layout)) // batch
    sizes = *buffers, *staged, work.row_bytes, *work.buffers(backend)
    largest = max(sizes) if backend.memory == "opencl" else 0
    return Footprint(given, held + (0 if info.kind == "cpu" else tiles), largest, host)


def harness(case: Case, batch: int, session: Session, work: Work | None = None) -> FftHarness:
    backend = backends.for_case(case, session.info, session.settings.plugins)
    work = work or work_of(case, batch, session.settings)
    if thread_limits():  # or a reference or a table would start SciPy's threads under them
        backends.get("scipy").load()
    backend.load()
    return FftHarness(backend, work, case, session)
