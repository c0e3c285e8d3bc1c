"""The stages of a Stockham transform within a work-group, and the exchanges between them.

Butterfly j of a stage takes points j, j + count, j + 2 count and so on. After it, a line is a
matrix of [residue, frequency], which goes through local memory to the items of the next stage.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench._integers import ceil_div
from clbench.fft._gpu_tiling import Tiling, padded
from clbench.fft._passes import Pass

_BANK_BYTES = 128  # across all banks of local memory: 32 words, even where 64 items run in step
_ITEMS_SAMPLED = 128
_LEAST_RUN = 16  # points
_FAN_IN = 16  # the most norms that an item joins


@dataclass(frozen=True)
class Stage:
    """One radix over a whole tile. A radix of 1 only moves points."""

    radix: int
    done: int  # the product of the radices before it
    count: int  # butterflies in a line
    lines: int
    group: int
    across: bool  # neighbouring items take neighbouring lines, not neighbouring butterflies

    @property
    def rounds(self) -> int:
        return ceil_div(self.lines * self.count, self.group)

    @property
    def has_idle_items(self) -> bool:
        return self.lines * self.count % self.group != 0

    @property
    def coordinates(self) -> tuple[str, str]:
        """An item's line and butterfly, in OpenCL. Where it can, `round` only adds a constant."""
        fast = self.lines if self.across else self.count
        if self.group % fast == 0:
            low, high = f"item % {fast}", f"item / {fast} + round * {self.group // fast}"
        elif fast % self.group == 0:
            turns = fast // self.group
            low, high = f"item + round % {turns} * {self.group}", f"round / {turns}"
        else:
            low, high = (f"(item + round * {self.group}) {op} {fast}" for op in "%/")
        return (low, high) if self.across else (high, low)


@dataclass(frozen=True)
class Exchange:
    """Strides in local memory, in points."""

    line: int
    residue: int
    frequency: int
    size: int


def stages(step: Pass, tiling: Tiling, staged_below: tuple[int, int]) -> list[Stage]:
    """`staged_below` is the fewest points in a run that is read, and written, directly."""
    n = step.length
    reads_across, writes_across = (step.neighbours(side) > 1 for side in ("src", "dst"))

    def stage(radix: int, done: int, across: bool) -> Stage:
        return Stage(radix, done, n // radix, tiling.lines, tiling.group, across)

    found = []
    for radices in (tiling.radices, tiling.radices[::-1])[: 1 + step.convolve]:
        done = 1
        for radix in radices:
            found.append(stage(radix, done, reads_across))
            done *= radix
    if not reads_across and n > 1 and found[0].count < staged_below[0]:
        found.insert(0, stage(1, 1, False))
    short = not writes_across and n > 1 and found[-1].count < staged_below[1]
    # Items can change from columns to rows only in an exchange.
    stuck = reads_across != writes_across and len(found) == 1
    if short or stuck or step.dst.is_spectrum:
        return [*found, stage(1, n, writes_across)]
    return [*found[:-1], replace(found[-1], across=writes_across)]


def untangling(step: Pass, last: Stage) -> tuple[Stage, int]:
    """How items share the pairs of points k and -k, and how many a line has."""
    pairs = step.dst.period or step.packed_length(step.dst) // 2 + 1
    items = min(pairs, last.group // last.lines)
    # An item that stays on one line works out its addresses once.
    if items < (1 if last.across else _LEAST_RUN):
        items = pairs
    return replace(last, radix=ceil_div(pairs, items), count=items), pairs


def reduction(first: Stage) -> list[Stage]:
    """The stages that join one value from each butterfly of `first` into one for each line."""
    found, count = [], first.count
    while count > 1:
        radix = count if count <= _FAN_IN else min(_FAN_IN, math.isqrt(count - 1) + 1)
        count = ceil_div(count, radix)
        found.append(replace(first, radix=radix, count=count, across=False))
    return found


def mirror_pitch(stage: Stage, length: int, point_bytes: int) -> int:
    """The stride of lines in local memory while points k and -k meet."""
    pitches = np.arange(length, padded(length) + 1)
    strides = np.stack([pitches, np.ones_like(pitches), np.ones_like(pitches)], 1)
    banks = _BANK_BYTES // point_bytes
    return int(pitches[np.argmin(_conflicts(stage, strides[:banks], banks))])


@lru_cache(maxsize=1024)
def exchange(writer: Stage, reader: Stage, word_bytes: int, room: int) -> Exchange:
    """The strides with the fewest bank conflicts that fit in `room` words."""
    banks = _BANK_BYTES // word_bytes
    lines, frequencies = writer.lines, reader.done
    residues = reader.count * reader.radix // frequencies
    a, b = (pad.ravel() for pad in np.meshgrid(np.arange(banks), np.arange(banks)))
    one = np.ones_like(a)
    by_line = ((frequencies + a) * residues + b, frequencies + a, one)
    by_point = (one, (lines + b) * frequencies + a, lines + b)
    strides = np.concatenate([np.stack(by_line, 1), np.stack(by_point, 1)])
    sizes = strides @ (np.array([lines, residues, frequencies]) - 1) + 1
    strides, sizes = strides[sizes <= room], sizes[sizes <= room]
    conflicts = _conflicts(writer, strides, banks) + _conflicts(reader, strides, banks)
    # Local memory that padding takes is lost to other work-groups and to the cache.
    best = np.argmin(conflicts + 2 * sizes / sizes.min())
    line, residue, frequency = strides[best].tolist()
    return Exchange(line, residue, frequency, int(sizes[best]))


def _conflicts(stage: Stage, strides: NDArray[Any], banks: int) -> NDArray[Any]:
    """The mean turns that an access takes, for each row of `strides`."""
    items = np.arange(min(_ITEMS_SAMPLED, ceil_div(stage.lines * stage.count, banks) * banks))
    high, low = np.divmod(items, stage.lines if stage.across else stage.count)
    line, j = (low, high) if stage.across else (high, low)
    bank = strides @ np.stack([line, *np.divmod(j, stage.done)]) % banks
    access = np.arange(bank.size).reshape(bank.shape) // banks
    hits = np.bincount((access * banks + bank).ravel(), minlength=bank.size)
    turns: NDArray[Any] = hits.reshape(len(strides), -1, banks).max(2).mean(1)
    return turns
