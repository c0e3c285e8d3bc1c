"""A long real signal of a length N that is not smooth, from one transform of a length K just above.

Bluestein's chirp makes a real signal complex, and so gains little from it. Here the signal is
centred, padded to K and shifted in frequency, so that the transform samples its spectrum at
(m + 1/4) / K. The conjugates are then the samples at (m - 1/4) / K, and together they are a grid
twice as fine as the signal needs. The frequencies k / N are interpolated from it with a short
window, after Dutt and Rokhlin, and a taper on the signal undoes the window's droop beforehand. The
window's error is below that of rounding. The inverse is the same passes run backwards.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import NDArray

from clbench.base.integers import ceil_div
from clbench.fft.model.operations.operation import Access, AccessSite
from clbench.fft.model.passes import Digit, Pass, RealAxis, Side
from clbench.fft.model.tables import TAU, Tables, precise_roots
from clbench.fft.planning.factors import has_butterflies, paddings
from clbench.fft.planning.planner import Offers, Planner
from clbench.fft.planning.solvers.splits import PADDINGS_TRIED, cheapest_first, scratch

_STRETCH = 16  # K is at most one part in this many above N, where a smooth length allows
_NODES = 32  # of the fit of a weight, well above the degree that it needs
_TOLERANCES = {"single": 1e-8, "double": 2e-17}  # of that fit


def by_gridding(axis: RealAxis, passes: int, planner: Planner) -> Offers:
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
    src = replace(source, stride=0).then(Interpolate(axis.length, points, axis.inverse), across)
    dst = replace(target, stride=0).then(across)
    digits = (Digit(points if axis.inverse else axis.length // 2 + 1, 1, 1),)
    return Pass(length, axis.signals // length, axis.inner, src, dst, digits, transforms=False)


class Window:
    """Kaiser and Bessel's, of the distance in points of the grid. Its spectrum ends before aliases.

    Both are written so that no large exponent is rounded.
    """

    def __init__(self, samples: int, points: int, precision: str) -> None:
        # The tails are exp(-beta). A steep taper would magnify the rounding errors of the samples
        # at its ends. Taking some of its two neighbours off each point of the grid flattens it.
        self._beta, self._sharpening = {"single": (20, 0), "double": (40, 2)}[precision]
        self._band = 2 - np.longdouble(samples) / (2 * points)
        self._gain = float(np.sqrt(float(TAU) * self._beta))  # so that a signal keeps its range
        self.reach = self._beta / (TAU * self._band) + bool(self._sharpening) / 2

    def __call__(self, x: NDArray[Any]) -> Any:
        a = self._sharpening
        return (1 + 2 * a) * self._plain(x) - a * (self._plain(x - 0.5) + self._plain(x + 0.5))

    def spectrum(self, frequency: NDArray[Any]) -> Any:
        from scipy.special import i0e  # slow to import, and only these lengths need it

        real = frequency.dtype.type
        root, excess = self._root(self._beta * frequency / real(self._band))
        lift = 1 + 4 * self._sharpening * np.sin(real(TAU / 4) * frequency) ** 2
        return i0e(root.astype(float)) * np.exp(excess) * lift * self._gain

    def _plain(self, x: NDArray[Any]) -> Any:
        root, excess = self._root(TAU * self._band * x + 0j)
        return (np.exp(excess) * -np.expm1(-2 * root) / root).real * self._band / 2 * self._gain

    def _root(self, a: NDArray[Any]) -> tuple[Any, Any]:
        """sqrt(beta^2 - a^2), and that less beta."""
        root = np.sqrt(self._beta**2 - a * a)
        return root, -a * a / (root + self._beta)


@dataclass(frozen=True)
class Taper(Access):
    """From real samples to a grid: centre them, undo the window's droop, and shift by 1/4.

    The signal is centred on position 0, so its padding lies between its halves.
    """

    samples: int
    points: int

    def load(self, site: AccessSite) -> str:
        sample, factor = f"LOAD_SAMPLE(signal, {self._sample})", self._factor(site.tables)
        return f"return {self._is_padding('at')} ? ZERO : scaled({sample}, {factor});"

    def store(self, site: AccessSite) -> str:
        value = f"times(z, {self._factor(site.tables)}).x"
        return f"if (!{self._is_padding('at')}) STORE_SAMPLE(signal, {self._sample}, {value});"

    def is_uniform(self, site: AccessSite) -> str:
        clear = f"at + SPAN < {self._half} || at >= {self.points - self.samples // 2}"
        return f"{clear} || ({self._is_padding('at')} && {self._is_padding('at + SPAN')})"

    def planes(self, layout: str) -> int:
        return 2

    @property
    def _half(self) -> int:
        return (self.samples + 1) // 2

    @property
    def _sample(self) -> str:
        return f"at < {self._half} ? at : at - {self.points - self.samples}"

    def _is_padding(self, at: str) -> str:
        return f"((ucount)({at} - {self._half}) < {self.points - self.samples})"

    def _factor(self, tables: Tables) -> str:
        n, k = self.samples, self.points

        def values() -> Any:
            times = np.arange(n // 2 + 1)
            half = precise_roots(times, 4 * k, tables.wider)
            half /= Window(n, k, tables.precision).spectrum(times.astype(tables.wider) / k)
            return np.r_[half[: self._half], np.zeros(k - n), half[:0:-1].conj()]

        return f"ENTRY({tables.place(self, k, values)}, from, ahead)"


@dataclass(frozen=True)
class AcrossSignals(Access):
    """A line's points are one position of neighbouring signals, so they can share its weights.

    The last line moves back to fit. That keeps the distances between its points constant.
    """

    signals: int  # for each one of the batch
    length: int

    def load(self, site: AccessSite) -> str:
        return f"return LOAD({self._signal}, from, ahead);"

    def store(self, site: AccessSite) -> str:
        return f"if ({self._signal} >= signal)\n    STORE({self._signal}, from, ahead, z);"

    @property
    def _signal(self) -> str:
        return f"least(signal, batch * {self.signals} - {self.length}) + nth + more"


@dataclass(frozen=True)
class Interpolate(Access):
    """An output lies t past the input `near`, with |t| <= 1/2. Its weights are polynomials in t.

    Each weight has a twin for -t. Forward, that is on the conjugate grid at the far end. For an
    inverse it is across `near`, and the upper half of the grid is the reflection of the lower.
    """

    samples: int
    points: int  # of the grid
    inverse: bool
    mirrors = True

    def load(self, site: AccessSite) -> str:
        n, k, sign = self.samples, self.points, -1 if self.inverse else 1
        # Outputs and inputs are almost equally far apart: they drift by slope / unit each.
        slope, unit = (4 * (k - n), 4 * k) if self.inverse else (2 * (k - n), 2 * n)
        start = f"(reflected ? {2 * k + n} : {2 * k - n})" if self.inverse else n
        exact, signed = ("uint", "int") if 4 * k * (k - n + 2) < 2**32 else ("ulong", "long")
        lines = [
            f"const bool reflected = {f'at > {k // 2}' if self.inverse else 'false'};",
            f"const count output = reflected ? {k} - SPAN - at : at;",
            f"const {exact} past = ({exact})output * {slope} + {start};",
            f"const count near = output + {sign} * (count)(past / {unit});",
            f"const part drift = (real)(({signed})(past % {unit}) - {unit // 2})"
            f" * R({1 / unit:.17e}) + lane_numbers(SPAN) * R({slope / unit:.17e});",
            "const mask jumped = SPAN ? drift > R(0.5) : 0; // these lanes are one input further",
            f"const part t = {sign} * (jumped ? drift - 1 : drift), square = t * t;",
            "point up = ZERO, down = ZERO, z;\npart even, odd;\ncount k, i;",
        ]
        for offset, powers in self._weights(site.tables.precision):
            twin = f"near - {offset}" if self.inverse else f"{offset} - near - SPAN"
            lines += [
                f"even = {_horner(powers[::2])}, odd = {_horner(powers[1::2])};",
                f"k = near + {offset}, {self._input(site, twin=False)};",
                "up = plus(up, scaled(even + t * odd, z));",
                f"k = {twin}, {self._input(site, twin=True)};",
                "down = plus(down, scaled(even - t * odd, z));",
            ]
        if self.inverse:  # conjugated, as an inverse transform takes it
            result = "reflected ? reversed(plus(up, down), SPAN) : conjugate(plus(up, down))"
        else:
            result = "plus(up, conjugate(down))"
        return "\n".join([*lines, f"return {result};"])

    def is_uniform(self, site: AccessSite) -> str:
        """Lanes may jump once, and their inputs must stay clear of the ends."""
        n, k = self.samples, self.points
        if (k - n) * site.span >= n:
            return "false"
        reach = max(abs(offset) for offset, _ in self._weights(site.tables.precision))
        margin = ceil_div((reach + 4) * k, n)
        spans = [(0, k // 2), (k // 2, k)] if self.inverse else [(0, k)]
        return " || ".join(f"(at > {a + margin} && at + SPAN < {b - margin})" for a, b in spans)

    def _input(self, site: AccessSite, twin: bool) -> str:
        """Sets z to input k. The grid is periodic, and the spectrum Hermitian."""
        n, far = self.samples, twin and not self.inverse
        if site.span:
            here, further = (
                f"reversed(LOAD(signal, k + {self.points * far}, {ahead}), {site.span * far})"
                for ahead in (0, -1 if twin or self.inverse else 1)
            )
            return f"z = either(jumped, {further}, {here})"
        if self.inverse:
            load = f"i = k < 0 ? -k : least(k, {n} - k), z = LOAD(signal, i, 0)"
            return f"{load}, z.y = i == 0 || i == {n} - i ? (part)(0) : i == k ? z.y : -z.y"
        return f"z = LOAD(signal, k < 0 ? k + {self.points} : k, 0)"

    def _weights(self, precision: str) -> Iterator[tuple[int, NDArray[Any]]]:
        """Each input's offset from `near` and its weight's coefficients, the lightest first."""
        window = Window(self.samples, self.points, precision)
        ratio = np.longdouble(self.points) / self.samples
        spacing, shift = (ratio, 0) if self.inverse else (np.longdouble(1), 0.25)
        reach = float(window.reach / spacing) + 0.5
        offsets = range(0 if self.inverse else -int(reach + shift), int(reach - shift) + 1)
        # Angles are reduced as whole numbers, since long double may be no wider than double.
        orders = np.arange(_NODES)
        cosines = precise_roots(np.outer(orders, 2 * orders + 1), 4 * _NODES, np.longdouble).real
        for j in sorted(offsets, key=lambda j: -abs(j + shift)):
            series = cosines @ window((cosines[1] / 2 - j - shift) * spacing) * 2 / _NODES
            series[0] /= 2
            series[abs(series) < _TOLERANCES[precision]] = 0
            powers = chebyshev.cheb2poly(series)
            # The inverse keeps a real part, which is half the sum. Its middle is its own twin.
            yield j, powers * 2.0 ** np.arange(powers.size) * (2 if self.inverse and j else 1)


def _horner(coefficients: NDArray[Any]) -> str:
    terms = [f"R({float(c):.17e})" for c in np.trim_zeros(coefficients, "b")[::-1]] or ["0"]
    return reduce(lambda inner, term: f"({inner} * square + {term})", terms)
