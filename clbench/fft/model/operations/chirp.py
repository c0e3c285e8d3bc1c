"""Bluestein's chirp: position k is multiplied by exp(-pi i k^2 / n), or by 0 from n on."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.base.integers import ceil_div
from clbench.fft.model.operations.operation import Arithmetic, ButterflySite, Factors
from clbench.fft.model.tables import precise_roots


def chirp(n: int, padded: int, real: type[Any]) -> NDArray[Any]:
    k = np.arange(n, dtype=np.int64)
    return np.pad(precise_roots(k * k, 2 * n, real), (0, padded - n))


@dataclass(frozen=True)
class Chirp(Arithmetic):
    n: int
    lines: int  # that take turns along the padded axis

    def factors(self, radix: int, count: int) -> Factors:
        length = radix * count

        def values(real: type[Any]) -> NDArray[Any]:
            return chirp(self.n, length * self.lines, real).reshape(length, -1).T

        return Factors((self, length), self.lines, length, "position", values)

    def code(self, site: ButterflySite) -> str:
        # Half the points are padding. A constant zero lets the compiler prune the butterfly.
        live = ceil_div(self.n, site.count * self.lines)
        return f"FOR(k, {site.radix}) z[k] = k < {live} ? times(z[k], {site.own_factor}) : ZERO;"
