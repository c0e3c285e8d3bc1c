"""The self-check of the kernels for frames: a few frames, against their definition."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from clbench.base.errors import DeviceError
from clbench.fft.model.frames import WINDOW_MARGIN, FramesProblem, Framing
from clbench.fft.model.views import plain
from clbench.fft.runtime.definitions import transformed
from clbench.fft.runtime.program import Launcher, Program
from clbench.fft.runtime.sampled_array import SampledArray, positions
from clbench.opencl.arrays.array import DeviceArray

_DENSE, _ENOUGH = 2**16, 2**15  # points: of a frame that is filled whole, and of all frames
_SPARSE = 64  # positions of a longer frame


def found_and_wanted(
    program: Program, problem: FramesProblem, given: Sequence[Any], rng: Generator
) -> tuple[SampledArray, Any, Any, float]:
    """The output, its values on a grid, the right ones, and the size of a term in their sums."""
    runtime, n, (_, size) = program.runtime, problem.points, problem.src.shape
    is_dense = n <= _DENSE
    streams, groups = (2, min(64, _ENOUGH // n // 4) | 1) if is_dense else (1, 1)
    group, bundles, bundle = (3, 2, 2) if problem.summed else (1, 1, 1)
    lines, frames, hop = groups * bundles, groups * group, 3 * size // 4 + 1
    start = -(size // 4) * problem.overhangs  # and the last frame then ends after its stream
    samples = max(1, 2 * start + (frames - 1) * hop + size)
    stride = problem.src.strides[1]
    pitch = samples * abs(stride) + 3
    view = problem.src._replace(shape=(streams, samples), strides=(pitch, stride))
    view = view._replace(offset=-min(0, stride) * (samples - 1))
    src = SampledArray(runtime, view, problem.precision)
    j, k = (positions(rng, m, m if is_dense else _SPARSE) for m in (size, problem.dst.shape[1]))
    places = np.add.outer(start + hop * np.arange(frames), j)
    is_there = (places >= 0) & (places < samples)
    grid = np.union1d(places[is_there], [0] if is_dense else places[is_there])
    values = src.fill(rng, [np.arange(streams), grid])
    x = values[:, np.searchsorted(grid, places).clip(max=grid.size - 1)] * is_there
    x = x.reshape(-1, j.size)

    framing = Framing(view.offset, pitch, samples, start, hop, 0, group, bundles, bundle, lines)
    own = framing.arguments
    if problem.mean == "found":
        x = x - x.mean(axis=1, keepdims=True)
    elif problem.mean == "given":  # off a sparse grid, only a mean of zero leaves zeros
        means = SampledArray(runtime, plain((len(x),), problem.complex_dtype), problem.precision)
        mean = means.fill(rng, [np.arange(len(x))])[:, None] if is_dense else np.zeros(1)
        x, own = x - (mean.real if problem.transform == "r2c" else mean), [*own, means.buffers[0]]
    if problem.window:
        weights = problem.window.weights
    else:
        weights = rng.random(size, problem.real_dtype)
        own.append(runtime.constant(np.pad(weights, (WINDOW_MARGIN, n - size + WINDOW_MARGIN))))
    rows = np.arange(len(x))
    wanted = transformed(problem, x * weights[j], [rows, j], [rows, k])
    term = (abs(values).max() * abs(weights).max()) ** (1 + problem.power)
    if problem.power:
        wanted = abs(wanted) ** 2 * (1 + problem.doubled * (2 * k % n > 0))
    if problem.summed:
        wanted = np.add.reduceat(wanted.reshape(-1, group, k.size), range(0, group, bundle), axis=1)

    output = problem.with_batch(streams * lines).dst
    dst = SampledArray(runtime, output, problem.precision, is_output=True)
    launcher = Launcher(program, streams * lines, with_steps=False)
    launcher.enqueue(src.pointers, dst.pointers, None, [*own, *given])
    return dst, dst.read([np.arange(streams * lines), k]), wanted.reshape(-1, k.size), term


def check_sums(what: str, made: DeviceArray, wanted: Any) -> None:
    """Of a small kernel that adds numbers of one sign."""
    if not np.allclose(made.get(), wanted, 30 * np.finfo(made.dtype).eps, 0):
        info = made.device.info
        raise DeviceError(
            f"the built-in FFT's own check found wrong {what}, on {info.name} with "
            f"{info.platform} {info.driver}. The fault is in clbench or in that driver, so please "
            "report it"
        )
