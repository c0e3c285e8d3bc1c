"""Write a short forward DFT as straight-line code.

Coprime factors are joined by Good and Thomas's index map, which needs no twiddles, prime powers by
Cooley and Tukey's, and an odd prime pairs its inputs by symmetry, or if large goes by Rader's
algorithm. No product is computed alone: a value carries a pending constant until the next sum,
which then is one fused multiply-add.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.fft.model.tables import precise_roots, precise_spectrum
from clbench.fft.planning.factors import generator_powers, has_butterflies, prime_factors

_ONE = np.longdouble(1)
_ROUNDING = 1e-14  # constants this close are the same number, reached in two ways


@dataclass(frozen=True)
class Butterfly:
    """Statements over `z[0]` to `z[radix - 1]`, each one addition or multiply-add."""

    radix: int
    statements: tuple[str, ...]  # `t3 = t1 + t2`
    outputs: tuple[tuple[str, str], ...]  # the real and imaginary part of each
    order: tuple[int, ...]  # in which the outputs are finished


@dataclass(frozen=True)
class _Real:
    name: str
    pending: np.longdouble = _ONE

    def times(self, constant: np.longdouble | int) -> "_Real":
        return _Real(self.name, self.pending * constant)

    def text(self) -> str:
        sign = "-" if self.pending < 0 else ""
        if _is_unit(self.pending):
            return sign + self.name
        return f"{sign}R({np.format_float_positional(abs(self.pending), trim='0')}) * {self.name}"


_Complex = tuple[_Real, _Real]


def _is_unit(constant: np.longdouble) -> bool:
    return bool(abs(abs(constant) - 1) < _ROUNDING)


def _scaled(z: _Complex, constant: np.longdouble | int) -> _Complex:
    return z[0].times(constant), z[1].times(constant)


def _times_i(z: _Complex) -> _Complex:
    return z[1].times(-1), z[0]


def _terms(z: _Complex, factor: np.clongdouble) -> tuple[_Complex, _Complex]:
    """Their sum is the product."""
    return _scaled(z, factor.real), _scaled(_times_i(z), factor.imag)


def rader_response(p: int, real: type[Any] = np.longdouble) -> NDArray[Any]:
    """The spectrum of w^(g^-q), with the scaling of the way back: see `solvers/rader.py`."""
    taps = precise_roots(generator_powers(p)[-np.arange(p - 1)], p, real)
    return np.asarray(precise_spectrum(taps))


class _Writer:
    def __init__(self) -> None:
        self.statements: list[str] = []

    def _sum(self, a: _Real, b: _Real) -> _Real:
        if not _is_unit(a.pending) and (_is_unit(b.pending) or abs(b.pending) > abs(a.pending)):
            a, b = b, a
        name = f"t{len(self.statements)}"
        term = b.times(1 / a.pending).text()
        self.statements.append(f"{name} = {a.name} + {term}".replace("+ -", "- "))
        return _Real(name, a.pending)

    def add(self, a: _Complex, b: _Complex) -> _Complex:
        return self._sum(a[0], b[0]), self._sum(a[1], b[1])

    def add_and_subtract(self, a: _Complex, b: _Complex) -> tuple[_Complex, _Complex]:
        return self.add(a, b), self.add(a, _scaled(b, -1))

    def rotate(self, z: _Complex, exponent: int, n: int) -> _Complex:
        along, across = _terms(z, precise_roots(np.array(exponent), n))
        if 4 * exponent % n == 0:
            return across if 2 * exponent % n else along
        return self.add(along, across)

    def dft(self, z: Sequence[_Complex]) -> Sequence[_Complex]:
        n = len(z)
        if n <= 2:
            return z if n == 1 else self.add_and_subtract(*z)
        primes = prime_factors(n)
        if len(primes) == 1:
            return self._odd_prime(z) if has_butterflies(n) else self._rader(z)
        power = primes[0] ** primes.count(primes[0])
        return self._coprime(z, power) if power < n else self._prime_power(z, primes[0])

    def _coprime(self, z: Sequence[_Complex], a: int) -> Sequence[_Complex]:
        n, b = len(z), len(z) // a
        rows = [self.dft([z[(i * b + j * a) % n] for j in range(b)]) for i in range(a)]
        columns = [self.dft(column) for column in zip(*rows, strict=True)]
        return [columns[k % b][k % a] for k in range(n)]

    def _prime_power(self, z: Sequence[_Complex], prime: int) -> Sequence[_Complex]:
        n, m = len(z), len(z) // prime
        rows = [self.dft(z[i::prime]) for i in range(prime)]
        columns = [
            self.dft([self.rotate(row[k], i * k, n) for i, row in enumerate(rows)])
            for k in range(m)
        ]
        return [columns[k % m][k // m] for k in range(n)]

    def _odd_prime(self, z: Sequence[_Complex]) -> Sequence[_Complex]:
        n = len(z)
        half = range(1, n // 2 + 1)
        sums, differences = zip(*(self.add_and_subtract(z[j], z[-j]) for j in half), strict=True)
        result = [reduce(self.add, sums, z[0])] * n
        for k in half:
            roots = precise_roots(k * np.array(half), n)
            even = reduce(self.add, map(_scaled, sums, roots.real), z[0])
            odd = reduce(self.add, map(_scaled, differences, roots.imag))
            result[k], result[-k] = self.add_and_subtract(even, _times_i(odd))
        return result

    def _rader(self, z: Sequence[_Complex]) -> Sequence[_Complex]:
        powers, response = generator_powers(len(z)), rader_response(len(z))
        total, *others = self.dft([z[k] for k in powers])
        product = [self.add(z[0], _scaled(total, response[0].real))]
        for point, factor in zip(others, response[1:], strict=True):
            along, across = _terms(point, factor)
            if min(abs(factor.real), abs(factor.imag)) < _ROUNDING:
                product.append(along if abs(factor.real) > _ROUNDING else across)
            else:
                product.append(self.add(along, across))
        first, rest = self.add(z[0], total), self.dft(product)
        return [first, *(rest[q] for q in np.argsort(powers))]


@cache
def butterfly(radix: int) -> Butterfly:
    writer = _Writer()
    result = writer.dft([(_Real(f"x{k}"), _Real(f"y{k}")) for k in range(radix)])
    outputs = tuple((x.text(), y.text()) for x, y in result)
    order = sorted(range(radix), key=lambda k: int(result[k][0].name[1:]))
    return Butterfly(radix, tuple(writer.statements), outputs, tuple(order))


def operations_per_point(radix: int) -> float:
    return len(butterfly(radix).statements) / radix
