"""The GPU family's answers to the planner, and its kernels."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from clbench.base.integers import ceil_div
from clbench.fft.codegen.family import Family, Kernel, Launch
from clbench.fft.codegen.gpu.knobs import (
    FULL_TILE_BYTES,
    LAUNCH_BOUND_BYTES,
    TILE_BYTES,
    default_knobs,
)
from clbench.fft.codegen.gpu.pipeline import Pipeline, discarded_run, pipeline
from clbench.fft.codegen.gpu.radices import has_stages
from clbench.fft.codegen.gpu.schedule import Action, Radix, Scheduler
from clbench.fft.codegen.gpu.stages import stages
from clbench.fft.codegen.gpu.tiling import Tiler, Tiling
from clbench.fft.codegen.ports import Port, Verbs
from clbench.fft.model.operations.operation import Reorder
from clbench.fft.model.operations.stored import Stored
from clbench.fft.model.passes import Pass, Side
from clbench.fft.model.target import Target
from clbench.fft.model.transforms import Transform
from clbench.fft.planning.factors import has_butterflies
from clbench.fft.planning.fusion import Fused

_UNALIGNED_COST = 1.25  # of columns whose runs start anywhere, against aligned ones
_CHAIN = 3  # more passes in a kernel would push each other's data out of the cache


@dataclass(frozen=True)
class PassSchedule:
    pass_: Pass
    tiling: Tiling
    ports: tuple[Port, Port]
    actions: list[Action]
    tile_points: int  # of local memory; the spares follow
    chunk_lines: int
    tiles: int  # of a chunk
    slice_tiles: int
    ragged: bool  # a tile may lie across the last line


@dataclass(frozen=True)
class KernelSchedule:
    """What `kernels/fft/gpu/kernel.cl` prints."""

    passes: list[PassSchedule]
    group: int
    local_points: int
    pipeline: Pipeline
    ring_bytes: dict[str, int]  # of a chunk, in each scratch buffer that is a ring


class GpuFamily(Family):
    default_knobs = staticmethod(default_knobs)

    @staticmethod
    def _class_starts(problem: Transform, target: Target, nbytes: int) -> Iterable[int]:
        yield FULL_TILE_BYTES
        if target.shared_cache:
            yield from (LAUNCH_BOUND_BYTES + 1, target.shared_cache + 1)
            if not has_butterflies(problem.points):  # its padded data outgrows the cache sooner
                yield target.shared_cache // 2 + 1

    @property
    def _tiler(self) -> Tiler:
        return Tiler(self.target, self.knobs, self.problem.element_bytes)

    def cost(self, pass_: Pass) -> float:
        tilings = None if self._too_long(pass_) else self._tiler.best([pass_])
        if not tilings:
            return math.inf
        run = self.knobs.run // self.problem.element_bytes
        unaligned = (
            pass_.src.stride == pass_.dst.stride > 1 and pass_.src.stride * pass_.inner % run
        )
        return tilings[0].cost * pass_.lines * pass_.length * (_UNALIGNED_COST if unaligned else 1)

    def _too_long(self, pass_: Pass) -> bool:
        """A convolution that fills a compute unit also loses to two passes of stages."""
        fills = pass_.length * self.problem.element_bytes > TILE_BYTES
        if fills and pass_.convolves_prime and pass_.spans_axis:
            points = pass_.points(pass_.src)
            return has_stages(points, self.knobs.largest_butterfly) or super()._too_long(pass_)
        return super()._too_long(pass_)

    def approve(self, fused: Fused) -> Fused | None:
        passes = len(fused.passes)
        if self.target.shared_cache and not self.knobs.lead:  # a wait costs less than a launch
            fits = fused.block_bytes <= self.knobs.fused_block and self._tiler.best(fused.passes)
            return fused if fits else None
        if not 0 < self.target.shared_cache < fused.blocks * fused.block_bytes or passes > _CHAIN:
            return None
        if any(map(_is_compute_bound, fused.passes)):
            return None
        limit = self.knobs.fused_block // max(1, passes - 1) ** 2
        if fused.block_bytes > limit:
            fused = replace(fused, strip=self.knobs.strip // self.problem.element_bytes)
            if not fused.strip or fused.columns % fused.strip:
                return None
        if fused.block_bytes > limit or not (tilings := self._tiler.best(fused.passes)):
            return None
        shared = sum(bool(tiling.radices.shared) for tiling in tilings)
        heavy = shared + sum(bool(pass_.between) for pass_ in fused.passes)
        if shared and heavy > 1 and self.problem.precision == "single":
            return None  # such passes wait on their arithmetic, so the cache would not help
        # A reordering exchange stalls, and with one resident work-group nothing else can run.
        stalls = shared or any(pass_.src.has(Reorder) for pass_ in fused.passes)
        return None if stalls and self._tiler.resident(tilings) == 1 else fused

    def kernels(self, groups: list[Fused]) -> list[Kernel]:
        return [*map(self._kernel, groups)]

    def _kernel(self, fused: Fused) -> Kernel:
        tilings = self._tiler.best(fused.passes)
        assert tilings is not None
        order = pipeline(fused, self.knobs)
        passes = [self._pass(fused, i, tiling, order) for i, tiling in enumerate(tilings)]
        rings = fused.transient_scratch() if order.ring else {}
        rings = {name: nbytes * order.blocks for name, nbytes in rings.items()}
        local = max(p.tile_points + p.tiling.lines * p.tiling.spares for p in passes)
        schedule = KernelSchedule(passes, tilings[0].group, local, order, rings)
        source = self._render(fused, (r for t in tilings for r in t.radices.butterflies), schedule)
        summary = tuple(
            f"radices {t.radices}, {t.lines} lines a work-group, {t.points} points a work-item"
            for t in tilings
        )

        def launch(batch: int) -> Launch:
            chunks, progress = fused.chunks(order.blocks, batch), 0
            groups = ceil_div(fused.lines(fused.passes[0], batch), tilings[0].lines)
            if order.counters:
                turns = chunks * order.slices + order.lag * (len(passes) - 1)
                groups = turns * sum(p.slice_tiles for p in passes)
                progress = 4 * (order.ticket_words + 2 * order.counters * chunks)
            kept = {name: n * min(order.ring, chunks) for name, n in rings.items()}
            return Launch(groups, fused.scratch(batch) | kept, progress)

        spectra = (a.spectrum for p in passes for a in p.actions if isinstance(a, Radix))
        spectrum = next(filter(None, spectra), None)
        caps = self._tiler.register_caps(tilings)
        nbytes = local * self.problem.element_bytes
        return Kernel(fused, source, schedule.group, summary, launch, spectrum, caps, nbytes)

    def _pass(self, fused: Fused, number: int, tiling: Tiling, order: Pipeline) -> PassSchedule:
        pass_ = fused.passes[number]
        # A fused kernel tells the cache that it will not need its input or its output again.
        streams = self.knobs.streaming and len(fused.passes) > 1
        load = "drain" if streams and number == 0 else "load"
        store = "stream" if streams and pass_ is fused.passes[-1] else "store"
        loads = Verbs(True, load + "_{layout}({ahead})", "*SAMPLE(signal, at)")
        stores = Verbs(False, store + "_{layout}({ahead}, z)", "*SAMPLE(signal, at) = z")
        src = Port(f"load{number}", "src", pass_.src, pass_.inner, loads, self.tables)
        dst = Port(f"store{number}", "dst", pass_.dst, pass_.inner, stores, self.tables)
        scheduler = Scheduler(pass_, tiling, self.tables, self.target.local_memory)
        found = stages(
            pass_, tiling, [self._least_run(pass_, side) for side in (pass_.src, pass_.dst)]
        )
        discarded = discarded_run(fused, pass_, tiling) if self.target.discards else 0
        actions = list(scheduler.actions(found, discarded))
        lines = pass_.lines // fused.blocks * order.blocks
        unit = pass_.lines // (pass_.outer if pass_.outer % self.batch else self.batch)
        tiles, ragged = ceil_div(lines, tiling.lines), math.gcd(lines, unit) % tiling.lines
        sizes = scheduler.tile_points(actions), lines, tiles, ceil_div(tiles, order.slices)
        return PassSchedule(pass_, tiling, (src, dst), actions, *sizes, bool(ragged))

    def _least_run(self, pass_: Pass, side: Side) -> int:
        """Shorter runs go through local memory. A pass with more arithmetic does that less."""
        real = any(op.mirrors for op in pass_.operations)
        size, stored = self.problem.element_bytes, side.find(Stored)
        narrow = bool(stored and not stored.samples and stored.dtype.itemsize < size)
        least = self.knobs.staged_below // (8 if real else 4 if pass_.between else 1 + narrow)
        # Single points never coalesce, so they are staged unless the knob turns staging off.
        return max(2 if least else 0, least * side.planes // size)


def _is_compute_bound(pass_: Pass) -> bool:
    """An interpolation, or all of Rader's or Bluestein's algorithm, is best with its own tiling."""
    return not pass_.transforms or (pass_.convolves_prime and pass_.spans_axis)
