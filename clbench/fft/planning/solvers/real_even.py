"""An even number of real samples as a complex transform of half as many points.

X is the half spectrum of 2n samples, and Z the transform of their n pairs. With w = exp(-pi i / n),
2 X[k] = (Z[k] + Z*[n - k]) - i w^k (Z[k] - Z*[n - k]). The same formula takes X* to Z*, so it
serves an inverse too. Each operation here is one way for k to meet n - k.
"""

from dataclasses import dataclass, replace

from clbench.fft.model.operations.arithmetic import Conjugate
from clbench.fft.model.operations.operation import Access, AccessSite, Mirror
from clbench.fft.model.operations.real_pairs import PackSamples
from clbench.fft.model.passes import Digit, Pass, RealAxis, Side
from clbench.fft.model.tables import Tables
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
    elif passes > 2 and spectrum.memory.buffer != "hold":
        packed = Side(scratch(axis.signals, n, "hold"))
        src, dst = (replace(s, stride=0).then(UnpackEvenSpectrum(n)) for s in (packed, spectrum))
        pairs = (Digit(n // 2 + 1, 1, 1),)
        if plan := planner.solve(axis.as_pass(n, samples, packed), passes - 1):
            yield [*plan, Pass(2, axis.signals, axis.inner, src, dst, pairs, transforms=False)]


def packed_samples(axis: RealAxis) -> Side:
    """Samples 2j and 2j + 1 as point j. Along the last axis, and in place, they lie so already."""
    side = axis.samples
    if side.memory.layout != "real":
        return side
    if axis.inner > 1 or side.has(Access):
        return side.then(PackSamples(1, stride=2))
    return replace(side, memory=replace(side.memory, layout="interleaved", rows=axis.length // 2))


def _mix(root: str, gain: float) -> str:
    return f"""\
const point even = plus(low, conjugate(high)), odd = times(minus(low, conjugate(high)), {root});
low = scaled(R({gain}), POINT(even.x + odd.y, even.y - odd.x));
high = scaled(R({gain}), POINT(even.x - odd.y, -even.y - odd.x));"""


@dataclass(frozen=True)
class EvenSpectrum(Mirror):
    """On the chip, where one pass holds the whole line."""

    def load(self, tables: Tables) -> str:
        return _mix(self._root(tables), 1.0)

    def store(self, tables: Tables) -> str:
        return _mix(self._root(tables), 0.5)

    def _root(self, tables: Tables) -> str:
        return f"table_entry(TABLE(real, {tables.roots(2 * self.points, range(self.pairs))}), pair)"


@dataclass(frozen=True)
class PackEvenSpectrum(Access):
    """As an inverse loads Z*. In an image of `height` rows, the mirror of row j is in row -j."""

    n: int
    height: int = 1
    mirrors = rereads = True

    def load(self, site: AccessSite) -> str:
        n, tables = self.n, site.tables
        if site.stride == 1:
            root = f"ENTRY({tables.roots(2 * n, range(n))}, from, ahead)"
        else:  # one table would be as long as the signal, and as slow to read
            coarse = tables.roots(2 * n, range(0, n, site.stride))
            fine = tables.roots(2 * n, range(site.stride))
            root = f"table_entry(TABLE(real, {coarse}) + 2 * nth, more)"
            root = f"times({root}, ENTRY({fine}, line.src, 0))"
        ends = ["POINT(low.x, 0)", "POINT(high.x, 0)"]
        if self.height > 1:
            ends[0] = "scaled(R(0.5), plus(low, LOAD(other, 0, 0)))"
            ends[1] = f"scaled(R(0.5), plus(high, reversed(LOAD(signal, {n} - SPAN, 0), SPAN)))"
        return f"""\
const count j = (ucount)signal % {self.height}, other = j ? signal + {self.height} - 2 * j : signal;
point low = conjugate(LOAD(signal, from, ahead));
point high = conjugate(reversed(LOAD(other, {n} - SPAN - from, -ahead), SPAN));
if (more == 0 && at == 0) {{ // of the two ends, only what a real signal can have counts
    low = either(lane_numbers(SPAN) == 0, {ends[0]}, low);
    high = either(lane_numbers(SPAN) == 0, {ends[1]}, high);
}}
{_mix(root, 1.0)}
return low;"""


@dataclass(frozen=True)
class UnpackEvenSpectrum(Access):
    """In a pass of its own after a long forward transform. Line k has X[k] and X[n - k]."""

    n: int
    mirrors = True

    def load(self, site: AccessSite) -> str:
        root = f"ENTRY({site.tables.roots(2 * self.n, range(self.n // 2 + 1))}, at, 0)"
        return f"""\
point low = LOAD(signal, at, 0);
point high = reversed(LOAD(signal, at ? {self.n} - SPAN - at : 0, 0), SPAN);
{_mix(root, 0.5)}
return nth + more ? reversed(high, SPAN) : low;"""

    def store(self, site: AccessSite) -> str:
        return f"STORE(signal, nth + more ? {self.n} - SPAN - at : at, 0, z);"

    def is_uniform(self, site: AccessSite) -> str:
        return "at > 0"
