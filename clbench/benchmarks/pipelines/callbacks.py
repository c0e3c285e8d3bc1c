"""Steps as callbacks in the loads and stores of a CUDA library's transforms, where that pays."""

import itertools
import math
import time
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.backends.protocol import Backend, Callback
from clbench.backends.trials import trial_seconds
from clbench.base.errors import UnsupportedError
from clbench.benchmarks.pipelines.steps import Link, Step, names_of, run
from clbench.opencl.devices.templates import render


def fastest(
    backend: Backend, ways: Sequence[Sequence[Link]], signals: Any
) -> tuple[Sequence[Link], list[str]]:
    """The fastest of these ways, with steps handed to the transforms beside them where that pays.

    The first way is the plain one. The notes say why any other was left out.
    """
    built: dict[tuple[int, ...], Link] = {}  # ways may share links, and a callback is slow to build

    def arranged(links: Sequence[Link], hosts: Sequence[int]) -> Iterator[Link]:
        for at in sorted(set(hosts)):
            load, store = (
                links[other] if 0 <= other < len(links) and hosts[other] == at else None
                for other in (at - 1, at + 1)
            )
            if (key := (id(load), id(links[at]), id(store))) not in built:
                built[key] = _fused(backend, load, links[at], store) if load or store else links[at]
            yield built[key]

    limit = next(link.transform[0].plan_time_limit for link in ways[0] if link.transform)
    best, least, notes, start = ways[0], math.inf, [], time.perf_counter()
    _fill(signals)
    expected = _result(best)
    allowed = math.sqrt(np.finfo(expected.dtype).eps) * abs(expected).max()
    for links, hosts in _choices(ways):
        if time.perf_counter() - start > limit:
            notes.append("planning cut short: some callbacks were not tried")
            break
        try:
            way = list(arranged(links, hosts))
        except UnsupportedError as error:
            notes.append(f"callbacks not used: {error}")
            continue
        # On a large batch of small images, cuFFT 12.0 accepts a callback and never calls it.
        if not abs(_result(way) - expected).max() <= allowed:
            notes.append(f"callbacks not used: `{names_of(way)}` gives a wrong result")
        elif (taken := _seconds(way)) < least:
            best, least = way, taken
    return best, notes


def _fused(backend: Backend, load: Link | None, link: Link, store: Link | None) -> Link:
    assert link.transform
    assert backend.with_callbacks
    ends = {"load": load, "store": store}
    callbacks = {end: _callback(one.step, end) for end, one in ends.items() if one and one.step}
    plan = backend.with_callbacks(*link.transform, link.dst, callbacks)
    name = "+".join(one.name for one in (load, link, store) if one)
    return Link(name, [lambda _: plan.execute()], (store or link).dst)


def _choices(ways: Sequence[Sequence[Link]]) -> Iterator[tuple[Sequence[Link], Sequence[int]]]:
    """Each way, with each choice of the link that does each link's work."""
    for links in ways:
        for hosts in itertools.product(*(_hosts(links, at) for at in range(len(links)))):
            yield links, hosts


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
