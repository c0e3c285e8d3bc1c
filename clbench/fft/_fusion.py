"""Let passes share a kernel, so that what one writes is still in cache when the next reads it.

Passes never mix different values of outer. The array therefore falls into independent blocks, and
a kernel can take a chunk of a few blocks through all its passes before it turns to the next.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from clbench.fft._factors import ceil_div
from clbench.fft._passes import Pass


@dataclass(frozen=True)
class Fused:
    """The passes of one kernel."""

    passes: tuple[Pass, ...]
    element_bytes: int

    @property
    def blocks(self) -> int:
        return math.gcd(*(step.outer for step in self.passes))

    @property
    def block_bytes(self) -> int:
        points = max(step.lines * step.length for step in self.passes)
        return points * self.element_bytes // self.blocks

    def chunking(self, least_bytes: int) -> tuple[int, int]:
        """The blocks in a chunk of at least `least_bytes`, and the number of chunks."""
        if len(self.passes) == 1:
            return self.blocks, 1
        # A power of two of them makes a whole number of tiles.
        size = min(self.blocks, 1 << (ceil_div(least_bytes, self.block_bytes) - 1).bit_length())
        return size, ceil_div(self.blocks, size)

    def keeps_blocks_apart(self) -> bool:
        """False if the passes disagree on where in a buffer a block lies."""
        views = {
            (port.buffer, step.extent(port))
            for step in self.passes
            for port in (step.src, step.dst)
        }
        return len(views) == len(dict(views))

    def __str__(self) -> str:
        return "_".join(map(str, self.passes))


def fuse(
    passes: Sequence[Pass], element_bytes: int, worthwhile: Callable[[Fused], bool]
) -> list[Fused]:
    kernels: list[Fused] = []
    for step in passes:
        if kernels:
            longer = Fused((*kernels[-1].passes, step), element_bytes)
            if longer.keeps_blocks_apart() and worthwhile(longer):
                kernels[-1] = longer
                continue
        kernels.append(Fused((step,), element_bytes))
    return kernels
