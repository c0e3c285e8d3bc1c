"""Choose how a work-group takes on a pass: its size, its lines and the radices."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from clbench._integers import ceil_div
from clbench.fft._butterfly import operations_per_point
from clbench.fft._factors import radix_choices
from clbench.fft._passes import Pass
from clbench.fft._target import Knobs, Target

_LARGEST_GROUP = 1024
# Instructions per point, roughly, or what takes as long.
_STAGE_COST = 19  # its twiddles and its exchange
_SIZE_COST = 0.25  # for each point of a butterfly, which strains registers and instruction cache
_MEMORY_COST = 60
# What it adds, as a share of the cost, to halve a run (four times that to quarter it), or to
# double the work-group.
_SHORT_RUN_PENALTY = 0.09
_GROUP_PENALTY = 0.06
_ALONE_PENALTY = 0.1  # with one work-group, a compute unit either moves data or computes
_MOST_REGISTERS = 255
_REGISTER_UNIT = 8
_SCHEDULERS = 4  # between which a compute unit's registers are split
_LEAST_REGISTERS = 64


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
        aim = self.knobs.group if len(passes) == 1 else self.knobs.fused_group
        for group in self._group_sizes():
            tilings = []
            for step in passes:
                options = list(self._tilings(step, group))
                if not options:
                    break
                tilings.append(min(options, key=lambda tiling: tiling.cost))
            else:
                cost = sum(tiling.cost for tiling in tilings)
                cost *= 1 + _GROUP_PENALTY * abs(math.log2(group / aim))
                if cost < least:
                    best, least = tilings, cost
        return best

    def register_caps(self, tilings: Sequence[Tiling]) -> tuple[int, ...]:
        """Caps that let fewer and fewer work-groups share a compute unit, to try in turn."""
        if not self.target.registers:
            return ()
        group, points = tilings[0].group, max(tiling.points for tiling in tilings)
        unit = _SCHEDULERS * self.target.simd_width
        shares = (
            self.target.registers // (ceil_div(group * resident, unit) * unit)
            for resident in range(self._resident(group, points), 0, -1)
        )
        return tuple(sorted({min(_MOST_REGISTERS, s - s % _REGISTER_UNIT) for s in shares}))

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

    def _tilings(self, step: Pass, group: int) -> Iterator[Tiling]:
        n = step.length
        sides = [(step.neighbours("src"), step.src), (step.neighbours("dst"), step.dst)]
        neighbours = max(count for count, _ in sides)
        wanted = max(
            min(count, self.knobs.run * port.planes // self.element_bytes) for count, port in sides
        )
        # Untangling reads points of two other items, and needs both parts of each.
        # Tangling does too, but then a convolution's padding leaves room.
        can_split = not step.dst.is_spectrum and (step.convolve or not tangles(step))
        room = self.target.local_memory // self.element_bytes
        least = padded(n) / (2 if can_split else 1)  # of it, for a line
        if tangles(step):
            least = max(least, padded(step.packed_length(step.src)))
        for radices in radix_choices(n, self.knobs.radix):
            if step.convolve and n // radices[0] < self.target.simd_width // 2:
                radices = radices[::-1]  # the first radix is also the last, and sets both runs
            held = min(max(1, self.knobs.points // r) * r for r in radices)
            norms = norms_pitch(n // radices[0]) if step.levelled else 0
            lines = min(held * group // n, int(room / (least + norms)), step.lines)
            if step.src.resamples:
                lines = min(lines, group)  # an item has one stencil
            elif neighbours > 1 and lines > 1:
                unit = 1 << (min(lines, self.target.simd_width).bit_length() - 1)
                lines -= lines % unit
            if lines == 0:
                continue
            slots = [ceil_div(lines * n // r, group) * r for r in radices]
            # The weights and the neighbours of a resampled point grow in number with its size.
            points = self.element_bytes if step.src.resamples else max(slots)
            resident = self._resident(group, points)
            if resident == 0:
                continue
            cost = _MEMORY_COST * (1 + group * max(slots) / (lines * n)) / 2
            for radix, used in zip(radices, slots, strict=True):
                work = operations_per_point(radix) + radix * _SIZE_COST + _STAGE_COST
                cost += work * (1 + step.convolve) * (1 + group * used / (lines * n)) / 2
            cost *= 1 + _SHORT_RUN_PENALTY * max(0, math.log2(wanted / lines)) ** 2
            cost *= 1 + _ALONE_PENALTY * (resident == 1)
            tight = lines * (padded(n) + norms) > room
            # Short runs need the first-level cache, which is what local memory leaves of it.
            cramped = resident == 1 and 4 * lines <= wanted
            split = can_split and (tight or cramped or self.knobs.split_exchange)
            yield Tiling(group, lines, radices, points, split, cost)


def tangles(step: Pass) -> bool:
    """Whether half spectra are read as they lie, and packed in local memory."""
    if step.convolve and step.src.form == "even_spectrum":
        return False  # it waits on arithmetic, so reading each point twice is free
    return step.src.is_spectrum and step.packed_length(step.src) > 0


def norms_pitch(butterflies: int) -> int:
    """The local memory for the norms of a line's butterflies, in points."""
    return butterflies | 1


def padded(length: int) -> int:
    """The local memory to set aside for a line, in points."""
    return length + length // 16 + 1
