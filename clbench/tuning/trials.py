"""What the tuner asks of a worker process. Each plan goes through the usual measuring loop."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from clbench.backends import registry
from clbench.base.errors import UnsupportedError
from clbench.benchmarks.fft.benchmark import work_of
from clbench.benchmarks.fft.harness import FftHarness
from clbench.benchmarks.pipelines.convolve import Convolve
from clbench.benchmarks.registry import Bench
from clbench.cuda.arrays import lent
from clbench.fft.codegen.blueprint import default_knobs, design
from clbench.fft.model.convolution import AnyProblem, convolution_of
from clbench.fft.model.target import Knobs, Target
from clbench.fft.model.transforms import transform_of
from clbench.fft.runtime import tuned
from clbench.fft.runtime.cuda import runtime_of
from clbench.measure.loop import measure
from clbench.measure.spaces.arrays import CudaSpace
from clbench.opencl.devices.device import Device, as_device
from clbench.results.case import Case
from clbench.results.record import Record


def _device(bench: Bench, case: Case) -> Device:
    if case.backend == "builtin":
        return bench.session.device
    space = CudaSpace(bench.session)  # which finds the same card
    return as_device(lent(space.empty((1,), np.dtype("f4"), "interleaved").device))


def _setting(bench: Bench, case: Case, batch: int) -> tuple[AnyProblem, Target]:
    work = work_of(case, batch, bench.session.settings)
    target = runtime_of(_device(bench, case)).target(case.param("family") or None)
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
    own: Any = registry.get(case.backend)
    plan, convolve = (partial(make, knobs=knobs) for make in (own.plan, own.convolve))
    backend, session = replace(own, plan=plan, convolve=convolve), bench.session
    harness = FftHarness(backend, work_of(case, batch, session.settings), case, session)
    return measure(harness, case, batch, session)


def keep(bench: Bench, case: Case, batch: int, knobs: Knobs | None) -> None:
    tuned.store(_device(bench, case), *_setting(bench, case, batch), knobs)
