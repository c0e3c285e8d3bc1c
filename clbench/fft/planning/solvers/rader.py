"""A prime factor p as a cyclic convolution of length p - 1, after Rader, all in one pass.

With a generator g of the numbers 1 to p - 1, X[g^-r] = x[0] + the sum over q of x[g^q] w^(g^(q-r)).
The rest of the length, m, is coprime to p. So by Good and Thomas's index map a line is an m x p
matrix, whose two-dimensional transform needs no twiddles. Its rows take the convolution.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.fft.model.operations.multiply import Multiply
from clbench.fft.model.operations.rader import FirstColumn, RaderOrder, generator_powers
from clbench.fft.model.passes import Pass
from clbench.fft.model.tables import precise_roots, precise_spectrum
from clbench.fft.planning.factors import has_butterflies, prime_factors
from clbench.fft.planning.planner import Offers, Planner


def rader(whole: Pass, passes: int, planner: Planner) -> Offers:
    n = whole.length
    if passes > 1 or has_butterflies(n) or not (whole.src.is_pointwise and whole.dst.is_pointwise):
        return
    p = prime_factors(n)[-1]
    m = n // p
    if m <= planner.knobs.radix and has_butterflies(m * (p - 1)):
        src, dst = whole.src.then(RaderOrder(n, m, False)), whole.dst.then(RaderOrder(n, m, True))
        between = FirstColumn(m, p), Multiply(("rader", m, p), partial(_response, m, p))
        yield [replace(whole, length=n - m, height=m, src=src, dst=dst, between=between)]


def _response(m: int, p: int, real: type[Any]) -> NDArray[Any]:
    """The spectrum of w^(g^-q), with the scaling of the way back, for each row."""
    taps = precise_roots(generator_powers(p)[-np.arange(p - 1)], p, real)
    return np.repeat(precise_spectrum(taps), m)
