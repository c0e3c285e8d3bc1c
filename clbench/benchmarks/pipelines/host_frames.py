"""Frames through a library on the host, as its expert would run them.

Each thread takes its share of the stream a few frames at a time, so that they stay in its cache
from the window to the sum.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.backends.protocol import Backend, Frames, Planned
from clbench.benchmarks.pipelines.chain import Chain
from clbench.benchmarks.pipelines.steps import run
from clbench.fft.model.problem import Problem
from clbench.measure.spaces.space import Space

_CHUNK_BYTES = 2**19  # of spectra; in a smaller chunk, the calls into NumPy take over

_Array = NDArray[Any]
# For the frames from one number to before another. A row that it lacks frames of is handed back.
_Share = Callable[[int, int], dict[int, Any]]


def chunk_of(whole: Problem) -> Problem:
    frames = max(1, _CHUNK_BYTES // (whole.complex_shape[1] * whole.element_bytes))
    return replace(whole, shape=(min(frames, whole.shape[0]), whole.shape[1]), threads=1)


def plan(
    backend: Backend,
    space: Space,
    chunk: Problem,
    frames: Frames,
    threads: int,
    src: _Array,
    dst: _Array,
) -> Planned:
    threads = max(1, min(threads, frames.number // chunk.shape[0]))
    bounds = [*pairwise(frames.number * thread // threads for thread in range(threads + 1))]
    with ExitStack() as owned:
        pool, chain = owned.enter_context(ThreadPoolExecutor(threads)), Chain(backend, 1, owned)
        shares = [_share(chain, space, chunk, frames, src, dst) for _ in bounds]

        def execute() -> None:
            others = [pool.submit(shares[i], *bounds[i]) for i in range(1, threads)]
            found = [shares[0](*bounds[0]), *(other.result() for other in others)]
            for row in set().union(*found):
                dst[row] = sum(parts.get(row, 0) for parts in found) / frames.group

        details = chain.plans[0].details | {"threads": threads, "chunk_frames": chunk.shape[0]}
        notes = [*chain.plans[0].notes, "steps in NumPy"]
        return Planned(execute, details, notes, release=owned.pop_all().close)


def _share(
    chain: Chain, space: Space, chunk: Problem, frames: Frames, src: _Array, dst: _Array
) -> _Share:
    given = space.empty(*chunk.array("src"), "interleaved")
    made = given if chunk.in_place else space.empty(*chunk.array("dst"), "interleaved")
    transform, parts = chain.transform("fft", chunk, given, made), given.view(np.float32)
    width, per_sample, group = parts.shape[1], given.itemsize // 4, frames.group
    numbers = src.reshape(-1).view(src.real.dtype)
    every = np.lib.stride_tricks.sliding_window_view(numbers, width)[:: per_sample * frames.hop]
    window = np.tile(frames.window.repeat(per_sample), (len(given), 1))
    squares = np.empty((len(given), 2 * dst.shape[1]), np.float32)

    def share(first: int, last: int) -> dict[int, Any]:
        open_rows: dict[int, Any] = {}
        while first < last:
            count = min(len(given), last - first)
            row, done = divmod(first, group)
            whole = 0 if done else count // group  # rows, or else it stays within one row
            count = whole * group or min(count, group - done)
            np.copyto(parts[:count], every[first : first + count])
            parts[:count] *= window[:count]
            sums = np.square(run([transform], None)[:count].view(np.float32), out=squares[:count])
            if group > 1:
                sums = sums.reshape(whole or 1, -1, sums.shape[1]).sum(axis=1)
            if whole:
                powers = np.add(sums[:, ::2], sums[:, 1::2], out=dst[row : row + whole])
                if group > 1:
                    powers /= group
            else:
                open_rows[row] = open_rows.get(row, 0) + np.add(
                    sums[0, ::2], sums[0, 1::2], dtype=float
                )
            first += count
        return open_rows

    return share
