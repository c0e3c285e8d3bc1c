"""An FFT in a higher precision than its input's, from SciPy, on all cores.

It goes axis by axis and a few lines at a time. Between the axes, the numbers wait in the result's
own two arrays, so a huge transform needs little other memory. Where even a few lines are too much,
`combs.py` takes over.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from clbench.base.integers import is_smooth
from clbench.base.own_scipy import own_scipy
from clbench.benchmarks.fft import combs, precise
from clbench.benchmarks.fft.precise import WIDER, InParts, Result, Source, Split, Weighted
from clbench.fft.model.kinds import KINDS, TRIGONOMETRIC
from clbench.fft.model.problem import Problem
from clbench.fft.model.tables import precise_roots
from clbench.measure.host import usable_cores

_LONG = 2**19  # points of a line that is done as a matrix

_Array = NDArray[Any]
_Lines = TypeVar("_Lines", Result, Source)


def empty_result(problem: Problem, rows: int) -> Split:
    """In place, real samples have padding, up to as many numbers as their spectrum has."""
    if not KINDS[problem.transform].real_output:
        return precise.zeros((rows, *problem.complex_shape[1:]), problem.complex_dtype)
    shape, halved = [rows, *problem.shape[1:]], problem.axes[-1]
    if problem.transform == "c2r" and problem.in_place:
        shape[halved] = 2 * problem.complex_shape[halved]
    return precise.zeros(tuple(shape), problem.real_dtype)


def transform(problem: Problem, given: _Array, window: _Array | None = None) -> Split:
    """The result has the shape of `empty_result`. Any padding holds no particular values."""
    src: Source = Weighted(given, None if window is None else np.broadcast_to(window, given.shape))
    is_combed = _is_combed(problem)
    # Between the axes, the spectrum waits in the result, and each real line then takes its place.
    holds_spectrum = problem.transform == "c2r" and len(problem.axes) > 1 and not is_combed
    whole = empty_result(replace(problem, in_place=True) if holds_spectrum else problem, len(given))

    def part(span: slice) -> Split:
        return whole.viewed(itemgetter(precise.along(problem.axes[-1], span)))

    result = part(slice(problem.lengths[-1]))
    if is_combed:
        combs.transform(problem, src, result)
    else:
        between = InParts(part(np.s_[::2]), part(np.s_[1::2])) if holds_spectrum else result
        _by_axes(problem, src, between, result)
    return whole if problem.in_place else result.viewed(_without_gaps)


def _by_axes(problem: Problem, src: Source, between: Result, result: Split) -> None:
    order = _axes_in_order(problem)
    for axis in order:
        dst = result if axis == order[-1] else between
        last = partial(np.moveaxis, source=axis, destination=-1)
        if (height := _matrix_height(problem, axis)) == 1:
            _by_lines(problem, _function(problem, axis), src.viewed(last), dst.viewed(last))
        elif _is_real(problem, axis):
            _as_half_as_long(problem, src, result, height)
        else:
            _as_matrix(problem, _columns(src.viewed(last), height), dst.viewed(last))
        src = dst


def workspace(problem: Problem) -> int:
    """The most memory that `transform` takes besides its input and its result."""
    return (combs.workspace if _is_combed(problem) else _workspace_of_lines)(problem)


def _workspace_of_lines(problem: Problem) -> int:
    kind, size, most = KINDS[problem.transform], math.prod(problem.shape), 0
    for axis in problem.axes:
        height = _matrix_height(problem, axis)
        for points in {height, problem.shape[axis] // height}:
            # In real numbers: a line, its result, SciPy's buffer and its twiddles. Type I is done
            # on the line and its mirror image, and a rough length by Bluestein's algorithm.
            length = max(1, kind.period(points)) if kind.type == 1 else points
            copies = 22 if not is_smooth(length) else 5 if _is_real(problem, axis) else 8
            at_once = min(size, usable_cores() * max(points, precise.PIECE))
            most = max(most, copies * at_once * length // points)
    return most * WIDER[problem.precision].itemsize


def _is_combed(problem: Problem) -> bool:
    """Combs are slow, but serve any line, however long."""
    is_long = max(problem.lengths) >= _LONG
    return is_long and combs.workspace(problem) < _workspace_of_lines(problem)


def _is_real(problem: Problem, axis: int) -> bool:
    return problem.transform != "c2c" and (
        problem.transform in TRIGONOMETRIC or axis == problem.axes[-1]
    )


def _axes_in_order(problem: Problem) -> list[int]:
    """The real axis is at the real end. Else the longest is first, as only it can be a matrix."""
    real = problem.axes[-1:] if problem.transform in ("r2c", "c2r") else ()
    others = sorted(set(problem.axes) - set(real), key=lambda axis: -problem.shape[axis])
    return [*real, *others] if problem.transform == "r2c" else [*others, *real]


def _matrix_height(problem: Problem, axis: int) -> int:
    """Above 1 for a long line that is read from the input, and so can be transposed on the way."""
    length = problem.shape[axis]
    if length < _LONG or axis != _axes_in_order(problem)[0] or problem.transform in TRIGONOMETRIC:
        return 1
    if not _is_real(problem, axis):
        return _middle_divisor(length)
    return _middle_divisor(length // 2) if length % 2 == 0 and axis == len(problem.shape) - 1 else 1


def _function(problem: Problem, axis: int | None = None) -> Callable[..., _Array]:
    """SciPy's unscaled transform for this axis, or the complex one. It works along a last axis."""
    from scipy import fft

    kind = KINDS[problem.transform]
    if axis is None or not _is_real(problem, axis):
        return partial(fft.ifft, norm="forward") if problem.inverse else fft.fft
    if kind.type:
        return partial(getattr(fft, kind.function), type=kind.type)
    return (
        fft.rfft if kind.real_input else partial(fft.irfft, n=problem.shape[axis], norm="forward")
    )


def _by_lines(
    problem: Problem,
    function: Callable[..., _Array],
    src: Source,
    dst: Result,
    twiddled: Callable[[_Array, slice], _Array] = lambda lines, rows: lines,
) -> None:
    def piece(index: tuple[slice, ...]) -> None:
        with own_scipy():
            lines = function(src.read(index, problem.precision), overwrite_x=True)
        dst.write(index, twiddled(lines, index[-1]))

    precise.in_threads(piece, precise.pieces(src.values.shape))


def _columns(lines: _Lines, height: int) -> _Lines:
    return lines.viewed(lambda a: a.reshape(*a.shape[:-1], height, -1).swapaxes(-1, -2))


def _twiddles(problem: Problem, exponents: Any, points: int) -> Any:
    signed = -exponents if problem.inverse else exponents
    return precise_roots(signed, points, WIDER[problem.precision].type)


def _as_matrix(problem: Problem, columns: Source, dst: Result) -> None:
    """A line of H x W points as a matrix: transform its columns, twiddle, and then its rows."""
    width, height = columns.values.shape[-2:]
    points, short = height * width, _middle_divisor(height)

    def twiddled(lines: _Array, which: slice) -> _Array:
        """A line's twiddles are the outer product of two short tables, which saves most sines."""
        column = np.arange(*which.indices(width)).reshape(-1, 1, 1)
        cube = lines.reshape(*lines.shape[:-1], -1, short)
        cube *= _twiddles(problem, column * np.arange(short), points)
        cube *= _twiddles(problem, column * np.arange(0, height, short)[:, None], points)
        return cube.reshape(lines.shape)

    transposed = dst.viewed(lambda a: a.reshape(columns.values.shape))
    _by_lines(problem, _function(problem), columns, transposed, twiddled)
    _by_lines(problem, _function(problem), _columns(dst, width), _columns(dst, width))


def _as_half_as_long(problem: Problem, src: Source, dst: Split, height: int) -> None:
    """2 M real points as M complex ones. One butterfly of bins k and M - k links their spectra."""
    half = problem.shape[-1] // 2
    width = half // height
    step = max(1, precise.PIECE * half // src.values.size // 4)

    def butterflies(src: Source, dst: Split, start: int) -> None:
        k = np.arange(start, min(start + step, half // 2 + 1))
        k = np.concatenate([k, half - k])
        a, b = (src.read((..., bins), problem.precision) for bins in (k, half - k))
        sums, turned = a + b.conj(), (a - b.conj()) * _twiddles(problem, k, 2 * half) * 1j
        if problem.inverse:  # straight into the matrix's columns
            k, z = k[k < half], (sums + turned)[..., k < half]
            dst.write((..., k % width * height + k // width), z)
        else:
            dst.write((..., k), (sums - turned) / 2)

    if problem.inverse:
        dst = dst.viewed(lambda a: a.view(np.result_type(a, np.complex64)))
        precise.in_threads(partial(butterflies, src, dst), range(0, half // 2 + 1, step))
        _as_matrix(problem, dst.viewed(lambda a: a.reshape(*a.shape[:-1], width, height)), dst)
    else:
        pairs = src.viewed(lambda a: a.view(problem.complex_dtype))
        _as_matrix(problem, _columns(pairs, height), dst.viewed(lambda a: a[..., :half]))
        for array in dst:
            array[..., half] = array[..., 0]
        precise.in_threads(partial(butterflies, dst, dst), range(0, half // 2 + 1, step))


def _without_gaps(lines: _Array) -> _Array:
    """Lines with padding between them, moved together within their own memory."""
    if lines.flags.c_contiguous:
        return lines
    assert lines.base is not None
    dense = lines.base.reshape(-1).view(lines.dtype)[: lines.size].reshape(lines.shape)
    for index in precise.pieces(lines.shape):
        dense[index] = lines[index]
    return dense


def _middle_divisor(number: int) -> int:
    return next(d for d in range(math.isqrt(number), 0, -1) if number % d == 0)
