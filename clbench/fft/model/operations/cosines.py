"""Between the samples of a cosine transform of length n, and a Fourier transform V.

`solvers/_trigonometric.py` has the formulas. Here w = exp(-pi i / 2n).
"""

from dataclasses import dataclass

from clbench.fft.model.operations.operation import Access, AccessSite
from clbench.fft.model.operations.samples import Sampling, load_down, store_down

_ONE_TABLE = 2**14  # entries; a longer table would be as slow to read as the signal
_MOST_LANES = 16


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


@dataclass(frozen=True)
class OnePart(Access):
    """Type 1: y[k - delay] is a part of V[k]."""

    part: str
    delay: int
    mirrors = True

    def store(self, site: AccessSite) -> str:
        return f"STORE_SAMPLE(signal, at - {self.delay}, {self.part});"


@dataclass(frozen=True)
class TurnedParts(Access):
    """Type 2: y[k] - i y[n - k] = w^k V[k]."""

    n: int
    mirrors = True

    def store(self, site: AccessSite) -> str:
        n = self.n
        return f"""\
z = times(z, {root_at(site, n, range(0, n + 1, 2))});
{store_down(site, f"{n} - at", "-z.y")}
STORE_SAMPLE(signal, at, z.x);"""


@dataclass(frozen=True)
class TurnedMirror(Sampling):
    """Type 3: sample k is the real part of (x[k] + i x[n - k]) w^(k + n/2)."""

    n: int
    rereads = True

    def load(self, site: AccessSite) -> str:
        n = self.n
        return f"""\
const point turn = {root_at(site, n, range(n, 3 * n, 2))};
return LOAD_SAMPLE(signal, at) * turn.x - {load_down(site, f"{n} - at")} * turn.y;"""


@dataclass(frozen=True)
class Hartley(Access):
    """Type 3: y[2k - 1] and y[2k] are the sum and the difference of the parts of V[k]."""

    mirrors = True

    def store(self, site: AccessSite) -> str:
        low, high = ("zipped_low(z)", "zipped_high(z)") if site.span else ("z.x", "z.y")
        return f"""\
z = POINT(z.x + z.y, z.x - z.y);
STORE_SAMPLE(signal, 2 * at - 1, {low});
STORE_SAMPLE(signal, 2 * at + SPAN, {high});"""


@dataclass(frozen=True)
class HalfShifted(Access):
    """Type 4: point k is w^2k times sample k, and y[k] is the real part of w^(k + 1/2) V[k]."""

    n: int

    def load(self, site: AccessSite) -> str:
        turn = root_at(site, self.n, range(0, 4 * self.n, 4))
        return f"return scaled(LOAD_SAMPLE(signal, at), {turn});"

    def store(self, site: AccessSite) -> str:
        turn = root_at(site, self.n, range(1, 2 * self.n, 2))
        return f"STORE_SAMPLE(signal, at, times(z, {turn}).x);"
