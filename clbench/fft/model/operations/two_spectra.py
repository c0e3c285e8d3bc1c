"""Between the half spectra A and B of two real sequences a and b, and the transform Z of a + i b.

Z[k] = A[k] + i B[k], and Z[-k] = A*[k] + i B*[k].
"""

from dataclasses import dataclass

from clbench.fft.model.operations.operation import Mirror
from clbench.fft.model.tables import Tables


@dataclass(frozen=True)
class TwoSpectra(Mirror):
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
