"""A window on a CUDA device. A small kernel makes its table, so that no call waits to read it."""

import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from clbench.base.scalar_types import c_name
from clbench.fft.model.frames import WINDOW_MARGIN
from clbench.fft.runtime import cache
from clbench.fft.runtime.frames.check import check_sums
from clbench.fft.runtime.self_check import is_wanted
from clbench.opencl.arrays.array import DeviceArray, upload
from clbench.opencl.arrays.layout import REAL_DTYPES
from clbench.opencl.devices.device import Device
from clbench.opencl.devices.launch import Launch, fitted_kernel
from clbench.opencl.devices.templates import render

Tables = Callable[[Any], Any]  # from the memory of a window's weights to that of their table


class CardWindow(NamedTuple):
    weights: DeviceArray
    rate: float  # of the samples, for a density. 0 is for a spectrum

    @property
    def size(self) -> int:
        return self.weights.size

    def scaled(self, points: int, precision: str) -> Any:
        """The memory of its table, as the kernels of a `FramesProblem` read it."""
        return self.scaler(points, precision)(self.weights.base_pointers[0])

    def scaler(self, points: int, precision: str) -> Tables:
        """The same for any weights that lie as these do."""
        length = points + 2 * WINDOW_MARGIN
        return self._maker(precision).tables(self, WINDOW_MARGIN, length, divides=True)

    def with_gain(self, precision: str) -> DeviceArray:
        """As `overlap_add` reads it."""
        return self._maker(precision).table(self, 0, self.size, divides=False)

    def _maker(self, precision: str) -> "_Maker":
        own = self.weights.device, self.weights.dtype, precision
        return cache.find((_Maker, *own)) or cache.keep((_Maker, *own), _Maker(*own))


class _Maker:
    nbytes = 0

    def __init__(self, device: Device, dtype: np.dtype[Any], precision: str) -> None:
        self._device, self._real, self._lock = device, REAL_DTYPES[precision], threading.Lock()
        how = {"precision": precision, "type": "half" if dtype == np.float16 else c_name(dtype)}

        def source(group: int) -> str:
            return render("fft/frames/window_table.cl", device.dialect, group=group, **how)

        self._kernel, self._group = fitted_kernel(device, "window_table", source, 256)
        if is_wanted(None):
            weights = np.random.default_rng(0).integers(0, 9, 1000).astype(dtype)
            made = self.table(CardWindow(upload(device, weights), 4), 2, 1005, divides=True)
            norm = 2 * np.linalg.norm(weights := weights.astype(float))
            check_sums("weights of a window", made, [*np.pad(weights / norm, (2, 3)), norm])

    def table(self, window: CardWindow, before: int, length: int, divides: bool) -> DeviceArray:
        memory = self.tables(window, before, length, divides)(window.weights.base_pointers[0])
        return DeviceArray(self._device, (length + 1,), self._real, "interleaved", [memory])

    def tables(self, window: CardWindow, before: int, length: int, divides: bool) -> Tables:
        place = window.weights.element_offset, *window.weights.element_strides
        numbers = [*np.array([*place, window.size, before, length], np.int64)]
        numbers += np.float64(window.rate), np.int32(divides)
        device, group = self._device, (self._group,)

        def table_of(weights: Any) -> Any:
            table = device.allocate((length + 1) * self._real.itemsize)
            with self._lock:
                Launch(device, self._kernel, (weights, table, *numbers), group, group)()
            return table

        return table_of
