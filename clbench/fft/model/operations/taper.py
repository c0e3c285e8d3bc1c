"""The way from real samples to a grid: centre them, undo the window's droop, and shift by 1/4."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.fft.model.operations.operation import Access, AccessSite
from clbench.fft.model.tables import TAU, Tables, precise_roots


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
    """The signal is centred on position 0, so its padding lies between its halves."""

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
