"""The multiplication at the heart of a convolution."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from clbench.fft.model.operations.operation import Arithmetic, ButterflySite, Factors


@dataclass(frozen=True)
class Multiply(Arithmetic):
    """Point p of a line with frequency f is multiplied by `spectrum[f + p * frequencies]`."""

    key: Hashable  # equal keys mean equal spectra
    spectrum: Callable[[type[Any]], NDArray[Any]] = field(compare=False)
    frequencies: int = 1

    def factors(self, radix: int, count: int) -> Factors:
        def values(real: type[Any]) -> NDArray[Any]:
            return self.spectrum(real).reshape(-1, self.frequencies).T

        return Factors(self, self.frequencies, radix * count, "frequency", values)

    def code(self, site: ButterflySite) -> str:
        return f"FOR(k, {site.radix}) z[k] = times(z[k], {site.own_factor});"
