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

from clbench.base.integers import ceil_div
from clbench.fft.codegen.gpu.tiling import Tiling
from clbench.fft.model.operations.operation import Mirror, Reorder
from clbench.fft.model.passes import ENDS, Pass

BANK_BYTES = 128  # across all banks of local memory: 32 words, even where 64 items run in step
ITEMS_SAMPLED = 128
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
    def place(self) -> str:
        """The arguments of `PLACE`. Where it can, `round` only adds a constant."""
        fast = self.lines if self.across else self.count
        if self.group % fast == 0:
            low, high = f"item % {fast}", f"item / {fast} + round * {self.group // fast}"
        elif fast % self.group == 0:
            turns = fast // self.group
            low, high = f"item + round % {turns} * {self.group}", f"round / {turns}"
        else:
            low, high = (f"(item + round * {self.group}) {op} {fast}" for op in "%/")
        busy = self.lines * self.count % self.group
        idle = f"round == {self.rounds - 1} && item >= {busy}" if busy else "false"
        return ", ".join((low, high, idle) if self.across else (high, low, idle))


@dataclass(frozen=True)
class Strides:
    """Of an exchange in local memory."""

    line: int
    residue: int
    frequency: int
    size: int

    def place(self, stage: Stage) -> str:
        """Where in its line butterfly j has its first point."""
        return f"j / {stage.done} * {self.residue} + j % {stage.done} * {self.frequency}"


def stages(pass_: Pass, tiling: Tiling, least_runs: list[int]) -> list[Stage]:
    """`least_runs` are the fewest points in a run that is loaded, and stored, with no staging."""
    n = pass_.length
    loads_across, stores_across = (pass_.neighbours(end) > 1 for end in ENDS)

    def stage(radix: int, done: int, across: bool) -> Stage:
        return Stage(radix, done, n // radix, tiling.lines, tiling.group, across)

    found, done = [], 1
    for radix in tiling.radices.stages:
        found.append(stage(radix, done, loads_across))
        done *= radix
    done = pass_.height
    for radix in reversed(tiling.radices.stages[pass_.height > 1 :] if pass_.between else ()):
        found.append(stage(radix, done, loads_across))
        done *= radix
    short = not loads_across and n > 1 and found[0].count < least_runs[0]
    if short or pass_.src.has(Reorder):
        found.insert(0, stage(1, 1, loads_across))
    if pass_.shape and not pass_.between:  # a second transform undoes the first's transposition
        return [*found, stage(1, n // pass_.shape[0], across=False)]
    short = not stores_across and n > 1 and found[-1].count < least_runs[1]
    # Items can change from columns to rows only in an exchange.
    stuck = loads_across != stores_across and len(found) == 1
    if short or stuck or pass_.dst.has(Mirror, Reorder):
        return [*found, stage(1, n, stores_across)]
    return [*found[:-1], replace(found[-1], across=stores_across)]


def pair_stage(last: Stage, pairs: int) -> Stage:
    """How items share a line's pairs of points k and -k."""
    items = min(pairs, last.group // last.lines)
    # An item that stays on one line works out its addresses once.
    if items < (1 if last.across else _LEAST_RUN):
        items = pairs
    return replace(last, radix=ceil_div(pairs, items), count=items)


def reduction(first: Stage) -> list[Stage]:
    """The stages that join one value from each butterfly of `first` into one for each line."""
    found, count = [], first.count
    while count > 1:
        radix = count if count <= _FAN_IN else min(_FAN_IN, math.isqrt(count - 1) + 1)
        count = ceil_div(count, radix)
        found.append(replace(first, radix=radix, count=count, across=False))
    return found


@lru_cache(maxsize=1024)
def best_strides(writer: Stage, reader: Stage, word_bytes: int, room: int) -> Strides:
    """The strides with the fewest bank conflicts that fit in `room` words."""
    banks = BANK_BYTES // word_bytes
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
    return Strides(line, residue, frequency, int(sizes[best]))


def transposition(shape: tuple[int, ...], last: Stage, room: int) -> tuple[Strides, str, int]:
    """Stages leave an image with its first axis fastest, and the last exchange restores C order.

    Gives its strides, the place of butterfly j's first point, and the distance to its next.
    """
    width = math.prod(shape[1:])
    pitch = width | (last.lines * shape[0] * (width | 1) <= room)  # odd, for the banks' sake
    strides = [pitch, *(math.prod(shape[axis + 1 :]) for axis in range(1, len(shape)))]
    digits = (f"j / {math.prod(shape[:i])} % {n} * {strides[i]}" for i, n in enumerate(shape))
    line = shape[0] * pitch
    return Strides(line, pitch, 1, last.lines * line), " + ".join(digits), shape[-1] // last.radix


def sampled_items(stage: Stage, banks: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """The line and the butterfly of each of the first items."""
    items = np.arange(min(ITEMS_SAMPLED, ceil_div(stage.lines * stage.count, banks) * banks))
    high, low = np.divmod(items, stage.lines if stage.across else stage.count)
    return (low, high) if stage.across else (high, low)


def turns(places: NDArray[Any], banks: int) -> NDArray[Any]:
    """The mean turns that an access takes, for each row of places. A row has one for each item."""
    access = np.arange(places.size).reshape(places.shape) // banks
    hits = np.bincount((access * banks + places % banks).ravel(), minlength=places.size)
    return np.asarray(hits.reshape(len(places), -1, banks).max(2).mean(1))


def _conflicts(stage: Stage, strides: NDArray[Any], banks: int) -> NDArray[Any]:
    line, j = sampled_items(stage, banks)
    return turns(strides @ np.stack([line, *np.divmod(j, stage.done)]), banks)
