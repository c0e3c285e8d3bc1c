"""A real sequence of 2n samples as n points: point k is (x[k] - i x[k + n]) exp(-pi i k / 2n).

The cyclic convolution of such points is the negacyclic one of the samples, in which what wraps
round changes its sign. Where nothing that is kept has wrapped, that is as good as any. Crandall
calls it the right-angle convolution. Unlike a real transform, it has no spectrum to unpack.
"""

from dataclasses import dataclass

from clbench.fft.model.operations.operation import Access, AccessSite
from clbench.fft.model.operations.twiddle import root_at


@dataclass(frozen=True)
class Fold(Access):
    n: int

    def load(self, site: AccessSite) -> str:
        halves = f"POINT(LOAD_SAMPLE(signal, at), -LOAD_SAMPLE(signal, at + {self.n}))"
        return f"return times({halves}, {self._twist(site)});"

    def store(self, site: AccessSite) -> str:
        return f"""\
z = times(z, conjugate({self._twist(site)}));
STORE_SAMPLE(signal, at, z.x);
STORE_SAMPLE(signal, at + {self.n}, -z.y);"""

    def _twist(self, site: AccessSite) -> str:
        return root_at(site, self.n, range(0, 2 * self.n, 2))
