"""The CPU family's answers to the planner, and its kernels."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from clbench.base.integers import ceil_div
from clbench.fft.codegen.cpu.moves import CACHED_BYTES, LINE_BYTES, Move, as_stored, traffic
from clbench.fft.codegen.cpu.stages import Shuffles, shuffles
from clbench.fft.codegen.cpu.supersteps import PassSchedule, Superstep
from clbench.fft.codegen.cpu.sweeps import Sweeper
from clbench.fft.codegen.cpu.tiling import TILE_BYTES, Tile, blocks_to_fill, tile_of
from clbench.fft.codegen.family import Family, Kernel, Launch, largest_scratch
from clbench.fft.model.passes import ENDS, Pass
from clbench.fft.model.target import Knobs, Target
from clbench.fft.model.transforms import Transform
from clbench.fft.planning.fusion import Fused

_AVX512 = 16  # floats in a vector
_CHUNK_BYTES = 2**16  # fused passes work through at least this much at a time
_IMAGE_CHUNK_BYTES = 2**21  # twice the most that a chunk holds, if each lane has an image
_ITEM_BYTES = 2**16  # a work-item takes at least this much, to be worth starting
_OUTBOX_BYTES = 2**17  # a larger one would push the tile out of the second-level cache
_OUTBOX_TILES = 16  # for a work-item, since no sweeps follow its last
_SMALL_IMAGE = 2**10  # points; a larger one is a line only if every core then gets a tile
_WORKERS_PER_CORE = 8  # of a fused kernel; more than one evens out a slow core


@dataclass(frozen=True)
class KernelSchedule:
    """What `kernels/fft/cpu/kernel.cl` prints."""

    supersteps: list[Superstep]
    passes: list[PassSchedule]  # of all of them
    shuffles: Shuffles
    local_slots: int
    sample_layout: str  # of the complex array, if real samples move to or from it one by one
    outbox: int  # its slots, if a lone pass has one. They follow the tile's
    counter_words: int = 32  # of each counter through which supersteps hand over


class CpuFamily(Family):
    @staticmethod
    def default_knobs(problem: Transform, target: Target) -> Knobs:
        lanes, is_wide = _lanes(problem, target), target.vector_width >= _AVX512
        # PoCL offers as much local memory as the second-level cache holds. A tile that fills it
        # still beats a second pass, unless it is too short of lines to fill its lanes.
        fills = math.prod(problem.shape) >= lanes * max(problem.lengths)
        tile_bytes = min(target.local_memory, TILE_BYTES) // (1 if fills else 2)
        longest = tile_bytes // (lanes * problem.element_bytes)
        points, cores = math.prod(problem.shape), target.compute_units
        # A few large transforms take a kernel for each pass, which reads what the last one wrote.
        are_many = points >= 2 * cores * math.prod(problem.lengths)
        # With AVX2, rows too long for an outbox do better with a prefetch of their place.
        is_short = max(problem.lengths) * lanes * problem.element_bytes <= _OUTBOX_BYTES
        return Knobs(
            radix=16 if is_wide else 10,
            longest=longest,
            longest_column=longest,
            run=LINE_BYTES * (1 if problem.layout == "interleaved" else 2),
            fused_block=0 if target.short_loops else 2**23,
            largest_image=min(longest, max(_SMALL_IMAGE, points // (lanes * cores))),
            rows_first_from=64,
            gridded_from=1024,
            signals_per_line=4,
            prefetch=target.clang_builtins,
            streaming=target.clang_builtins and are_many and (is_wide or is_short),
        )

    @staticmethod
    def _class_starts(problem: Transform, target: Target, nbytes: int) -> Iterable[int]:
        cores = target.compute_units
        yield _lanes(problem, target) * nbytes  # each lane can have an image
        yield 2 * cores * max(nbytes, _CHUNK_BYTES)  # every core has chunks
        yield _large_bytes(target)

    def __init__(self, problem: Transform, target: Target, knobs: Knobs) -> None:
        super().__init__(problem, target, knobs)
        self._lanes = _lanes(problem, target)
        self._slot_bytes = self._lanes * problem.element_bytes

    def cost(self, pass_: Pass) -> float:
        tile = None if self._too_long(pass_) else self._tile(pass_)
        return tile.cost * tile.vectors_of(pass_.lines) * pass_.length if tile else math.inf

    def approve(self, fused: Fused) -> Fused | None:
        enough = fused.chunks(self._chunk(fused), self.batch) >= 2 * self.target.compute_units
        return fused if enough and fused.block_bytes <= self.knobs.fused_block else None

    def kernels(self, groups: list[Fused]) -> list[Kernel]:
        # A launch wakes all of the driver's threads, which can take as long as a small pass.
        is_small = all(g.blocks * g.block_bytes < _large_bytes(self.target) for g in groups)
        if is_small and self.target.system_calls:
            return [self._kernel(groups)]
        return [self._kernel([fused]) for fused in groups]

    def _kernel(self, groups: list[Fused]) -> Kernel:
        passes: list[PassSchedule] = []
        supersteps = []
        for group in groups:
            supersteps.append(self._superstep(group, len(passes)))
            passes += supersteps[-1].passes
        fused = replace(groups[0], passes=tuple(p.pass_ for p in passes))
        if outbox := self._outbox(passes):
            in_all = passes[0].tile.vectors_of(passes[0].pass_.lines)
            tiles = min(_OUTBOX_TILES, in_all // (2 * self.target.compute_units))
            supersteps = [replace(s, share=max(s.share, tiles)) for s in supersteps]
        ports = [move.lanes for p in passes for move in (p.src, p.dst)]
        schedule = KernelSchedule(
            supersteps,
            passes,
            shuffles(self._lanes, self.problem.element_bytes // 2),
            max(p.tile.vectors * p.tile.slots + p.tile.factor_slots for p in passes) + outbox,
            self.problem.layout * any("_SAMPLE" in link.code for p in ports for link in p.links),
            outbox,
        )
        summary = tuple(
            f"radices {'x'.join(str(stage.radix) for stage in p.tile.stages)}, "
            f"{p.tile.vectors} x {self._lanes} lines a tile"
            + ", an image in each lane" * p.tile.has_images
            + ", streamed" * p.dst.streams
            + " from an outbox" * bool(outbox)
            + ", after a hand-over" * any(p is s.passes[0] for s in supersteps[1:])
            for p in passes
        )
        source = self._render(fused, (s.radix for p in passes for s in p.tile.stages), schedule)

        def launch(batch: int) -> Launch:
            workers, counters = max(s.lots(batch) for s in supersteps), 0
            if supersteps[1:]:
                workers = min(workers, self.target.compute_units)
                counters = 1 + len(supersteps) * (workers + 1)
            elif passes[1:]:  # each worker has scratch of its own
                share = ceil_div(workers, self.target.compute_units * _WORKERS_PER_CORE)
                workers = ceil_div(workers, share)
            scratch = largest_scratch(s.scratch(batch, workers) for s in supersteps)
            return Launch(workers, scratch, 4 * schedule.counter_words * counters)

        spectrum = next(filter(None, (p.sweeps.spectrum for p in passes)), None)
        lot_of = None if supersteps[1:] else supersteps[0].lot_of
        return Kernel(fused, source, 1, summary, launch, spectrum, lot_of=lot_of)

    def _superstep(self, fused: Fused, start: int) -> Superstep:
        blocks = self._chunk(fused)
        passes = [self._pass(fused, p, i, blocks) for i, p in enumerate(fused.passes, start)]
        tile_bytes = passes[0].tile.vectors * passes[0].pass_.length * self._slot_bytes
        share = 1 if passes[1:] or self.target.short_loops else max(1, _ITEM_BYTES // tile_bytes)
        return Superstep(fused, passes, blocks, share)

    def _pass(self, fused: Fused, pass_: Pass, number: int, blocks: int) -> PassSchedule:
        tile, tables = self._tile(pass_), self.tables
        assert tile is not None
        sweeps, stored = Sweeper(pass_, tile, tables), as_stored(pass_, tile)
        streams, ends = traffic(fused, stored, tile.lanes, self.knobs)
        src, dst = (Move(number, e, stored, tile, sweeps.slots(e), tables, streams) for e in ENDS)
        ahead = [found for m in (src, dst) if m.end in ends for found in m.prefetches(tables)]
        lines = pass_.lines // fused.blocks * blocks
        vectors = tile.vectors_of(lines)
        return PassSchedule(number, pass_, tile, src, dst, sweeps, ahead, lines, vectors)

    def _outbox(self, passes: list[PassSchedule]) -> int:
        (p, *later), target = passes, self.target
        if target.vector_width >= _AVX512:  # a Xeon gains nothing from it
            return 0
        is_plain = p.tile.vectors == 1 and not (p.tile.factor_slots or later or target.short_loops)
        nbytes = p.dst.row_points * self._slot_bytes
        fits = nbytes <= min(_OUTBOX_BYTES, target.local_memory - p.tile.slots * self._slot_bytes)
        return p.dst.row_points if is_plain and fits and p.dst.streams_one_run else 0

    def _chunk(self, fused: Fused) -> int:
        least = _CHUNK_BYTES
        for pass_ in fused.passes:
            if (tile := self._tile(pass_)) and tile.has_images:
                blocks = blocks_to_fill(pass_.outer // fused.blocks, self._lanes)
                least = max(least, blocks * fused.block_bytes)
        return fused.chunk_blocks(least)

    def _tile(self, pass_: Pass) -> Tile | None:
        return tile_of(pass_, self.knobs, self._lanes, self._slot_bytes, self.target.local_memory)


def _large_bytes(target: Target) -> int:
    """From here on, data has a chunk of any kind for every core, and leaves the caches."""
    return max(CACHED_BYTES + 1, target.compute_units * _IMAGE_CHUNK_BYTES)


def _lanes(problem: Transform, target: Target) -> int:
    lanes = target.vector_width * 8 // problem.element_bytes
    return min(16, max(2, 1 << max(lanes, 1).bit_length() - 1))
