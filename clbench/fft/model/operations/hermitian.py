"""The whole spectrum of n real samples, of which memory has the lower half: X[n - k] = X*[k]."""

from dataclasses import dataclass

from clbench.fft.model.operations.operation import Access, AccessSite


@dataclass(frozen=True)
class Hermitian(Access):
    """Lines cover only the lower half of every `period` frequencies, and their mirrors the rest.

    Those at the start or in the middle of a period are their own mirrors. Later ones pad a run.
    """

    n: int
    period: int
    mirrors = True

    def load(self, site: AccessSite) -> str:
        return f"""\
if (at > {self.n // 2})
    return conjugate(reversed(LOAD(signal, {self.n} - SPAN - from, -ahead), SPAN));
const point z = LOAD(signal, from, ahead);
return at == 0 ? POINT(z.x, 0) : z;"""

    def store(self, site: AccessSite) -> str:
        return f"""\
const count phase = (ucount)line.dst % {self.period};
if (phase > {self.period // 2})
    return;
if (at <= {self.n // 2})
    STORE(signal, from, ahead, z);
else if (phase > 0 && phase < {(self.period + 1) // 2})
    STORE(signal, {self.n} - SPAN - from, -ahead, conjugate(reversed(z, SPAN)));"""

    def is_uniform(self, site: AccessSite) -> str:
        if site.loads:
            return f"at > {self.n // 2} || (at > 0 && at + SPAN <= {self.n // 2})"
        phase = f"(ucount)line.dst % {self.period}"
        is_low = f"at + SPAN <= {self.n // 2}"  # an even n's middle may start a period
        return f"{phase} + SPAN < {(self.period + 1) // 2} && ({phase} || {is_low})"
