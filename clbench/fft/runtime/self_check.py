"""One execution of a new program against the definition of its problem.

A fault can depend on any constant, so the check runs the very kernels that the caller gets. It is
quick because the batch is an argument, and a few signals serve. Where even those are large, the
input is noise on a sparse grid, and the result is read on another. On a CPU, a huge
transform then runs only the lots of its kernels that lead from the one to the other.
"""

import hashlib
import math
import os
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.random import Generator

from clbench._version import __version__
from clbench.base.cache_dir import cache_dir
from clbench.base.errors import DeviceError
from clbench.fft.model.convolution import AnyProblem, ConvolutionProblem
from clbench.fft.model.frames import FramesProblem
from clbench.fft.model.kinds import REAL_DIRECTIONS
from clbench.fft.runtime.definitions import MOST_SUMMED, Grid, convolved, lag, transformed
from clbench.fft.runtime.frames.check import found_and_wanted
from clbench.fft.runtime.lots import needed
from clbench.fft.runtime.opencl import OUT_OF_MEMORY, Buffer
from clbench.fft.runtime.program import Launcher, Program
from clbench.fft.runtime.sampled_array import SampledArray, positions
from clbench.opencl.arrays.array import DeviceArray
from clbench.opencl.arrays.strides import Shape, overlaps_itself

# Of any one value, against the RMS of all. Rounding stays thirty times below.
_TOLERANCES = {"single": 1e-4, "double": 1e-12}
_ENOUGH, _WHOLE, _SPARSE = 2**15, 2**17, 2**11  # elements: of a batch, a full grid, a sparse one
_HUGE = 2**19  # elements of a signal that is checked alone
_IN_LOTS = 2**24  # elements of a signal whose whole transform would delay the plan
_TAPS = 8  # of a filter are not zero

Spectrum = Callable[[Launcher, ConvolutionProblem, Sequence[Buffer], bool], DeviceArray]


def is_wanted(verify: bool | None) -> bool:
    return os.environ.get("CLBENCH_VERIFY") != "0" if verify is None else verify


def check(program: Program, problem: AnyProblem, given: Sequence[Any], spectrum: Spectrum) -> None:
    """Raise `DeviceError` if the program is wrong. A pass is remembered, on disk too."""
    blueprint, info = program.blueprint, program.runtime.device.info
    kernels = __version__, info.platform, info.driver, info.name, blueprint.digest
    what = repr((kernels, problem.with_batch(blueprint.problem.batch)))
    digest = hashlib.sha256(what.encode()).hexdigest()[:32]
    note = cache_dir() / "checked" / digest
    with suppress(OSError):
        if digest in program.passed or note.exists():
            return
    size = math.prod(problem.dst.shape) // problem.batch
    signals = 1 if size > _HUGE else max(2, _ENOUGH // size | 1)
    # A pointwise pass takes as many signals at once as its lines have points.
    passes = [pass_ for kernel in blueprint.kernels for pass_ in kernel.fused.passes]
    signals = max([signals, *(pass_.length for pass_ in passes if not pass_.transforms)])
    few = problem.with_batch(min(problem.batch, signals))
    rng = np.random.default_rng(int(digest, 16))
    tries = (True, False) if size >= _IN_LOTS else (False,)
    try:
        is_right = any(_is_right(program, few, given, spectrum, rng, some) for some in tries)
    except OUT_OF_MEMORY:
        warnings.warn(f"there is no memory to verify the {problem}", stacklevel=4)
        return
    if not is_right:
        raise DeviceError(
            f"the built-in FFT's own check found wrong results for the {problem}, on {info.name} "
            f"with {info.platform} {info.driver}. The fault is in clbench or in that driver, so "
            "please report it. CLBENCH_PORTABLE=1 or another driver may avoid it"
        )
    program.passed.add(digest)
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.touch()


def _is_right(
    program: Program,
    problem: AnyProblem,
    given: Sequence[Any],
    spectrum: Spectrum,
    rng: Generator,
    in_lots: bool,
) -> bool:
    if isinstance(problem, FramesProblem):
        return _agrees(*found_and_wanted(program, problem, given, rng), problem.precision)
    runtime, solved = program.runtime, program.blueprint.problem
    src = SampledArray(runtime, problem.src, problem.precision)
    shared = src.buffers if solved.in_place else ()
    dst = SampledArray(runtime, problem.dst, problem.precision, shared, is_output=True)
    if solved.in_place and solved.transform in REAL_DIRECTIONS:
        (dst if solved.inverse else src).hold_samples(solved.axes[-1], solved.lengths[-1])
    inputs, outputs = _grids(rng, problem, src.shape, dst.shape)
    x, only = src.fill(rng, inputs), None
    if in_lots and not isinstance(problem, ConvolutionProblem):
        only = needed(program.blueprint, (src.shape, inputs), (dst.shape, outputs))
    launcher = Launcher(program, problem.batch, with_steps=False, only=only)
    if isinstance(problem, ConvolutionProblem):
        filter_ = SampledArray(runtime, problem.filter, problem.precision)
        h = filter_.fill(rng, taps := _taps(rng, problem, inputs, outputs))
        expected, term = convolved(problem, x, inputs, h, taps, outputs), abs(h).max()
        given = [spectrum(launcher, problem, filter_.pointers, True).buffers[0], *given]
    else:
        expected, term = transformed(problem, x, inputs, outputs), problem.gain
    launcher.enqueue(src.pointers, dst.pointers, (src.start, dst.start), given)
    return _agrees(dst, dst.read(outputs), expected, abs(x).max() * term, problem.precision)


def _agrees(dst: SampledArray, found: Any, expected: Any, term: float, precision: str) -> bool:
    """`term` is the size of the largest one in a result's sum."""
    wanted = np.stack([expected.real, expected.imag][: len(found)])
    # A few results can be near zero by chance, and a large one shares its rounding with others.
    size = max(np.sqrt(np.mean(wanted**2)), term, abs(wanted).max() / 30)
    limit: Any = _TOLERANCES[precision] * size
    if found.dtype == np.float16:
        half = np.finfo(np.float16)
        found = np.where(abs(wanted) > half.max / 2, wanted, found)
        limit += half.eps * (abs(wanted) + half.tiny)
    return bool(np.all(abs(found - wanted) <= limit)) and dst.guard_is_intact()


def _grids(rng: Generator, problem: AnyProblem, src: Shape, dst: Shape) -> tuple[Grid, Grid]:
    longest = [*map(max, src, dst)]
    most, limit = max(longest), _WHOLE
    while math.prod(min(n, most) for n in longest) > limit and most > 2:
        most, limit = min(MOST_SUMMED, most * 3 // 4), _SPARSE
    # Where an element stands at several positions, no position off the grid is sure to be zero.
    aliased = overlaps_itself(problem.src.shape, problem.src.strides, problem.axes)
    inputs = [positions(rng, n, n if aliased else most) for n in src]
    outputs = {axis: positions(rng, dst[axis], most) for axis in problem.axes}
    return inputs, [outputs.get(axis, same) for axis, same in enumerate(inputs)]


def _taps(rng: Generator, problem: ConvolutionProblem, inputs: Grid, outputs: Grid) -> Grid:
    """The filter's grid. Results that it reaches join `outputs`, as most others are zeros."""
    shape, count = problem.filter.shape, round(_TAPS ** (1 / len(problem.axes)))
    taps = [inputs[axis] if n > 1 else np.arange(1) for axis, n in enumerate(shape)]
    for axis in problem.axes:
        taps[axis], length = positions(rng, shape[axis], count), problem.dst.shape[axis]
        if outputs[axis].size < length:
            reached = np.add.outer(inputs[axis], lag(problem, axis, taps[axis])).ravel() % length
            outputs[axis] = np.union1d(outputs[axis], rng.choice(reached, outputs[axis].size))
    return taps
