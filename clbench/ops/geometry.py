"""How the work is dealt out on each kind of device. Plain data, chosen without a device."""

from dataclasses import dataclass

from clbench.base.integers import ceil_power_of_two
from clbench.opencl.devices.info import DeviceInfo


@dataclass(frozen=True)
class Geometry:
    lanes: int  # elements in a vector; 1 selects the kernels made for GPUs
    group: int  # work-items in a work-group
    steps: int  # elements, or vectors, for each work-item
    dot_rounds: int  # a dot product's work-item takes this many times `steps`
    tile: int  # the side of a transpose's tile


def geometry(info: DeviceInfo, precision: str) -> Geometry:
    single = precision == "single"
    if info.kind == "cpu":
        lanes = min(max(info.vector_width, 4), 16) // (1 if single else 2)
        return Geometry(lanes, group=1, steps=2048, dot_rounds=1, tile=64)
    return Geometry(
        lanes=1, group=256, steps=2 if single else 1, dot_rounds=16 if single else 32, tile=32
    )


def streams(info: DeviceInfo, footprint: int) -> bool:
    """Whether to store past the cache: only if the arrays could not stay in it anyway."""
    return info.kind == "cpu" and footprint > info.cache_memory


def tile_shape(rows: int, columns: int, side: int, lanes: int) -> tuple[int, int]:
    """A square, or for a thin matrix a strip of the same area. Both sides are powers of two."""
    thin = min(side, max(lanes, ceil_power_of_two(min(rows, columns))))
    long = side * side // thin
    return (thin, long) if rows < columns else (long, thin)
