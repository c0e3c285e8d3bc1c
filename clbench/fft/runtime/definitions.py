"""A problem's result by its definition, from the input on a grid and zeros everywhere else.

A grid is a list of positions for each axis. The cost follows the grids, and not the arrays.
"""

import sys
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.fft.model.convolution import ConvolutionProblem
from clbench.fft.model.kinds import KINDS
from clbench.fft.model.tables import precise_roots, precise_spectrum
from clbench.fft.model.transforms import FourierProblem, Transform, TrigonometricProblem

Grid = list[NDArray[np.int64]]
MOST_SUMMED = 256  # along an axis with more positions than this, an FFT is quicker than sums


def transformed(problem: Transform, x: NDArray[Any], inputs: Grid, outputs: Grid) -> Any:
    kind = KINDS[problem.transform]
    flips = isinstance(problem, FourierProblem) and problem.inverse != problem.conjugated
    x = x.conj() if flips else x
    for axis in problem.axes:
        j, k, x = inputs[axis], outputs[axis], np.moveaxis(x, axis, -1)
        period = kind.period(problem.shape[axis])
        if isinstance(problem, TrigonometricProblem):
            a, b, weight = kind.sample_shift, kind.result_shift, 2 ** (problem.orthogonal / 2)
            x = _sums(x * np.where(2 * (j + a) % period, 2, weight), j, k, period, a, b)
            x = x.real if kind.function == "dct" else -x.imag
            x = x / np.where(2 * (k + b) % period, 1, weight)
        elif problem.src.folded and axis == problem.axes[-1]:
            x = _sums(x, j, 2 * k, 2 * period, 0, 0.5)
        elif problem.transform == "c2r" and axis == problem.axes[-1]:
            x = _sums(x * np.where(2 * j % period, 2, 1), j, k, period).real
        else:
            x = _sums(x, j, k, period)
        x = np.moveaxis(x, -1, axis)
    return (x.conj() if flips else x) * problem.gain


def _sums(x: Any, j: Any, k: Any, period: int, a: float = 0, b: float = 0) -> Any:
    """For each k, the sum of x[..., j] exp(-2 pi i (j + a) (k + b) / period) over j."""
    x = x * np.exp(-2j * np.pi * b / period * j) if b else x
    if max(j.size, k.size) <= MOST_SUMMED:
        exponents = np.outer(j.astype(object), k) % period  # a product may pass 64 bits
        x = np.einsum("...j,jk", x, precise_roots(exponents.astype(np.int64), period, np.float64))
    else:
        whole = np.zeros((*x.shape[:-1], period), complex)
        whole[..., j] = x
        # SciPy is slow to import. But a program that has it may have put it, and so this library,
        # in the place of NumPy's function.
        has_scipy = "scipy.fft" in sys.modules
        x = (period * precise_spectrum(whole) if has_scipy else np.fft.fft(whole))[..., k % period]
    return x * np.exp(-2j * np.pi * a / period * (k + b)) if a else x


def lag(problem: ConvolutionProblem, axis: int, tap: Any) -> Any:
    """Through this tap, result k takes sample k - lag."""
    extent = problem.extent(axis)
    return (extent.taps - 1 - tap if problem.correlates else tap) - extent.start


def convolved(
    problem: ConvolutionProblem, x: Any, inputs: Grid, h: Any, taps: Grid, outputs: Grid
) -> Any:
    axes, result = problem.axes, 0
    x = np.pad(x, [(0, axis in axes) for axis in range(x.ndim)])  # a zero, for samples off the grid
    for numbers in product(*(range(taps[axis].size) for axis in axes)):
        term, weight = x, h.conj() if problem.correlates else h
        for axis, number in zip(axes, numbers, strict=True):
            wanted, there = outputs[axis] - lag(problem, axis, taps[axis][number]), inputs[axis]
            wanted = wanted % problem.src.shape[axis] if problem.mode == "circular" else wanted
            places = np.searchsorted(there, wanted).clip(max=there.size - 1)
            term = term.take(np.where(there[places] == wanted, places, -1), axis)
            weight = weight.take([number], axis)
        result = result + term * weight
    return result
