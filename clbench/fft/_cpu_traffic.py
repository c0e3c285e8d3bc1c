"""How a CPU pass meets memory: the way its vectors lie, and what it streams and prefetches."""

from dataclasses import dataclass
from typing import Any

from clbench._integers import ceil_div
from clbench.fft._fusion import Fused
from clbench.fft._passes import Pass, Port
from clbench.fft._target import Knobs

LINE_BYTES = 64
_CACHED_BYTES = 2**22  # a smaller array is likely to be in the cache, and should stay there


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
        prefetch = [found for side in sides if (found := self._prefetch(step, side))]
        return {
            "load": "load",
            "store": "store",
            "reads": self._access(step, "src", whole_vectors),
            "writes": self._access(step, "dst", whole_vectors),
            "streams": streams,
            "prefetch": prefetch if self.knobs.prefetch and large else [],
        }

    def _access(self, step: Pass, side: str, whole_vectors: bool = False) -> str:
        """Whether a vector lies `across` lines, `along` one, or is `scattered`.

        `direct` is across with no special cases, so that a stage needs no copy.
        """
        port: Port = getattr(step, side)
        if port.form != "complex" and not _has_vectors(step, port):
            return "scattered"
        if step.neighbours(side) >= self.lanes:
            plain = port.form == "complex" and port.length >= step.axis_length
            transforms = not (step.untangle_only or step.measure_only)
            return "direct" if plain and whole_vectors and transforms else "across"
        contiguous = step.inner * getattr(step, f"{side}_step") == 1
        return "along" if contiguous and step.length >= self.lanes else "scattered"

    def _can_stream(self, step: Pass) -> bool:
        """Whether the output is whole cache lines that this kernel does not read."""
        port = step.dst
        aligned = port.rows * step.inner * self.fused.element_bytes % LINE_BYTES == 0
        fresh = all(port.buffer != other.src.buffer for other in self.fused.passes)
        return aligned and fresh and port.planes == 1 and port.form == "complex"

    def _prefetch(self, step: Pass, side: str) -> tuple[str, Port, int] | None:
        """The side, its port, and the elements from one vector to the next, or 0 if that varies."""
        port: Port = getattr(step, side)
        access = self._access(step, side)
        if access == "across" and port.form == "complex":
            return side, port, getattr(step, f"{side}_step") * step.inner
        two_ways = port.form == "mirrored" or (port.form, side) == ("even_spectrum", "src")
        if access == "across" and (two_ways or port.form.endswith("samples")):
            return side, port, 0
        if access != "along" or port.form == "lone_samples":
            return None
        return side, port, min(self.lanes, ceil_div(self.lanes * port.length, step.axis_length))


def _has_vectors(step: Pass, port: Port) -> bool:
    """Whether neighbouring points of a real transform lie side by side, and are treated alike."""
    if not port.form.endswith("samples"):
        return step.inner == 1
    if step.inner == 1:
        return port.layout in ("real", "interleaved")
    return port.layout == "real" and bool(port.partner or not step.digits)
