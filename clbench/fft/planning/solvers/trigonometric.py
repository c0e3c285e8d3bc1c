"""A cosine or sine transform as a Fourier transform along each axis, with no pass of its own.

Type 1 is the spectrum of the even or odd extension. Type 2 is Makhoul's: that of the reordered
samples, turned. Type 3 is its transpose, with the inverse spectrum as a Hartley transform, so that
it too runs forward and stores runs of neighbours. Type 4 is type 2 half a frequency higher, which
makes it complex. A sine transform is a cosine one with one end reversed, and the other alternating.
"""

import math

from clbench.fft.model.kinds import TRIGONOMETRIC
from clbench.fft.model.operations.cosines import (
    HalfShifted,
    Hartley,
    OnePart,
    TurnedMirror,
    TurnedParts,
)
from clbench.fft.model.operations.samples import (
    Alternating,
    EvensThenOdds,
    Extended,
    OneWeight,
    Reversed,
)
from clbench.fft.model.operations.scale import scaling
from clbench.fft.model.passes import Pass, RealAxis, Side
from clbench.fft.model.problem import Problem
from clbench.fft.planning.planner import Offers, Planner
from clbench.fft.planning.solvers.arrays import rows_of, stored_samples

_ROOT_2 = math.sqrt(2)


def trigonometric(problem: Problem, passes: int, planner: Planner) -> Offers:
    if problem.transform not in TRIGONOMETRIC:
        return
    source, gain, plans = "src", problem._gain, []
    for axis in sorted(problem.axes, reverse=True):
        target = "result" if axis == min(problem.axes) else "dst"
        x, y = (stored_samples(problem, buffer, axis) for buffer in (source, target))
        plans.append(planner.solve(_axis(problem, axis, x, y, gain)))
        source, gain = "dst", 1
    if all(plans):
        yield [step for plan in plans for step in plan]


def _axis(problem: Problem, axis: int, x: Side, y: Side, gain: float) -> Pass | RealAxis:
    n, inner = problem.shape[axis], math.prod(problem.shape[axis + 1 :])
    sine, kind = problem.transform.startswith("dst"), int(problem.transform[-1])
    if sine and kind == 2:
        x, y = x.then(Alternating()), y.then(Reversed(n))
    elif sine and kind > 2:
        x, y = x.then(Reversed(n)), y.then(Alternating())
    if problem._ends.orthogonal:
        ends = {1: [] if sine else [0, n - 1], 4: []}.get(kind, [0])
        x = x.then(*(OneWeight(at, _ROOT_2) for at in ends if kind != 2))
        y = y.then(*(OneWeight(at, 1 / _ROOT_2) for at in ends if kind != 3))

    if kind == 1 and sine:
        n = 2 * (n + 1)
        x, y = x.then(Extended(n, 1, "-")), y.then(OnePart("-z.y", 1))
    elif kind == 1:
        n = 2 * (n - 1)  # the middle sample is its own image
        x, y = x.then(OneWeight(n // 2, 0.5), Extended(n, 0, "+")), y.then(OnePart("z.x", 0))
    elif kind == 2:
        x, y, gain = x.then(EvensThenOdds(n)), y.then(TurnedParts(n)), 2 * gain
    elif kind == 3:
        x, y, gain = x.then(TurnedMirror(n)), y.then(Hartley()), _ROOT_2 * gain
    else:
        x = x.then(Alternating(), EvensThenOdds(n), HalfShifted(n), *scaling(2 * gain))
        return Pass(n, x.view.signals, inner, x, y.then(HalfShifted(n)))
    return RealAxis(n, inner, False, x.then(*scaling(gain)), y, rows_of(problem, axis))
