"""An even number of real samples as a complex transform of half as many points."""

from dataclasses import replace

from clbench.fft.model.operations.conjugate import Conjugate
from clbench.fft.model.operations.even_spectrum import (
    EvenSpectrum,
    PackEvenSpectrum,
    UnpackEvenSpectrum,
)
from clbench.fft.model.operations.operation import Access
from clbench.fft.model.operations.pack_samples import PackSamples
from clbench.fft.model.passes import Digit, Pass, RealAxis, Side
from clbench.fft.planning.factors import has_butterflies
from clbench.fft.planning.planner import Offers, Planner
from clbench.fft.planning.solvers.splits import scratch


def packed_neighbours(axis: RealAxis, passes: int, planner: Planner) -> Offers:
    if axis.length % 2:
        return
    n, flip = axis.length // 2, (Conjugate(),) * axis.inverse
    samples, spectrum = packed_samples(axis).then(*flip), axis.spectrum
    # A convolution waits on arithmetic, so it loads each point twice for free.
    if axis.inverse and (passes > 1 or not has_butterflies(n)):
        yield planner.solve(axis.as_pass(n, samples, spectrum.then(PackEvenSpectrum(n))), passes)
    elif passes == 1:
        yield planner.solve(axis.as_pass(n, samples, spectrum.then(*flip, EvenSpectrum(n))), 1)
    elif passes > 2 and spectrum.view.buffer != "hold":
        packed = Side(scratch(axis.signals, n, "hold"))
        src, dst = (replace(s, step=0).then(UnpackEvenSpectrum(n)) for s in (packed, spectrum))
        pairs = (Digit(n // 2 + 1, 1, 1),)
        if plan := planner.solve(axis.as_pass(n, samples, packed), passes - 1):
            yield [*plan, Pass(2, axis.signals, axis.inner, src, dst, pairs, transforms=False)]


def packed_samples(axis: RealAxis) -> Side:
    """Samples 2j and 2j + 1 as point j. Along the last axis, and in place, they lie so already."""
    side = axis.samples
    if side.view.layout != "real":
        return side
    if axis.inner > 1 or side.has(Access):
        return side.then(PackSamples(1, stride=2))
    return replace(side, view=replace(side.view, layout="interleaved", rows=axis.length // 2))
