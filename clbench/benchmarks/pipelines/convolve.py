"""The convolution of each signal of a batch with one filter."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.backends.protocol import Backend, Planned
from clbench.benchmarks.fft import data as data_module
from clbench.benchmarks.fft.data import Data
from clbench.benchmarks.fft.exact import WIDER
from clbench.benchmarks.fft.work import REFERENCE_FACTOR, Operand, Work, spectrum_bytes
from clbench.benchmarks.pipelines import formulas, padding
from clbench.benchmarks.pipelines.chain import chain_for, in_place_if_sure, unchainable
from clbench.fft.model.problem import Problem
from clbench.fft.planning.filtering import extent_of
from clbench.fft.planning.windows import Window
from clbench.measure.host import usable_cores
from clbench.measure.space import Space
from clbench.measure.tiles import Tiles, energies

_FEW = 64  # results, which can all be near zero by chance


@dataclass(frozen=True)
class Convolve(Work):
    """Its problem is the forward transform of the signals: `r2c` if they are real."""

    filter_shape: tuple[int, ...]
    mode: str

    @property
    def operands(self) -> tuple[Operand, Operand]:
        source, counts = super().operands[0], (window.count for window in self._windows)
        return source, Operand((source.shape[0], *counts), source.dtype)

    @property
    def flops(self) -> float:
        return 2 * self.problem.flops + 6 * math.prod(self.problem.complex_shape)

    @property
    def data_key(self) -> Hashable:
        return "convolve", super().data_key, self.filter_shape, self.mode

    @property
    def row_bytes(self) -> int:
        rows, _ = data_module.rows_and_factors(self.problem)
        return max(operand.nbytes for operand in self.with_batch(rows).operands)

    @property
    def reference_bytes(self) -> int:
        pairs = zip(self.problem.lengths, self.filter_shape, strict=True)
        growth = 1 if self.mode == "circular" else math.prod(1 + taps / n for n, taps in pairs)
        return int(2 * REFERENCE_FACTOR * growth * data_module.row_bytes(self.problem))

    def data(self, seed: int) -> Data:
        rows, factors = data_module.rows_and_factors(self.problem)
        given = data_module.random_input(self.problem, rows, seed)
        exact = self._exact(given).reshape(rows, -1)
        values = exact.astype(given.dtype)
        residues = (exact - values).astype("c8" if given.dtype.kind == "c" else "f4")
        sizes = energies(values)
        if values.shape[1] <= _FEW:  # their error is in proportion to their terms
            usual = energies(given) / given[0].size * energies(self._taps[None]) * values.shape[1]
            sizes = np.maximum(sizes, usual)
        signals = Tiles(given.reshape(rows, -1), factors, energies(given))
        return Data(signals, Tiles(values, factors, sizes, residues))

    def transforms(self, backend: Backend) -> list[Problem]:
        shape = padding.padded_shape(self.problem.shape[0], self._windows)
        forward = replace(self.problem, shape=shape)
        back = "c2r" if forward.transform == "r2c" else "c2c"
        inverse = replace(forward, transform=back, direction="inverse")
        return [forward, in_place_if_sure(backend, inverse)]

    def unsupported(self, backend: Backend) -> str | None:
        return None if backend.convolve else unchainable(backend, self.problem)

    def buffers(self, backend: Backend) -> list[int]:
        forward, inverse = self.transforms(backend)
        arrays = 0 if backend.convolve else 2 * self._is_padded + (not inverse.in_place)
        return [spectrum_bytes(forward) // forward.shape[0], *[spectrum_bytes(forward)] * arrays]

    def plan(self, backend: Backend, space: Space, source: Any, target: Any) -> Planned:
        if backend.convolve:
            return backend.convolve(self.problem, self._taps, self.mode, source, target)
        (forward, inverse), batch = self.transforms(backend), self.problem.shape[0]

        def empty(end: str) -> Any:
            return space.empty(*forward.array(end), "interleaved")

        given, made = (empty("src"), empty("src")) if self._is_padded else (source, target)
        spectrum = made if inverse.in_place else empty("dst")
        with chain_for(backend, self.problem.threads) as chain:
            there = chain.transform("fft", forward, given, spectrum)
            back = chain.transform("ifft", inverse, spectrum, made)
            steps, windows, table = chain.steps, self._windows, self._spectrum(forward)
            if given is not source:
                clear, pieces = steps.clear(given), padding.pieces_in(batch, windows)
                clear(given)
                stages = [clear] * chain.destroys_input
                stages += [steps.copy(source, given, piece) for piece in pieces]
                chain.add_step("pad", formulas.padded(source, given, windows), *stages)
            chain.add(there)
            product = spectrum, spectrum, table
            chain.add_step("multiply", formulas.product(*product), steps.multiply(*product))
            chain.add(back)
            if made is not target:
                stages = [steps.copy(made, target, p) for p in padding.pieces_out(batch, windows)]
                chain.add_step("crop", formulas.cropped(made, target, windows), *stages)
            lengths = "x".join(map(str, forward.lengths))
            return chain.planned(source, lengths=lengths, blocks=windows[0].blocks)

    @cached_property
    def _windows(self) -> list[Window]:
        pairs = zip(self.problem.lengths, self.filter_shape, strict=True)
        extents = [extent_of(size, taps, self.mode) for size, taps in pairs]
        return padding.windows_for(extents, self.mode == "circular", self.problem.is_real("src"))

    @property
    def _is_padded(self) -> bool:
        return any(w != Window(w.size, w.size, w.size) for w in self._windows)

    @cached_property
    def _taps(self) -> NDArray[Any]:
        """Random, and of such a size that the results are of the signals'."""
        (taps,) = data_module.random_input(
            replace(self.problem, shape=(1, *self.filter_shape)), 1, -1
        )
        return np.asarray(taps / math.sqrt(taps.size))

    def _spectrum(self, forward: Problem) -> NDArray[Any]:
        """The filter's, scaled for the way back."""
        from scipy import fft

        function = fft.rfftn if forward.transform == "r2c" else fft.fftn
        spectrum = function(self._wider(self._taps), forward.lengths, norm="forward")
        return spectrum.astype(forward.complex_dtype)

    def _exact(self, given: NDArray[Any]) -> NDArray[Any]:
        """By a route that shares no index with the library or with the steps."""
        from scipy import fft, signal

        signals, taps, axes = self._wider(given), self._wider(self._taps)[None], self.problem.axes
        with fft.set_workers(usable_cores()):
            if self.mode != "circular":
                mode: Any = self.mode
                return np.asarray(signal.fftconvolve(signals, taps, mode, axes))
            spectrum = fft.fftn(signals, axes=axes, overwrite_x=True)
            spectrum *= fft.fftn(taps, self.problem.lengths, axes)
            result = fft.ifftn(spectrum, axes=axes, overwrite_x=True)
        return result if given.dtype.kind == "c" else result.real

    def _wider(self, data: NDArray[Any]) -> NDArray[Any]:
        return data.astype(np.result_type(data, WIDER[self.problem.precision]))
