"""The sweeps of a tile: each stage's loop over its butterflies, with all that is done to them."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from clbench.fft.codegen.cpu.stages import Stage, slots
from clbench.fft.codegen.cpu.tiling import Tile, arithmetic_stages, directions
from clbench.fft.model.operations.frames import Mean
from clbench.fft.model.operations.operation import Arithmetic, ButterflySite, Factors, GivenFactors
from clbench.fft.model.operations.real_pairs import Normalize
from clbench.fft.model.passes import End, Pass
from clbench.fft.model.tables import Arrangement, Tables
from clbench.fft.planning.butterfly import butterfly


@dataclass(frozen=True)
class Sweep:
    stage: Stage
    blocks: int  # in a piece
    j: str  # the butterfly's number in the order of a line's points, where that is needed
    code: list[str]
    turn: int
    # To spare registers, a twiddle is applied as its point moves, and each result is stored early.
    twiddles: tuple[str, str]  # a statement after the load of z[k], and one before its store
    order: tuple[int, ...]


@dataclass(frozen=True)
class LaneTable:
    """A table whose rows differ from lane to lane. It is transposed into the tile first."""

    pointer: str
    width: int
    row: str  # of a `{line}`
    slot: int


class Sweeper:
    def __init__(self, pass_: Pass, tile: Tile, tables: Tables) -> None:
        self._pass, self._tile, self._tables = pass_, tile, tables
        self._slots = slots(tile.stages)
        # The frequency that each point has become, in the order of the slots.
        self._frequencies = np.arange(pass_.length).reshape(self._slots.T.shape).T.ravel()
        self.slot_table = tables.constants(self._slots.ravel() * 2 * tile.lanes)
        self.lane_tables: dict[Factors | GivenFactors, LaneTable] = {}
        self.loops = self._loops()
        self.normalizes = pass_.src.has(Normalize)
        self.mean = mean.of("total") if (mean := pass_.src.find(Mean)) else ""

    def slots(self, end: End) -> NDArray[np.int64]:
        """The slot of each point of a line, before or after the stages."""
        goes_in, comes_back = directions(self._pass)
        if end == "dst" and comes_back:
            return self._slots.reshape(self._pass.height, -1).T.ravel()
        if end == "dst" and self._pass.shape:
            return self._slots.transpose(self._digits).ravel()
        return (self._slots if end == "src" and goes_in else self._slots.T).ravel()

    @property
    def spectrum(self) -> Arrangement | None:
        """How the filter's spectrum must lie, if the pass reads it."""
        stages, length = self._tile.stages, self._pass.length
        for operation in self._pass.between:
            if isinstance(factors := operation.factors(1, length), GivenFactors):
                width = length + -length % self._tile.lanes
                digits = tuple((stages[i].radix, stages[i].count) for i in self._digits)
                return Arrangement(digits, factors.rows, width, factors.rows * width)
        return None

    @property
    def _digits(self) -> list[int]:
        """The stages, as the digits of a frequency. They are reversed within each axis."""
        axes = [self._pass.axis_at(stage.done) for stage in self._tile.stages]
        return sorted(range(len(axes)), key=lambda i: (axes[i], -i))

    def _loops(self) -> list[tuple[int, list[Sweep]]]:
        """Sweeps, and the pieces that take them in turn to stay in the first-level cache."""
        stages, (goes_in, comes_back) = self._tile.stages, directions(self._pass)
        inward = range(len(stages) * goes_in)
        back = range(len(stages) - 1 - goes_in, (self._pass.height > 1) - 1, -1)
        numbers = [*inward, *back[: None if comes_back else 0]]
        sweeps = [self._sweep(numbers, turn, turn < len(inward)) for turn in range(len(numbers))]
        groups = groupby(sweeps, lambda sweep: min(sweep.stage.done, stages[0].radix))
        return [(pieces, list(group)) for pieces, group in groups]

    def _sweep(self, numbers: list[int], turn: int, inward: bool) -> Sweep:
        pass_, stages, tables = self._pass, self._tile.stages, self._tables
        number, stage = numbers[turn], stages[numbers[turn]]
        before, between, after = (operations for operations, _ in arithmetic_stages(pass_, stages))
        code, twiddle, innermost = [f"dft{stage.radix}(z);"], "", stage is stages[-1]
        _, after_axis = pass_.axis_at(stage.done)  # no twiddles join one axis to another
        if innermost and between:
            code += self._arithmetic(between, stage, None) + code
        elif (count := stage.count // after_axis) > 1:
            powers = range(1, stage.radix)
            table = tables.roots(count * stage.radix, powers, range(count))
            roots = f"TABLE(real, {table}) + (size_t)i / {after_axis} * {2 * len(powers)}"
            twiddle = f"if (k) z[k] = times(z[k], table_entry({roots}, k - 1));"
        code = self._arithmetic(before * (turn == 0), stage, "src") + code
        code += self._arithmetic(after * (turn == len(numbers) - 1), stage, "dst")
        j = f"piece + {pass_.height} * i"
        if number and innermost:
            origins = tables.constants(self._frequencies[:: stage.radix])
            j = f"TABLE(uint, {origins})[at / {stage.radix}]"
        blocks, twiddles = stage.done // stages[0].radix or 1, ("", twiddle)
        order = butterfly(stage.radix).order
        return Sweep(stage, blocks, j, code, turn, twiddles if inward else twiddles[::-1], order)

    def _arithmetic(self, operations: list[Arithmetic], stage: Stage, end: End | None) -> list[str]:
        return [op.code(self._site(op, stage, end)) for op in operations]

    def _site(self, operation: Arithmetic, stage: Stage, end: End | None) -> ButterflySite:
        count, entry = self._pass.length // stage.radix, ""
        if factors := operation.factors(stage.radix, count):
            width = factors.width + -factors.width % self._tile.lanes
            pointer, row = self._table(factors, width, end)
            entry = f"table_entry({pointer}, {{}})"
            if factors.varies:
                slot = self._tile.factors[factors]
                self.lane_tables[factors] = LaneTable(pointer, width, row, slot)
                entry = f"factors[{slot} + {{}}]"

        def factor(column: str, more: str) -> str:
            return entry.format(f"(size_t)({column}) + {more}")

        own = factor("j", f"k * {count}") if end else factor("at", "k")
        return ButterflySite(stage.radix, count, factor, own, self._tables)

    def _table(
        self, factors: Factors | GivenFactors, width: int, end: End | None
    ) -> tuple[str, str]:
        """Its pointer, and a line's row. Between transforms, a spectrum is digit-reversed."""
        tables, stages, rows = self._tables, self._tile.stages, factors.rows
        if isinstance(factors, GivenFactors):
            return "filter", f"({factors.number}) * {rows} + {factors.row}"
        columns = self._frequencies if factors.by_point and not end else slice(None)
        padding = (0, 0), (0, width - factors.width)
        offset = tables.place(
            (factors, tuple(stages), not end),
            rows * width,
            lambda: np.pad(factors.values(tables.wider)[:, columns], padding),
        )
        return f"TABLE(real, {offset})", "{line}." + factors.row.replace("position", end or "")
