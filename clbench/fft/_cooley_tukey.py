"""A long smooth length as several passes, after Cooley and Tukey.

The first pass reads columns and writes each as a contiguous run, at its digit-reversed place. The
later ones then work in place and end in natural order, so out of place no scratch is needed.
"""

import math
from dataclasses import replace

from clbench.fft._passes import Digit, Pass, Port


def split(whole: Pass, lengths: tuple[int, ...], between: Port) -> list[Pass]:
    """The passes of `lengths` that do `whole`. `between` must not be its source."""
    n = whole.length
    digits = tuple(
        Digit(length, src=math.prod(lengths[i + 1 :]), dst=math.prod(lengths[:i]))
        for i, length in enumerate(lengths)
    )
    step = Pass(lengths[0], whole.outer, whole.inner, between, between)
    passes = [replace(step, digits=digits[1:], src_step=n // lengths[0])]
    for digit in digits[1:]:
        settled, span = digit.dst, digit.dst * digit.count
        passes.append(
            replace(
                step,
                length=digit.count,
                digits=(Digit(n // span, span, span), Digit(settled, 1, 1, frequency=1)),
                src_step=settled,
                dst_step=settled,
                settled=settled,
                twiddle_in=True,
            )
        )
    return with_ends(passes, whole)


def with_ends(passes: list[Pass], whole: Pass) -> list[Pass]:
    """`passes`, now reading and writing as `whole` does."""
    passes = [replace(passes[0], src=whole.src, conjugate_in=whole.conjugate_in), *passes[1:]]
    return [*passes[:-1], replace(passes[-1], dst=whole.dst, conjugate_out=whole.conjugate_out)]


def backwards(passes: list[Pass]) -> list[Pass]:
    """The same transform from the other end, as its matrix is symmetric."""
    return [
        replace(
            step,
            src=step.dst,
            dst=step.src,
            digits=tuple(replace(digit, src=digit.dst, dst=digit.src) for digit in step.digits),
            src_step=step.dst_step,
            dst_step=step.src_step,
            twiddle_in=False,
            twiddle_out=step.twiddle_in,
        )
        for step in reversed(passes)
    ]
