"""Steps as callbacks in the loads and stores of a CUDA library's transforms, where that pays."""

import itertools
import math
import time
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.backends.protocol import Backend, Callback
from clbench.backends.trials import trial_seconds
from clbench.base.errors import UnsupportedError
from clbench.benchmarks.pipelines.steps import Link, Step, names_of, run
from clbench.opencl.devices.templates import render


def fastest(
    backend: Backend, links: Sequence[Link], signals: Any
) -> tuple[Sequence[Link], list[str]]:
    """The fastest way to hand steps to the transforms beside them, and why any was left out."""

    @cache
    def fused(at: int, loads: bool, stores: bool) -> Link:
        link, callbacks, names = links[at], {}, [links[at].name]
        assert link.transform
        assert backend.with_callbacks
        problem, src = link.transform
        if loads and (step := links[at - 1].step):
            callbacks["load"] = _callback(step, "load")
            names.insert(0, links[at - 1].name)
        if stores and (step := links[at + 1].step):
            callbacks["store"] = _callback(step, "store")
            names.append(links[at + 1].name)
        plan = backend.with_callbacks(problem, src, link.dst, callbacks)
        return Link("+".join(names), [lambda _: plan.execute()], links[at + stores].dst)

    def arranged(hosts: Sequence[int]) -> Iterator[Link]:
        for at, link in enumerate(links):
            ends = [0 <= other < len(links) and hosts[other] == at for other in (at - 1, at + 1)]
            if hosts[at] == at:
                yield fused(at, *ends) if any(ends) else link

    limit = next(link.transform[0].plan_time_limit for link in links if link.transform)
    best, least, notes, start = links, math.inf, [], time.perf_counter()
    _fill(signals)
    expected = _result(links)
    allowed = math.sqrt(np.finfo(expected.dtype).eps) * abs(expected).max()
    for hosts in itertools.product(*(_hosts(links, at) for at in range(len(links)))):
        if time.perf_counter() - start > limit:
            notes.append("planning cut short: some callbacks were not tried")
            break
        try:
            way = list(arranged(hosts))
        except UnsupportedError as error:
            notes.append(f"callbacks not used: {error}")
            continue
        # On a large batch of small images, cuFFT 12.0 accepts a callback and never calls it.
        if not abs(_result(way) - expected).max() <= allowed:
            notes.append(f"callbacks not used: `{names_of(way)}` gives a wrong result")
        elif (taken := _seconds(way)) < least:
            best, least = way, taken
    return best, notes


def _hosts(links: Sequence[Link], at: int) -> list[int]:
    """The links that can do this one's work: itself, and for a step the transforms beside it."""
    beside = (other for other in (at - 1, at + 1) if 0 <= other < len(links))
    return [at, *(other for other in beside if links[at].step and links[other].transform)]


def _callback(step: Step, end: str) -> Callback:
    import cupy

    table = None if step.table is None else cupy.asarray(step.table)
    # cuFFT only ever gets arrays of the transform's own size, since it may skip a callback and it
    # uses its output between passes. The step's other array, which may be smaller, goes apart.
    apart = step.dst is not step.src
    code = render("measure/callback.cl", step=step, end=end, apart=apart, cuda=True, **step.types)
    return Callback(code, step.dst if apart and end == "store" else table)


def _fill(signals: Any) -> None:
    """Fill them with small whole numbers, which every type of sample holds."""
    import cupy

    signals[...] = cupy.asarray(np.random.default_rng(0).integers(1, 8, signals.shape[1:], np.int8))


def _result(links: Sequence[Link]) -> NDArray[Any]:
    """The pipeline's result for the last signal of the batch."""
    links[-1].dst.fill(np.nan)
    return np.asarray(run(links, None)[-1].get())


def _seconds(links: Sequence[Link]) -> float:
    import cupy

    return trial_seconds(partial(run, links, None), cupy.cuda.runtime.deviceSynchronize)
