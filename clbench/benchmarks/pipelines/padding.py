"""How a library with only an FFT convolves: the lengths to pad to, and the copies in and out."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from clbench.base.integers import next_length
from clbench.fft.model.convolution import Extent
from clbench.fft.planning.blocks import Blocks, least_block, overlap_save
from clbench.opencl.arrays.strides import c_strides

_PRIMES = 2, 3, 5, 7  # every library has kernels of its own for these


class Place(NamedTuple):
    """Where a piece lies in an array, in elements."""

    offset: int
    strides: tuple[int, ...]


class Piece(NamedTuple):
    """A box that is copied between two arrays. Its axes are the batch, the blocks and the rest."""

    shape: tuple[int, ...]
    plain: Place
    padded: Place


class _Run(NamedTuple):
    """Along one axis, the same positions in neighbouring blocks."""

    block: int
    blocks: int
    position: int
    length: int
    sample: int  # of the signal or the result, at the first of these


def blocks_for(extents: Sequence[Extent], circular: bool, is_real: bool) -> list[Blocks]:
    """One for each axis. A short filter on one axis runs by overlap-save."""
    found = []
    for number, extent in enumerate(extents, 1):
        least = least_block(extent, circular, correlates=False)
        length = next_length(least.length, _PRIMES, even=is_real and number == len(extents))
        whole = Blocks(*[extent.size] * 3) if circular else replace(least, length=length)
        blocks = overlap_save(whole, extent, False, 1 + is_real) if len(extents) == 1 else whole
        found.append(replace(blocks, period=least.period) if blocks.hop else whole)
    return found


def padded_shape(batch: int, axes: Sequence[Blocks]) -> tuple[int, ...]:
    """The blocks of overlap-save join the batch."""
    return batch * axes[0].blocks, *(axis.length for axis in axes)


def pieces_in(batch: int, axes: Sequence[Blocks]) -> list[Piece]:
    """From the signals to the padded array. They leave its zeros alone."""

    def runs(axis: Blocks) -> Iterator[_Run]:
        for shift in sorted({axis.shift, axis.shift + axis.period}):
            yield from _runs(axis, shift, range(axis.length), axis.size)

    return _pieces(batch, axes, [axis.size for axis in axes], [[*runs(axis)] for axis in axes])


def pieces_out(batch: int, axes: Sequence[Blocks]) -> list[Piece]:
    """From the padded array to the results."""
    runs = [[*_runs(axis, -axis.skip, range(axis.skip, axis.length), axis.count)] for axis in axes]
    return _pieces(batch, axes, [axis.count for axis in axes], runs)


def _runs(axis: Blocks, shift: int, positions: range, size: int) -> Iterator[_Run]:
    """Position p of block b is element b hop + p + shift, of which there are `size`."""

    def inside(block: int) -> range:
        start = block * axis.hop + shift
        return range(max(positions.start, -start), min(positions.stop, size - start))

    for kept, alike in itertools.groupby(range(axis.blocks), inside):
        if kept:
            first, *rest = alike
            sample = first * axis.hop + shift + kept.start
            yield _Run(first, 1 + len(rest), kept.start, len(kept), sample)


def _pieces(
    batch: int, axes: Sequence[Blocks], sizes: Sequence[int], runs: Sequence[Sequence[_Run]]
) -> list[Piece]:
    signal, *plain = c_strides((batch, *sizes))
    block, *padded = c_strides(padded_shape(batch, axes))
    found = []
    for each in itertools.product(*runs):
        start = sum(run.sample * stride for run, stride in zip(each, plain, strict=True))
        at = sum(run.position * stride for run, stride in zip(each, padded, strict=True))
        found.append(
            Piece(
                (batch, each[0].blocks, *(run.length for run in each)),
                Place(start, (signal, axes[0].hop, *plain)),
                Place(at + each[0].block * block, (axes[0].blocks * block, block, *padded)),
            )
        )
    return found
