"""Frames through a library on a device, as its expert would run them.

A step gathers the frames under their window, and others square and sum their spectra. With
callbacks, the gather reads the stream from within the transform, so no frame is stored. A library
that reads overlapping signals by itself has a further way, with the window after the transform.
"""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.backends.protocol import Backend, Frames, Planned
from clbench.base.errors import UnsupportedError
from clbench.base.integers import ceil_div
from clbench.benchmarks.pipelines import steps
from clbench.benchmarks.pipelines.chain import Chain
from clbench.benchmarks.pipelines.steps import Link
from clbench.fft.model.frames import MOST_TERMS
from clbench.fft.model.problem import Problem
from clbench.measure.spaces.space import Space

_MOST_TAPS = 9  # those of a flat top
_NEGLIGIBLE = 1e-7  # as a tap, which the window's rounding explains


def plan(
    backend: Backend, space: Space, whole: Problem, frames: Frames, src: Any, dst: Any
) -> Planned:
    def empty(shape: tuple[int, ...], dtype: Any) -> Any:
        return space.empty(shape, dtype, "interleaved")

    def sums(made: Any, term: str) -> Iterator[Link]:
        terms, name = frames.group, "power" if made is spectra else "sum"
        while made is not dst:
            pieces = ceil_div(terms, MOST_TERMS)
            fewer = empty((dst.shape[0] * pieces, dst.shape[1]), dst.dtype) if pieces > 1 else dst
            step = steps.summed(made, fewer, terms, term, 1 if pieces > 1 else 1 / frames.group)
            yield Link(name, [chain.call(step)], fewer)  # with no step, as no callback can sum
            made, terms, term, name = fewer, pieces, "x[bin]", "sum"

    given, size = empty(*whole.array("src")), whole.points
    spectra = given if whole.in_place else empty(*whole.array("dst"))
    with ExitStack() as owned:
        chain = Chain(backend, whole.threads, owned)
        transform = chain.transform("fft", whole, given, spectra)
        at = f"i / {size} * {frames.hop} + i % {size}"
        start = [chain.step("window", steps.widened(src, given, frames.window, at)), transform]
        if frames.group == 1:
            chain.links += [*start, chain.step("power", steps.power(spectra, dst))]
        else:
            chain.links += [*start, *sums(spectra, "squared(x[bin])")]
        if frames.group > 1 and backend.with_callbacks:  # stored powers are half the bytes
            powers = empty(spectra.shape, dst.dtype)
            power = chain.step("power", steps.power(spectra, powers))
            chain.other_ways.append([*start, power, *sums(powers, "x[bin]")])
        if backend.overlapping and (taps := taps_of(frames.window)):
            with suppress(UnsupportedError):
                stream = src if src.dtype == given.dtype else empty(src.shape[:2], given.dtype)
                apart = replace(whole, in_place=False)
                read = backend.overlapping(apart, frames.hop, stream, spectra)
                owned.callback(read.release)
                way = [Link("overlapping-fft", [lambda _: read.execute()], spectra)]
                if stream is not src:
                    way.insert(0, Link("widen", [chain.call(steps.widened(src, stream))], stream))
                term = steps.windowed_power(taps, size, whole.transform == "r2c")
                chain.other_ways.append([*way, *sums(spectra, term)])
        return chain.planned(src)


def taps_of(window: NDArray[Any]) -> dict[int, float]:
    """The weights with which a sum of a few cosines mixes neighbouring bins. Others have none."""
    spectrum = np.fft.fft(window.astype(float)) / window.size
    shifts = np.flatnonzero(abs(spectrum) > _NEGLIGIBLE)
    if shifts.size > _MOST_TAPS or abs(spectrum.imag).max() > _NEGLIGIBLE:
        return {}
    return {int(shift): float(spectrum[shift].real) for shift in shifts}
