"""A long smooth real signal, in passes that each do half the lines of a complex one.

The columns of Cooley and Tukey's first pass are real, so neighbours are packed into one line, and
each gives only half its frequencies. The later passes work on those alone. What they would put in
the upper half of the spectrum is the conjugate of what the lower half lacks, and is stored there.
The inverse of an odd length is the same passes run backwards.
"""

import math
from dataclasses import dataclass, replace
from functools import partial

from clbench.base.integers import ceil_div
from clbench.fft.model.operations.arithmetic import Conjugate
from clbench.fft.model.operations.operation import Access, AccessSite
from clbench.fft.model.operations.real_pairs import PackSamples, TwoSpectra
from clbench.fft.model.operations.twiddle import Twiddle
from clbench.fft.model.passes import Digit, Pass, RealAxis, Side
from clbench.fft.planning.factors import largest_factor
from clbench.fft.planning.planner import Offers, Planner
from clbench.fft.planning.solvers.real_even import packed_samples
from clbench.fft.planning.solvers.splits import scratch, splits

# Multiples that make runs whole cache lines or vectors, and the share of idle lines each is worth.
_PADDINGS = ((16, 0.125), (8, 0.25))


def packed_columns(axis: RealAxis, passes: int, planner: Planner) -> Offers:
    n = axis.length
    # The other way for an even length needs `hold` for itself.
    even = planner.knobs.splits_even_reals or axis.spectrum.memory.buffer == "hold"
    suits = n % 2 or (even and not axis.inverse)
    if passes > 1 and largest_factor(n) <= planner.knobs.largest_prime and suits:
        yield from splits(n if n % 2 else n // 2, passes, partial(_split, axis), planner)


def _split(axis: RealAxis, lengths: tuple[int, ...]) -> list[Pass]:
    """As Cooley and Tukey's passes, but scratch holds only the `kept` lowest of the first digit."""
    n, odd, signals = axis.length, axis.length % 2 == 1, axis.signals
    per_position = 1 if odd else 2  # samples: an even number of them are packed already
    first, *later = *lengths[:-1], lengths[-1] * per_position
    kept = _padded(first // 2 + 1)
    work = scratch(signals, kept * math.prod(later))
    *slower, last = (
        Digit(length, math.prod(later[i + 1 :]) // per_position, kept * math.prod(later[:i]))
        for i, length in enumerate(later)
    )
    pairs = Digit(ceil_div(last.count, 2), 2 // per_position, 2 * last.dst, odd_pairs=odd)
    samples = axis.samples.then(PackSamples(1)) if odd else packed_samples(axis)
    src = replace(samples, stride=n // first // per_position)
    dst = Side(work, (TwoSpectra(first, last.dst, padded_pairs=kept),))
    found = [Pass(first, signals, axis.inner, src, dst, (*slower, pairs))]
    spectrum = axis.spectrum.then(Hermitian(n, first), *[Conjugate()] * axis.inverse)
    for i, length in enumerate(later):
        done = math.prod(later[:i])
        span = kept * done * length
        # The spectrum has room for all of the first pass's frequencies, and scratch for those kept.
        dst, pitch = (spectrum, first) if span == work.rows else (Side(work), kept)
        digits = (
            Digit(work.rows // span, span, span),
            Digit(done, kept, pitch, frequency=first),
            Digit(kept, 1, 1, frequency=1),
        )
        src = Side(work, (Twiddle(first * done, length),), kept * done)
        dst = replace(dst, stride=pitch * done)
        found.append(Pass(length, signals, axis.inner, src, dst, digits))
    return [pass_.transposed() for pass_ in reversed(found)] if axis.inverse else found


def _padded(lines: int) -> int:
    for unit, share in _PADDINGS:
        if (padded := ceil_div(lines, unit) * unit) <= lines * (1 + share):
            return padded
    return lines


@dataclass(frozen=True)
class Hermitian(Access):
    """The whole spectrum of n real samples, of which memory has the lower half: X[n - k] = X*[k].

    Lines cover only the lower half of every `period` frequencies, and their mirrors the rest.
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
