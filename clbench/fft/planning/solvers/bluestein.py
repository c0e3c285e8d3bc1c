"""Any length as a convolution of a smooth length, after Bluestein.

With the chirp c[k] = exp(-pi i k^2 / n), the DFT of x is c times the convolution of c x with
conj(c).
"""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.base.integers import ceil_div
from clbench.fft.model.operations.arithmetic import Conjugate, Multiply
from clbench.fft.model.operations.operation import (
    Access,
    AccessSite,
    Arithmetic,
    ButterflySite,
    Factors,
    LineOperation,
)
from clbench.fft.model.passes import Pass
from clbench.fft.model.tables import precise_roots, precise_spectrum
from clbench.fft.planning.factors import has_butterflies, paddings
from clbench.fft.planning.planner import Offers, Planner
from clbench.fft.planning.solvers.convolved_axis import there_and_back
from clbench.fft.planning.solvers.splits import PADDINGS_TRIED, cheapest_first, splits


def by_bluestein(whole: Pass, passes: int, planner: Planner) -> Offers:
    if has_butterflies(whole.length) or passes % 2 == 0 or (passes > 1 and not whole.can_split):
        return
    least = 2 * whole.length - 2  # the chirp is even, so its two ends may share a place
    # A factor of 2 for every three bits keeps runs aligned, and leaves few to choose from.
    *others, power_of_two = paddings(least, 1 << least.bit_length() // 3)
    for total in [power_of_two, *cheapest_first(others)[: PADDINGS_TRIED - 1]]:
        yield from splits(total, passes // 2 + 1, partial(_convolution, whole), planner)


def _convolution(whole: Pass, lengths: tuple[int, ...]) -> list[Pass]:
    n, total = whole.length, math.prod(lengths)
    response = Multiply(("bluestein", n, total), partial(_response, n, total), total // lengths[-1])
    found, lines = there_and_back(whole, lengths, response), total // lengths[0]
    src, dst = (
        replace(side, stride=lines).then(PadAxis(n)) if lines > 1 else side.then(PadLine(n))
        for side in (whole.src, whole.dst)
    )
    found[0] = replace(found[0], src=src.then(Chirp(n, lines)))
    found[-1] = replace(found[-1], dst=dst.then(Chirp(n, lines), Conjugate()))
    return found


def _response(n: int, total: int, real: type[Any]) -> Any:
    """The spectrum of the conjugate chirp, with the scaling of the way back."""
    taps = chirp(n, total, real).conj()
    taps[:-n:-1] = taps[1:n].copy()
    return precise_spectrum(taps)


def chirp(n: int, padded: int, real: type[Any]) -> NDArray[Any]:
    k = np.arange(n, dtype=np.int64)
    return np.pad(precise_roots(k * k, 2 * n, real), (0, padded - n))


@dataclass(frozen=True)
class Chirp(Arithmetic):
    """Position k is multiplied by c[k], or by 0 from n on."""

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


@dataclass(frozen=True)
class PadLine(LineOperation):
    """Zeros after the data, for a transform in one pass. Only the line's own points are moved."""


@dataclass(frozen=True)
class PadAxis(Access):
    """The same for a transform in several passes, whose lines each take a share of the padding."""

    length: int

    def load(self, site: AccessSite) -> str:
        return f"return at < {self.length} ? LOAD(signal, from, ahead) : ZERO;"

    def store(self, site: AccessSite) -> str:
        return f"if (at < {self.length}) STORE(signal, from, ahead, z);"

    def is_uniform(self, site: AccessSite) -> str:
        return f"at + SPAN < {self.length} || at >= {self.length}"
