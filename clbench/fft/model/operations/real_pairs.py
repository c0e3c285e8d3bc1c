"""Two real sequences as the parts of one complex one."""

from dataclasses import dataclass

from clbench.fft.model.operations.operation import (
    Access,
    AccessSite,
    Arithmetic,
    ButterflySite,
    Column,
    LineOperation,
    Mirror,
)
from clbench.fft.model.tables import Tables


@dataclass(frozen=True)
class PackSamples(Access):
    """Position k has samples `stride * k` and, `partner` further on, that of a second sequence.

    A line with no partner repeats its first sequence, and stores that last.
    """

    partner: int
    stride: int = 1

    def load(self, site: AccessSite) -> str:
        first, second = self._positions
        if site.span and self.partner == 1 and site.layout == "real":
            low, high = (f"LOAD_SAMPLE(signal, {first} + {more})" for more in (0, "LANES"))
            return f"return unzipped({low}, {high});"
        if site.span and self.planes(site.layout) == 1:
            return "return loadv_interleaved(SAMPLE(signal, at), 0, 0);"
        return f"return POINT(LOAD_SAMPLE(signal, {first}), LOAD_SAMPLE(signal, {second}));"

    def store(self, site: AccessSite) -> str:
        first, second = self._positions
        if site.span and self.partner == 1 and site.layout == "real":
            low = f"STORE_SAMPLE(signal, {first}, zipped_low(z));"
            return f"{low}\nSTORE_SAMPLE(signal, {first} + LANES, zipped_high(z));"
        if site.span and self.planes(site.layout) == 1:
            return "storev_interleaved(SAMPLE(signal, at), 0, 0, z);"
        return f"STORE_SAMPLE(signal, {second}, z.y);\nSTORE_SAMPLE(signal, {first}, z.x);"

    def is_uniform(self, site: AccessSite) -> str:
        return "last.paired" if self.partner == 1 else "true"

    def planes(self, layout: str) -> int:
        return 1 if self.partner == self.stride == 1 and layout in ("real", "interleaved") else 2

    def columns(self, points: int) -> list[Column]:
        return [(k, part) if k < points else None for part in "xy" for k in range(self.partner)]

    @property
    def _positions(self) -> tuple[str, str]:
        return f"{self.stride} * at", f"{self.stride} * at + line.paired * {self.partner}"


@dataclass(frozen=True)
class TwoSpectra(Mirror):
    """Between the half spectra A and B of real sequences a and b, and the transform Z of a + i b.

    Z[k] = A[k] + i B[k], and Z[-k] = A*[k] + i B*[k].
    """

    normalized: bool = False  # the store undoes the `Normalize` before the transform

    def load(self, tables: Tables) -> str:
        return """\
const point a = low, b = high;
low = POINT(a.x - b.y, a.y + b.x), high = POINT(a.x + b.y, b.x - a.y);"""

    def store(self, tables: Tables) -> str:
        return f"""\
const point gain = scaled(R(0.5), {"spare[0]" if self.normalized else "POINT(1, 1)"});
const point a = plus(low, conjugate(high)), b = POINT(low.y + high.y, high.x - low.x);
low = scaled(gain.x, a), high = scaled(gain.y, b);"""


@dataclass(frozen=True)
class Normalize(LineOperation):
    """Divides each sequence by a power of two near its norm, as they share rounding errors.

    The divisors stay in `spare[0]`. Before a `Mirror`, the line has two half spectra.
    `kernels/fft/common/norms.cl` has the arithmetic.
    """

    @property
    def spares(self) -> int:
        return 1


@dataclass(frozen=True)
class Denormalize(Arithmetic):
    def code(self, site: ButterflySite) -> str:
        return f"FOR(k, {site.radix}) z[k] = POINT(z[k].x * spare[0].x, z[k].y * spare[0].y);"
