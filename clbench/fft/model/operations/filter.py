"""The product with a filter's spectrum on the device, between a transform and its inverse."""

import math
from dataclasses import dataclass

from clbench.fft.model.operations.operation import Arithmetic, ButterflySite, GivenFactors
from clbench.fft.model.operations.stored import Axis, digits_of


@dataclass(frozen=True)
class Filter(Arithmetic):
    """The axes are the spectrum's, before and after the transformed one. A stride of 0 shares it.

    Point p of a line with frequency f is at f + p x `frequencies` along the transformed one.
    """

    signals: tuple[Axis, ...]
    inner: tuple[Axis, ...]
    conjugated: bool
    frequencies: int = 1

    def factors(self, radix: int, count: int) -> GivenFactors:
        inner = math.prod(axis.length for axis in self.inner if axis.stride)
        # A tile's lines past the end must not look for filters that are not there.
        last = f"IN_BATCH({math.prod(axis.length for axis in self.signals)}) - 1"
        number = _index(f"least({{line}}.signal, {last})", self.signals)
        row = f"{{line}}.frequency * {inner} + {_index('{line}.inner', self.inner)}"
        rows = self.frequencies * inner
        varies = rows > 1 or any(axis.stride for axis in self.signals)
        return GivenFactors(rows, radix * count, number, row, varies)

    def code(self, site: ButterflySite) -> str:
        factor = f"conjugate({site.own_factor})" if self.conjugated else site.own_factor
        return f"FOR(k, {site.radix}) z[k] = times(z[k], {factor});"


def _index(number: str, axes: tuple[Axis, ...]) -> str:
    terms = [f"({digit}) * {axis.stride}" for digit, axis in digits_of(number, axes) if axis.stride]
    return f"(count)({' + '.join(terms) or 0})"
