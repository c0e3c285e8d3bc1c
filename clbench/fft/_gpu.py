"""The GPU family: a work-group holds a tile of lines in its registers."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from clbench._integers import ceil_div
from clbench.fft import _bluestein
from clbench.fft._family import Family, Kernel, port_values
from clbench.fft._fusion import Fused
from clbench.fft._gpu_cache import hints
from clbench.fft._gpu_knobs import default_knobs
from clbench.fft._gpu_relay import relay
from clbench.fft._gpu_stages import Stage, exchange, mirror_pitch, reduction, stages, untangling
from clbench.fft._gpu_tiling import Tiler, Tiling, norms_pitch, tangles
from clbench.fft._passes import Pass, Port
from clbench.fft._problem import Problem
from clbench.fft._tables import Tables
from clbench.fft._target import Knobs, Target

_UNALIGNED_COST = 1.25  # of columns whose runs start anywhere, against aligned ones
_CHAIN = 3  # more passes in a kernel would push each other's data out of the cache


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
    splits_even_reals = True

    @staticmethod
    def default_knobs(problem: Problem, target: Target) -> Knobs:
        return default_knobs(problem, target)

    @property
    def _tiler(self) -> Tiler:
        return Tiler(self.target, self.knobs, self.problem.element_bytes)

    def cost(self, step: Pass) -> float:
        tilings = None if self._too_long(step) else self._tiler.best([step])
        if not tilings:
            return math.inf
        # A convolution is free to choose its length, and so to have its columns start a run.
        run = self.knobs.run // self.problem.element_bytes
        unaligned = step.bluestein and step.src_step > 1 and step.src_step % run
        return tilings[0].cost * step.lines * step.length * (_UNALIGNED_COST if unaligned else 1)

    def approve(self, fused: Fused) -> Fused | None:
        passes = len(fused.passes)
        if not 0 < self.target.shared_cache < fused.blocks * fused.block_bytes or passes > _CHAIN:
            return None
        if any(step.convolve and not step.digits for step in fused.passes):
            return None  # arithmetic limits such a pass, so it does best with its own tiling
        limit = self.knobs.fused_block // max(1, passes - 1) ** 2
        if fused.block_bytes > limit:
            fused = replace(fused, strip=self.knobs.strip // self.problem.element_bytes)
            if not fused.strip or fused.columns % fused.strip:
                return None
        fits = fused.block_bytes <= limit and self._tiler.best(fused.passes)
        return fused if fits else None

    def kernel(self, fused: Fused, tables: Tables) -> Kernel:
        tilings = self._tiler.best(fused.passes)
        assert tilings is not None
        order = relay(fused, self.knobs)
        passes = []
        for step, tiling in zip(fused.passes, tilings, strict=True):
            chunk_lines = step.lines // fused.blocks * order.blocks
            tiles = ceil_div(chunk_lines, tiling.lines)
            passes.append(
                {
                    **hints(fused, step, tiling, self.target, self.knobs),
                    "chunk_lines": chunk_lines,
                    "tiles": tiles,
                    "slice_tiles": ceil_div(tiles, order.slices),
                    "ragged": bool(chunk_lines % tiling.lines or step.lines % chunk_lines),
                    **self._pass(step, tiling, tables),
                }
            )
        scratch = fused.scratch()
        reused = {name: n * order.blocks for name, n in fused.transient_scratch().items()}
        if order.ring:
            scratch |= {name: nbytes * order.ring for name, nbytes in reused.items()}
        caps = self._tiler.register_caps(tilings)
        source = self._render(
            "fft/gpu.cl",
            fused,
            (radix for tiling in tilings for radix in tiling.radices),
            passes=passes,
            group=tilings[0].group,
            relay=order,
            reused=reused if order.ring else {},
            stored_powers=stored_powers,
        )
        return Kernel(
            fused,
            source,
            groups=order.turns * sum(values["slice_tiles"] for values in passes),
            group_size=tilings[0].group,
            summary=tuple(
                f"radices {'x'.join(map(str, t.radices))}, {t.lines} lines a work-group, "
                f"{t.points} points a work-item"
                for t in tilings
            ),
            register_caps=caps,
            scratch=scratch,
            progress_bytes=4 * (1 + 2 * order.counters) if order.counters else 0,
        )

    def _pass(self, step: Pass, tiling: Tiling, tables: Tables) -> dict[str, Any]:
        """What `kernels/fft/gpu_pass.cl` needs."""
        found = stages(
            step, tiling, (self._direct_run(step, step.src), self._direct_run(step, step.dst))
        )
        size = self.problem.element_bytes
        word = size // (2 if tiling.split_exchange else 1)
        working = [stage for stage in found if stage.radix > 1] or found[:1]
        norms = norms_pitch(working[0].count) if step.levelled else 0
        room = self.target.local_memory - tiling.lines * norms * size
        exchanges = [
            # A convolution turns round in registers.
            None
            if after.done != before.done * before.radix
            else exchange(before, after, word, room // word)
            for before, after in pairwise(found)
        ]
        mirror = tangles(step) and mirror_pitch(working[0], step.packed_length(step.src), size)
        exchanged = ceil_div(word * max((e.size for e in exchanges if e), default=1), size)
        tile_points = max(exchanged, tiling.lines * mirror)
        values = {
            "step": step,
            "tiling": tiling,
            "stages": found,
            "exchanges": exchanges,
            "first": found.index(working[0]),
            "last": max(i for i, stage in enumerate(found) if stage is working[-1]),
            "mirror_pitch": mirror,
            "untangling": step.dst.is_spectrum and untangling(step, found[-1]),
            "norms": {"start": tile_points, "pitch": norms, "stages": reduction(working[0])},
            "local_points": tile_points + tiling.lines * norms,
            "twiddles": [
                tables.roots(s.done * s.radix, stored_powers(s.radix)[1], range(s.done))
                if s.done > 1 and s.radix > 1
                else None
                for s in found
            ],
            **port_values(step, tables),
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

    def _direct_run(self, step: Pass, port: Port) -> int:
        """The fewest points in a run. A pass with more to do has less time for staging."""
        real = step.src.is_spectrum or step.dst.is_spectrum
        least = self.knobs.staged_below // (8 if real else 4 if step.convolve else 1)
        # A run of one point is no run, unless staging is off.
        return max(2 if least else 0, least * port.planes // self.problem.element_bytes)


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
