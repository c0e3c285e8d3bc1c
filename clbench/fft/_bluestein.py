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

from clbench.fft._cooley_tukey import with_ends
from clbench.fft._passes import Digit, Pass, Port
from clbench.fft._tables import Tables, precise_roots


def least_padding(n: int) -> int:
    """The chirp is even, so its two ends may share a place."""
    return 2 * n - 2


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
    return with_ends(passes, whole)


def chirp(step: Pass, tables: Tables) -> NDArray[Any]:
    """The chirp at each position of the padded axis."""
    k = np.arange(step.bluestein, dtype=np.int64)
    values = np.zeros(step.axis_length, np.result_type(tables.wider, 1j))
    values[: k.size] = precise_roots(k * k, 2 * k.size, tables.wider)
    return values


def response(step: Pass, tables: Tables) -> NDArray[Any]:
    """What the convolving pass multiplies by, as [frequency, point]. It includes the scaling."""
    import scipy.fft  # slow to import, and only these lengths need it

    n = step.bluestein
    values = chirp(step, tables).conj()
    taps = np.zeros_like(values)
    taps[:n], taps[:-n:-1] = values[:n], values[1:n]
    spectrum: NDArray[Any] = scipy.fft.fft(taps, norm="forward")
    return spectrum.reshape(step.length, step.settled).T
