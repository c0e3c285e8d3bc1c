"""A real transform as a complex one of half the points.

An even length packs neighbouring samples into one point, and an odd length the same sample of two
neighbouring signals. Points k and -k of the packed transform then give the spectrum ("untangling"),
and the other way round. `kernels/fft/ports.cl` does the arithmetic.

Packed signals that are not rows of one transform are levelled (`_levels.py`). A long smooth signal
needs no neighbour (`_real_split.py`). Any other that has none goes alone, and saves only by
computing or reading half of its spectrum.
"""

import math
from dataclasses import replace

from clbench._integers import ceil_div
from clbench.fft._passes import Digit, Form, Pass, Port
from clbench.fft._problem import Problem


def halved_axis(problem: Problem, spectrum_buffer: str, spectrum_layout: str) -> Pass:
    """The transform of the halved axis as one pass, however long."""
    axis = problem.axes[-1]
    n = problem.shape[axis]
    signals, inner = math.prod(problem.shape[:axis]), math.prod(problem.shape[axis + 1 :])
    odd = n % 2 == 1
    length = n if odd else n // 2
    # Rows of one transform pair only with each other.
    start = axis
    while start - 1 in problem.axes:
        start -= 1
    rows = math.prod(problem.shape[start:axis])
    kin = rows if rows > 1 else signals
    levels = int(odd and rows == 1 and signals > 1)
    spectrum = Port(
        spectrum_buffer,
        spectrum_layout,
        signals,
        n // 2 + 1,
        length,
        "odd_spectrum" if odd else "even_spectrum",
    )
    buffer = "dst" if problem.inverse or problem.in_place else "src"
    if problem.in_place:
        samples = replace(spectrum, form="odd_samples" if odd else "complex")
    elif odd or inner > 1:
        samples = Port(buffer, "real", signals, n, length, "odd_samples" if odd else "even_samples")
    else:
        samples = Port(buffer, "interleaved", signals, length, length)
    spectrum, samples = (replace(port, kin=kin, levels=levels) for port in (spectrum, samples))
    src, dst = (spectrum, samples) if problem.inverse else (samples, spectrum)
    return Pass(
        length,
        signals // kin * ceil_div(kin, 2) if odd else signals,
        inner,
        src,
        dst,
        conjugate_in=problem.inverse,
        conjugate_out=problem.inverse,
    )


def is_paired(whole: Pass) -> bool:
    return whole.src.form.startswith("odd")


def unpaired(whole: Pass) -> Pass:
    """The same transform of an odd length, with each signal on its own."""

    def alone(port: Port) -> Port:
        if not port.is_spectrum:
            return replace(port, form="lone_samples", levels=0)
        # A real signal is the real part of the sum over half its frequencies, all but 0 doubled.
        form: Form = "doubled" if port is whole.src else "complex"
        return replace(port, form=form, length=port.rows, levels=0)

    return replace(whole, outer=whole.src.signals, src=alone(whole.src), dst=alone(whole.dst))


def untangling(whole: Pass, packed: Port) -> Pass:
    """The pass that finishes `whole` once the packed transform lies in `packed`."""
    pairs = Digit(whole.length // 2 + 1, 1, 1)
    return Pass(1, whole.outer, whole.inner, packed, whole.dst, (pairs,), untangle_only=True)
