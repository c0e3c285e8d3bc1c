"""A cosine or sine transform as a Fourier transform along each axis, with no pass of its own.

Type 1 is the spectrum of the even or odd extension. Type 2 is Makhoul's: that of the reordered
samples, turned. Type 3 is its transpose, with the inverse spectrum as a Hartley transform, so that
it too runs forward and stores runs of neighbours. Type 4 is type 2 half a frequency higher, which
makes it complex. A sine transform is a cosine one with one end reversed, and the other alternating.
"""

import math
from dataclasses import dataclass

from clbench.fft.model.kinds import KINDS
from clbench.fft.model.operations.arithmetic import scaling
from clbench.fft.model.operations.operation import Access, AccessSite
from clbench.fft.model.operations.twiddle import root_at
from clbench.fft.model.passes import Pass, RealAxis, Side
from clbench.fft.model.transforms import TrigonometricProblem
from clbench.fft.planning.planner import Offers, Planner
from clbench.fft.planning.solvers.arrays import rows_of, stored_samples

_ROOT_2 = math.sqrt(2)


def by_fourier(problem: TrigonometricProblem, passes: int, planner: Planner) -> Offers:
    source, gain, plans = "src", problem.gain, []
    for axis in sorted(problem.axes, reverse=True):
        target = "result" if axis == min(problem.axes) else "dst"
        x, y = (stored_samples(problem, buffer, axis) for buffer in (source, target))
        plans.append(planner.solve(_axis(problem, axis, x, y, gain)))
        source, gain = "dst", 1
    if all(plans):
        yield [pass_ for plan in plans for pass_ in plan]


def _axis(
    problem: TrigonometricProblem, axis: int, x: Side, y: Side, gain: float
) -> Pass | RealAxis:
    n, inner = problem.shape[axis], math.prod(problem.shape[axis + 1 :])
    sine, kind = KINDS[problem.transform].function == "dst", KINDS[problem.transform].type
    if sine and kind == 2:
        x, y = x.then(Alternating()), y.then(Reversed(n))
    elif sine and kind > 2:
        x, y = x.then(Reversed(n)), y.then(Alternating())
    if problem.orthogonal:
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
        return Pass(n, x.memory.signals, inner, x, y.then(HalfShifted(n)))
    return RealAxis(n, inner, False, x.then(*scaling(gain)), y, rows_of(problem, axis))


# Sequences that are made of another one's real samples, which has zeros all around it.


def load_down(site: AccessSite, position: str) -> str:
    """Samples from a position downwards, lane by lane."""
    found = f"LOAD_SAMPLE(signal, {position} - SPAN)"
    return f"backwards({found})" if site.span else found


def store_down(site: AccessSite, position: str, value: str) -> str:
    value = f"backwards({value})" if site.span else value
    return f"STORE_SAMPLE(signal, {position} - SPAN, {value});"


class Sampling(Access):
    mirrors = True

    @property
    def of_samples(self) -> bool:
        return True


@dataclass(frozen=True)
class Reversed(Sampling):
    length: int

    def load(self, site: AccessSite) -> str:
        return f"return {load_down(site, f'{self.length - 1} - at')};"

    def store(self, site: AccessSite) -> str:
        return store_down(site, f"{self.length - 1} - at", "z")


class Weighted(Sampling):
    def weight(self, site: AccessSite) -> str:
        raise NotImplementedError

    def load(self, site: AccessSite) -> str:
        return f"return LOAD_SAMPLE(signal, at) * ({self.weight(site)});"

    def store(self, site: AccessSite) -> str:
        return f"STORE_SAMPLE(signal, at, z * ({self.weight(site)}));"


@dataclass(frozen=True)
class Alternating(Weighted):
    """Odd samples change their sign."""

    def weight(self, site: AccessSite) -> str:
        signs = ", ".join(str((-1) ** lane) for lane in range(site.span + 1))
        return f"(part)({signs}) * (at & 1 ? R(-1.0) : R(1.0))"


@dataclass(frozen=True)
class OneWeight(Weighted):
    position: int
    factor: float

    def weight(self, site: AccessSite) -> str:
        here = f"lane_numbers(SPAN) == (real)({self.position} - at)"
        return f"{here} ? (part)(R({self.factor:.17e})) : (part)(1)"


@dataclass(frozen=True)
class Extended(Sampling):
    """The sum of the sequence, moved up by `delay`, and its mirror image about half the period."""

    period: int
    delay: int
    sign: str
    rereads = True

    def load(self, site: AccessSite) -> str:
        image = load_down(site, f"{self.period - self.delay} - at")
        return f"return LOAD_SAMPLE(signal, at - {self.delay}) {self.sign} {image};"


@dataclass(frozen=True)
class EvensThenOdds(Sampling):
    """Makhoul's order: the even samples upwards, and then the odd ones downwards."""

    length: int
    rereads = True

    def load(self, site: AccessSite) -> str:
        n = self.length
        if not site.span:
            return f"return LOAD_SAMPLE(signal, 2 * at < {n} ? 2 * at : {2 * n - 1} - 2 * at);"
        return f"""\
const count up = 2 * at, down = {2 * n - 1} - 2 * (at + SPAN);
part found = 0;
if (up < {n})
    found = every_second(LOAD_SAMPLE(signal, up), LOAD_SAMPLE(signal, up + SPAN));
if (down < {n})
    found += backwards(every_second(LOAD_SAMPLE(signal, down), LOAD_SAMPLE(signal, down + SPAN)));
return found;"""


# The rest lie between a cosine transform of length n, from x to y, and a Fourier transform V.
# Here w = exp(-pi i / 2n).


@dataclass(frozen=True)
class OnePart(Access):
    """Type 1: y[k - delay] is a part of V[k]."""

    part: str
    delay: int
    mirrors = True

    def store(self, site: AccessSite) -> str:
        return f"STORE_SAMPLE(signal, at - {self.delay}, {self.part});"


@dataclass(frozen=True)
class TurnedParts(Access):
    """Type 2: y[k] - i y[n - k] = w^k V[k]."""

    n: int
    mirrors = True

    def store(self, site: AccessSite) -> str:
        n = self.n
        return f"""\
z = times(z, {root_at(site, n, range(0, n + 1, 2))});
{store_down(site, f"{n} - at", "-z.y")}
STORE_SAMPLE(signal, at, z.x);"""


@dataclass(frozen=True)
class TurnedMirror(Sampling):
    """Type 3: sample k is the real part of (x[k] + i x[n - k]) w^(k + n/2)."""

    n: int
    rereads = True

    def load(self, site: AccessSite) -> str:
        n = self.n
        return f"""\
const point turn = {root_at(site, n, range(n, 3 * n, 2))};
return LOAD_SAMPLE(signal, at) * turn.x - {load_down(site, f"{n} - at")} * turn.y;"""


@dataclass(frozen=True)
class Hartley(Access):
    """Type 3: y[2k - 1] and y[2k] are the sum and the difference of the parts of V[k]."""

    mirrors = True

    def store(self, site: AccessSite) -> str:
        low, high = ("zipped_low(z)", "zipped_high(z)") if site.span else ("z.x", "z.y")
        return f"""\
z = POINT(z.x + z.y, z.x - z.y);
STORE_SAMPLE(signal, 2 * at - 1, {low});
STORE_SAMPLE(signal, 2 * at + SPAN, {high});"""


@dataclass(frozen=True)
class HalfShifted(Access):
    """Type 4: point k is w^2k times sample k, and y[k] is the real part of w^(k + 1/2) V[k]."""

    n: int

    def load(self, site: AccessSite) -> str:
        turn = root_at(site, self.n, range(0, 4 * self.n, 4))
        return f"return scaled(LOAD_SAMPLE(signal, at), {turn});"

    def store(self, site: AccessSite) -> str:
        turn = root_at(site, self.n, range(1, 2 * self.n, 2))
        return f"STORE_SAMPLE(signal, at, times(z, {turn}).x);"
