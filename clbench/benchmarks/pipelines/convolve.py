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
from clbench.benchmarks.fft import combs, data, exact, precise
from clbench.benchmarks.fft.data import Data
from clbench.benchmarks.fft.parking import input_and_result
from clbench.benchmarks.fft.work import Operand, Work, spectrum_bytes
from clbench.benchmarks.pipelines import padding, steps
from clbench.benchmarks.pipelines.chain import Chain, in_place_if_sure
from clbench.fft.model.convolution import Extent, extent_of
from clbench.fft.model.problem import Problem
from clbench.fft.planning.blocks import Blocks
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
        return max(operand.nbytes for operand in self.with_batch(self._rows).operands)

    @property
    def reference_bytes(self) -> int:
        taps = math.prod(self.filter_shape) * self.operands[0].dtype.itemsize
        return taps + super().reference_bytes

    @property
    def workspace(self) -> int:
        one = combs.convolution_workspace(self._extents, self._is_circular, self.operands[0].dtype)
        return self._rows * one

    def planning_bytes(self, backend: Backend) -> int:
        """The taps, padded, and their spectrum."""
        one = _alone(self.transforms(backend)[0])
        return 4 * spectrum_bytes(one) + exact.workspace(one)

    def data(self, seed: int) -> Data:
        rows, factors = data.rows_and_factors(self.problem)
        given, result = input_and_result(
            lambda: data.random_input(self.problem, rows, seed),
            lambda given: combs.convolution(given, self._taps, self._extents, self._is_circular),
            self.workspace,
        )
        values, residues = result.viewed(lambda a: a.reshape(rows, -1))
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
                chain.call(clear := steps.zeros(given))(given)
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

    @property
    def _is_circular(self) -> bool:
        return self.mode == "circular"

    @property
    def _extents(self) -> list[Extent]:
        pairs = zip(self.problem.lengths, self.filter_shape, strict=True)
        return [extent_of(size, taps, self.mode) for size, taps in pairs]

    @cached_property
    def _blocks(self) -> list[Blocks]:
        return padding.blocks_for(self._extents, self._is_circular, self.problem.is_real("src"))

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
        padded = np.zeros((1, *forward.lengths), self._taps.dtype)
        padded[0][tuple(map(slice, self.filter_shape))] = self._taps
        spectrum = exact.transform(_alone(forward), padded).viewed(np.ravel)
        for span in precise.spans(size := spectrum.values.size, size) if scales else ():
            spectrum.write(span, spectrum.read(span, forward.precision) / forward.points)
        return spectrum.values.reshape(_alone(forward).complex_shape[1:])


def _alone(forward: Problem) -> Problem:
    """One transform of these lengths, with no batch and no blocks."""
    axes = range(1, 1 + len(forward.axes))
    return replace(forward, shape=(1, *forward.lengths), axes=(*axes,))
