"""Choose how a work-item takes on a pass: its radices, its vectors, and their slots in the tile.

A slot holds one point of a vector of lines. Lanes never meet in a butterfly, so any length runs at
full vector width, with no barriers.
"""

import math
from dataclasses import dataclass

from clbench.base.integers import ceil_div, ceil_power_of_two
from clbench.fft.codegen.cpu.stages import Stage, stages
from clbench.fft.model.operations.operation import Access, Arithmetic, Factors, GivenFactors, Mirror
from clbench.fft.model.passes import ENDS, Pass, Side
from clbench.fft.model.target import Knobs
from clbench.fft.planning.fast_lengths import cheapest_radices

TILE_BYTES = 2**20
_SHORT_LINE = 3  # vectors; in a longer row, the partly filled vectors at its ends matter little
_SHORT_POINTS = 16  # a tile of the shortest lines has enough vectors to overlap their waits
_MEMORY_COST = 25  # instructions per vector, roughly, to load and store it
_COLUMNS_PER_IDLE_LANE = 7  # with more, idle lanes cost less than an image's transposes would
_IMAGE_TILES = 3  # in a chunk, so that a last one that is partly idle matters little


@dataclass(frozen=True)
class Tile:
    lanes: int
    stages: list[Stage]
    spare: int  # the slot of `spare`, after the points
    slots: int  # that a vector takes; the last ones are for a `Mirror`'s extra points
    factors: dict[Factors | GivenFactors, int]  # the first slot of each table that varies by lane
    factor_slots: int
    vectors: int
    run: int  # a vector's lines come from one run of this many neighbours; 0 if from anywhere
    cost: float
    # Columns too narrow for a vector: each lane has a whole image, and each vector one column.
    has_images: bool = False

    def vectors_of(self, lines: int) -> int:
        if self.has_images:
            return ceil_div(lines, self.vectors * self.lanes) * self.vectors
        return lines // (self.run or lines) * ceil_div(self.run or lines, self.lanes)


def tile_of(pass_: Pass, knobs: Knobs, lanes: int, slot_bytes: int, memory: int) -> Tile | None:
    if pass_.shape and pass_.lines < lanes:
        return None
    n = pass_.length // pass_.height
    axes = [
        cheapest_radices(length, knobs.radix) for length in pass_.shape or [n] * pass_.transforms
    ]
    cost, radices = sum(cost for cost, _ in axes), sum((found for _, found in axes), ()) or (n,)
    cost *= 1 + bool(pass_.between)
    if pass_.height > 1:
        cost += cheapest_radices(pass_.height, pass_.height)[0]
        radices = (pass_.height, *radices)
    found = stages(radices, slot_bytes)
    spare = found[0].radix * found[0].stride
    extra = 1 + any(isinstance(op, Mirror) and op.doubles_middle for op in pass_.operations)
    slots, cost, factors, factor_slots = spare + pass_.spares + extra, cost + _MEMORY_COST, {}, 0
    for operations, stage in arithmetic_stages(pass_, found):
        for table in (op.factors(stage.radix, pass_.length // stage.radix) for op in operations):
            if table and table.varies and table not in factors:
                factors[table] = factor_slots
                factor_slots += ceil_div(table.width, lanes) * lanes
    factor_slots += pass_.summed * (pass_.length // 2 + 1)  # its sums lie there
    room = memory // slot_bytes - factor_slots
    if slots > room:
        return None
    if _is_narrow(pass_, lanes) and not factors and pass_.inner * slots <= min(room, knobs.longest):
        return Tile(lanes, found, spare, slots, {}, 0, pass_.inner, 0, cost, has_images=True)
    run = min((run for run in map(pass_.neighbours, ENDS) if run >= lanes), default=0)
    wanted = min(knobs.run // slot_bytes, ceil_div(run, lanes))
    if is_short(pass_, pass_.dst, lanes):
        wanted = _SHORT_POINTS // ceil_power_of_two(pass_.length)
    vectors = max(1, min(wanted, TILE_BYTES // 4 // slot_bytes // pass_.length, room // slots))
    return Tile(lanes, found, spare, slots, factors, factor_slots, vectors, run, cost)


def directions(pass_: Pass) -> tuple[bool, bool]:
    """Whether stages go in, from natural to digit-reversed order, and whether they come back.

    A convolution does both. Any other pass takes the way that has its factors in natural order.
    """
    comes_back = bool(pass_.between) or any(op.factors(1, 1) for op in pass_.dst.arithmetic)
    return bool(pass_.between) or not comes_back, comes_back


def arithmetic_stages(pass_: Pass, found: list[Stage]) -> list[tuple[list[Arithmetic], Stage]]:
    """What is done before, between and after the transforms, and in which stage."""
    goes_in, comes_back = directions(pass_)
    return [
        (pass_.src.arithmetic, found[0 if goes_in else -1]),
        (list(pass_.between), found[-1]),
        (pass_.dst.arithmetic[::-1], found[pass_.height > 1 if comes_back else -1]),
    ]


def is_short(pass_: Pass, side: Side, lanes: int) -> bool:
    """Whether a vector of lines is best moved as one run of memory."""
    in_order = pass_.inner == 1 and pass_.spans_axis and all(d.odd_pairs for d in pass_.digits)
    is_run = all(access.columns(1) for access in side.each(Access))
    return in_order and is_run and pass_.points(side) < _SHORT_LINE * lanes


def _is_narrow(pass_: Pass, lanes: int) -> bool:
    sides = (pass_.src, pass_.dst)
    plain = all(s.memory.rows == pass_.length and len(s.maps) == len(s.operations) for s in sides)
    idle = -pass_.inner % lanes
    wasteful = pass_.inner < lanes or pass_.inner <= idle * _COLUMNS_PER_IDLE_LANE
    return plain and wasteful and pass_.inner > 1 and pass_.outer >= lanes and not pass_.digits


def blocks_to_fill(images_per_block: int, lanes: int) -> int:
    """How many blocks of images leave no lane idle, or else few of them."""
    exact = lanes // math.gcd(lanes, images_per_block)
    return min(exact, ceil_div(_IMAGE_TILES * lanes, images_per_block))
