"""An FFT in a higher precision than its input's, from SciPy, on all cores.

It goes axis by axis and a few lines at a time. Between the axes, the numbers wait in the result's
own two arrays, so a huge transform needs little other memory.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clbench.base.integers import is_smooth
from clbench.fft.model.kinds import KINDS
from clbench.fft.model.problem import Problem
from clbench.measure.host import usable_cores

# Where long double is only double, as on Windows and Apple Silicon, so is the reference.
WIDER: dict[str, np.dtype[Any]] = {
    "single": np.dtype(np.float64),
    "double": np.dtype(np.longdouble),
}
_LONG = 2**19  # points of a complex line that is done as a matrix
_PIECE = 2**17  # elements that a thread takes at once

_Array = NDArray[Any]
_Index = tuple[slice, ...]


class Split(NamedTuple):
    """Precise numbers, each as its rounded value plus what the rounding took off, in single."""

    values: _Array
    residues: _Array

    def viewed(self, view: Callable[[_Array], _Array]) -> "Split":
        return Split(view(self.values), view(self.residues))


def own_scipy() -> AbstractContextManager[object]:
    """In here, this thread's calls go to SciPy's own code, whatever backend a plug-in has set."""
    from scipy import fft

    return fft.set_backend("scipy", only=True)


def empty_result(problem: Problem, rows: int, *, spectrum: bool = False) -> Split:
    if KINDS[problem.transform].real_output and not spectrum:
        shape = (rows, *problem.shape[1:])
        return Split(np.empty(shape, problem.real_dtype), np.empty(shape, "f4"))
    shape = (rows, *problem.complex_shape[1:])
    return Split(np.empty(shape, problem.complex_dtype), np.empty(shape, "c8"))


def transform(problem: Problem, given: _Array) -> Split:
    order = _axes_in_order(problem)
    c2r = problem.transform == "c2r"
    src = Split(given, np.broadcast_to(np.float32(0), given.shape))
    dst = empty_result(problem, len(given), spectrum=c2r and len(order) > 1)
    for axis in order:
        overwrites = c2r and axis == order[-1] and src is dst
        if overwrites and axis == given.ndim - 1:  # each real line takes its spectrum's place
            dst = dst.viewed(lambda a: a.view(a.real.dtype)[..., : problem.shape[-1]])
        elif overwrites:
            dst = empty_result(problem, len(given))
        last = partial(np.moveaxis, source=axis, destination=-1)
        if (height := _matrix_height(problem, axis)) > 1:
            _as_matrix(problem, src.viewed(last), dst.viewed(last), height)
        else:
            _by_lines(problem, _function(problem, axis), src.viewed(last), dst.viewed(last))
        src = dst
    return dst.viewed(_without_gaps)


def workspace(problem: Problem) -> int:
    """The most memory that `transform` takes besides its input and its result."""
    kind, size, most = KINDS[problem.transform], math.prod(problem.shape), 0
    for axis in problem.axes:
        height = _matrix_height(problem, axis)
        for points in {height, problem.shape[axis] // height}:
            # SciPy does type I on the line and its mirror image, and a rough length by Bluestein.
            mirrored = kind.period(points) if kind.type == 1 else 0
            copies = (6 if mirrored else 4) * (1 if is_smooth(mirrored or points) else 4)
            most = max(most, copies * min(size, usable_cores() * max(points, _PIECE)))
    apart = (
        problem.transform == "c2r" and problem.axes[0] < problem.axes[-1] < len(problem.shape) - 1
    )
    return most * 2 * WIDER[problem.precision].itemsize + apart * size * problem.element_bytes


def _axes_in_order(problem: Problem) -> list[int]:
    """The real axis is at the real end. Else the longest is first, as only it can be a matrix."""
    real = problem.axes[-1:] if problem.transform in ("r2c", "c2r") else ()
    others = sorted(set(problem.axes) - set(real), key=lambda axis: -problem.shape[axis])
    return [*real, *others] if problem.transform == "r2c" else [*others, *real]


def _matrix_height(problem: Problem, axis: int) -> int:
    """Above 1 for a long complex line that is read from the input, and so can be transposed."""
    length = problem.shape[axis]
    is_complex = problem.transform == "c2c" or (
        problem.transform == "c2r" and axis != problem.axes[-1]
    )
    first = axis == _axes_in_order(problem)[0]
    return _middle_divisor(length) if is_complex and first and length >= _LONG else 1


def _function(problem: Problem, axis: int) -> Callable[..., _Array]:
    """SciPy's unscaled transform for this axis. It works along the last one of what it gets."""
    from scipy import fft

    name, kind = problem.transform, KINDS[problem.transform]
    if kind.type:
        return partial(getattr(fft, kind.function), type=kind.type)
    if name == "c2c" or axis != problem.axes[-1]:
        return partial(fft.ifft, norm="forward") if problem.inverse else fft.fft
    return fft.rfft if name == "r2c" else partial(fft.irfft, n=problem.shape[axis], norm="forward")


def _by_lines(
    problem: Problem,
    function: Callable[..., _Array],
    src: Split,
    dst: Split,
    twiddled: Callable[[_Array, slice], _Array] = lambda lines, rows: lines,
) -> None:
    """Transform along the last axis, in threads: NumPy and SciPy release the GIL."""
    wide = np.result_type(src.values, WIDER[problem.precision])

    def piece(index: _Index) -> None:
        lines = np.add(src.values[index], src.residues[index], dtype=wide)
        with own_scipy():
            lines = twiddled(function(lines, overwrite_x=True), index[-1])
        dst.values[index] = lines
        lines -= dst.values[index]
        dst.residues[index] = lines

    with ThreadPoolExecutor(usable_cores()) as pool:
        list(pool.map(piece, _pieces(src.values.shape)))


def _as_matrix(problem: Problem, src: Split, dst: Split, height: int) -> None:
    """A line of N = H x W points: transform the H x W matrix's columns, twiddle, then its rows."""
    width, short = src.values.shape[-1] // height, _middle_divisor(height)
    turn = 8 * np.arctan(WIDER[problem.precision].type(1)) / (height * width)
    angle = turn * (1j if problem.inverse else -1j)

    def twiddled(lines: _Array, columns: slice) -> _Array:
        """A line's twiddles are the outer product of two short tables, which saves most sines."""
        column = np.arange(*columns.indices(width)).reshape(-1, 1, 1)
        cube = lines.reshape(*lines.shape[:-1], -1, short)
        cube *= np.exp(angle * (column * np.arange(short)))
        cube *= np.exp(angle * (column * np.arange(0, height, short)[:, None]))
        return cube.reshape(lines.shape)

    function = _function(problem, _axes_in_order(problem)[0])
    src = src.viewed(lambda a: a.reshape(*a.shape[:-1], height, width).swapaxes(-1, -2))
    dst = dst.viewed(lambda a: a.reshape(*a.shape[:-1], width, height))
    _by_lines(problem, function, src, dst, twiddled)
    dst = dst.viewed(lambda a: a.swapaxes(-1, -2))
    _by_lines(problem, function, dst, dst)


def _without_gaps(lines: _Array) -> _Array:
    """Lines with padding between them, moved together within their own memory."""
    if lines.flags.c_contiguous:
        return lines
    assert lines.base is not None
    dense = lines.base.reshape(-1).view(lines.dtype)[: lines.size].reshape(lines.shape)
    for index in _pieces(lines.shape):
        dense[index] = lines[index]
    return dense


def _pieces(shape: tuple[int, ...]) -> Iterator[_Index]:
    """Blocks of whole lines along the last axis, in C order."""
    lines, slices = max(1, _PIECE // shape[-1]), []
    for length in reversed(shape[:-1]):
        slices.append([slice(start, start + lines) for start in range(0, length, lines)])
        lines = max(1, lines // length)
    return itertools.product(*reversed(slices))


def _middle_divisor(number: int) -> int:
    return next(d for d in range(math.isqrt(number), 0, -1) if number % d == 0)
