"""The GPU family: a work-group holds a tile of lines in its registers."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from clbench.fft import _bluestein
from clbench.fft._factors import ceil_div
from clbench.fft._family import Family, Kernel, real_roots
from clbench.fft._fusion import Fused
from clbench.fft._gpu_stages import Stage, exchange, stages
from clbench.fft._gpu_tiling import Tiler, Tiling
from clbench.fft._passes import Pass, Port
from clbench.fft._problem import Problem
from clbench.fft._tables import Tables
from clbench.fft._target import Knobs, Target

_SLICE_BYTES = 2**19  # fused passes take turns in pieces of about this size
_MOST_REGISTERS = 255
_REGISTER_UNIT = 8
_SCHEDULERS = 4  # each has its own quarter of a compute unit's registers


@dataclass(frozen=True)
class Powers:
    """A table of w^k for some k below a radix. The other powers are products of two of them."""

    offset: int
    column_stride: int
    power_stride: int


def stored_powers(radix: int) -> tuple[int, tuple[int, ...]]:
    """A base, and the powers below it and its multiples."""
    base = radix if radix <= 5 else math.isqrt(radix)
    return base, (*range(1, base), *range(base, radix, base))


class GpuFamily(Family):
    untangles_in_pass = True

    @staticmethod
    def default_knobs(problem: Problem, target: Target) -> Knobs:
        size = problem.element_bytes
        points = 256 // size
        return Knobs(
            radix=points,
            longest=2**15,
            longest_column=4096,
            run=128,
            fused_block=target.shared_cache // 6,
            points=points,
            group=128,
            spare_registers=50,
            staged_below=64,
            lead=2**23,
            streaming=target.ptx,
        )

    @property
    def _tiler(self) -> Tiler:
        return Tiler(self.target, self.knobs, self.problem.element_bytes)

    def cost(self, step: Pass) -> float:
        tilings = None if self._too_long(step) else self._tiler.best([step])
        return tilings[0].cost * step.lines * step.length if tilings else math.inf

    def should_fuse(self, fused: Fused) -> bool:
        return (
            0 < self.target.shared_cache < fused.blocks * fused.block_bytes
            and fused.block_bytes <= self.knobs.fused_block
            and self._tiler.best(fused.passes) is not None
        )

    def kernel(self, fused: Fused, tables: Tables) -> Kernel:
        tilings = self._tiler.best(fused.passes)
        assert tilings is not None
        blocks, chunks = fused.chunking(_SLICE_BYTES)
        chunk_bytes = blocks * fused.block_bytes
        slices = max(1, chunk_bytes // _SLICE_BYTES) if len(tilings) > 1 else 1
        lag = slices + self.knobs.lead * slices // chunk_bytes
        passes = []
        for step, tiling in zip(fused.passes, tilings, strict=True):
            chunk_lines = step.lines // fused.blocks * blocks
            tiles = ceil_div(chunk_lines, tiling.lines)
            passes.append(
                {
                    "load": "drain" if self._streams(fused, len(passes) == 0) else "load",
                    "store": "stream"
                    if self._streams(fused, step is fused.passes[-1])
                    else "store",
                    "chunk_lines": chunk_lines,
                    "tiles": tiles,
                    "slice_tiles": ceil_div(tiles, slices),
                    "ragged": bool(chunk_lines % tiling.lines or step.lines % chunk_lines),
                    **self._pass(step, tiling, tables),
                }
            )
        turns = chunks * slices + lag * (len(passes) - 1)
        source = self._render(
            "fft/gpu.cl",
            fused,
            (radix for tiling in tilings for radix in tiling.radices),
            passes=passes,
            group=tilings[0].group,
            chunks=chunks,
            slices=slices,
            lag=lag,
            stored_powers=stored_powers,
        )
        counters = {"progress": 4 * chunks * (len(passes) - 1)} if len(passes) > 1 else {}
        return Kernel(
            fused,
            source,
            groups=turns * sum(values["slice_tiles"] for values in passes),
            group_size=tilings[0].group,
            summary=tuple(
                f"radices {'x'.join(map(str, t.radices))}, {t.lines} lines a work-group, "
                f"{t.points} points a work-item"
                for t in tilings
            ),
            register_cap=self._register_cap(tilings),
            scratch=self._scratch(fused) | counters,
        )

    def _streams(self, fused: Fused, outermost: bool) -> bool:
        return (
            self.knobs.streaming and outermost and (len(fused.passes) > 1 or bool(self.knobs.hint))
        )

    def _register_cap(self, tilings: list[Tiling]) -> int:
        """As many as still let the most work-groups share a compute unit."""
        if not self.target.registers:
            return 0
        group = tilings[0].group
        need = self._tiler.registers(max(tiling.points for tiling in tilings))
        resident = group * max(1, self.target.registers // (group * need))
        share = self.target.registers // (ceil_div(resident, 32 * _SCHEDULERS) * 32 * _SCHEDULERS)
        return min(_MOST_REGISTERS, share - share % _REGISTER_UNIT)

    def _pass(self, step: Pass, tiling: Tiling, tables: Tables) -> dict[str, Any]:
        """What `kernels/fft/gpu_pass.cl` needs."""
        found = stages(step, tiling, (self._direct_run(step.src), self._direct_run(step.dst)))
        word = self.problem.element_bytes // (2 if tiling.split_exchange else 1)
        exchanges = [
            # A convolution turns round in registers.
            None
            if after.done != before.done * before.radix
            else exchange(before, after, word, self.target.local_memory // word)
            for before, after in pairwise(found)
        ]
        working = [stage for stage in found if stage.radix > 1] or found[:1]
        local_bytes = word * max((e.size for e in exchanges if e), default=1)
        values = {
            "step": step,
            "tiling": tiling,
            "stages": found,
            "exchanges": exchanges,
            "first": found.index(working[0]),
            "last": max(i for i, stage in enumerate(found) if stage is working[-1]),
            "local_points": ceil_div(local_bytes, self.problem.element_bytes),
            "twiddles": [
                tables.roots(s.done * s.radix, stored_powers(s.radix)[1], range(s.done))
                if s.done > 1 and s.radix > 1
                else None
                for s in found
            ],
            "real_roots": real_roots(step, tables),
        }
        if step.twiddle_in or step.twiddle_out:
            values["outer_twiddles"] = _outer_twiddles(
                step, working[0 if step.twiddle_in else -1], tables
            )
        if step.bluestein:
            key = (step.bluestein, step.axis_length)
            values["chirp"] = tables.place(
                ("chirp", key), step.axis_length, lambda: _bluestein.chirp(step, tables)
            )
        if step.convolve:
            values["response"] = tables.place(
                ("response", step.bluestein, step.settled, step.length),
                step.axis_length,
                lambda: _bluestein.response(step, tables),
            )
        return values

    def _direct_run(self, port: Port) -> int:
        whole = port.layout == "interleaved" and port.form != "odd_samples"
        return self.knobs.staged_below * (1 if whole else 2) // self.problem.element_bytes


def _outer_twiddles(step: Pass, stage: Stage, tables: Tables) -> tuple[Powers, Powers]:
    """The twiddle of point j + k count, as a factor for j and one for k."""
    n, frequencies = step.settled * step.length, range(step.settled)
    multiples = tuple(k * stage.count for k in stored_powers(stage.radix)[1])
    by_j, by_k = (
        Powers(tables.roots(n, powers, frequencies), 1, step.settled)
        if stage.across
        else Powers(tables.roots(n, frequencies, powers), len(powers), 1)
        for powers in (range(stage.count), multiples)
    )
    return by_j, by_k
