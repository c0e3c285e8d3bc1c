"""Two real signals of an odd length as the two parts of a complex one, in one pass."""

from dataclasses import replace

from clbench.base.integers import ceil_div
from clbench.fft.model.operations.arithmetic import Conjugate
from clbench.fft.model.operations.operation import Access
from clbench.fft.model.operations.real_pairs import Denormalize, Normalize, PackSamples, TwoSpectra
from clbench.fft.model.operations.stored import NextSignal, Stored
from clbench.fft.model.passes import Digit, RealAxis, Side
from clbench.fft.planning.factors import has_butterflies
from clbench.fft.planning.planner import Offers, Planner


def paired_signals(axis: RealAxis, passes: int, planner: Planner) -> Offers:
    n, signals, memory = axis.length, axis.signals, axis.samples.memory
    lone = signals == 1 and 0 < planner.knobs.gridded_from <= n and not has_butterflies(n)
    if n % 2 == 0 or passes > 1 or lone:
        return
    # Rows of one transform pair only with each other. Other signals may differ in size.
    run = axis.rows if axis.rows > 1 else signals
    normalized = axis.rows == 1 and signals > 1
    before, after = (Normalize(n),) * normalized, (Denormalize(),) * normalized
    accesses, scale = tuple(axis.samples.each(Access)), axis.samples.maps
    samples, spectrum = _running_on(Side(memory, accesses), True), _running_on(axis.spectrum, False)
    samples = samples.then(PackSamples(n if memory.layout == "real" else 2 * memory.rows))
    spectra = TwoSpectra(n, spectrum.memory.rows, normalized=normalized)
    if axis.inverse:
        spectrum = spectrum.then(Conjugate(), *before, spectra)
        pass_ = axis.as_pass(n, samples.then(*after, *scale), spectrum)
    else:
        pass_ = axis.as_pass(n, samples.then(*scale, *before), spectrum.then(spectra))
    digits = (Digit(ceil_div(run, 2), signal=2, odd_pairs=True),) * (run % 2)
    yield planner.solve(replace(pass_, outer=signals // (run if digits else 2), digits=digits), 1)


def _running_on(side: Side, samples: bool) -> Side:
    """A partner is found by its position past the end of the signal."""
    return side.then(NextSignal(side.memory.rows, samples)) if side.has(Stored) else side
