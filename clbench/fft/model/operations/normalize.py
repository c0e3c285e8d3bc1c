"""Two real signals in one complex transform share its rounding errors.

So each is first divided by a power of two near its L2 norm, and multiplied by that again at the
end. `kernels/fft/common/norms.cl` has the arithmetic.
"""

from dataclasses import dataclass

from clbench.fft.model.operations.operation import Arithmetic, ButterflySite, LineOperation


@dataclass(frozen=True)
class Normalize(LineOperation):
    """Leaves the two divisors in `spare[0]`. Before a `Mirror`, the line has two half spectra."""

    @property
    def spares(self) -> int:
        return 1


@dataclass(frozen=True)
class Denormalize(Arithmetic):
    def code(self, site: ButterflySite) -> str:
        return f"FOR(k, {site.radix}) z[k] = POINT(z[k].x * spare[0].x, z[k].y * spare[0].y);"
