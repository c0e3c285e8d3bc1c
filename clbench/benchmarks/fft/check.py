"""A case of `clbench check`: one plan runs on each signal, and nothing is timed."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from clbench.benchmarks.fft import benchmark, precise
from clbench.benchmarks.fft.harness import FftHarness
from clbench.benchmarks.fft.signals import SIGNALS, SignalWork
from clbench.benchmarks.registry import Footprint
from clbench.fft.model.problem import Problem
from clbench.measure.harness import WrongResultError
from clbench.measure.loop import releasing
from clbench.measure.session import Session
from clbench.measure.settings import Settings
from clbench.measure.spaces.tiles import Tiles
from clbench.opencl.devices.info import DeviceInfo
from clbench.results.case import Case
from clbench.results.record import Record

_BATCH_BYTES = 2**20  # enough for a short transform to fill many vectors and work-groups
_ROUNDINGS = 8  # in a stage: four in a twiddle from OpenCL's sine, three in a product, one in a sum
_OTHER_STAGES = 2  # before and after the butterflies, such as a chirp's or a real transform's


class _Found(NamedTuple):
    l2: float
    worst: float  # over the result's peak
    element: float  # over its RMS


def bound(problem: Problem) -> float:
    """What rounding explains if the errors of all stages add up. docs/check.md derives it."""
    roundoff = float(np.finfo(problem.real_dtype).eps) / 2
    return _ROUNDINGS * roundoff * (math.log2(problem.points) + _OTHER_STAGES)


def footprint(case: Case, batch: int, info: DeviceInfo, settings: Settings) -> Footprint:
    """The batch is odd, so that it fills no whole number of vectors or work-groups."""
    one = benchmark.footprint(case, batch, info, settings, _works(case, batch, settings)[0])
    return replace(one, automatic_batch=_BATCH_BYTES // one.input | 1)


def _works(case: Case, batch: int, settings: Settings) -> list[SignalWork]:
    problem = benchmark.problem_of(case, batch, settings)
    return [SignalWork(problem, name, case.direction == "inverse") for name in SIGNALS]


def run(case: Case, batch: int, session: Session) -> Record:
    works = _works(case, batch, session.settings)
    limit = session.settings.tolerance or bound(works[0].problem)
    found: dict[str, _Found] = {}
    faults: dict[str, str] = {}
    with releasing(benchmark.harness(case, batch, session, works[0])) as harness:
        harness.allocate()
        harness.plan()
        for work in works:
            try:
                found[work.signal] = _errors(harness, work)
            except WrongResultError as fault:
                faults[work.signal] = str(fault)
    figures = {"bound": limit, "errors": {name: one[:2] for name, one in found.items()}}
    known = [] if faults else found.values()
    message = _message(found, faults, limit)
    return Record(
        case,
        "wrong" if message else "ok",
        batch=batch,
        message=message,
        notes=tuple(dict.fromkeys(harness.notes)),
        error=max((one.l2 for one in known), default=None),
        max_error=max((one.element for one in known), default=None),
        details=harness.details | figures,
    )


def _errors(harness: FftHarness, work: SignalWork) -> _Found:
    expected = harness.feed(work).output
    harness.restore()
    harness.poison()
    harness.execute()
    harness.finish()
    l2, element, _ = harness.error()
    if not math.isfinite(l2):
        raise WrongResultError("a value is not finite or was never written")
    return _Found(float(l2), float(element) / _peak(expected), float(element))


def _peak(expected: Tiles) -> float:
    """Over the RMS: the largest value, or that of as much noise, which is what rounding adds."""
    values = expected.values.reshape(-1)
    size, spans = values.size * expected.filled, precise.spans(values.size, values.size)
    largest = max(float(np.abs(np.nan_to_num(values[span])).max()) for span in spans)
    return max(largest / math.sqrt(expected.energies[0] / size), math.sqrt(1 + math.log(size)))


def _message(found: dict[str, _Found], faults: dict[str, str], limit: float) -> str:
    """The gravest fault, and the other signals that show one."""
    for name in sorted(found, key=lambda name: -max(found[name][:2])):
        l2, worst, _ = found[name]
        if max(l2, worst) > limit:
            faults[name] = f"L2 error {l2:.2g} and worst error {worst:.2g}, bound {limit:.2g}"
    if not faults:
        return ""
    first, *others = faults
    return f"{first}: {faults[first]}" + f" (also wrong: {', '.join(others)})" * bool(others)
