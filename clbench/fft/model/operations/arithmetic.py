"""Simple arithmetic on points, which several solvers use."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from clbench.fft.model.operations.operation import (
    Access,
    AccessSite,
    Arithmetic,
    ButterflySite,
    Factors,
    Map,
)


@dataclass(frozen=True)
class Scale(Map):
    """Multiplication by a real constant."""

    factor: float

    def of(self, z: str) -> str:
        return f"scaled(R({self.factor:.17e}), {z})"


def scaling(factor: float) -> tuple[Scale, ...]:
    return () if factor == 1 else (Scale(factor),)


@dataclass(frozen=True)
class Conjugate(Map):
    """An inverse transform is a forward one between two conjugations."""

    def of(self, z: str) -> str:
        return f"conjugate({z})"


@dataclass(frozen=True)
class Conjugated(Access):
    """The same, on the memory's side of other accesses."""

    def load(self, site: AccessSite) -> str:
        return "return conjugate(LOAD(signal, from, ahead));"

    def store(self, site: AccessSite) -> str:
        return "STORE(signal, from, ahead, conjugate(z));"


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
