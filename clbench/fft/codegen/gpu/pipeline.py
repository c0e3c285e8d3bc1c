"""The order of a kernel's work-groups. Where passes are fused, each follows the last at a distance.

The distance is long enough that a work-group seldom waits for its input, and short enough that the
input is still in the cache that all compute units share.
"""

from dataclasses import dataclass

from clbench.base.integers import ceil_div
from clbench.fft.codegen.gpu.tiling import Tiling
from clbench.fft.model.operations.operation import Access
from clbench.fft.model.passes import SCRATCH, Pass
from clbench.fft.model.target import Knobs
from clbench.fft.planning.fusion import Fused

SLICE_BYTES = 2**19  # passes take turns in pieces of about this size
_LINE_BYTES = 128


@dataclass(frozen=True)
class Pipeline:
    blocks: int  # in a chunk
    slices: int  # of a chunk
    lag: int  # in slices
    ring: int  # chunks that scratch holds at once, if that may be fewer than all; otherwise 0
    counters: int  # of a chunk: one for each pass that something waits for
    ticket_words: int = 1024  # before the counters, whose polling would slow the ticket down


def pipeline(fused: Fused, knobs: Knobs) -> Pipeline:
    links = len(fused.passes) - 1
    if not knobs.lead:  # all tiles are under way at once, so each pass directly follows the last
        return Pipeline(fused.blocks, 1, 0, 0, links)
    blocks = fused.chunk_blocks(SLICE_BYTES)
    chunk_bytes = blocks * fused.block_bytes
    slices = max(1, chunk_bytes // SLICE_BYTES) if links else 1
    transient = bool(fused.transient_scratch())
    # A lead is the bytes between the end of a pass over a chunk and the start of the next. All of
    # them must stay in the cache beside the chunk.
    lead = min(knobs.lead, max(knobs.lead // 2, knobs.fused_block - chunk_bytes))
    lead -= 0 if transient else lead // 8  # a ring also waits for its slots to be vacated
    margin = 2 * lead // max(2, links + transient) * slices // chunk_bytes
    lag = slices + margin
    live = 1 + ceil_div(lag * links + margin, slices)
    ring = live if transient and (fused.batch > 1 or live < fused.chunks(blocks, 1)) else 0
    return Pipeline(blocks, slices, lag, ring, links + bool(ring))


def discarded_run(fused: Fused, pass_: Pass, tiling: Tiling) -> int:
    """The points of a cache line, if a tile is the last to load whole ones of scratch. Else 0."""
    src, line = pass_.src, _LINE_BYTES // fused.element_bytes
    # Without strips, scratch is a ring that stays in the cache anyway.
    if not fused.strip or pass_ is not fused.passes[-1] or pass_.points(src) != pass_.length:
        return 0
    if src.memory.buffer not in set(SCRATCH) - {pass_.dst.memory.buffer} or src.has(Access):
        return 0
    # The last digit of columns makes up their runs, which strips divide.
    digits = pass_.digits[:-1] if pass_.neighbours("src") > pass_.inner else pass_.digits
    strides = [n * pass_.inner for n in (src.memory.rows, src.stride, *(d.src for d in digits))]
    return 0 if any(n % line for n in (tiling.lines, fused.strip, *strides)) else line
