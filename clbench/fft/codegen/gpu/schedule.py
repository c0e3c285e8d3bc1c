"""What a work-group does to a tile, action by action. Each kind has a template of its name."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from clbench.base.integers import ceil_div
from clbench.fft.codegen.gpu.shared_prime import Sweep, shared_prime
from clbench.fft.codegen.gpu.stages import (
    Stage,
    Strides,
    best_strides,
    pair_stage,
    reduction,
    transposition,
)
from clbench.fft.codegen.gpu.tiling import Tiling, moved_count
from clbench.fft.model.operations import real_pairs
from clbench.fft.model.operations.frames import Mean
from clbench.fft.model.operations.operation import (
    Arithmetic,
    ButterflySite,
    Factors,
    GivenFactors,
    Mirror,
    Reorder,
)
from clbench.fft.model.operations.twiddle import stored_powers, times_powers
from clbench.fft.model.passes import End, Pass, Side
from clbench.fft.model.tables import Arrangement, Tables


@dataclass(frozen=True)
class Action:
    stage: Stage

    @property
    def template(self) -> str:
        return f"fft/gpu/{type(self).__name__.lower()}.cl"


@dataclass(frozen=True)
class Load(Action):
    partner: int  # of a `Mirror`, whose second row comes backwards after the first
    clamps: bool  # lines past the end reload the last line, since a branch would stall each load


@dataclass(frozen=True)
class Extra(Action):
    partner: int
    loads: bool  # it loads a `Mirror`'s extra point; if not, it puts that in its place


@dataclass(frozen=True)
class Normalize(Action):
    live: int  # the points of a butterfly that are not all padding
    joins: list[tuple[Stage, int]]  # each with the number of norms that a line has before it
    of_spectra: bool


@dataclass(frozen=True)
class Centre(Action):
    joins: list[tuple[Stage, int]]  # as for `Normalize`
    mean: str  # of a line's `total`


@dataclass(frozen=True)
class Pack(Action):
    code: str
    pitch: int  # odd, which spreads lines over the banks
    waits: bool  # for others to finish with local memory


@dataclass(frozen=True)
class Radix(Action):
    code: list[str]
    turns: bool  # the next stage has the same points, as in the middle of a convolution
    spectrum: Arrangement | None  # how the filter's spectrum must lie, if this stage reads it


@dataclass(frozen=True)
class Exchange(Action):
    """From `stage` to `reader` through local memory. Either end may go by a table of places."""

    reader: Stage | None  # None leaves the points there
    strides: Strides
    place: str  # of the first point that a butterfly writes
    apart: int  # from there to its next
    live: int  # the points of a butterfly that are read again
    waits: bool
    write_order: int | None
    read_order: int | None
    discarded: int  # the points in a cache line, if the tile's input is now dropped from the cache
    fences_global: bool


@dataclass(frozen=True)
class Prime(Action):
    """From `stage` to `reader` through local memory, where the stage of a prime is done."""

    reader: Stage
    twiddles: str
    write: tuple[str, int]  # the place of a butterfly's first point, and the distance to its next
    sweeps: list[Sweep]
    read: tuple[str, int]
    size: int
    waits: bool
    fences_global: bool


@dataclass(frozen=True)
class Unpack(Action):
    code: str
    strides: Strides
    pairs: int
    partner: int


@dataclass(frozen=True)
class Store(Action):
    """From registers to memory."""


def _joins(stage: Stage) -> list[tuple[Stage, int]]:
    return [(join, before.count) for before, join in pairwise([stage, *reduction(stage)])]


@dataclass(frozen=True)
class Scheduler:
    pass_: Pass
    tiling: Tiling
    tables: Tables
    local_memory: int

    def actions(self, stages: list[Stage], discarded: int) -> Iterator[Action]:
        src, dst = self.pass_.src, self.pass_.dst
        primes = {i for i, stage in enumerate(stages) if self.tiling.radices.sweeps(stage.radix)}
        # A stage beside a shared prime may be the first or the last to work, even with radix 1.
        working = [s for i, s in enumerate(stages) if s.radix > 1 or primes & {i - 1, i + 1}]
        working = working or stages[:1]
        mirror = src.find(Mirror)
        # Without a barrier, a spare line's load would race with the store of the last line.
        clamps = src.rereads or (len(stages) > 1 and (src.has(Mirror) or dst.has(Mirror)))
        yield Load(self._moved(stages[0], src), mirror.partner if mirror else 0, clamps)
        if mirror:
            yield Extra(working[0], mirror.partner, loads=True)
        turned = False
        in_use = False  # whether local memory may still be being read
        for i, (stage, after) in enumerate(zip(stages, [*stages[1:], None], strict=True)):
            if i in primes:
                continue
            if stage is working[0] and mirror:
                yield Extra(stage, mirror.partner, loads=False)
            if stage is working[0] and src.has(real_pairs.Normalize):
                yield self._normalize(stage)
                in_use &= stage.count == 1
            if stage is working[0] and (mean := src.find(Mean)):
                yield Centre(stage, _joins(stage), mean.of("total"))
                in_use &= stage.count == 1
            if stage is working[0] and mirror:
                yield Pack(stage, mirror.load(self.tables), mirror.points | 1, in_use)
                in_use |= stage.count > 1
            turns = after is not None and after.radix > 1 and after.done != stage.done * stage.radix
            if any(stage is other for other in working) and self.pass_.transforms:
                yield self._radix(stage, stage is working[0], stage is working[-1], turns, turned)
            turned |= turns
            if i + 1 in primes:
                yield self._prime(stage, stages[i + 1], stages[i + 2], in_use)
                in_use = True
            elif after and not turns:
                exchange = self._exchange(stage, after, in_use, discarded)
                in_use, discarded = True, 0
                yield exchange
        if mirror := dst.find(Mirror):
            pairs = mirror.padded_pairs or mirror.pairs
            stage, code = pair_stage(stages[-1], pairs), mirror.store(self.tables)
            yield Unpack(stage, code, exchange.strides, pairs, mirror.partner)
        else:
            yield Store(self._moved(stages[-1], dst))

    def tile_points(self, actions: list[Action]) -> int:
        """The local memory that these actions take, apart from the spares."""
        parts = 1 + self.tiling.split_exchange
        sizes = [ceil_div(s.strides.size, parts) for s in actions if isinstance(s, Exchange)]
        sizes += [self.tiling.lines * s.pitch for s in actions if isinstance(s, Pack)]
        sizes += [s.size for s in actions if isinstance(s, Prime)]
        return max(sizes, default=1)

    def _moved(self, stage: Stage, side: Side) -> Stage:
        if not (reorder := side.find(Reorder)):
            return stage
        return replace(stage, count=moved_count(reorder.points, stage.group, self.pass_.is_columns))

    def _normalize(self, stage: Stage) -> Normalize:
        src = self.pass_.src
        return Normalize(stage, self._live(stage, src), _joins(stage), src.has(Mirror))

    def _live(self, stage: Stage, side: Side) -> int:
        return min(stage.radix, ceil_div(self.pass_.points(side), stage.count))

    def _radix(self, stage: Stage, first: bool, last: bool, turns: bool, turned: bool) -> Radix:
        pass_, radix = self.pass_, stage.radix
        code = self._arithmetic(pass_.src.arithmetic * first, stage, "src")
        before, _ = pass_.axis_at(stage.done, turned)  # no twiddles join one axis to another
        if (done := stage.done // before) > 1 and radix > 1:
            table = self.tables.roots(done * radix, range(done), stored_powers(radix))
            column = f"(TABLE(cplx, {table}) + j % {stage.done} / {before})"
            code.append(times_powers(radix, lambda power: f"{column}[{power * done}]"))
        code.append(f"dft{radix}(z);")
        code += self._arithmetic(pass_.between * turns, stage, "src")
        code += self._arithmetic(pass_.dst.arithmetic[::-1] * last, stage, "dst")
        tables = (op.factors(radix, stage.count) for op in pass_.between * turns)
        given = next((table for table in tables if isinstance(table, GivenFactors)), None)
        return Radix(stage, code, turns, self._arrangement(given, stage) if given else None)

    def _arrangement(self, factors: Factors | GivenFactors, stage: Stage) -> Arrangement:
        # Neighbouring items should load neighbouring entries.
        pitch, stride = (1, factors.rows) if stage.across else (factors.width, 1)
        axes = self.pass_.shape or (factors.width,)  # an image has its first axis fastest
        digits = tuple((n, stride * math.prod(axes[:i])) for i, n in enumerate(axes))
        return Arrangement(digits, factors.rows, pitch, factors.rows * factors.width)

    def _arithmetic(self, operations: Sequence[Arithmetic], stage: Stage, end: End) -> list[str]:
        return [op.code(self._site(op, stage, end)) for op in operations]

    def _site(self, operation: Arithmetic, stage: Stage, end: End) -> ButterflySite:
        start, stride = "", 0
        if factors := operation.factors(stage.radix, stage.count):
            ((_, stride), *_), _, pitch, size = self._arrangement(factors, stage)
        if isinstance(factors, GivenFactors):
            place = f"(long)({factors.number}) * {size} + ({factors.row}) * {pitch}"
            start = f"(__global const cplx *)filter + {place.format(line='line')}"
        elif factors:
            table = self.tables.place(
                (factors, stage.across),
                factors.rows * factors.width,
                lambda: factors.values(self.tables.wider).ravel("F" if stage.across else "C"),
            )
            row = f"line.{end if factors.row == 'position' else factors.row}"
            start = f"TABLE(cplx, {table}) + {row if factors.rows > 1 else 0} * {pitch}"

        def factor(column: str, more: str) -> str:
            return f"({start} + (count)({column}) * {stride})[({more}) * {stride}]"

        own = factor("j", f"k * {stage.count}")
        return ButterflySite(stage.radix, stage.count, factor, own, self.tables)

    def _exchange(self, stage: Stage, after: Stage, waits: bool, drops: int) -> Exchange:
        pass_, size = self.pass_, self.tables.dtype.itemsize
        word = size // (1 + self.tiling.split_exchange)
        room = (self.local_memory - self.tiling.lines * self.tiling.spares * size) // word
        loaded, stored = stage.radix == 1, after.radix == 1
        unpacks = stored and pass_.dst.has(Mirror)
        writer = self._moved(stage, pass_.src) if loaded else stage
        if stored and pass_.shape and not pass_.between:
            strides, place, apart = transposition(pass_.shape, stage, room)
        else:
            strides = best_strides(stage, after, word, room)
            place, apart = strides.place(stage), stage.done * strides.frequency
        return Exchange(
            writer,
            None if unpacks else self._moved(after, pass_.dst) if stored else after,
            strides,
            place,
            apart,
            self._live(stage, pass_.dst) if unpacks else writer.radix,
            waits,
            self._order(stage, pass_.src) if loaded else None,
            self._order(after, pass_.dst) if stored else None,
            drops,
            fences_global=bool(drops) or pass_.src.memory.buffer == pass_.dst.memory.buffer,
        )

    def _prime(self, writer: Stage, stage: Stage, reader: Stage, waits: bool) -> Prime:
        pass_, tables, size = self.pass_, self.tables, self.tables.dtype.itemsize
        room = self.local_memory // size - self.tiling.lines * self.tiling.spares
        prime = shared_prime(
            writer, stage, reader, self.tiling.radices.sweeps(stage.radix), size, room
        )
        return Prime(
            writer,
            reader,
            prime.twiddles(tables),
            prime.write(tables),
            prime.sweeps(tables),
            prime.read(tables),
            prime.size,
            waits,
            fences_global=pass_.src.memory.buffer == pass_.dst.memory.buffer,
        )

    def _order(self, stage: Stage, side: Side) -> int | None:
        reorder = side.find(Reorder)
        count = self._moved(stage, side).count
        return self.tables.constants(np.resize(reorder.order(), count)) if reorder else None
