"""Which cyclic convolutions give a part of a linear or circular one."""

import math
from dataclasses import dataclass, replace

from clbench.base.integers import ceil_div, ceil_power_of_two
from clbench.fft.model.convolution import Extent

_ALIGNED = 16  # blocks keep whole vectors and cache lines
_ONE_PASS = 4096  # points that any device convolves on the chip
# In binary stages of a transform: a point's load and store, and the same for two more passes.
_MEMORY_COST, _PASSES_COST = 6, 12
_COLUMNS = 256, 512, 1024  # the lengths of an image's blocks
_MOST_ROWS = 1.5  # in all those blocks, for each row of the padded image


@dataclass(frozen=True)
class Blocks:
    """Position p of block b is sample b hop + p + shift, and gives result b hop + p - skip."""

    size: int
    count: int
    length: int  # positions in a block
    shift: int = 0
    skip: int = 0
    period: int = 0  # a sample that is not there may be so much further on
    blocks: int = 1
    hop: int = 0  # 0 if there is one block


def least_block(extent: Extent, circular: bool, correlates: bool) -> Blocks:
    """One block, which is also right at any greater length.

    A product with the conjugate spectrum gives result q of the full correlation at q - (taps - 1).
    """
    size, taps, start, count = extent
    shift = start - (taps - 1)
    if circular:
        skip, period = (0, -size) if correlates else (taps - 1, size)
        return Blocks(size, count, count + taps - 1, shift, skip, period)
    # What wraps round may land on the results that are not kept.
    length = max(start + count, size + taps - 1 - start, size, taps)
    if correlates:
        return Blocks(size, count, length, shift)
    return Blocks(size, count, length, skip=start)


def overlap_save(whole: Blocks, extent: Extent, correlates: bool, per_point: int) -> Blocks:
    """Blocks in place of `whole`, if they are less work. A point holds so many positions."""
    overlap = ceil_div(extent.taps - 1, _ALIGNED) * _ALIGNED

    def work(cut: Blocks) -> float:
        points = ceil_div(cut.length, per_point)
        stages = math.log2(points) + _MEMORY_COST + _PASSES_COST * (points > _ONE_PASS)
        return cut.blocks * points * stages

    shortest = ceil_power_of_two(max(2 * overlap, 16 * _ALIGNED))
    lengths = (shortest << i for i in range((whole.count // shortest).bit_length()))
    return min([whole, *(_cut(whole, extent, n, overlap, correlates) for n in lengths)], key=work)


def short_columns(whole: Blocks, extent: Extent, correlates: bool) -> Blocks:
    """Blocks in place of `whole`, if that is the long first axis of an image or a volume.

    They repeat some rows. But tiles of short columns are wide, a block can stay in the cache
    through all its passes, and the filter's spectrum is only as large as a block.
    """
    overlap = extent.taps - 1
    cuts = [_cut(whole, extent, n, overlap, correlates) for n in _COLUMNS if n > overlap]
    cuts = [cut for cut in cuts if cut.blocks * cut.length <= _MOST_ROWS * whole.length]
    if whole.length <= max(_COLUMNS) or not cuts:
        return whole
    return min(cuts, key=lambda cut: cut.blocks * cut.length * math.log2(cut.length))


def _cut(whole: Blocks, extent: Extent, length: int, overlap: int, correlates: bool) -> Blocks:
    hop, skip = length - overlap, 0 if correlates else overlap
    shift = extent.start - (extent.taps - 1 if correlates else overlap)
    blocks = ceil_div(whole.count, hop)
    return replace(whole, length=length, shift=shift, skip=skip, blocks=blocks, hop=hop)
