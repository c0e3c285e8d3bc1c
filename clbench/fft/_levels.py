"""Keep two real signals that share a complex transform from spoiling each other.

They share its rounding errors, so each is first divided by a power of two near its L2 norm, its
level, and multiplied by that again at the end. A pass that holds whole signals finds their levels
on the chip. Longer ones are read once more beforehand, by the passes made here.
`kernels/fft/levels.cl` does the arithmetic.
"""

import math
from dataclasses import replace

from clbench._integers import ceil_div, ceil_power_of_two
from clbench.fft._family import Family
from clbench.fft._passes import Digit, Pass, Port

_SHORTEST_PIECE = 2


def measured(passes: list[Pass], family: Family) -> list[Pass] | None:
    """`passes`, after those that store the levels. None if the device has no room for them."""
    first, last = passes[0], passes[-1]
    source = replace(first.src, levels=0)
    if source.is_spectrum:
        source = replace(source, form="odd_sizes", length=source.rows)
    # Norms of pieces, and then the norm of those, so that a few signals are work for many cores.
    balanced = ceil_power_of_two(math.isqrt(source.length))
    piece = min(max(family.piece, balanced), family.knobs.longest)
    while piece >= _SHORTEST_PIECE:
        pieces = ceil_div(source.length, piece)
        norms = Port("levels", "interleaved", first.outer, pieces, pieces)
        step = Pass(piece, first.outer, first.inner, source, norms, measure_only=True)
        before = [
            replace(step, digits=(Digit(pieces, piece, 1),)),
            replace(step, length=max(_SHORTEST_PIECE, ceil_power_of_two(pieces)), src=norms),
        ]
        if sum(map(family.cost, before)) < math.inf:
            first = replace(first, src=replace(first.src, levels=pieces))
            last = replace(last, dst=replace(last.dst, levels=pieces))
            return [*before, first, *passes[1:-1], last]
        piece //= 2
    return None
