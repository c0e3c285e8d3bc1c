"""Choose how a work-group takes on a pass: its size, its lines and the radices."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice, product
from typing import NamedTuple

from clbench.base.integers import ceil_div
from clbench.fft.model.operations.frames import Mean
from clbench.fft.model.operations.operation import Mirror, Reorder
from clbench.fft.model.operations.real_pairs import Normalize
from clbench.fft.model.passes import ENDS, Pass
from clbench.fft.model.target import Knobs, Target
from clbench.fft.planning.butterfly import operations_per_point
from clbench.fft.planning.factors import radix_choices

_LARGEST_GROUP = 1024
_IMAGE_CHOICES = 27  # lists of radices that are tried
# Instructions per point, roughly, or what takes as long.
_STAGE_COST = 19  # its twiddles and its exchange
_SIZE_COST = 0.25  # for each point of a butterfly, which strains registers and instruction cache
_MEMORY_COST = 60
_REORDER_COST = 30  # an exchange by a table, with its bank conflicts
_UNEVEN_COST = 2  # times as much, where each point takes a division to find its line
# What it adds, as a share of the cost, to halve a run (four times that to quarter it), or to
# double the work-group.
_SHORT_RUN_PENALTY = 0.09
_GROUP_PENALTY = 0.06
_ALONE_PENALTY = 0.1  # with one work-group, a compute unit either moves data or computes
_MOST_REGISTERS = 255
_REGISTER_UNIT = 8
_SCHEDULERS = 4  # between which a compute unit's registers are split
_LEAST_REGISTERS = 64


class Tiling(NamedTuple):
    """A work-group of `group` items transforms a tile of `lines` lines."""

    group: int
    lines: int
    radices: tuple[int, ...]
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
        n, moved = pass_.length, pass_.points(pass_.src)
        wanted = max(
            min(
                pass_.neighbours(end), self.knobs.run * pass_.side(end).planes // self.element_bytes
            )
            for end in ENDS
        )
        # An exchange cannot move the two parts in turn where a mirror or a reordering needs both.
        reorders = sum(isinstance(op, Reorder) for op in pass_.operations)
        mirror = pass_.src.find(Mirror)
        can_split = not (reorders or pass_.dst.has(Mirror) or (mirror and mirror.points == n))
        room = self.target.local_memory // self.element_bytes
        least = max(padded(n) / (2 if can_split else 1), padded(mirror.points) if mirror else 0)
        most = self.knobs.points // (2 if reorders else 1)  # its addresses take registers too
        reduces, is_columns, spares = pass_.src.has(Normalize, Mean), pass_.is_columns, pass_.spares
        resident_of = cache(self._resident)
        choices = [
            (radices, _held(radices, most) if pass_.transforms else n, _work(pass_, radices))
            for radices in self._radices(pass_)
        ]
        for (radices, held, works), group in product(choices, self._group_sizes()):
            # Each of a line's first butterflies has a sum. An odd pitch spreads them over banks.
            spares = n // radices[0] | 1 if reduces else spares
            stored = moved_count(moved, group, is_columns) if reorders else n
            lines = min(held * group // stored, int(room / (least + spares)), pass_.lines)
            if is_columns and lines > 1:
                lines -= lines % (1 << min(lines, self.target.simd_width).bit_length() - 1)
            if lines == 0:
                continue
            slots = [ceil_div(lines * n // r, group) * r for r in radices]
            # What a pointwise pass keeps for its lines grows with the precision.
            least_points = 0 if pass_.transforms else self.element_bytes
            points = max(*slots, ceil_div(lines * stored, group), least_points)
            resident = resident_of(group, points)
            if resident == 0:
                continue
            cost = _MEMORY_COST * (1 + group * max(slots) / (lines * n)) / 2
            even = is_columns or stored % group == 0 or group % stored == 0
            cost += reorders * _REORDER_COST * (stored / n if even else _UNEVEN_COST)
            for work, used in zip(works, slots, strict=True):
                cost += work * (1 + group * used / (lines * n)) / 2
            cost *= 1 + _SHORT_RUN_PENALTY * max(0, math.log2(wanted / lines)) ** 2
            cost *= 1 + _ALONE_PENALTY * (resident == 1)
            tight = lines * (padded(n) + spares) > room
            # Short runs rely on the first-level cache, and local memory is taken out of that cache.
            cramped = resident == 1 and 4 * lines <= wanted
            split = can_split and (tight or cramped or self.knobs.split_exchange)
            yield Tiling(group, lines, radices, points, split, spares, cost)

    def _radices(self, pass_: Pass) -> Iterator[tuple[int, ...]]:
        if pass_.shape:
            few = (sorted(radix_choices(n, self.knobs.radix), key=_rank)[:3] for n in pass_.shape)
            yield from (sum(axes, ()) for axes in islice(product(*few), _IMAGE_CHOICES))
            return
        n = pass_.length // pass_.height
        for radices in radix_choices(n, self.knobs.radix if pass_.transforms else n):
            # A convolution's first radix is also its last, and so sets the runs at both ends.
            if pass_.between and n // radices[0] < self.target.simd_width // 2:
                radices = radices[::-1]
            if pass_.transforms or radices == (n,):
                yield (pass_.height,) * (pass_.height > 1) + radices


def _held(radices: tuple[int, ...], most: int) -> int:
    """The points that an item can hold in every stage, as whole butterflies."""
    return min(max(1, most // radix) * radix for radix in radices)


def _work(pass_: Pass, radices: tuple[int, ...]) -> list[float]:
    """The instructions for a point in each stage. A convolution goes through most of them twice."""
    twice = (bool(pass_.between) and (i > 0 or pass_.height == 1) for i in range(len(radices)))
    once = (operations_per_point(radix) + radix * _SIZE_COST + _STAGE_COST for radix in radices)
    return [work * (1 + again) for work, again in zip(once, twice, strict=True)]


def _rank(radices: tuple[int, ...]) -> tuple[int, float]:
    return len(radices), sum(operations_per_point(r) + r * _SIZE_COST for r in radices)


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
