"""Cooley and Tukey's twiddles between passes: point p of a line is multiplied by w^(p f)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from clbench.fft.model.operations.operation import AccessSite, Arithmetic, ButterflySite, Factors
from clbench.fft.model.tables import precise_roots

_ONE_TABLE = 2**14  # entries; a longer table would be as slow to read as the signal
_MOST_LANES = 16


@dataclass(frozen=True)
class Twiddle(Arithmetic):
    """w is the root of order frequencies x length, and f is the line's frequency.

    A full table would be as large as the signal. So p = j + k count is split into four digits, two
    of j and two of k, and the table has a factor for each value of each.
    """

    frequencies: int  # the product of the earlier passes' lengths
    length: int

    def factors(self, radix: int, count: int) -> Factors:
        base, order = _base(count), self.frequencies * self.length
        powers = (*(k * count for k in stored_powers(radix)), *range(base), *range(0, count, base))

        def values(real: type[Any]) -> Any:
            return precise_roots(np.outer(np.arange(self.frequencies), powers), order, real)

        key = (self, radix, count)
        return Factors(key, self.frequencies, len(powers), "frequency", values, by_point=False)

    def code(self, site: ButterflySite) -> str:
        base, start = _base(site.count), len(stored_powers(site.radix))
        low = site.factor(f"(uint)j % {base}", str(start))
        high = site.factor(f"(uint)j / {base}", str(start + base))
        common = f"times({low}, {high})" if site.count > 1 else ""
        return times_powers(site.radix, lambda column: site.factor("0", str(column)), common)


def _base(count: int) -> int:
    return 1 << count.bit_length() // 2


def stored_powers(radix: int) -> tuple[int, ...]:
    """Powers of which all below the radix are products of two: those below a base, and its own."""
    base = radix if radix <= 5 else math.isqrt(radix)
    return (*range(1, base), *range(base, radix, base))


def times_powers(radix: int, entry: Callable[[int], str], common: str = "") -> str:
    """Statements that multiply z[k] by common x w^k. `entry(i)` is the i-th stored power of w."""
    stored, lines = stored_powers(radix), []
    row, start = ["common"] if common else [], 0
    for k in range(radix):
        if k in stored:
            lines.append(f"const point w{k} = {entry(stored.index(k))};")
        if k in stored and k >= math.isqrt(radix) and radix > 5:
            row, start = [f"times(common, w{k})" if common else f"w{k}"], k
        factors = row + [f"w{k - start}"] * (k > start)
        if factors:
            product = f"times({', '.join(factors)})" if len(factors) > 1 else factors[0]
            lines.append(f"z[{k}] = times(z[{k}], {product});")
    return "\n".join([f"const point common = {common};"] * bool(common) + lines)


def root_at(site: AccessSite, n: int, eighths: range) -> str:
    """exp(-2 pi i eighths[at] / 8n)"""
    tables, step = site.tables, eighths.step
    if len(eighths) <= _ONE_TABLE:
        return f"ENTRY({tables.roots(8 * n, eighths)}, at, 0)"
    base = 1 << len(eighths).bit_length() // 2
    coarse = tables.roots(8 * n, eighths[::base])
    fine = tables.roots(8 * n, range(0, step * (base + _MOST_LANES), step))
    high = f"table_entry(TABLE(real, {coarse}), (ucount)at / {base})"
    return f"times({high}, ENTRY({fine}, (ucount)at % {base}, 0))"
