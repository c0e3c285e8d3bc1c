"""What Rader's algorithm does around its convolution, to a line that is an m x p matrix."""

from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.fft.model.operations.operation import Arithmetic, ButterflySite, Reorder
from clbench.fft.planning.factors import prime_factors


def generator_powers(p: int) -> NDArray[np.int64]:
    """g^q modulo p, for a g whose powers are all the numbers from 1 to p - 1."""
    g = next(g for g in count(2) if all(pow(g, (p - 1) // f, p) > 1 for f in prime_factors(p - 1)))
    return np.array([pow(g, q, p) for q in range(p - 1)])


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
