"""The power spectra of one stream's overlapping frames, or their averages."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np

from clbench.backends.protocol import Backend, Frames, Planned
from clbench.base.integers import ceil_div, is_prime
from clbench.benchmarks.fft import data, exact
from clbench.benchmarks.fft.data import Data
from clbench.benchmarks.fft.work import Operand, spectrum_bytes
from clbench.benchmarks.pipelines import device_frames, host_frames
from clbench.benchmarks.pipelines.chain import in_place_if_sure
from clbench.benchmarks.pipelines.spectrum import Spectrum
from clbench.fft.model.problem import Problem
from clbench.measure.spaces.space import Space


@dataclass(frozen=True)
class FramedSpectrum(Spectrum):
    """An entry of the batch is `average` frames, which make one row of the result.

    The stream is an array with a row for each hop, so that a few distinct rows can stand for it.
    """

    hop: int
    average: int
    averages_all: bool  # if so, an entry is one frame, and all of them make one row

    @property
    def is_batch_averaged(self) -> bool:
        return self.averages_all

    @property
    def operands(self) -> tuple[Operand, Operand]:
        (shape, dtype), (powers, real) = super().operands
        stream = Operand((self._frames + self._earlier, self.hop, *shape[2:]), dtype)
        return stream, Operand((1 if self.averages_all else powers[0], powers[1]), real)

    @property
    def overlap_bytes(self) -> int:
        stream = self.operands[0]
        return self._earlier * stream.nbytes // stream.shape[0]

    @property
    def flops(self) -> float:
        sums = (self.average > 1 or self.averages_all) * math.prod(self.problem.complex_shape)
        return self.average * (super().flops + sums)

    @property
    def data_key(self) -> Hashable:
        return super().data_key, self.hop, self._group, min(self._period, self.problem.shape[0])

    @property
    def row_bytes(self) -> int:
        return max(super().row_bytes, self._period * self.hop * self.problem.element_bytes)

    @property
    def reference_bytes(self) -> int:
        return 3 * self.row_bytes + self._window_bytes + self.workspace

    def data(self, seed: int) -> Data:
        size, hop, distinct = self.problem.points, self.hop, self._rows
        rows = min(self._period, self._frames + self._earlier)
        given = self._samples(replace(self.problem, shape=(rows, hop)), seed)
        stream = np.resize(given, (distinct + self._earlier) * hop)
        frames = np.lib.stride_tricks.sliding_window_view(stream, size)[::hop][:distinct].copy()
        spectra = exact.transform(self.with_batch(distinct).problem, frames, self._weights)
        powers = np.square(abs(spectra.read(..., "single")))
        if self._group > 1:
            # The frames repeat, so the sum up to any of them is whole periods and a part of one.
            sums = np.cumsum(np.pad(powers, [(1, 0), (0, 0)]), axis=0)
            ends = self._group * np.arange(min(self._period, self.operands[1].shape[0]) + 1)
            periods, part = np.divmod(ends, self._period)
            powers = (
                np.outer(np.diff(periods), sums[-1]) + np.diff(sums[part], axis=0)
            ) / self._group
        values = powers.astype(np.float32)
        results = data.distinct(values, (powers - values).astype(np.float32))
        return Data(data.distinct(self._stored(given)), results)

    def transforms(self, backend: Backend) -> list[Problem]:
        whole = in_place_if_sure(backend, replace(self.problem, shape=(self._frames, self._size)))
        return [host_frames.chunk_of(whole) if backend.memory == "host" else whole]

    def buffers(self, backend: Backend) -> list[int]:
        (problem,) = self.transforms(backend)
        spectra = spectrum_bytes(replace(problem, shape=(self._frames, self._size)))
        if backend.frames:  # on the host, a library's scratch is that of a chunk alone
            return [spectra] * 3 * (backend.memory == "host")
        powers = [spectra // 2] * (self._group > 1 and bool(backend.with_callbacks))
        widened = replace(problem, shape=self.operands[0].shape[:2])
        stream = [spectrum_bytes(widened)] * bool(backend.overlapping)
        return [spectrum_bytes(problem)] * (2 - problem.in_place) + powers + stream

    def scratch(self, backend: Backend) -> int:
        chunked = backend.memory == "host" and not backend.frames
        return super().scratch(backend) * (self.problem.threads if chunked else 1)

    def plan(self, backend: Backend, space: Space, src: Any, dst: Any) -> Planned:
        weights = np.ones(self._size, np.float32) if self._weights is None else self._weights
        frames = Frames(weights, self.hop, self._frames, self._group)
        if backend.frames:
            return backend.frames(self.problem, frames, src, dst)
        (problem,) = self.transforms(backend)
        if backend.memory == "host":
            return host_frames.plan(backend, space, problem, frames, self.problem.threads, src, dst)
        return device_frames.plan(backend, space, problem, frames, src, dst)

    @property
    def _size(self) -> int:
        return self.problem.shape[1]

    @property
    def _frames(self) -> int:
        return self.problem.shape[0] * self.average

    @property
    def _group(self) -> int:
        return self._frames if self.averages_all else self.average

    @property
    def _earlier(self) -> int:
        """The hops by which a frame reaches past its own."""
        return ceil_div(self._size, self.hop) - 1

    @property
    def _period(self) -> int:
        """In hops. It is longer than two frames, or their spectra would be a few lines."""
        least = max(7, 2 * self._earlier + 3)
        lengths = self._size * self.hop * self.average
        return next(n for n in count(least) if is_prime(n) and lengths % n)

    @property
    def _rows(self) -> int:
        return min(self._period, self._frames)
