"""A prime factor p as a cyclic convolution of length p - 1, after Rader, all in one pass.

With a generator g of the numbers 1 to p - 1, X[g^-r] = x[0] + the sum over q of x[g^q] w^(g^(q-r)).
The rest of the length, m, is coprime to p. So by Good and Thomas's index map a line is an m x p
matrix, whose two-dimensional transform needs no twiddles. Its rows take the convolution.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.fft.model.operations.arithmetic import Multiply
from clbench.fft.model.operations.operation import Arithmetic, ButterflySite, Reorder
from clbench.fft.model.passes import Pass
from clbench.fft.planning.butterfly import rader_response
from clbench.fft.planning.factors import generator_powers, has_butterflies, prime_factors
from clbench.fft.planning.planner import Offers, Planner


def by_rader(whole: Pass, passes: int, planner: Planner) -> Offers:
    n = whole.length
    if passes > 1 or has_butterflies(n) or not (whole.src.is_pointwise and whole.dst.is_pointwise):
        return
    p = prime_factors(n)[-1]
    m = n // p
    if m <= planner.knobs.radix and has_butterflies(m * (p - 1)):
        src, dst = whole.src.then(RaderOrder(n, m, False)), whole.dst.then(RaderOrder(n, m, True))
        between = FirstColumn(m, p), Multiply(("rader", m, p), partial(_response, m, p))
        yield [replace(whole, length=n - m, height=m, src=src, dst=dst, between=between)]


def _response(m: int, p: int, real: type[Any]) -> NDArray[Any]:
    return np.repeat(rader_response(p, real), m)


@dataclass(frozen=True)
class RaderOrder(Reorder):
    """Columns go by powers of the generator, and column 0 waits in `spare`."""

    m: int
    of_result: bool

    def order(self) -> NDArray[Any]:
        n, m, p = self.points, self.m, self.points // self.m
        logarithms = np.r_[0, np.argsort(generator_powers(p))]
        k = np.arange(n)
        if self.of_result:  # the second transform is a forward one, which turns g^-r into g^r
            return k % m + np.where(k % p, m * logarithms[k % p], n)
        row, column = k * pow(p, -1, m) % m, k * pow(m, -1, p) % p  # k = row p + column m, modulo n
        return np.where(column, row * (p - 1) + logarithms[column], n - m + row)


@dataclass(frozen=True)
class FirstColumn(Arithmetic):
    """Transforms column 0, and adds it to each row's sum, which gives column 0 of the result.

    It is also added to the rest of the row, through frequency 0, whose response is -1 / (p - 1).
    """

    m: int
    p: int

    @property
    def spares(self) -> int:
        return 2 * self.m

    def code(self, site: ButterflySite) -> str:
        m = self.m
        roots = site.tables.roots(m, range(m), range(m))
        return f"""\
if (j < {m}) {{
    point x = spare[0];
    for (int row = 1; row < {m}; row++)
        x = plus(x, times(spare[row], table_entry(TABLE(real, {roots}), row * {m} + j)));
    spare[{m} + j] = plus(x, z[0]);
    z[0] = minus(z[0], scaled({self.p - 1}, x));
}}"""
