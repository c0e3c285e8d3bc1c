"""Interpolation from a grid to the spectrum, or the other way: see `solvers/_gridding.py`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import NDArray

from clbench.base.integers import ceil_div
from clbench.fft.model.operations.operation import Access, AccessSite
from clbench.fft.model.operations.taper import Window
from clbench.fft.model.tables import precise_roots

_NODES = 32  # of the fit of a weight, well above the degree that it needs
_TOLERANCES = {"single": 1e-8, "double": 2e-17}  # of that fit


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
        # Outputs and inputs are almost equally far apart: they drift by slope / unit a step.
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
