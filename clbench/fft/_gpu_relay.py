"""The order of a fused kernel's work-groups. Each pass follows the one before at a distance.

The distance is long enough that a work-group seldom waits for its input, and short enough that the
input is still in the cache that all compute units share.
"""

from dataclasses import dataclass

from clbench._integers import ceil_div
from clbench.fft._fusion import Fused
from clbench.fft._target import Knobs

SLICE_BYTES = 2**19  # passes take turns in pieces of about this size


@dataclass(frozen=True)
class Relay:
    blocks: int  # in a chunk
    chunks: int
    slices: int  # of a chunk
    lag: int  # in slices
    turns: int
    ring: int  # chunks that scratch holds at once, if that is fewer than all; otherwise 0
    counters: int  # one for each chunk and pass that something waits for


def relay(fused: Fused, knobs: Knobs) -> Relay:
    blocks, chunks = fused.chunking(SLICE_BYTES)
    links = len(fused.passes) - 1
    chunk_bytes = blocks * fused.block_bytes
    slices = max(1, chunk_bytes // SLICE_BYTES) if links else 1
    transient = bool(fused.transient_scratch())
    # A lead is the bytes between the end of a pass over a chunk and the start of the next. All of
    # them must stay in the cache beside the chunk.
    lead = min(knobs.lead, max(knobs.lead // 2, knobs.fused_block - chunk_bytes))
    margin = 2 * lead // max(2, links + transient) * slices // chunk_bytes
    lag = slices + margin
    live = 1 + ceil_div(lag * links + margin, slices)
    reused = live if transient and live < chunks else 0
    counters = chunks * (links + bool(reused))
    return Relay(blocks, chunks, slices, lag, chunks * slices + lag * links, reused, counters)
