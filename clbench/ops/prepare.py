"""Turn an operation on given arrays into launches, which can run any number of times."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pyopencl as cl

from clbench.base.integers import ceil_div
from clbench.opencl.arrays.array import DeviceArray
from clbench.opencl.arrays.layout import COMPLEX_DTYPES
from clbench.opencl.devices.launch import Launch, fitted_kernel
from clbench.opencl.devices.templates import render
from clbench.ops.geometry import Geometry, geometry, streams, tile_shape

# The real and imaginary parts of each result, in the terms of kernels/ops/common.cl.
_FORMULAS = {
    "multiply": "PRODUCT(x, y)",
    "conj_multiply": "CONJ_PRODUCT(x, y)",
    "scale": "PRODUCT(alpha, x)",
    "axpy": "PRODUCT_PLUS(alpha, x, y)",
    "abs2": "x.x * x.x + x.y * x.y",
    "convert": "x.x, x.y",
}
_MOST_UNROLLED = 16  # a tiny work-group would otherwise unroll a whole tile


@dataclass(frozen=True)
class Prepared:
    """Call it to enqueue the operation. It returns an event for each launch."""

    launches: tuple[Launch, ...]

    def __call__(self) -> list[cl.Event]:
        return [launch() for launch in self.launches]


def elementwise(
    name: str, out: DeviceArray, inputs: Sequence[DeviceArray], alpha: complex = 0
) -> Prepared:
    device, shape = out.device, _geometry_of(out)
    source = _source(
        "elementwise",
        out,
        inputs,
        stream=_streams(out, inputs),
        name=name,
        formula=_FORMULAS[name],
        steps=shape.steps,
    )
    kernel, group = fitted_kernel(device, name, source, shape.group)
    factor = COMPLEX_DTYPES[out.precision].type(alpha)
    arguments = [*_pointers(out, *inputs), factor, np.uint64(out.size)]
    groups = ceil_div(out.size, group * shape.steps * shape.lanes)
    return Prepared((Launch(device, kernel, arguments, (groups * group,), (group,)),))


def dot(out: DeviceArray, x: DeviceArray, y: DeviceArray, conjugate: bool = False) -> Prepared:
    device, shape = out.device, _geometry_of(out)
    source = _source(
        "dot",
        out,
        (x, y),
        stream=False,
        formula="CONJ_PRODUCT(y, x)" if conjugate else "PRODUCT(x, y)",
        steps=shape.steps,
        rounds=shape.dot_rounds,
    )
    kernel, group = fitted_kernel(device, "dot_parts", source, shape.group)
    count = ceil_div(x.size, group * shape.steps * shape.dot_rounds * shape.lanes)
    parts = device.allocate(count * x.dtype.itemsize)
    arguments = [parts, *_pointers(x, y), np.uint64(x.size)]
    first = Launch(device, kernel, arguments, (count * group,), (group,))
    kernel, group = fitted_kernel(device, "dot_total", source, group)
    arguments = [*out.pointers, parts, np.uint64(count)]
    return Prepared((first, Launch(device, kernel, arguments, (group,), (group,))))


def transpose(out: DeviceArray, x: DeviceArray) -> Prepared:
    device, shape = out.device, _geometry_of(out)
    rows, columns = x.shape[-2:]
    side = shape.tile
    while shape.lanes == 1 and 1.5 * side * side * x.dtype.itemsize > device.info.local_memory:
        side //= 2  # 1.5 allows for the padding of the thinnest strip
    height, width = tile_shape(rows, columns, side, shape.lanes)
    source = _source(
        "transpose",
        out,
        (x,),
        stream=_streams(out, (x,)) and rows % shape.lanes == 0,  # else the rows are not aligned
        height=height,
        width=width,
        unroll=_MOST_UNROLLED,
    )
    kernel, group = fitted_kernel(device, "transpose", source, min(shape.group, side * side))
    down, across = ceil_div(rows, height), ceil_div(columns, width)
    sizes = [np.uint64(rows), np.uint64(columns), np.uint32(down), np.uint32(across)]
    tiles = x.size // (rows * columns) * down * across
    launch = Launch(device, kernel, [*_pointers(out, x), *sizes], (tiles * group,), (group,))
    return Prepared((launch,))


def _geometry_of(array: DeviceArray) -> Geometry:
    return geometry(array.device.info, array.precision)


def _pointers(*arrays: DeviceArray) -> list[cl.Buffer]:
    return [pointer for array in arrays for pointer in array.pointers]


def _streams(out: DeviceArray, inputs: Sequence[DeviceArray]) -> bool:
    """In place, the line is in cache already. Memory that the user lent may not be aligned."""
    in_place = any(array.pointers == out.pointers for array in inputs)
    if in_place or any(buffer.flags & cl.mem_flags.USE_HOST_PTR for buffer in out.pointers):
        return False
    return streams(out.device.info, sum(array.nbytes for array in (out, *inputs)))


def _source(
    template: str, out: DeviceArray, inputs: Sequence[DeviceArray], **values: Any
) -> Callable[[int], str]:
    """The source for each work-group size."""
    out.device.require(out.precision)
    return lambda group: _render(
        template,
        tuple(array.layout for array in inputs),
        precision=out.precision,
        lanes=_geometry_of(out).lanes,
        output=out.layout if out.dtype.kind == "c" else "real",
        group=group,
        **values,
    )


@lru_cache(maxsize=256)
def _render(template: str, layouts: tuple[str, ...], **values: Any) -> str:
    return render(f"ops/{template}.cl", inputs=dict(zip("xy", layouts, strict=False)), **values)
