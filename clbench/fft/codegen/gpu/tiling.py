"""Choose how a work-group takes on a pass: its size, its lines and the radices."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

from clbench.base.integers import ceil_div
from clbench.fft.codegen.gpu.radices import Radices, Work, choices
from clbench.fft.model.operations.frames import Mean
from clbench.fft.model.operations.operation import Mirror, Reorder
from clbench.fft.model.operations.real_pairs import Normalize
from clbench.fft.model.passes import ENDS, Pass
from clbench.fft.model.target import Knobs, Target
from clbench.fft.planning.factors import has_butterflies

_LARGEST_GROUP = 1024
# Instructions per point, roughly, or what takes as long.
_MEMORY_COST = 60
_REORDER_COST = {8: 30, 16: 50}  # by a point's bytes: an exchange by a table, with its conflicts
_UNEVEN_COST = 2  # times as much, where each point takes a division to find its line
# What it adds, as a share of the cost, to halve a run (four times that to quarter it), or to
# double the work-group.
_SHORT_RUN_PENALTY = 0.09
_GROUP_PENALTY = 0.06
_ALONE_PENALTY = 0.1  # with one work-group, a compute unit either moves data or computes
# A rough pass, one with a prime above 31 or its convolution, waits on its arithmetic and barriers.
# Other work-groups hide that. These were fitted to 600 tilings, on an H100 and an H200.
_WAITING_PENALTY = 0.45  # with one work-group, and half as much with two
_ENOUGH_GROUPS = 8
_POINT_PENALTY = 0.009  # for each that an item holds, where items share a prime
_ROUGH_SCALE = 0.85  # makes the result comparable with other passes' costs
_MOST_REGISTERS = 255
_REGISTER_UNIT = 8
_SCHEDULERS = 4  # between which a compute unit's registers are split
_LEAST_REGISTERS = 64


class Tiling(NamedTuple):
    """A work-group of `group` items transforms a tile of `lines` lines."""

    group: int
    lines: int
    radices: Radices
    points: int  # the most that an item holds
    split_exchange: bool
    spares: int  # points of local memory that each line has beside the tile
    cost: float  # per point


@dataclass(frozen=True)
class Tiler:
    target: Target
    knobs: Knobs
    element_bytes: int

    def best(self, passes: Sequence[Pass]) -> list[Tiling] | None:
        """A tiling for each pass, all with one work-group size."""
        aim = self.knobs.group if len(passes) == 1 else self.knobs.fused_group
        options = [_best_by_group(self, pass_) for pass_ in passes]

        def cost(tilings: list[Tiling]) -> float:
            penalty = 1 + _GROUP_PENALTY * abs(math.log2(tilings[0].group / aim))
            return sum(tiling.cost for tiling in tilings) * penalty

        groups = (group for group in sorted(options[0]) if all(group in by for by in options))
        return min(([by[group] for by in options] for group in groups), key=cost, default=None)

    def register_caps(self, tilings: Sequence[Tiling]) -> tuple[int, ...]:
        """Caps that let fewer and fewer work-groups share a compute unit, to try in turn."""
        if not self.target.registers:
            return ()
        group, unit = tilings[0].group, _SCHEDULERS * self.target.simd_width
        shares = (
            self.target.registers // (ceil_div(group * resident, unit) * unit)
            for resident in range(self.resident(tilings), 0, -1)
        )
        return tuple(sorted({min(_MOST_REGISTERS, s - s % _REGISTER_UNIT) for s in shares}))

    def resident(self, tilings: Sequence[Tiling]) -> int:
        return self._resident(tilings[0].group, max(tiling.points for tiling in tilings))

    def _resident(self, group: int, points: int) -> int:
        """The work-groups that should share a compute unit, going by registers. 2 if not known."""
        if not self.target.registers:
            return 2
        words = points * self.element_bytes // 4
        need = max(_LEAST_REGISTERS, words * (100 + self.knobs.spare_registers) // 100 + 16)
        need = ceil_div(need, _REGISTER_UNIT) * _REGISTER_UNIT
        unit = _SCHEDULERS * self.target.simd_width
        possible = self.target.registers // need // unit * unit // group
        # With points in half the registers, enough loads are under way to keep memory busy.
        return min(possible, max(1, round(self.target.registers / 2 / (group * words))))

    def _group_sizes(self) -> Sequence[int]:
        most = min(self.target.max_work_group, _LARGEST_GROUP)
        width = self.target.simd_width
        return range(width, most + 1, width) if most >= width else [most]

    def tilings(self, pass_: Pass) -> Iterator[Tiling]:
        n, moved, size = pass_.length, pass_.points(pass_.src), self.element_bytes
        wanted = max(
            min(pass_.neighbours(end), self.knobs.run * pass_.side(end).planes // size)
            for end in ENDS
        )
        # An exchange cannot move the two parts in turn where a mirror or a reordering needs both.
        reorders = sum(isinstance(op, Reorder) for op in pass_.operations)
        mirror = pass_.src.find(Mirror)
        has_parts = not (reorders or pass_.dst.has(Mirror) or (mirror and mirror.points == n))
        room = self.target.local_memory // size
        most = self.knobs.points // (2 if reorders else 1)  # its addresses take registers too
        reduces, is_columns, spares = pass_.src.has(Normalize, Mean), pass_.is_columns, pass_.spares
        is_rough = pass_.transforms and (pass_.convolves_prime or not has_butterflies(n))
        resident_of = cache(self._resident)
        for radices in choices(pass_, self.knobs, self.target.simd_width, size):
            stages, sweeps = radices.work(pass_, size)
            can_split = has_parts and not sweeps
            least = max(padded(n) / (1 + can_split), padded(mirror.points) if mirror else 0)
            # Each of a line's first butterflies has a sum. An odd pitch spreads them over banks.
            spares = stages[0].butterflies | 1 if reduces else spares
            most_lines = min(int(room / (least + spares)), pass_.lines)
            # What a pointwise pass keeps for its lines grows with the precision.
            least_points = max([0 if pass_.transforms else size, *(s.radix for s in sweeps)])
            helds = _held(stages, most, is_rough) if pass_.transforms else [n]
            for held, group in product(helds, self._group_sizes()):
                stored = moved_count(moved, group, is_columns) if reorders else n
                lines = min(held * group // stored, most_lines)
                if is_columns and lines > 1:
                    lines -= lines % (1 << min(lines, self.target.simd_width).bit_length() - 1)
                if lines == 0:
                    continue
                slots = max(ceil_div(lines * count, group) * radix for radix, count, _ in stages)
                points = max(slots, ceil_div(lines * stored, group), least_points)
                resident = resident_of(group, points)
                if resident == 0:
                    continue
                cost = _MEMORY_COST * (1 + group * slots / (lines * n)) / 2
                even = is_columns or stored % group == 0 or group % stored == 0
                cost += reorders * _REORDER_COST[size] * (stored / n if even else _UNEVEN_COST)
                for _, count, work in stages + sweeps:  # an idle item costs half as much
                    cost += work * (1 + ceil_div(lines * count, group) * group / lines / count) / 2
                cost *= 1 + _SHORT_RUN_PENALTY * max(0, math.log2(wanted / lines)) ** 2
                cost *= _waiting(resident, is_rough) * (1 + _POINT_PENALTY * points * bool(sweeps))
                tight = lines * (padded(n) + spares) > room
                # Short runs rely on the first-level cache, which local memory is taken out of.
                cramped = resident == 1 and 4 * lines <= wanted
                split = can_split and (tight or cramped or self.knobs.split_exchange)
                yield Tiling(group, lines, radices, points, split, spares, cost)


def _held(stages: list[Work], most: int, is_rough: bool) -> list[int]:
    """The points that an item may hold in every stage, as whole butterflies."""
    limits = [most * eighths // 8 for eighths in ((3, 4, 6, 8) if is_rough else [8])]
    return sorted({min(max(1, limit // s.radix) * s.radix for s in stages) for limit in limits})


def _waiting(resident: int, is_rough: bool) -> float:
    """The factor on the cost, where so many work-groups share a compute unit."""
    if is_rough:
        return _ROUGH_SCALE * (1 + _WAITING_PENALTY / min(resident, _ENOUGH_GROUPS))
    return 1 + _ALONE_PENALTY * (resident == 1)


@lru_cache(maxsize=256)
def _best_by_group(tiler: Tiler, pass_: Pass) -> dict[int, Tiling]:
    tilings = sorted(tiler.tilings(pass_), key=lambda tiling: tiling.cost)
    return {tiling.group: tiling for tiling in reversed(tilings)}


def moved_count(points: int, group: int, across: bool) -> int:
    """The items for a reordered row. A few idle ones let each keep its place from line to line."""
    count = group // max(1, group // points) if points < group else ceil_div(points, group) * group
    return count if not across and 3 * count <= 4 * points else points


def padded(length: int) -> int:
    """The local memory to set aside for a line, in points."""
    return length + length // 16 + 1
