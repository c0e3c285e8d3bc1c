"""What the tuner asks of a worker process. Each plan goes through the usual measuring loop."""

from dataclasses import replace
from functools import partial

from clbench.backends import builtin
from clbench.base.errors import UnsupportedError
from clbench.benchmarks.fft.benchmark import problem_of
from clbench.benchmarks.fft.work import Work
from clbench.benchmarks.fft.workload import FftWorkload
from clbench.benchmarks.registry import Bench
from clbench.fft.codegen.blueprint import default_knobs, design
from clbench.fft.model.convolution import AnyProblem
from clbench.fft.model.target import Knobs, Target
from clbench.fft.model.transforms import transform_of
from clbench.fft.runtime import tuned
from clbench.fft.runtime.opencl import Runtime
from clbench.measure.loop import measure
from clbench.results.case import Case
from clbench.results.record import Record


def _setting(bench: Bench, case: Case, batch: int) -> tuple[AnyProblem, Target]:
    session = bench.session
    problem = problem_of(case, batch, session.settings)
    return transform_of(problem), Runtime(session.device).target(case.param("family") or None)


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
    session = bench.session
    backend = replace(builtin.BACKEND, plan=partial(builtin.plan, knobs=knobs))
    problem = problem_of(case, batch, session.settings)
    return measure(FftWorkload(backend, Work(problem), case, session), case, batch, session)


def keep(bench: Bench, case: Case, batch: int, knobs: Knobs | None) -> None:
    tuned.store(bench.session.device, *_setting(bench, case, batch), knobs)
