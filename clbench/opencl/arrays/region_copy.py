"""The two ways to move a region: a rectangular copy, or a kernel that packs it first."""

from collections.abc import Sequence
from typing import Any

import pyopencl as cl
from numpy.typing import NDArray

from clbench.base.errors import UnsupportedError
from clbench.opencl.arrays.region import Region
from clbench.opencl.arrays.storage import Storage
from clbench.opencl.arrays.strided_copy import strided_copy
from clbench.opencl.arrays.strides import c_strides
from clbench.opencl.devices.launch import Launch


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
    if rectangle is None or not (array.stored_as_numpy or array.layout == "planar"):
        raise UnsupportedError(why_no_rectangle(array.layout, region))
    (run, rows, slices), (row_pitch, slice_pitch) = rectangle
    item = array.dtype.itemsize // len(array.shared_buffers)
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
    ends: Any = (array.shared_buffers, host) if upload else (host, array.shared_buffers)
    return [
        cl.enqueue_copy(array.device.queue, target, source, is_blocking=False, **where)
        for target, source in zip(*ends, strict=True)
    ]


def pack(array: Storage, region: Region, packed: Storage) -> Launch:
    """A launch that gathers the region into `packed`, a dense array of its size and layout."""
    part, dense = _views(array, region, packed)
    return strided_copy(dense, part)


def unpack(array: Storage, region: Region, packed: Storage) -> Launch:
    """A launch that scatters `packed` into the region."""
    return strided_copy(*_views(array, region, packed))


def _views(array: Storage, region: Region, packed: Storage) -> tuple[Storage, Storage]:
    shape, strides = zip(*reversed(region.axes), strict=True)
    return array.strided_view(shape, strides, region.offset), packed.strided_view(
        shape, c_strides(shape), 0
    )
