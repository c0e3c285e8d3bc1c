"""Choose how a work-group takes on a pass: its size, its lines and the radices."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from clbench.fft._butterfly import operations_per_point
from clbench.fft._factors import ceil_div, radix_choices
from clbench.fft._passes import Pass
from clbench.fft._target import Knobs, Target

WARP = 32
_LARGEST_GROUP = 1024
# Instructions per point, roughly, or what takes as long.
_TWIDDLE_COST = 7
_EXCHANGE_COST = 12
_MEMORY_COST = 60
# What it adds, as a share of the cost, to halve a run or to double the work-group.
_SHORT_RUN_PENALTY = 0.15
_GROUP_PENALTY = 0.06
_FIXED_REGISTERS = 16  # for addresses and counters


@dataclass(frozen=True)
class Tiling:
    """A work-group of `group` items transforms a tile of `lines` lines."""

    group: int
    lines: int
    radices: tuple[int, ...]
    points: int  # the most that an item holds
    split_exchange: bool
    cost: float  # per point


@dataclass(frozen=True)
class Tiler:
    target: Target
    knobs: Knobs
    element_bytes: int

    def best(self, passes: Sequence[Pass]) -> list[Tiling] | None:
        """A tiling for each pass, all with one work-group size."""
        best, least = None, math.inf
        for group in self._group_sizes():
            tilings = []
            for step in passes:
                options = list(self._tilings(step, group))
                if not options:
                    break
                tilings.append(min(options, key=lambda tiling: tiling.cost))
            else:
                cost = sum(tiling.cost for tiling in tilings)
                if cost < least:
                    best, least = tilings, cost
        return best

    def registers(self, points: int) -> int:
        """What a work-item needs to hold `points` without spilling."""
        words = points * self.element_bytes // 4
        return words * (100 + self.knobs.spare_registers) // 100 + _FIXED_REGISTERS

    def _group_sizes(self) -> Sequence[int]:
        most = min(self.target.max_work_group, _LARGEST_GROUP)
        return range(WARP, most + 1, WARP) if most >= WARP else [most]

    def _tilings(self, step: Pass, group: int) -> Iterator[Tiling]:
        n = step.length
        neighbours = max(step.neighbours("src"), step.neighbours("dst"))
        wanted = min(neighbours, self.knobs.run // self.element_bytes)
        # Untangling reads points of two other items, and needs both parts of each.
        can_split = not step.dst.is_spectrum
        room = self.target.local_memory // self.element_bytes * (2 if can_split else 1)
        for radices in radix_choices(n, self.knobs.radix):
            held = min(max(1, self.knobs.points // r) * r for r in radices)
            lines = min(held * group // n, room // padded(n), step.lines)
            if neighbours > 1 and lines > 1:
                unit = 1 << (min(lines, WARP).bit_length() - 1)
                lines -= lines % unit
            if lines == 0:
                continue
            slots = [ceil_div(lines * n // r, group) * r for r in radices]
            if 0 < self.target.registers < group * self.registers(max(slots)):
                continue
            cost = _MEMORY_COST * (1 + group * max(slots) / (lines * n)) / 2
            for radix, used in zip(radices, slots, strict=True):
                work = operations_per_point(radix) + _TWIDDLE_COST + _EXCHANGE_COST
                cost += work * (1 + step.convolve) * (1 + group * used / (lines * n)) / 2
            cost *= 1 + _SHORT_RUN_PENALTY * max(0, math.log2(wanted / lines))
            cost *= 1 + _GROUP_PENALTY * abs(math.log2(group / self.knobs.group))
            tight = lines * padded(n) * self.element_bytes > self.target.local_memory
            split = can_split and (tight or self.knobs.split_exchange)
            yield Tiling(group, lines, radices, max(slots), split, cost)


def padded(length: int) -> int:
    """The local memory to set aside for a line, in points."""
    return length + length // 16 + 1
