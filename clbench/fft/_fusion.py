"""Let passes share a kernel, so that what one writes is still in cache when the next reads it.

Passes never mix different values of outer. The array therefore falls into independent blocks, and
a kernel can take a chunk of a few blocks through all its passes before it turns to the next.
Where all passes work on columns, a block falls further into strips of neighbouring columns.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from clbench._integers import ceil_div, ceil_power_of_two
from clbench.fft._passes import Pass

SCRATCH = ("work", "hold")


@dataclass(frozen=True)
class Fused:
    """The passes of one kernel."""

    passes: tuple[Pass, ...]
    element_bytes: int
    strip: int = 0  # columns in a block; 0 for all of them

    @property
    def outer(self) -> int:
        counts = {step.outer for step in self.passes}
        if len(counts) > 1:
            # Pairs of an odd number of signals line up with another axis only at their run's end.
            ports = (port for step in self.passes for port in (step.src, step.dst))
            counts |= {p.signals // p.kin for p in ports if p.form.startswith("odd") and p.kin % 2}
        return math.gcd(*counts)

    @property
    def columns(self) -> int:
        """Lines whose numbers differ, modulo this, share no data in any of the passes."""
        ends = (self.passes[0].src, self.passes[-1].dst)
        return math.gcd(
            *(
                step.inner
                if port.is_spectrum or (port.form == "mirrored" and port not in ends)
                else step.neighbours(side)
                for step in self.passes
                for side, port in (("src", step.src), ("dst", step.dst))
            )
        )

    @property
    def blocks(self) -> int:
        return self.outer * (self.columns // self.strip if self.strip else 1)

    @property
    def block_bytes(self) -> int:
        points = max(step.lines * step.length for step in self.passes)
        return points * self.element_bytes // self.blocks

    def chunking(self, least_bytes: int) -> tuple[int, int]:
        """The blocks in a chunk of at least `least_bytes`, and the number of chunks."""
        if len(self.passes) == 1:
            return self.blocks, 1
        # A power of two of them makes a whole number of tiles.
        size = min(self.blocks, ceil_power_of_two(ceil_div(least_bytes, self.block_bytes)))
        return size, ceil_div(self.blocks, size)

    def keeps_blocks_apart(self) -> bool:
        """False if the passes disagree on where in a buffer a block lies."""
        if any(step.src.resamples for step in self.passes):
            return False  # its lines span several signals
        views = {(port.buffer, s.extent(port)) for s in self.passes for port in (s.src, s.dst)}
        return len(views) == len(dict(views))

    def scratch(self) -> dict[str, int]:
        """The bytes of each scratch buffer that the passes use."""
        return {
            port.buffer: step.extent(port) * self.element_bytes
            for step in self.passes
            for port in (step.src, step.dst)
            if port.buffer in SCRATCH
        }

    def transient_scratch(self) -> dict[str, int]:
        """The bytes in a block of the scratch that dies with the kernel. Chunks can reuse it."""
        lasting = (self.passes[0].src.buffer, self.passes[-1].dst.buffer)
        if self.strip or len(self.passes) == 1:
            return {}
        return {name: n // self.blocks for name, n in self.scratch().items() if name not in lasting}

    def __str__(self) -> str:
        return "_".join(map(str, self.passes))


def fuse(
    passes: Sequence[Pass], element_bytes: int, approve: Callable[[Fused], Fused | None]
) -> list[Fused]:
    """`approve` returns the kernel as the family would run it, or None if fusing does not pay."""
    kernels: list[Fused] = []
    for step in passes:
        longer = Fused((*kernels[-1].passes, step), element_bytes) if kernels else None
        if longer and longer.keeps_blocks_apart() and (approved := approve(longer)):
            kernels[-1] = approved
        else:
            kernels.append(Fused((step,), element_bytes))
    return kernels
