"""Arrays on an OpenCL device, tiled and compared there by `kernels/measure/tiles.cl`."""

import math
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

from clbench.base.integers import ceil_div
from clbench.measure.harness import Errors
from clbench.measure.session import Session
from clbench.measure.spaces.space import Bytes, DeviceSpace
from clbench.measure.spaces.tiles import Tiles
from clbench.opencl.arrays.array import DeviceArray, empty
from clbench.opencl.arrays.host_memory import pinned_bytes
from clbench.opencl.arrays.layout import precision_of
from clbench.opencl.devices.templates import render
from clbench.opencl.drivers.quirks import fill_buffer

# Enough work-items to fill the device, and few enough that their results are a small download.
_GPU_ITEMS = 2**17
_CPU_ITEMS = 2**10
_GPU_GROUP = 64
_NARROW = {"e": "half", "b": "char", "h": "short"}


class OpenCLSpace(DeviceSpace):
    timer = "opencl"

    def __init__(self, session: Session) -> None:
        self._session = session
        self._device = session.device
        self._queue = session.device.queue
        self._on_cpu = session.info.kind == "cpu"
        self._owned = ExitStack()
        self._constants = ExitStack()
        self._resident: dict[Tiles, list[cl.Buffer]] = {}

    def empty(self, shape: tuple[int, ...], dtype: np.dtype[Any], layout: str) -> DeviceArray:
        array = empty(self._device, shape, dtype, layout)
        self._owned.callback(array.release)
        return array

    def poison(self, array: DeviceArray) -> None:
        nan = array.part_dtype.type(math.nan if array.dtype.kind in "fc" else -1)
        for buffer in array.buffers:
            fill_buffer(self._queue, buffer, nan, buffer.size)

    def fill(self, array: DeviceArray, tiles: Tiles) -> None:
        values, _, factors, _ = self._upload(tiles)
        # A GPU wants neighbouring work-items on neighbouring elements, and a CPU long runs.
        run = ceil_div(array.size, _CPU_ITEMS) if self._on_cpu else 1
        self._launch(
            "fill",
            array,
            tiles,
            ceil_div(array.size, run),
            values,
            factors,
            *map(np.uint32, (len(tiles.values), len(tiles.factors))),
            *map(np.uint64, (tiles.values.shape[1], array.size, run)),
        )

    def errors(self, array: DeviceArray, expected: Tiles) -> Errors:
        batch, size = array.shape[0], expected.values.shape[1]
        items = _CPU_ITEMS if self._on_cpu else _GPU_ITEMS
        parts, run = max(1, min(items // batch, size // 64)), ceil_div(batch, items)
        worst = np.empty((items, 2), expected.values.real.dtype)
        results = self._session.keep("worst errors", lambda: self._device.allocate(16 * items))
        self._launch(
            "compare",
            array,
            expected,
            items,
            *self._upload(expected),
            *map(np.uint32, (len(expected.values), len(expected.factors))),
            *map(np.uint64, (size, batch, parts, run)),
            np.int32(expected.residues is None),
            results,
        )
        cl.enqueue_copy(self._queue, worst, results)
        entries = worst[: items // parts * parts, 0].reshape(-1, parts)
        return expected.errors(entries.sum(axis=1, dtype=np.float64).max(), worst[:, 1].max())

    def _launch(
        self, name: str, array: DeviceArray, tiles: Tiles, items: int, *arguments: Any
    ) -> None:
        layout = array.layout if array.dtype.kind == "c" else "real"
        narrow = _NARROW.get(array.dtype.char, "")
        kind = {"precision": precision_of(tiles.values.dtype), "layout": layout, "narrow": narrow}

        def build() -> tuple[cl.Kernel, int]:
            source = render("measure/tiles.cl", **kind)
            kernel, largest = self._device.kernel(source, name)
            limit = min(largest, self._session.info.max_work_group)
            return kernel, _GPU_GROUP if limit >= _GPU_GROUP and not self._on_cpu else 1

        kernel, group = self._session.keep((name, *kind.values()), build)
        kernel(
            self._queue, (ceil_div(items, group) * group,), (group,), *array.pointers, *arguments
        )

    def _upload(self, tiles: Tiles) -> list[cl.Buffer]:
        """The values, residues, factors and weights."""
        if tiles not in self._resident:
            real = tiles.values.real.dtype
            values = self._constant(tiles.values)
            self._resident[tiles] = [
                values,
                values if tiles.residues is None else self._constant(tiles.residues),
                self._constant(np.array(tiles.factors, real)),
                self._constant(tiles.weights.astype(real)),
            ]
        return self._resident[tiles]

    def _constant(self, data: NDArray[Any]) -> cl.Buffer:
        if self._on_cpu:
            flags = cl.mem_flags.READ_ONLY | cl.mem_flags.USE_HOST_PTR
            buffer = cl.Buffer(self._device.context, flags, hostbuf=data)
        else:
            buffer = self._device.allocate(data.nbytes)
            cl.enqueue_copy(self._queue, buffer, data)
        self._constants.callback(buffer.release)
        return buffer

    def buffers(self, array: DeviceArray) -> Sequence[tuple[cl.Buffer, int]]:
        return [(buffer, buffer.size) for buffer in array.buffers]

    def write(self, buffer: cl.Buffer, offset: int, data: Bytes) -> None:
        cl.enqueue_copy(self._queue, buffer, data, dst_offset=offset)

    def read(self, buffer: cl.Buffer, offset: int, data: Bytes) -> None:
        cl.enqueue_copy(self._queue, data, buffer, src_offset=offset)

    def pinned(self, nbytes: int) -> Bytes:
        return pinned_bytes(self._device, nbytes)

    def finish(self) -> None:
        self._queue.finish()

    def drop_tiles(self) -> None:
        self.finish()  # a CPU reads them from the host's own arrays
        self._constants.close()
        self._resident.clear()

    def release(self) -> None:
        self.drop_tiles()
        self._owned.close()
