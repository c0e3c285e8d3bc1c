"""An FFT in a higher precision than its input's, from SciPy, on all cores.

SciPy threads only across transforms. So one long transform of N = R x C points is done as a
matrix: transform its columns, multiply by twiddles, transform its rows, and transpose.
"""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.fft.model.kinds import TRIGONOMETRIC
from clbench.fft.model.problem import Problem
from clbench.measure.host import usable_cores

# Where long double is only double, as on Windows and Apple Silicon, so is the reference.
WIDER: dict[str, np.dtype[Any]] = {
    "single": np.dtype(np.float64),
    "double": np.dtype(np.longdouble),
}
_LONG = 2**19  # points
_PIECE = 2**16  # elements that a thread takes at once


def transform(
    problem: Problem, given: NDArray[Any], values: NDArray[Any], residues: NDArray[Any]
) -> None:
    """Fill `values` with the rounded result, and `residues` with what the rounding took off."""
    data = np.empty(given.shape, np.result_type(given, WIDER[problem.precision]))
    _in_pieces(np.copyto, data.reshape(-1), given.reshape(-1))
    points = math.prod(problem.lengths)
    is_one_line = problem.transform == "c2c" and max(problem.lengths) == given.size
    if is_one_line and points >= _LONG and (height := _middle_divisor(points)) > 1:
        exact = _as_matrix(problem, data.reshape(height, -1))
        shape = exact.shape
    else:
        exact = _scipy(problem, data, problem.axes).reshape(-1)
        shape = (-1,)
    _in_pieces(_round, exact, values.reshape(shape), residues.reshape(shape))


def _scipy(problem: Problem, data: NDArray[Any], axes: tuple[int, ...]) -> NDArray[Any]:
    from scipy import fft

    options: dict[str, Any] = {"axes": axes, "workers": usable_cores(), "overwrite_x": True}
    exact: NDArray[Any]
    if problem.transform in TRIGONOMETRIC:
        function = fft.dctn if problem.transform.startswith("dct") else fft.dstn
        options["type"] = int(problem.transform[3])
        exact = function(data, **options)
    elif problem.transform == "r2c":
        exact = fft.rfftn(data, **options)
    elif problem.transform == "c2r":
        exact = fft.irfftn(data, problem.lengths, norm="forward", **options)
    elif problem.direction == "inverse":
        exact = fft.ifftn(data, norm="forward", **options)
    else:
        exact = fft.fftn(data, **options)
    return exact


def _as_matrix(problem: Problem, matrix: NDArray[Any]) -> NDArray[Any]:
    height, width = matrix.shape
    # A row's twiddles are the outer product of two short tables, which saves most of the sines.
    short = _middle_divisor(width)
    turn = 8 * np.arctan(matrix.real.dtype.type(1)) / matrix.size
    step = turn * (1j if problem.direction == "inverse" else -1j)

    def twiddle(rows: NDArray[Any], k: NDArray[Any]) -> None:
        rows *= np.exp(step * (k * np.arange(short)))
        rows *= np.exp(step * (k * np.arange(0, width, short)[:, None]))

    cube = _scipy(problem, matrix, (0,)).reshape(height, -1, short)
    _in_pieces(twiddle, cube, np.arange(height).reshape(-1, 1, 1))
    return _scipy(problem, cube.reshape(height, width), (1,)).T


def _round(exact: NDArray[Any], values: NDArray[Any], residues: NDArray[Any]) -> None:
    exact = np.ascontiguousarray(exact)
    values[...] = exact
    residues[...] = exact - values


def _middle_divisor(number: int) -> int:
    return next(d for d in range(math.isqrt(number), 0, -1) if number % d == 0)


def _in_pieces(function: Callable[..., object], *arrays: NDArray[Any]) -> None:
    """Apply to matching slices of the first axis, in threads: NumPy releases the GIL."""
    count = len(arrays[0])
    step = max(1, _PIECE * count // arrays[0].size)

    def piece(start: int) -> None:
        function(*(array[start : start + step] for array in arrays))

    if step >= count:
        piece(0)
        return
    with ThreadPoolExecutor(usable_cores()) as pool:
        list(pool.map(piece, range(0, count, step)))
