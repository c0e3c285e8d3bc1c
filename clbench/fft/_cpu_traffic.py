"""How a CPU pass meets memory: the way its vectors lie, and what it streams and prefetches."""

from dataclasses import dataclass
from typing import Any

from clbench._integers import ceil_div
from clbench.fft._cpu_dense import is_short
from clbench.fft._fusion import Fused
from clbench.fft._passes import Pass, Port
from clbench.fft._target import Knobs

LINE_BYTES = 64
_CACHED_BYTES = 2**22  # a smaller array is likely to be in the cache, and should stay there
_LOOK_AHEAD = 12  # points; enough to cover a trip to the second-level cache


@dataclass(frozen=True)
class Prefetch:
    """Memory that a tile's stages prefetch, a vector for each of their points."""

    side: str
    pitch: int  # elements from one vector to the next, or 0 if `cpu_prefetch.cl` must find them
    line: int = 0  # of the vector, where it starts


@dataclass(frozen=True)
class Traffic:
    fused: Fused
    lanes: int
    knobs: Knobs

    def of(self, step: Pass, whole_vectors: bool) -> dict[str, Any]:
        """What the templates need. `whole_vectors` says that every lane always has a line."""
        large = self.fused.blocks * self.fused.block_bytes > _CACHED_BYTES
        streams = self.knobs.streaming and large and self._can_stream(step)
        cached = streams or step.dst.buffer == step.src.buffer
        sides = ("src",) if cached else ("src", "dst")
        prefetch = [found for side in sides for found in self._prefetches(step, side)]
        # The loop that reads such columns has too much to do to run far ahead by itself.
        waits = self.knobs.prefetch and self._is_irregular(step, "src")
        return {
            "load": "load",
            "store": "store",
            "reads": self._access(step, "src", whole_vectors),
            "writes": self._access(step, "dst", whole_vectors),
            "streams": streams,
            "prefetch": prefetch if self.knobs.prefetch and large else [],
            "look_ahead": _LOOK_AHEAD if waits else 0,
        }

    def _access(self, step: Pass, side: str, whole_vectors: bool = False) -> str:
        """Whether a vector lies `across` lines, `along` one, or is `scattered`.

        `direct` is across with no special cases, so that a stage needs no copy.
        """
        port: Port = getattr(step, side)
        if port.form != "complex" and not self._has_vectors(step, port):
            return "scattered"
        if step.neighbours(side) >= self.lanes:
            plain = port.form == "complex" and port.length >= step.axis_length
            return "direct" if plain and whole_vectors and not step.untangle_only else "across"
        contiguous = step.inner * getattr(step, f"{side}_step") == 1
        return "along" if contiguous and step.length >= self.lanes else "scattered"

    def _has_vectors(self, step: Pass, port: Port) -> bool:
        """Whether neighbouring points of a real transform lie side by side."""
        if step.inner > 1:
            return step.inner >= self.lanes
        # Lanes may drift from their neighbours on a grid by one point at most.
        excess = max(port.rows, port.length) - port.gridded
        return not port.resamples or excess * (self.lanes - 1) < port.gridded

    def _is_irregular(self, step: Pass, side: str) -> bool:
        """Whether the pass moves vectors of columns that are more than plain points."""
        plain = _is_plain(step, getattr(step, side))
        return self._access(step, side) == "across" and not (plain or step.is_pointwise)

    def _can_stream(self, step: Pass) -> bool:
        """Whether the output is whole cache lines that this kernel does not read."""
        port = step.dst
        if any(port.buffer == other.src.buffer for other in self.fused.passes):
            return False
        if is_short(step, port, self.lanes):
            return port.layout != "blocked"
        aligned = port.rows * step.inner * self.fused.element_bytes % LINE_BYTES == 0
        return aligned and port.planes == 1 and _is_plain(step, port)

    def _prefetches(self, step: Pass, side: str) -> list[Prefetch]:
        port: Port = getattr(step, side)
        access = self._access(step, side)
        if step.is_pointwise:
            return []  # the hardware follows a few plain streams by itself
        if self._is_irregular(step, side):
            return [Prefetch(side, 0)]
        if access == "across":
            return [Prefetch(side, getattr(step, f"{side}_step") * step.inner)]
        if access != "along":
            return []
        points = port.gridded // 2 or port.length
        pitch = min(self.lanes, ceil_div(self.lanes * points, step.axis_length))
        if step.zigzag:
            return [Prefetch(side, pitch // 2, line) for line in (0, self.lanes - 1)]
        return [Prefetch(side, pitch)]


def _is_plain(step: Pass, port: Port) -> bool:
    """Whether points move as they are. Half spectra do if the tile holds them whole."""
    return port.form == "complex" or (port.is_spectrum and step.packed_length(port) > 0)
