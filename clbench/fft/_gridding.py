"""A long real signal of a length N that is not smooth, from one transform of a length K just above.

Bluestein's chirp makes a real signal complex, and so gains little from it. Here the signal is
centred, padded to K and shifted in frequency, so that the transform samples its spectrum at
(m + 1/4) / K. The conjugates are then the samples at (m - 1/4) / K, and together they are a grid
twice as fine as the signal needs. The frequencies k / N are interpolated from it with a short
window, after Dutt and Rokhlin, and a taper on the signal undoes the window's droop beforehand. The
window's error is below that of rounding. The inverse is the same passes run backwards.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import NDArray

from clbench._integers import ceil_div
from clbench.fft import _cooley_tukey, _real
from clbench.fft._passes import Digit, Pass, Port
from clbench.fft._tables import TAU, Tables, precise_roots

STRETCH = 16  # K is at most one part in this many above N, where a smooth length allows
_NODES = 32  # of the fit of a tap, well above the degree that it needs


@dataclass(frozen=True)
class _Design:
    beta: int  # of Kaiser and Bessel's window, whose tails are exp(-beta)
    # A steep taper would magnify the rounding errors of the samples at its ends. Taking this much
    # of its two neighbours off each point of the grid flattens it.
    sharpening: int
    tolerance: float  # of a tap's polynomial


_DESIGNS = {"single": _Design(20, 0, 1e-8), "double": _Design(40, 2, 2e-17)}


@dataclass(frozen=True)
class Tap:
    """The weight of a neighbour, as a polynomial in the distance t to the nearest point."""

    offset: int
    even: tuple[float, ...]  # coefficients in t^2, highest first
    odd: tuple[float, ...]  # the same, of the part that is t times as much


def split(whole: Pass, lengths: tuple[int, ...], grid: Port, siblings: int) -> list[Pass]:
    """The passes that do `whole` through a `grid` of as many points as `lengths` multiply to."""
    n, samples, spectrum = _real.unpacked(whole)
    samples = replace(samples, form="tapered_samples", length=grid.length, gridded=n)
    grid = replace(grid, signals=samples.signals)
    transform = Pass(grid.length, grid.signals, whole.inner, samples, grid)
    passes = _cooley_tukey.split(transform, lengths, grid)
    if whole.dst.is_spectrum:
        source = replace(grid, form="from_grid", length=spectrum.length, gridded=n)
        return [*passes, _resampling(source, spectrum, whole.inner, siblings)]
    source = replace(spectrum, form="onto_grid", length=grid.length, gridded=n)
    return [_resampling(source, grid, whole.inner, siblings), *_cooley_tukey.backwards(passes)]


def _resampling(src: Port, dst: Port, inner: int, siblings: int) -> Pass:
    siblings = min(siblings, dst.signals)
    outer = ceil_div(dst.signals, siblings)
    return Pass(1, outer, inner, src, dst, (Digit(dst.length, 1, 1),), siblings=siblings)


def taper(port: Port, tables: Tables) -> int:
    """The table of what each position of the padded signal is multiplied by."""
    n, k = port.gridded, port.length

    def values() -> Any:
        times = np.arange(n // 2 + 1)
        half = precise_roots(times, 4 * k, tables.wider)
        half /= _Window(n, k, tables.precision).spectrum(times.astype(tables.wider) / k)
        return np.r_[half[: (n + 1) // 2], np.zeros(k - n), half[:0:-1].conj()]

    return tables.place(("taper", n, k), k, values)


def taps(port: Port, precision: str) -> list[Tap]:
    """The lightest first. Each stands for two, as its twin across the nearest point takes -t."""
    n, inverse = port.gridded, port.form == "onto_grid"
    k = port.length if inverse else port.rows
    window = _Window(n, k, precision)
    spacing, shift = (np.longdouble(k) / n, 0) if inverse else (np.longdouble(1), 0.25)
    reach = float(window.reach / spacing) + 0.5
    offsets = range(0 if inverse else -int(reach + shift), int(reach - shift) + 1)
    angles = (np.arange(_NODES) + 0.5) * TAU / (2 * _NODES)
    cosines = np.cos(np.outer(np.arange(_NODES), angles))
    found = []
    for j in sorted(offsets, key=lambda j: -abs(j + shift)):
        series = cosines @ window((cosines[1] / 2 - j - shift) * spacing) * 2 / _NODES
        series[0] /= 2
        series[abs(series) < window.design.tolerance] = 0
        powers = chebyshev.cheb2poly(series)
        # The inverse keeps a real part, which is half the sum. Its middle tap is its own twin.
        powers *= 2.0 ** np.arange(powers.size) * (2 if inverse and j else 1)
        even, odd = (
            tuple(map(float, np.trim_zeros(powers[i::2][::-1], "f"))) or (0.0,) for i in (0, 1)
        )
        found.append(Tap(j, even, odd))
    return found


class _Window:
    """A function of the distance in points of the transform, whose spectrum ends short of aliases.

    Both are written so that no large exponent is rounded.
    """

    def __init__(self, n: int, k: int, precision: str) -> None:
        self.design = _DESIGNS[precision]
        self.band = 2 - np.longdouble(n) / (2 * k)
        self.reach = self.design.beta / (TAU * self.band) + bool(self.design.sharpening) / 2

    def __call__(self, x: NDArray[Any]) -> Any:
        a = self.design.sharpening
        return (1 + 2 * a) * self._plain(x) - a * (self._plain(x - 0.5) + self._plain(x + 0.5))

    def spectrum(self, frequency: NDArray[Any]) -> Any:
        from scipy.special import i0e  # slow to import, and only these lengths need it

        root, excess = self._root(self.design.beta * frequency / frequency.dtype.type(self.band))
        lift = (
            1 + 4 * self.design.sharpening * np.sin(frequency.dtype.type(TAU / 4) * frequency) ** 2
        )
        return i0e(root.astype(float)) * np.exp(excess) * lift * self._gain

    def _plain(self, x: NDArray[Any]) -> Any:
        root, excess = self._root(TAU * self.band * x + 0j)
        return (np.exp(excess) * -np.expm1(-2 * root) / root).real * self.band / 2 * self._gain

    def _root(self, a: NDArray[Any]) -> tuple[Any, Any]:
        """sqrt(beta^2 - a^2), and that less beta."""
        root = np.sqrt(self.design.beta**2 - a * a)
        return root, -a * a / (root + self.design.beta)

    @property
    def _gain(self) -> float:
        """Brings the spectrum near 1, so that a signal keeps its range."""
        return float(np.sqrt(float(TAU) * self.design.beta))
