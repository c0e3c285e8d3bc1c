"""The convolution of each signal of a batch with one filter."""

import math
from collections.abc import Hashable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.backends.protocol import Backend, Planned
from clbench.benchmarks.fft import data
from clbench.benchmarks.fft.data import Data
from clbench.benchmarks.fft.exact import WIDER, own_scipy
from clbench.benchmarks.fft.work import REFERENCE_FACTOR, Operand, Work, spectrum_bytes
from clbench.benchmarks.pipelines import padding, steps
from clbench.benchmarks.pipelines.chain import Chain, in_place_if_sure
from clbench.fft.model.convolution import extent_of
from clbench.fft.model.problem import Problem
from clbench.fft.planning.blocks import Blocks
from clbench.measure.host import usable_cores
from clbench.measure.spaces.space import Space
from clbench.measure.spaces.tiles import Tiles, energies

_FEW = 64  # results, which can all be near zero by chance


@dataclass(frozen=True)
class Convolve(Work):
    """Its problem is the forward transform of the signals: `r2c` if they are real."""

    filter_shape: tuple[int, ...]
    mode: str

    @property
    def operands(self) -> tuple[Operand, Operand]:
        src, counts = super().operands[0], (axis.count for axis in self._blocks)
        return src, Operand((src.shape[0], *counts), src.dtype)

    @property
    def flops(self) -> float:
        return 2 * self.problem.flops + 6 * math.prod(self.problem.complex_shape)

    @property
    def data_key(self) -> Hashable:
        return "convolve", super().data_key, self.filter_shape, self.mode

    @property
    def row_bytes(self) -> int:
        rows, _ = data.rows_and_factors(self.problem)
        return max(operand.nbytes for operand in self.with_batch(rows).operands)

    @property
    def reference_bytes(self) -> int:
        pairs = zip(self.problem.lengths, self.filter_shape, strict=True)
        growth = 1 if self.mode == "circular" else math.prod(1 + taps / n for n, taps in pairs)
        return int(2 * REFERENCE_FACTOR * growth * data.row_bytes(self.problem))

    def data(self, seed: int) -> Data:
        rows, factors = data.rows_and_factors(self.problem)
        given = data.random_input(self.problem, rows, seed)
        exact = self._exact(given).reshape(rows, -1)
        values = exact.astype(given.dtype)
        residues = (exact - values).astype("c8" if given.dtype.kind == "c" else "f4")
        sizes = energies(values)
        if values.shape[1] <= _FEW:  # so judge their error by the size that they usually have
            usual = energies(given) / given[0].size * energies(self._taps[None]) * values.shape[1]
            sizes = np.maximum(sizes, usual)
        signals = Tiles(given.reshape(rows, -1), factors, energies(given))
        return Data(signals, Tiles(values, factors, sizes, residues))

    def transforms(self, backend: Backend) -> list[Problem]:
        shape = padding.padded_shape(self.problem.shape[0], self._blocks)
        forward = replace(self.problem, shape=shape)
        back = "c2r" if forward.transform == "r2c" else "c2c"
        inverse = replace(forward, transform=back, direction="inverse")
        return [forward, in_place_if_sure(backend, inverse)]

    def unsupported(self, backend: Backend) -> str | None:
        if backend.convolve or self.problem.layout == "interleaved":
            return None
        return f"the steps between {backend.name}'s transforms have only the interleaved layout"

    def buffers(self, backend: Backend) -> list[int]:
        forward, inverse = self.transforms(backend)
        arrays = 0 if backend.convolve else 2 * self._is_padded + (not inverse.in_place)
        return [spectrum_bytes(forward) // forward.shape[0], *[spectrum_bytes(forward)] * arrays]

    def plan(self, backend: Backend, space: Space, src: Any, dst: Any) -> Planned:
        if backend.convolve:
            return backend.convolve(self.problem, self._taps, self.mode, src, dst)
        (forward, inverse), batch = self.transforms(backend), self.problem.shape[0]

        def empty(end: str) -> Any:
            return space.empty(*forward.array(end), "interleaved")

        given, made = (empty("src"), empty("src")) if self._is_padded else (src, dst)
        spectrum = made if inverse.in_place else empty("dst")
        with ExitStack() as owned:
            chain, blocks = Chain(backend, self.problem.threads, owned), self._blocks
            there = chain.transform("fft", forward, given, spectrum)
            back = chain.transform("ifft", inverse, spectrum, made)
            if given is not src:
                chain.stage(clear := steps.zeros(given))(given)
                pieces = padding.pieces_in(batch, blocks)
                parts = [clear] * chain.plans[0].destroys_input
                parts += [steps.copied(src, given, *piece) for piece in pieces]
                chain.add_step("pad", steps.padded(src, given, pieces), *parts)
            chain.links.append(there)
            table = self._spectrum(forward, scales=not chain.plans[-1].scaled)
            chain.add_step("multiply", steps.product(spectrum, table))
            chain.links.append(back)
            if made is not dst:
                pieces = padding.pieces_out(batch, blocks)
                parts = [steps.copied(made, dst, p.shape, p.padded, p.plain) for p in pieces]
                chain.add_step("crop", steps.cropped(made, dst, pieces), *parts)
            lengths = "x".join(map(str, forward.lengths))
            return chain.planned(src, lengths=lengths, blocks=blocks[0].blocks)

    @cached_property
    def _blocks(self) -> list[Blocks]:
        pairs = zip(self.problem.lengths, self.filter_shape, strict=True)
        extents = [extent_of(size, taps, self.mode) for size, taps in pairs]
        return padding.blocks_for(extents, self.mode == "circular", self.problem.is_real("src"))

    @property
    def _is_padded(self) -> bool:
        return any(axis != Blocks(axis.size, axis.size, axis.size) for axis in self._blocks)

    @cached_property
    def _taps(self) -> NDArray[Any]:
        """Random, and scaled so that the results are about as large as the signals."""
        (taps,) = data.random_input(replace(self.problem, shape=(1, *self.filter_shape)), 1, -1)
        return np.asarray(taps / math.sqrt(taps.size))

    def _spectrum(self, forward: Problem, scales: bool) -> NDArray[Any]:
        """The filter's spectrum, which may also carry the scale of the inverse transform."""
        from scipy import fft

        function = fft.rfftn if forward.transform == "r2c" else fft.fftn
        norm: Any = "forward" if scales else "backward"
        with own_scipy():
            spectrum = function(self._wider(self._taps), forward.lengths, norm=norm)
        return spectrum.astype(forward.complex_dtype)

    def _exact(self, given: NDArray[Any]) -> NDArray[Any]:
        """The reference. It uses none of our padding, so a fault there cannot cancel out."""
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
