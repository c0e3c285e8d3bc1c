"""The two ways to move a region: a rectangular copy, or a kernel that packs it first."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

from clbench._errors import UnsupportedError
from clbench._integers import ceil_div
from clbench.opencl._launch import Launch, fitted_kernel
from clbench.opencl._region import Region
from clbench.opencl._storage import Storage
from clbench.opencl._templates import render

_GROUP = 128


def why_no_rectangle(layout: str, region: Region) -> str:
    """Empty if a rectangular copy can move this region of a complex array."""
    if layout == "blocked":
        return "a region of a blocked array is no rectangle in memory"
    return "" if region.rectangle() else "the region is no rectangle of up to three axes"


def copy_rectangle(
    array: Storage, region: Region, host: Sequence[NDArray[Any]], *, upload: bool
) -> list[cl.Event]:
    """Start to copy between the region and `host`, which has a dense array for each buffer."""
    rectangle = region.rectangle()
    if rectangle is None or not (array._stored_as_numpy or array.layout == "planar"):
        raise UnsupportedError(why_no_rectangle(array.layout, region))
    (run, rows, slices), (row_pitch, slice_pitch) = rectangle
    item = array.dtype.itemsize // len(array.buffers)
    z, rest = divmod(region.offset, slice_pitch)
    y, x = divmod(rest, row_pitch)
    where: dict[str, Any] = {
        "buffer_origin": (x * item, y, z),
        "host_origin": (0, 0, 0),
        "region": (run * item, rows, slices),
        "buffer_pitches": (row_pitch * item, slice_pitch * item),
        "host_pitches": (run * item, run * rows * item),
    }
    if run == region.size:  # a plain copy, which no driver's limit on a pitch can refuse
        where = {"dst_offset" if upload else "src_offset": region.offset * item}
    ends: Any = (array.buffers, host) if upload else (host, array.buffers)
    return [
        cl.enqueue_copy(array.device.queue, target, source, is_blocking=False, **where)
        for target, source in zip(*ends, strict=True)
    ]


def pack(array: Storage, region: Region, packed: Storage) -> Launch:
    """A launch that gathers the region into `packed`, a dense array of its size and layout."""
    return _launch("pack", array, region, packed)


def unpack(array: Storage, region: Region, packed: Storage) -> Launch:
    """A launch that scatters `packed` into the region."""
    return _launch("unpack", array, region, packed)


def _launch(name: str, array: Storage, region: Region, packed: Storage) -> Launch:
    array.device._require(array._precision)
    layout = array.layout if array.dtype.kind == "c" else "real"
    source = _source(array._precision, layout, len(region.axes))
    kernel, group = fitted_kernel(array.device, name, lambda _: source, _GROUP)
    numbers = [region.size, region.offset, *(number for axis in region.axes for number in axis)]
    arguments = [*array._pointers, *packed._pointers, *map(np.int64, numbers)]
    items = ceil_div(region.size, group) * group
    return Launch(array.device, kernel, arguments, (items,), (group,))


@lru_cache(maxsize=64)
def _source(precision: str, layout: str, rank: int) -> str:
    return render("region.cl", precision=precision, layout=layout, rank=rank)
