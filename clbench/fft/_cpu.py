"""The CPU family: one work-item transforms a tile, with one line in each lane of its vectors.

Lanes never meet in a butterfly, so any length runs at full vector width, with no barriers.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench._integers import ceil_div, ceil_power_of_two
from clbench.fft import _bluestein, _cpu_stages
from clbench.fft._cpu_dense import dense, is_short
from clbench.fft._cpu_narrow import blocks_to_fill, images, is_narrow
from clbench.fft._cpu_spectra import rows_of, spectra
from clbench.fft._cpu_stages import Stage
from clbench.fft._cpu_traffic import LINE_BYTES, Traffic
from clbench.fft._family import Family, Kernel, port_values
from clbench.fft._fusion import Fused
from clbench.fft._passes import Pass
from clbench.fft._problem import Problem
from clbench.fft._tables import Tables
from clbench.fft._target import Knobs, Target

_CHUNK_BYTES = 2**16  # fused passes work through at least this much at a time
_ITEM_BYTES = 2**16  # and a work-item takes at least this much, to be worth starting
_TILE_BYTES = 2**19
_DENSE_POINTS = 16  # a tile of the shortest lines has enough vectors to overlap their waits
_WORKERS_PER_CORE = 8  # of a fused kernel; more than one evens out a slow core
_MEMORY_COST = 25  # instructions per vector, roughly, to load and store it


@dataclass(frozen=True)
class Tile:
    stages: list[Stage]
    slots: int  # that a vector of lines takes
    factors: int  # slots for a chirp or a response that differs from lane to lane
    table_slots: int  # those, and the slots for the outer twiddles
    vectors: int
    run: int  # a vector's lines come from one run of this many neighbours; 0 if from anywhere
    cost: float
    narrow: bool = False  # each lane has a whole image, and each vector one of its columns

    @property
    def level_slot(self) -> int:
        """Follows the points, in a pass whose signals are levelled."""
        return self.slots - 2

    @property
    def spare_slot(self) -> int:
        """For the point that half spectra have more than their packed transform."""
        return self.slots - 1


class CpuFamily(Family):
    splits_even_reals = False

    @staticmethod
    def default_knobs(problem: Problem, target: Target) -> Knobs:
        slot = _lanes(problem, target) * problem.element_bytes
        # PoCL offers as much local memory as the second-level cache holds, and half is for a tile.
        longest = min(target.local_memory // 2, _TILE_BYTES) // slot
        return Knobs(
            radix=16 if target.vector_width >= 16 else 10,
            longest=longest,
            longest_column=longest,
            run=LINE_BYTES * (1 if problem.layout == "interleaved" else 2),
            fused_block=2**23,
            rows_first_from=64,
            gridded_from=1024,
            siblings=4,
            prefetch=target.clang_builtins,
            streaming=target.clang_builtins,
        )

    @property
    def _lanes(self) -> int:
        return _lanes(self.problem, self.target)

    def cost(self, step: Pass) -> float:
        tile = None if self._too_long(step) else self._tile(step)
        return tile.cost * self._vectors(tile, step.lines) * step.length if tile else math.inf

    def approve(self, fused: Fused) -> Fused | None:
        enough = self._chunking(fused)[1] >= 2 * self.target.compute_units
        return fused if enough and fused.block_bytes <= self.knobs.fused_block else None

    def kernel(self, fused: Fused, tables: Tables) -> Kernel:
        blocks, chunks = self._chunking(fused)
        traffic = Traffic(fused, self._lanes, self.knobs)
        tiles = [tile for step in fused.passes if (tile := self._tile(step))]
        passes = [
            {
                "chunk_vectors": self._vectors(tile, step.lines // fused.blocks * blocks),
                "chunk_lines": step.lines // fused.blocks * blocks,
                **self._pass(step, tile, tables),
                **traffic.of(step, whole_vectors=tile.vectors == 1 and tile.run % self._lanes == 0),
                "spectra": spectra(step, tile.stages, tile.spare_slot, traffic, tables),
                **(images(step, tile.stages, tile.slots, traffic, tables) if tile.narrow else {}),
            }
            for step, tile in zip(fused.passes, tiles, strict=True)
        ]
        scratch = fused.scratch()
        private = {}
        if len(passes) > 1:
            share = ceil_div(chunks, self.target.compute_units * _WORKERS_PER_CORE)
            groups = ceil_div(chunks, share)
            private = {name: n * blocks for name, n in fused.transient_scratch().items()}
            scratch |= {buffer: nbytes * groups for buffer, nbytes in private.items()}
        else:
            tile_bytes = tiles[0].vectors * fused.passes[0].length * self._slot_bytes
            share = tiles[0].vectors * max(1, _ITEM_BYTES // tile_bytes)
            groups = ceil_div(passes[0]["chunk_vectors"], share)
        real_bytes = self.problem.element_bytes // 2
        source = self._render(
            "fft/cpu.cl",
            fused,
            (stage.radix for tile in tiles for stage in tile.stages),
            passes=passes,
            chunks=chunks,
            share=share,
            private={buffer: nbytes // real_bytes for buffer, nbytes in private.items()},
            lanes=self._lanes,
            sample_layout=self._holds_samples(fused) and self.problem.layout,
            transposition=_cpu_stages.transposition(self._lanes, real_bytes),
            local_slots=max(tile.vectors * tile.slots + tile.table_slots for tile in tiles),
        )
        summary = tuple(
            f"radices {'x'.join(str(stage.radix) for stage in tile.stages)}, "
            f"{tile.vectors} x {self._lanes} lines a tile"
            + (", an image in each lane" if tile.narrow else "")
            + (", streamed" if values["streams"] else "")
            for tile, values in zip(tiles, passes, strict=True)
        )
        return Kernel(fused, source, groups, 1, summary, scratch=scratch)

    def _chunking(self, fused: Fused) -> tuple[int, int]:
        least = _CHUNK_BYTES
        for step in fused.passes:
            if (tile := self._tile(step)) and tile.narrow:
                blocks = blocks_to_fill(step.outer // fused.blocks, self._lanes)
                least = max(least, blocks * fused.block_bytes)
        return fused.chunking(least)

    def _holds_samples(self, fused: Fused) -> bool:
        """Whether the kernel moves single real samples that lie in the complex array."""
        ports = (port for step in fused.passes for port in (step.src, step.dst))
        return self.problem.in_place and any(port.form.endswith("samples") for port in ports)

    @property
    def _slot_bytes(self) -> int:
        return self._lanes * self.problem.element_bytes

    def _vectors(self, tile: Tile, lines: int) -> int:
        if tile.narrow:
            return ceil_div(lines, tile.vectors * self._lanes) * tile.vectors
        run = tile.run or lines
        return lines // run * ceil_div(run, self._lanes)

    def _tile(self, step: Pass) -> Tile | None:
        cost, radices = _cpu_stages.cheapest_radices(step.length, self.knobs.radix)
        stages = _cpu_stages.stages(radices, self._slot_bytes)
        # After the points come the levels, if any, and a spare slot.
        slots = stages[0].radix * stages[0].stride + step.levelled + 1
        varies = step.digits and (step.convolve or step.chirp_in or step.chirp_out)
        factors = self._whole_vectors(step.length) if varies else 0
        table_slots = factors
        if step.twiddle_in or step.twiddle_out:
            table_slots += len(self._outer_powers(stages[0])[1])
        room = self.target.local_memory // self._slot_bytes - table_slots
        if slots > room:
            return None
        cost = cost * (1 + step.convolve) + _MEMORY_COST
        if is_narrow(step, self._lanes) and step.inner * slots <= min(room, self.knobs.longest):
            return Tile(stages, slots, 0, 0, step.inner, 0, cost, narrow=True)
        runs = (step.neighbours(side) for side in ("src", "dst"))
        run = min((run for run in runs if run >= self._lanes), default=0)
        wanted = min(self.knobs.run // self._slot_bytes, ceil_div(run, self._lanes))
        if is_short(step, step.dst, self._lanes):
            wanted = _DENSE_POINTS // ceil_power_of_two(step.length)
        vectors = min(wanted, _TILE_BYTES // 2 // self._slot_bytes // step.length, room // slots)
        return Tile(stages, slots, factors, table_slots, max(1, vectors), run, cost)

    def _whole_vectors(self, count: int) -> int:
        return ceil_div(count, self._lanes) * self._lanes

    def _pass(self, step: Pass, tile: Tile, tables: Tables) -> dict[str, Any]:
        """What `kernels/fft/cpu_pass.cl` needs."""
        slots = _cpu_stages.slots(tile.stages) * 2 * self._lanes
        frequencies = np.arange(step.length).reshape(slots.T.shape).T.ravel()
        geometry = tuple(tile.stages)
        values = {
            "step": step,
            "tile": tile,
            # The frequency of the first point of each block of the innermost stage.
            "origins": tables.place(
                ("origins", geometry), slots.size, lambda: frequencies[:: slots.shape[-1]], np.int32
            ),
            "slots": tables.place(("slots", geometry), slots.size, lambda: slots, np.int32),
            "order": tables.place(("order", geometry), slots.size, lambda: slots.T, np.int32),
            "twiddles": [
                tables.roots(s.count * s.radix, range(s.count), range(1, s.radix))
                for s in tile.stages[:-1]
            ],
            "dense": {
                side: dense(port, rows_of(step, side, tile.stages, tile.spare_slot), self._lanes)
                for side, port in (("src", step.src), ("dst", step.dst))
                if is_short(step, port, self._lanes)
            },
            **port_values(step, tables),
        }
        if step.twiddle_in or step.twiddle_out:
            base, powers = self._outer_powers(tile.stages[0])
            offset = tables.roots(step.settled * step.length, range(step.settled), powers)
            values["outer_twiddles"] = {"offset": offset, "width": len(powers), "base": base}
        if step.chirp_in or step.chirp_out:
            values["chirp"] = self._rows(
                ("chirp", step.bluestein, step.axis_length, step.length),
                step,
                lambda: _bluestein.chirp(step, tables).reshape(step.length, -1).T,
                tables,
            )
        if step.convolve:
            # The spectrum is multiplied where it lies, in digit-reversed order.
            values["response"] = self._rows(
                ("response", step.bluestein, step.settled, geometry),
                step,
                lambda: _bluestein.response(step, tables)[:, frequencies],
                tables,
            )
        return values

    def _rows(self, key: Any, step: Pass, make: Any, tables: Tables) -> int:
        """A table with a row for each line of a signal, padded to whole vectors."""
        width = self._whole_vectors(step.length)

        def padded() -> NDArray[Any]:
            return np.pad(make(), ((0, 0), (0, width - step.length)))

        return tables.place(key, step.lines_per_signal * width, padded)

    def _outer_powers(self, first: Stage) -> tuple[int, tuple[int, ...]]:
        """The twiddle of point j + k count has factors for k and for j's two digits in a base."""
        count, base = first.count, 1 << first.count.bit_length() // 2
        powers = (*range(0, count * first.radix, count), *range(base), *range(0, count, base))
        return base, powers + (0,) * (-len(powers) % self._lanes)


def _lanes(problem: Problem, target: Target) -> int:
    lanes = target.vector_width * 8 // problem.element_bytes
    return min(16, max(2, 1 << max(lanes, 1).bit_length() - 1))
