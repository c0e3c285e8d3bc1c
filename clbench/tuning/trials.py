"""What the tuner asks of a worker process. Each plan goes through the usual measuring loop."""

from dataclasses import replace
from functools import partial

from clbench.backends import builtin
from clbench.base.errors import UnsupportedError
from clbench.benchmarks.fft.benchmark import work_of
from clbench.benchmarks.fft.harness import FftHarness
from clbench.benchmarks.pipelines.convolve import Convolve
from clbench.benchmarks.registry import Bench
from clbench.fft.codegen.blueprint import default_knobs, design
from clbench.fft.model.convolution import AnyProblem, convolution_of
from clbench.fft.model.target import Knobs, Target
from clbench.fft.model.transforms import transform_of
from clbench.fft.runtime import tuned
from clbench.fft.runtime.opencl import Runtime
from clbench.measure.loop import measure
from clbench.results.case import Case
from clbench.results.record import Record


def _setting(bench: Bench, case: Case, batch: int) -> tuple[AnyProblem, Target]:
    work = work_of(case, batch, bench.session.settings)
    target = Runtime(bench.session.device).target(case.param("family") or None)
    if not isinstance(work, Convolve):
        return transform_of(work.problem), target
    (shape, dtype), axes = work.operands[0], work.problem.axes
    return convolution_of(
        shape, (1, *work.filter_shape), axes, work.mode, dtype, case.layout
    ), target


def defaults(bench: Bench, case: Case, batch: int) -> tuple[Knobs, str]:
    problem, target = _setting(bench, case, batch)
    return default_knobs(problem, target), target.family


def fingerprint(bench: Bench, case: Case, batch: int, knobs: Knobs) -> str | None:
    """Equal for knobs that give the same kernels. None if they give none."""
    try:
        return design(*_setting(bench, case, batch), knobs).digest
    except UnsupportedError:
        return None


def trial(bench: Bench, case: Case, batch: int, knobs: Knobs) -> Record:
    plan, convolve = (partial(make, knobs=knobs) for make in (builtin.plan, builtin.convolve))
    backend, session = replace(builtin.BACKEND, plan=plan, convolve=convolve), bench.session
    harness = FftHarness(backend, work_of(case, batch, session.settings), case, session)
    return measure(harness, case, batch, session)


def keep(bench: Bench, case: Case, batch: int, knobs: Knobs | None) -> None:
    tuned.store(bench.session.device, *_setting(bench, case, batch), knobs)
