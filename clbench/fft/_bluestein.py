"""Any length as a convolution of a smooth length, after Bluestein.

With the chirp c[k] = exp(-pi i k^2 / n), the DFT of x is c times the convolution of c x with
conj(c). A convolution does not care in which order its spectrum lies, so nothing is transposed: the
passes go in over the axis's digits, the innermost one transforms, multiplies and transforms back
without leaving the chip, and the same passes come out again in reverse.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench._integers import ceil_power_of_two
from clbench.fft._cooley_tukey import with_ends
from clbench.fft._factors import smooth_between
from clbench.fft._passes import Digit, Pass, Port
from clbench.fft._tables import Tables, precise_roots


def padded_lengths(whole: Pass) -> list[int]:
    """The smooth lengths worth trying. They reach the next power of two."""
    inputs, outputs = whole.src.length, whole.dst.length
    # The chirp is even, so two ends that are equally far out may share a place.
    least = inputs + outputs - 1 - (inputs == outputs)
    most = ceil_power_of_two(least)
    found = smooth_between(least, most, (2, 3, 5, 7, 11, 13))
    # A factor of 2 for every three bits keeps runs aligned, and leaves few to choose from.
    return [m for m in found if m % (1 << least.bit_length() // 3) == 0]


def split(whole: Pass, lengths: tuple[int, ...], between: Port) -> list[Pass]:
    """The passes that do `whole` by a convolution of the product of `lengths`."""
    inward = []
    earlier: tuple[Digit, ...] = ()
    for i, length in enumerate(lengths):
        settled, step = math.prod(lengths[:i]), math.prod(lengths[i + 1 :])
        inward.append(
            Pass(
                length,
                whole.outer,
                whole.inner,
                between,
                between,
                digits=(*earlier, Digit(step, 1, 1)) if step > 1 else earlier,
                src_step=step,
                dst_step=step,
                settled=settled,
                bluestein=whole.length,
                reach=(whole.src.length, whole.dst.length),
            )
        )
        earlier = (*earlier, Digit(length, step, step, frequency=settled))
    *outside, middle = inward
    passes = [
        *(replace(p, twiddle_in=p.settled > 1) for p in outside),
        replace(middle, convolve=True, twiddle_in=bool(outside), twiddle_out=bool(outside)),
        *(replace(p, twiddle_out=p.settled > 1) for p in reversed(outside)),
    ]
    passes[0] = replace(passes[0], chirp_in=True)
    passes[-1] = replace(passes[-1], chirp_out=True)
    if whole.dst.is_spectrum and outside:
        passes[-1] = _folded(passes[-1])
    return with_ends(passes, whole)


def _folded(last: Pass) -> Pass:
    """Untangling needs points k and -k together, so their lines must share a tile."""
    lines = last.dst_step
    pivot = last.bluestein % lines
    if pivot % 2 and lines % 2:
        pivot += lines  # so that half of it is the line that is its own mirror
    return replace(last, digits=(Digit(lines + lines % 2, 1, 1, folded=lines, pivot=pivot),))


def chirp(step: Pass, tables: Tables) -> NDArray[Any]:
    """The chirp at each position of the padded axis."""
    k = np.arange(step.bluestein, dtype=np.int64)
    values = np.zeros(step.axis_length, np.result_type(tables.wider, 1j))
    values[: k.size] = precise_roots(k * k, 2 * k.size, tables.wider)
    return values


def response(step: Pass, tables: Tables) -> NDArray[Any]:
    """What the convolving pass multiplies by, as [frequency, point]. It includes the scaling."""
    import scipy.fft  # slow to import, and only these lengths need it

    inputs, outputs = step.reach
    values = chirp(step, tables).conj()
    taps = np.zeros_like(values)
    taps[:outputs], taps[:-inputs:-1] = values[:outputs], values[1:inputs]
    spectrum: NDArray[Any] = scipy.fft.fft(taps, norm="forward")
    return spectrum.reshape(step.length, step.settled).T
