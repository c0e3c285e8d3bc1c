"""The stage of a prime p that is too large for one work-item, by Rader's algorithm.

Each butterfly's points go to local memory, in the order of a generator's powers. There they are a
matrix whose sides are the two radices of p - 1, and point 0 lies after it. Three sweeps convolve it
in place: down the columns, there and back along the rows, and down the columns again. Each result
then lies where the point of its number was. `solvers/rader.py` has the formula.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import permutations, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clbench.base.integers import ceil_div
from clbench.fft.codegen.gpu.stages import BANK_BYTES, ITEMS_SAMPLED, Stage, sampled_items, turns
from clbench.fft.model.operations.stored import Axis, digits_of, merged
from clbench.fft.model.operations.twiddle import stored_powers, times_powers
from clbench.fft.model.tables import Tables
from clbench.fft.planning.butterfly import rader_response
from clbench.fft.planning.factors import generator_powers


class Sweep(NamedTuple):
    radix: int
    butterflies: int  # in the tile
    place: str  # of the first point of butterfly i
    apart: int
    code: str


class Pitches(NamedTuple):
    """In points. The first three pick a butterfly of the prime's stage, and the rest its point."""

    line: int
    residue: int
    frequency: int
    column: int
    row: int


@dataclass(frozen=True)
class SharedPrime:
    """The stage with its neighbours, which write its points and read its results."""

    writer: Stage
    stage: Stage
    reader: Stage
    rows: int
    columns: int
    pitches: Pitches

    @property
    def size(self) -> int:
        last = sum((axis.length - 1) * axis.stride for axis in self._butterflies)
        return self.rows * self.pitches.row + last + 1

    def twiddles(self, tables: Tables) -> str:
        """The writer's, which it does for the stage while its points are still in order."""
        p, done, radix = self.stage.radix, self.writer.done, self.writer.radix
        order, point = self.stage.done * p, self._written
        table = tables.roots(order, range(0, done * p, done), stored_powers(radix))
        common = f"TABLE(cplx, {tables.roots(order, range(p), range(done))})"
        common = f"{common}[j % {done} * {p} + {point}]" * (done > 1)
        return times_powers(radix, lambda i: f"(TABLE(cplx, {table}) + {point})[{i * p}]", common)

    def write(self, tables: Tables) -> tuple[str, int]:
        by, done = self.pitches, self.writer.done
        residue = f"j / {done} % {_residues(self.stage)}"
        place = self._place(tables, self._written, residue, f"j % {done}")
        return place, done * by.frequency

    def read(self, tables: Tables) -> tuple[str, int]:
        done, p, reader = self.stage.done, self.stage.radix, self.reader
        place = self._place(tables, f"j / {done} % {p}", f"j / {reader.done}", f"j % {done}")
        return place, reader.count // reader.done * self.pitches.residue

    def sweeps(self, tables: Tables) -> list[Sweep]:
        a, b, by = self.rows, self.columns, self.pitches
        count, p = self.stage.lines * self.stage.count, self.stage.radix
        frequencies = _frequencies(a, b)
        response = tables.place(
            ("rader", a, b), a * b, lambda: rader_response(p, tables.wider)[frequencies].T
        )
        twiddles = ""
        if math.gcd(a, b) > 1:
            table = f"(TABLE(cplx, {tables.roots(a * b, range(a), stored_powers(b))}) + row)"
            twiddles = f"{{\n{times_powers(b, lambda i: f'{table}[{i * a}]')}\n}}"
        convolution = f"""\
const uint row = i / {count};
{twiddles}
dft{b}(z);
const cplx total = z[0];
FOR(k, {b}) z[k] = times(z[k], (TABLE(cplx, {response}) + row)[k * {a}]);
if (row == 0) {{
    const cplx first = slot[{a * by.row}];
    slot[{a * by.row}] = plus(first, total);
    z[0] = plus(z[0], first);
}}
dft{b}(z);
{twiddles}"""
        down = Sweep(a, count * b, self._start(b, by.column), by.row, f"dft{a}(z);")
        return [down, Sweep(b, count * a, self._start(a, by.row), by.column, convolution), down]

    @property
    def _written(self) -> str:
        """Which point of the prime's butterflies the writer's butterfly j gives."""
        return f"j / {self.writer.done * _residues(self.stage)}"

    @property
    def _butterflies(self) -> list[Axis]:
        """Slowest first."""
        axes = (
            Axis(n, pitch, n)
            for n, pitch in zip(_counts(self.stage), self.pitches[:3], strict=True)
        )
        return sorted(axes, key=lambda axis: -axis.stride)

    def _start(self, count: int, pitch: int) -> str:
        axes = merged([Axis(count, pitch, count), *self._butterflies])
        return " + ".join(f"{digit} * {axis.stride}" for digit, axis in digits_of("i", axes))

    def _place(self, tables: Tables, point: str, residue: str, frequency: str) -> str:
        by = self.pitches
        columns, rows = _cells(self.rows, self.columns).T
        table = tables.constants(columns * by.column + rows * by.row)
        start = f"row * {by.line} + TABLE(uint, {table})[{point}]"
        start += f" + {residue} * {by.residue}" * (_residues(self.stage) > 1)
        return f"{start} + {frequency} * {by.frequency}"


@lru_cache(maxsize=256)
def shared_prime(
    writer: Stage, stage: Stage, reader: Stage, radices: tuple[int, int], word: int, room: int
) -> SharedPrime:
    """With the pitches that have the fewest bank conflicts, and fit in `room` points."""
    (a, b), banks, counts = radices, BANK_BYTES // word, _counts(stage)
    cells, residues = _cells(a, b), counts[1]
    line, j = sampled_items(writer, banks)  # of a small tile, the last lie past its end
    point, residue = np.divmod(j // writer.done, residues)
    written = np.stack([line, residue, j % writer.done, *cells[point % stage.radix].T])
    line, j = sampled_items(reader, banks)
    point = j // stage.done % stage.radix
    read = np.stack([line, j // reader.done, j % stage.done, *cells[point].T])

    found, scores = [], []
    for order in permutations(axis for axis in range(3) if counts[axis] > 1):
        pitches = np.array([*_paddings(counts, order, b, banks)])
        digits, rest = np.zeros((5, ITEMS_SAMPLED), int), np.arange(ITEMS_SAMPLED)
        for axis in order:
            rest, digits[axis] = np.divmod(rest, counts[axis])
        starts = pitches @ digits
        down, along = (turns(starts + pitches[:, [axis]] * rest, banks) for axis in (3, 4))
        ends = turns(pitches @ written, banks) + turns(pitches @ read, banks)
        found.append(pitches)
        scores.append(ends + 4 * down + 2 * along)  # each sweep reads and writes
    pitches, conflicts = np.concatenate(found), np.concatenate(scores)
    sizes = pitches @ [*(n - 1 for n in counts), 0, a] + 1
    # Local memory that padding takes is lost to other work-groups and to the cache.
    best = np.argmin(np.where(sizes <= room, conflicts + 8 * sizes / sizes.min(), np.inf))
    return SharedPrime(writer, stage, reader, a, b, Pitches(*pitches[best].tolist()))


def _paddings(
    counts: tuple[int, ...], order: tuple[int, ...], columns: int, banks: int
) -> Iterator[Pitches]:
    """Pitches with the axes of `counts` in this order, the fastest first."""
    for pads in product(*[range(2)] * (len(order) - 1), range(banks)):
        pitches, pitch = [0, 0, 0], 1
        for axis, pad in zip(order, pads, strict=False):
            pitches[axis], pitch = pitch, pitch * counts[axis] + pad
        # The second lets a sweep along the rows meet the banks as one down the columns does.
        for row in (columns * pitch, ceil_div((columns - 1) * pitch, banks) * banks + pitch):
            yield Pitches._make([*pitches, pitch, row])


def _residues(stage: Stage) -> int:
    return stage.count // stage.done


def _counts(stage: Stage) -> tuple[int, int, int]:
    return stage.lines, _residues(stage), stage.done


def _cells(a: int, b: int) -> NDArray[np.int64]:
    """The column and the row of each point. Coprime sides take Good and Thomas's order."""
    row, column = np.divmod(np.arange(a * b), b)
    exponents = (row * b + column * (a if math.gcd(a, b) == 1 else 1)) % (a * b)
    cells = np.full((a * b + 1, 2), [0, a])
    cells[generator_powers(a * b + 1)[exponents]] = np.stack([column, row], 1)
    return cells


def _frequencies(a: int, b: int) -> NDArray[np.int64]:
    """The frequency in each row and column, after the matrix's transform."""
    k = np.arange(a * b)
    found = np.empty((a, b), np.int64)
    found[k % a, k % b if math.gcd(a, b) == 1 else k // a] = k
    return found
