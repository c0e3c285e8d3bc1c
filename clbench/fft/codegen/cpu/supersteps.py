"""How the workers of a kernel share out its passes.

A superstep is one pass, or several that are fused. All of it must be done before the next starts.
"""

from dataclasses import dataclass
from typing import Any

from clbench.base.integers import ceil_div
from clbench.fft.codegen.cpu.moves import Move
from clbench.fft.codegen.cpu.sweeps import Sweeper
from clbench.fft.codegen.cpu.tiling import Tile
from clbench.fft.codegen.ports import Port
from clbench.fft.model.passes import Pass
from clbench.fft.planning.fusion import Fused


@dataclass(frozen=True)
class PassSchedule:
    number: int  # in the kernel
    pass_: Pass
    tile: Tile
    src: Move
    dst: Move
    sweeps: Sweeper
    prefetches: list[tuple[Port, str, int]]
    chunk_lines: int
    chunk_vectors: int


@dataclass(frozen=True)
class Superstep:
    """What `kernels/fft/cpu/superstep.cl` prints. Its units are chunks, or a lone pass's tiles."""

    fused: Fused
    passes: list[PassSchedule]
    blocks: int  # in a chunk
    share: int  # the units in a lot

    @property
    def private(self) -> dict[str, int]:
        """The reals of each scratch buffer that a worker uses over and over."""
        sizes, real_bytes = self.fused.transient_scratch(), self.fused.element_bytes // 2
        return {name: n * self.blocks // real_bytes for name, n in sizes.items()}

    def lots(self, batch: int) -> int:
        first, *later = self.passes
        if later:
            return self.fused.chunks(self.blocks, batch)
        vectors = first.tile.vectors_of(self.fused.lines(first.pass_, batch))
        return ceil_div(vectors, first.tile.vectors * self.share)

    def lot_of(self, number: int, lines: Any) -> Any:
        if self.passes[1:]:
            return lines // self.passes[number].chunk_lines
        tile = self.passes[0].tile
        runs, within = divmod(lines, run := tile.run or tile.lanes)
        vectors = runs * ceil_div(run, tile.lanes) + within // tile.lanes
        return vectors // (tile.vectors * self.share)

    def scratch(self, batch: int, workers: int) -> dict[str, int]:
        # Idle lanes load up to a vector past a chunk.
        real_bytes, past = self.fused.element_bytes // 2, 2 * self.passes[0].tile.lanes
        parts = {name: (n * workers + past) * real_bytes for name, n in self.private.items()}
        return self.fused.scratch(batch) | parts
