"""Two real signals of an odd length as the two parts of a complex one, in one pass."""

from dataclasses import replace

from clbench._integers import ceil_div
from clbench.fft._factors import is_smooth
from clbench.fft._passes import Digit, RealAxis, Side
from clbench.fft._planner import Offers, Planner
from clbench.fft.pointwise._conjugate import Conjugate
from clbench.fft.pointwise._normalize import Denormalize, Normalize
from clbench.fft.pointwise._pack_samples import PackSamples
from clbench.fft.pointwise._two_spectra import TwoSpectra


def paired_signals(axis: RealAxis, passes: int, planner: Planner) -> Offers:
    n, signals, view = axis.length, axis.spectrum.signals, axis.samples.view
    lone = signals == 1 and 0 < planner.knobs.gridded_from <= n and not is_smooth(n)
    if n % 2 == 0 or passes > 1 or lone:
        return
    # Rows of one transform pair only with each other. Other signals may differ in size.
    run = axis.rows if axis.rows > 1 else signals
    normalized = axis.rows == 1 and signals > 1
    before, after = (Normalize(n),) * normalized, (Denormalize(),) * normalized
    samples = Side(view, (PackSamples(n if view.layout == "real" else 2 * view.rows),))
    spectra = TwoSpectra(n, axis.spectrum.rows, normalized=normalized)
    if axis.inverse:
        samples = samples.then(*after, *axis.samples.operations)
        step = axis.as_pass(n, samples, Side(axis.spectrum, (Conjugate(), *before, spectra)))
    else:
        step = axis.as_pass(n, samples.then(*before), Side(axis.spectrum, (spectra,)))
    digits = (Digit(ceil_div(run, 2), signal=2, odd_pairs=True),) * (run % 2)
    yield planner.solve(replace(step, outer=signals // (run if digits else 2), digits=digits), 1)
