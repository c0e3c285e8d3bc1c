"""How a tile's lines get from memory into its slots, and back."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from clbench.base.integers import ceil_div
from clbench.fft.codegen.cpu.tiling import Tile, is_short
from clbench.fft.codegen.ports import SHARED_ENTRY, Port, Verbs
from clbench.fft.model.operations.formats import Format
from clbench.fft.model.operations.frames import Framed
from clbench.fft.model.operations.operation import (
    Access,
    AccessSite,
    Column,
    LineOperation,
    Mirror,
    Reorder,
)
from clbench.fft.model.operations.real_pairs import PackSamples
from clbench.fft.model.operations.stored import Stored
from clbench.fft.model.passes import End, Pass, Side
from clbench.fft.model.tables import Tables
from clbench.fft.model.target import Knobs
from clbench.fft.planning.fusion import Fused

LINE_BYTES = 64
CACHED_BYTES = 2**22  # a smaller array is likely to be in the cache, and should stay there

_ONE_LANE = {
    "src": Verbs(True, "splat(load_{layout}({element}))", "(part)(*SAMPLE(signal, at))"),
    "dst": Verbs(False, "store_{layout}({element}, first_lane(z))", "*SAMPLE(signal, at) = (z).s0"),
}
_LANE_ENTRIES = "loadv_interleaved(TABLE(real, table), 0, (from) + (ahead))"
Slots = NDArray[np.int64]


@dataclass(frozen=True)
class Run:
    """Short lines as one run of memory: a matrix with a column for each real number of a line."""

    width: int
    piece: int  # columns that move at once
    pieces: list[tuple[int, int, list[tuple[int, int, str]]]]  # plane, start; column, slot, part
    planes: int
    paired: bool  # each line has two signals


@dataclass(frozen=True)
class WholeFrames:
    """What `kernels/fft/cpu/whole_frames.cl` prints."""

    place: str
    samples: int
    parts: int  # of a sample
    numbers: str  # a vector of them, from `number` on in a lane's frame


class Move:
    """One side of a pass, as `kernels/fft/cpu/move.cl` prints it. `slots` are the transform's."""

    def __init__(
        self,
        number: int,
        end: End,
        pass_: Pass,
        tile: Tile,
        slots: Slots,
        tables: Tables,
        out: bool,
    ) -> None:
        """With `out`, the stores bypass the cache."""
        side, loads = pass_.side(end), end == "src"
        self._number, self._pass, self._side, self._tile = number, pass_, side, tile
        self.name, self.end = f"{'load' if loads else 'store'}{number}", end
        self.mode, self.streams = _mode(pass_, end, tile), out and not loads
        # The vectors that move, and the lines from one lane to the next.
        self.vectors, self.stride = (1, tile.vectors) if tile.has_images else (tile.vectors, 1)
        self.points, self.slots = pass_.points(side), tables.constants(slots * 2 * tile.lanes)
        mirror, rows = side.find(Mirror), self._rows(slots)
        self.mirror = (mirror.load if loads else mirror.store)(tables) if mirror else ""
        self.doubles_middle = bool(mirror and mirror.doubles_middle)
        self.rereads = loads and side.rereads
        self.row_points = rows[0].size
        # Each row's slots and position. If an unpaired line writes both rows, its own must win.
        places = zip(rows, (0, mirror.partner if mirror else 0), strict=False)
        self.rows = [(tables.constants(row * 2 * tile.lanes), at) for row, at in places][::-1]
        self.run = self._run(rows) if is_short(pass_, side, tile.lanes) else None
        self.one = Port(f"{self.name}_one", end, side, pass_.inner, _ONE_LANE[end], tables)
        self.lanes = Port(f"{self.name}_lanes", end, side, pass_.inner, self._verbs(), tables)
        self.frames = self._whole_frames(self.lanes.site)

    @property
    def streams_one_run(self) -> bool:
        """Whether a tile's rows are streamed to one run of whole vectors, just as they are."""
        pass_, tile, memory = self._pass, self._tile, self._side.memory
        are_rows = self.mode == "along" and not (pass_.digits or self.run or tile.has_images)
        are_whole = self.row_points == memory.rows and memory.rows % tile.lanes == 0
        return self.streams and are_rows and are_whole and memory.buffer == "dst"

    @property
    def is_whole(self) -> str:
        """Whether the `lanes` port can be used. If not, each lane goes through `one`."""
        pass_, lanes = self._pass, self._tile.lanes
        if self._side.has(Access):
            straddles = pass_.inner > 1 and pass_.inner % lanes
            one_position = [f"line.inner <= {pass_.inner - lanes}"] if straddles else []
            return " && ".join(["live == LANES", *one_position, *self.lanes.uniform])
        if self.end == "src" and _mode(pass_, "dst", self._tile) == "across":
            element = (
                f"{self.lanes.name}_element(line, line.signal, at)"  # idle lanes store nothing
            )
            return f"live == LANES || {element} <= IN_BATCH({pass_.extent(self._side)}L) - {lanes}"
        return "live == LANES"

    def prefetches(self, tables: Tables) -> list[tuple[Port, str, int]]:
        """Each is a port, a line of it, and a pitch. A sweep takes a vector for each point."""
        pass_, side, tile = self._pass, self._side, self._tile
        if side.has(Framed):  # the hardware follows a stream by itself
            return []
        parts = (0,) if side.memory.layout in ("real", "interleaved") else (0, 1)
        point = ", ".join(f"PREFETCH(part_{{layout}}({{element}}, {i}))" for i in parts)
        sample, loads = "PREFETCH(SAMPLE(signal, at))", self.end == "src"
        entry = "(PREFETCH(TABLE(cplx, table) + (from) + (ahead)), ZERO)"
        verbs = Verbs(
            loads, point + ", ZERO" * loads, sample + ", (part)(0)" * loads, entry, lanes=0
        )
        first, locate = "next" if self.end == "src" else "vector.first", f"locate{self._number}"

        def port(side: Side) -> Port:
            return Port(f"prefetch_{self.name}", self.end, side, pass_.inner, verbs, tables)

        if tile.has_images:  # each vector fetches its share of the images' one run
            column = replace(side.memory, rows=pass_.length // tile.vectors)
            return [(port(Side(column)), f"(Line){{{first}}}", tile.lanes)]
        if self.mode in ("direct", "across"):  # only the last lane can be in a new cache line
            return [(port(side), f"{locate}(batch, {first} + {tile.lanes - 1})", 1)]
        # A vector's rows follow each other, or come from both ends of an image.
        ends = [0, tile.lanes - 1] if any(d.zigzag and d.signal for d in pass_.digits) else [0]
        share = ceil_div(tile.lanes * pass_.extent(side), pass_.lines * pass_.length)
        pitch = min(share, tile.lanes * (2 if side.memory.layout == "real" else 1)) // len(ends)
        plain = Side(side.memory, tuple(replace(s, samples=False) for s in side.each(Stored)))
        along = [(port(plain), f"{locate}(batch, {first} + {i})", pitch) for i in ends]
        return along if self.mode == "along" else []

    def _whole_frames(self, site: AccessSite) -> WholeFrames | None:
        """If a line is a whole frame, whose numbers in memory are the parts of its points."""
        framed, *others = self._side.each(Access) or [Access()]
        if not isinstance(framed, Framed) or framed.step or self._side.maps:
            return None
        (_, stride, samples), dtype = framed.positions, framed.dtype
        parts = 2 if dtype.shape or site.layout == "interleaved" else 1
        packing = [PackSamples(1, stride=2)] * (parts == 1)
        if others != packing or stride != 1 or parts * samples != 2 * self.points:
            return None
        numbers = Format(np.zeros(0, dtype).real.dtype, site).load_run("starts[lane] + number")
        return WholeFrames(framed.place(site), samples, parts, numbers)

    def _rows(self, slots: Slots) -> list[Slots]:
        """The slots of points that follow each other in memory."""
        tile, extra = self._tile, self._tile.slots - 1
        if tile.has_images:
            return [np.add.outer(slots, np.arange(tile.vectors) * tile.slots).ravel()]
        if reorder := self._side.find(Reorder):
            return [np.r_[slots, tile.spare : extra][reorder.order()]]
        slots, mirror = slots[: self.points], self._side.find(Mirror)
        if not mirror or not mirror.partner:
            return [np.r_[slots, extra] if mirror else slots]
        points = (self.end == "dst" and mirror.padded_pairs) or mirror.pairs
        upper = np.r_[extra, slots[:0:-1]]
        if mirror.doubles_middle:
            upper[self.points // 2] = extra - 1
        return [np.resize(row, points) for row in (slots, upper)]

    def _run(self, rows: list[Slots]) -> Run:
        access, memory, n = self._side.find(Access), self._side.memory, self.row_points
        stored = [(k // 2, "xy"[k % 2]) if k < 2 * n else None for k in range(2 * memory.rows)]
        stored = access.columns(n) if access else stored
        columns: list[Column] = [c and (row[c[0]], c[1]) for row in rows for c in stored]
        whole = memory.layout in ("real", "interleaved")
        planes = [columns] if whole else [columns[::2], columns[1::2]]
        width = len(planes[0])
        piece = min(self._tile.lanes, 1 << width.bit_length() - 1)
        starts = [min(i, width - piece) for i in range(0, width, piece)]  # the last may overlap
        pieces = [
            (number, start, [(i, *c) for i, c in enumerate(plane[start : start + piece]) if c])
            for number, plane in enumerate(planes)
            for start in starts
        ]
        return Run(width, piece, pieces, len(planes), bool(access) or len(rows) > 1)

    def _verbs(self) -> Verbs:
        pass_, layout, loads = self._pass, self._side.memory.layout, self.end == "src"
        # Lanes take neighbouring positions on the last axis, and share one position on any other.
        span = self._tile.lanes - 1 if pass_.inner == 1 else 0
        entry = _LANE_ENTRIES if span else SHARED_ENTRY
        in_a_row = span and not any(d.odd_pairs and d.src for d in pass_.digits)
        verb, z = ("load", "") if loads else ("store", ", z")
        sample = f"{verb}_{'run' if in_a_row else 'parts'}({{sample}}{z})"
        if layout == "real" or (layout == "interleaved" and in_a_row):
            sample = f"{verb.upper()}_LANES(SAMPLE(signal, at){z})"
        verb = "stream" if self.streams and layout == "interleaved" else verb
        return Verbs(
            loads, f"{verb}v_{{layout}}({{element}}{z})", sample, entry, span, self._tile.lanes
        )


def as_stored(pass_: Pass, tile: Tile) -> Pass:
    """The pass as memory sees it, where a lane's image is one long row."""
    points = pass_.length * pass_.inner
    src, dst = (replace(s, memory=replace(s.memory, rows=points)) for s in (pass_.src, pass_.dst))
    return replace(pass_, length=points, inner=1, src=src, dst=dst) if tile.has_images else pass_


def traffic(fused: Fused, pass_: Pass, lanes: int, knobs: Knobs) -> tuple[bool, list[End]]:
    """Whether to stream the output, as whole cache lines not needed soon, and what to prefetch."""
    memory, large = pass_.dst.memory, fused.blocks * fused.block_bytes > CACHED_BYTES
    aligned = memory.rows * pass_.inner * fused.element_bytes % LINE_BYTES == 0
    whole = aligned and pass_.dst.planes == 1 and not pass_.dst.has(Access)
    whole = memory.layout != "blocked" if is_short(pass_, pass_.dst, lanes) else whole
    is_read = any(memory.buffer == other.src.memory.buffer for other in fused.passes)
    streams = knobs.streaming and large and whole and not is_read
    if not (knobs.prefetch and large and pass_.transforms) or pass_.summed:
        return streams, []  # without a transform, the hardware follows a few streams by itself
    return streams, ["src"] if streams or memory.buffer == pass_.src.memory.buffer else [
        "src",
        "dst",
    ]


def _mode(pass_: Pass, end: End, tile: Tile) -> Literal["direct", "across", "along", "scattered"]:
    """Whether a vector in memory lies across the lines or along one. `direct` skips the tile."""
    side, mirror = pass_.side(end), pass_.side(end).find(Mirror)
    if side.has(Access) and 1 < pass_.inner < tile.lanes:
        return "scattered"
    if pass_.neighbours(end) >= tile.lanes:
        whole = tile.vectors == 1 and tile.run % tile.lanes == 0
        return "direct" if whole and not side.has(Access, LineOperation) else "across"
    points = mirror.pairs if mirror and mirror.partner else pass_.points(side)
    return "along" if pass_.inner * side.stride == 1 and points >= tile.lanes else "scattered"
