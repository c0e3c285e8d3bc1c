"""A long real signal of a length N that is not smooth, from one transform of a length K just above.

Bluestein's chirp makes a real signal complex, and so gains little from it. Here the signal is
centred, padded to K and shifted in frequency, so that the transform samples its spectrum at
(m + 1/4) / K. The conjugates are then the samples at (m - 1/4) / K, and together they are a grid
twice as fine as the signal needs. The frequencies k / N are interpolated from it with a short
window, after Dutt and Rokhlin, and a taper on the signal undoes the window's droop beforehand. The
window's error is below that of rounding. The inverse is the same passes run backwards.
"""

import math
from dataclasses import replace

from clbench.fft.model.operations.interpolate import AcrossSignals, Interpolate
from clbench.fft.model.operations.taper import Taper
from clbench.fft.model.passes import Digit, Pass, RealAxis, Side
from clbench.fft.planning.factors import has_butterflies, paddings
from clbench.fft.planning.planner import Offers, Planner
from clbench.fft.planning.solvers.splits import PADDINGS_TRIED, cheapest_first, scratch

_STRETCH = 16  # K is at most one part in this many above N, where a smooth length allows


def gridding(axis: RealAxis, passes: int, planner: Planner) -> Offers:
    n = axis.length
    if passes == 1 or has_butterflies(n):
        return
    totals = paddings(n, 1 << n.bit_length() // 2)
    near = [total for total in totals if total <= n + n // _STRETCH] or totals[:1]
    # A device with no room for the larger primes may still manage the power of two.
    near = [total for total in near if planner.solve(_to_grid(axis, total))] or totals[-1:]
    for total in cheapest_first(near)[:PADDINGS_TRIED]:
        if plan := planner.solve(_to_grid(axis, total), passes - 1):
            last = _interpolation(axis, total, planner)
            yield [last, *(p.transposed() for p in plan[::-1])] if axis.inverse else [*plan, last]


def _to_grid(axis: RealAxis, points: int) -> Pass:
    grid, samples = scratch(axis.signals, points), axis.samples
    tapered = samples.then(Taper(axis.length, points))
    return Pass(points, grid.signals, axis.inner, tapered, Side(grid))


def _interpolation(axis: RealAxis, points: int, planner: Planner) -> Pass:
    each = axis.signals // planner.batch
    length = math.gcd(planner.knobs.signals_per_line, axis.signals)
    if length > each * (planner.batch // 2 + 1):  # the size class's least batch must fill a line
        length //= 2
    grid, across = Side(scratch(axis.signals, points)), AcrossSignals(each, length)
    source, target = (axis.spectrum, grid) if axis.inverse else (grid, axis.spectrum)
    src = replace(source, step=0).then(Interpolate(axis.length, points, axis.inverse), across)
    dst = replace(target, step=0).then(across)
    digits = (Digit(points if axis.inverse else axis.length // 2 + 1, 1, 1),)
    return Pass(length, axis.signals // length, axis.inner, src, dst, digits, transforms=False)
