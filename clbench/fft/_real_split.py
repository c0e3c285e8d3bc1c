"""A long smooth real signal, in passes that each do half the lines of a complex one.

The columns of Cooley and Tukey's first pass are real, so neighbours are packed into one line, and
each gives only half its frequencies. The later passes work on those alone. What they would put in
the upper half of the spectrum is the conjugate of what the lower half lacks, and is stored there.
The inverse of an odd length is the same passes run backwards.
"""

import math
from dataclasses import replace

from clbench._integers import ceil_div
from clbench.fft import _cooley_tukey, _real
from clbench.fft._passes import Digit, Pass, Port

# Multiples that make runs whole cache lines or vectors, and the share of idle lines each is worth.
_PADDINGS = ((16, 0.125), (8, 0.25))


def split(whole: Pass, lengths: tuple[int, ...]) -> list[Pass]:
    """The passes of `lengths` that do `whole`. The first length is the one next to the samples."""
    inverse = whole.src.is_spectrum
    n, _, spectrum = _real.unpacked(whole)
    samples = whole.dst if inverse else whole.src
    if n % 2:
        samples = replace(samples, kin=0, levelled=False, partner=1)
    else:  # the samples are packed already, as neighbouring columns
        lengths = (*lengths[:-1], 2 * lengths[-1])
    spectrum = replace(spectrum, form="mirrored", length=n, period=lengths[0])
    passes = _forward(samples, spectrum, whole.inner, lengths)
    if inverse:
        passes = _cooley_tukey.backwards(passes)
        passes[0] = replace(passes[0], conjugate_in=True)  # the result is its own conjugate
    return passes


def _forward(samples: Port, spectrum: Port, inner: int, lengths: tuple[int, ...]) -> list[Pass]:
    """As `_cooley_tukey.split`, but scratch holds only the `kept` lowest of the first digit."""
    first, *later = lengths
    kept = _padded(first // 2 + 1)
    rows = kept * math.prod(later)
    work = Port("work", "interleaved", samples.signals, rows, spectrum.length)
    packed = spectrum.length // samples.length  # samples in a position
    *slower, last = (
        Digit(length, src=math.prod(later[i + 1 :]) // packed, dst=kept * math.prod(later[:i]))
        for i, length in enumerate(later)
    )
    pairs = Digit(ceil_div(last.count, 2), 2 // packed, 2 * last.dst, twins=packed == 1)
    halves = replace(work, form="odd_spectrum", partner=last.dst, period=kept)
    step = Pass(first, samples.signals, inner, samples, halves, (*slower, pairs))
    passes = [replace(step, src_step=samples.length // first)]
    for i, length in enumerate(later):
        between = math.prod(later[:i])
        stride, span = kept * between, kept * between * length
        # The spectrum has room for all of the first pass's frequencies, and scratch for those kept.
        dst, pitch = (spectrum, first) if span == rows else (work, kept)
        digits = (
            Digit(rows // span, span, span),
            Digit(between, kept, pitch, frequency=first),
            Digit(kept, 1, 1, frequency=1),
        )
        passes.append(
            Pass(
                length,
                samples.signals,
                inner,
                work,
                dst,
                digits,
                src_step=stride,
                dst_step=pitch * between,
                settled=first * between,
                twiddle_in=True,
            )
        )
    return passes


def _padded(lines: int) -> int:
    for unit, share in _PADDINGS:
        if (padded := ceil_div(lines, unit) * unit) <= lines * (1 + share):
            return padded
    return lines
