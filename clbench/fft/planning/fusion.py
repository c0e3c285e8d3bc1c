"""Let passes share a kernel, so that what one writes is still in cache when the next reads it.

Passes never mix different values of outer. The array therefore falls into independent blocks, and
a kernel can take a chunk of a few blocks through all its passes before it turns to the next.
Where all passes work on columns, a block falls further into strips of neighbouring columns.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from clbench.base.integers import ceil_div, ceil_power_of_two
from clbench.fft.model.passes import ENDS, SCRATCH, End, Pass, Side

_LONGEST_NAME = 120  # PoCL names a file after the kernel


@dataclass(frozen=True)
class Fused:
    """The passes of one kernel, as they are for `batch`. Any other batch changes only `outer`."""

    passes: tuple[Pass, ...]
    element_bytes: int
    batch: int
    strip: int = 0  # columns in a block; 0 for all of them

    @property
    def outer(self) -> int:
        return math.gcd(*(pass_.outer for pass_ in self.passes))

    @property
    def columns(self) -> int:
        """Lines whose numbers differ, modulo this, share no data in any of the passes."""
        uses = Counter(side.memory.buffer for _, side in self._sides)

        def run(pass_: Pass, end: End) -> int:
            side = pass_.side(end)
            crosses = uses[side.memory.buffer] > 1 and any(op.mirrors for op in side.operations)
            return pass_.inner if crosses else pass_.neighbours(end)

        return math.gcd(*(run(pass_, end) for pass_ in self.passes for end in ENDS))

    @property
    def _sides(self) -> list[tuple[Pass, Side]]:
        return [(pass_, side) for pass_ in self.passes for side in (pass_.src, pass_.dst)]

    @property
    def blocks(self) -> int:
        return self.outer * (self.columns // self.strip if self.strip else 1)

    @property
    def block_bytes(self) -> int:
        _, points = max((pass_.transforms, pass_.lines * pass_.length) for pass_ in self.passes)
        return points * self.element_bytes // self.blocks

    def lines(self, pass_: Pass, batch: int) -> int:
        """A turn of `outer` may take several signals of the batch, and then the last is short."""
        return ceil_div(pass_.outer * batch, self.batch) * (pass_.lines // pass_.outer)

    def lines_in_kernel(self, pass_: Pass) -> str:
        """The same in OpenCL, where `batch` is an argument."""
        common = math.gcd(pass_.outer, self.batch)
        turns, per = pass_.outer // common, self.batch // common
        return f"(batch * {turns} + {per - 1}) / {per} * {pass_.lines // pass_.outer}"

    def chunk_blocks(self, least_bytes: int) -> int:
        """The blocks in a chunk of at least `least_bytes`."""
        if len(self.passes) == 1:
            return self.blocks
        # A power of two of them makes a whole number of tiles.
        return min(self.blocks, ceil_power_of_two(ceil_div(least_bytes, self.block_bytes)))

    def chunks(self, blocks: int, batch: int) -> int:
        return ceil_div(self.blocks * batch, self.batch * blocks)

    def keeps_blocks_apart(self) -> bool:
        """False if the passes disagree on where in a buffer a block lies, or it may be short."""
        seen = {(side.memory.buffer, pass_.extent(side)) for pass_, side in self._sides}
        return len(seen) == len(dict(seen)) and self.outer % self.batch == 0

    def scratch(self, batch: int) -> dict[str, int]:
        """The bytes of each scratch buffer that the passes use."""
        extents = {side.memory.buffer: pass_.extent(side) for pass_, side in self._sides}
        size = self.element_bytes * batch
        return {name: n // self.batch * size for name, n in extents.items() if name in SCRATCH}

    def transient_scratch(self) -> dict[str, int]:
        """The bytes in a block of the scratch that dies with the kernel. Chunks can reuse it."""
        lasting = (self.passes[0].src.memory.buffer, self.passes[-1].dst.memory.buffer)
        if self.strip or len(self.passes) == 1:
            return {}
        sizes = self.scratch(self.batch).items()
        return {name: n // self.blocks for name, n in sizes if name not in lasting}

    def __str__(self) -> str:
        return "_".join(map(str, self.passes))[:_LONGEST_NAME]


def fuse(
    passes: Sequence[Pass], element_bytes: int, batch: int, approve: Callable[[Fused], Fused | None]
) -> list[Fused]:
    """`approve` returns the kernel as the family would run it, or None if fusing does not pay."""
    kernels: list[Fused] = []
    for pass_ in passes:
        longer = Fused((*kernels[-1].passes, pass_), element_bytes, batch) if kernels else None
        if longer and longer.keeps_blocks_apart() and (approved := approve(longer)):
            kernels[-1] = approved
        else:
            kernels.append(Fused((pass_,), element_bytes, batch))
    return kernels
