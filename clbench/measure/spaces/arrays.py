"""NumPy arrays on the host and CuPy arrays on a CUDA device. One code tiles and compares both."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.base.cache_dir import is_writable
from clbench.base.errors import UnsupportedError
from clbench.base.integers import ceil_div
from clbench.measure.harness import Errors
from clbench.measure.session import Session
from clbench.measure.spaces.space import Bytes, DeviceSpace, Space
from clbench.measure.spaces.tiles import Tiles, scalars
from clbench.opencl.arrays.host_memory import pageable_bytes
from clbench.opencl.devices.discover import discover
from clbench.opencl.devices.info import DeviceInfo
from clbench.opencl.drivers.nvidia import cuda_cards

_PAGE = 4096
_SKEW = 17 * 64  # between two planes, or an element's parts would compete for one set of the cache


def _parts(array: Any) -> list[Any]:
    """Views of the real and any imaginary parts, with a row for each entry of the batch."""
    if isinstance(array, tuple):
        return [plane.reshape(len(plane), -1) for plane in array]
    rows = array.reshape(len(array), -1)
    return [rows.real, rows.imag] if rows.dtype.kind == "c" else [rows]


class _ArraySpace(Space):
    def __init__(self, module: Any, block: int) -> None:
        self._xp = module
        self._block = block  # the elements that are compared at once
        self._resident: dict[Tiles, tuple[Any, Any]] = {}

    def poison(self, array: Any) -> None:
        scalars(array).fill(math.nan if array.dtype.kind in "fc" else -1)

    def fill(self, array: Any, tiles: Tiles) -> None:
        values = scalars(self._upload(tiles)[0])
        period = len(tiles.factors)
        for phase, factor in enumerate(tiles.factors[: len(array)]):
            row, entries = values[phase % len(values)], scalars(array)[phase::period]
            rows = self._xp.broadcast_to(row.astype(entries.dtype, copy=False), entries.shape)
            self._xp.multiply(rows, entries.dtype.type(factor), out=entries)

    def errors(self, array: Any, expected: Tiles) -> Errors:
        period, width = len(expected.factors), expected.values.shape[1]
        # A GPU sums one long row with all its cores, but each of a few long rows with only one.
        height = self._block // width if 16 * width <= self._block else 1
        worst = np.zeros(2)
        for phase, weight in enumerate(expected.weights):
            entries = [part[phase::period] for part in _parts(array)]
            for top in range(0, len(entries[0]), height):
                with np.errstate(all="ignore"):
                    found = self._squares([e[top : top + height] for e in entries], expected, phase)
                    worst = np.maximum(worst, np.multiply(found, weight))
        return expected.errors(*worst)

    def _squares(self, entries: list[Any], expected: Tiles, phase: int) -> tuple[float, float]:
        """The largest squared error of these entries, and of any of their elements."""
        values, residues = self._upload(expected)
        factor, row = expected.factors[phase], phase % len(values)
        sums: Any = 0
        largest = 0.0
        for left in range(0, values.shape[1], self._block):
            columns = slice(left, left + self._block)
            squares: Any = 0
            for at, found in enumerate(entries):
                right = _parts(values)[at][row, columns]
                errors = found[:, columns].astype(right.dtype, copy=False) - right * factor
                if residues is not None:
                    errors -= _parts(residues)[at][row, columns] * factor
                if expected.filled < 1:
                    errors = self._xp.where(self._xp.isnan(right), 0, errors)
                squares = squares + errors * errors
            sums = sums + (squares.sum() if len(squares) == 1 else squares.sum(axis=1))
            largest = max(largest, float(squares.max()))
        # CuPy's maximum may pass over a NaN, and a sum never does.
        return float(sums.max()) if math.isfinite(float(sums.sum())) else math.nan, largest

    def _upload(self, tiles: Tiles) -> tuple[Any, Any]:
        if tiles not in self._resident:
            residues = None if tiles.residues is None else self._xp.asarray(tiles.residues)
            self._resident[tiles] = self._xp.asarray(tiles.values), residues
        return self._resident[tiles]

    def drop_tiles(self) -> None:
        self._resident.clear()

    def release(self) -> None:
        self.drop_tiles()


class HostSpace(_ArraySpace):
    timer = "host"

    def __init__(self) -> None:
        super().__init__(np, 2**16)  # its temporaries stay in cache

    def empty(self, shape: tuple[int, ...], dtype: np.dtype[Any], layout: str) -> NDArray[Any]:
        return pageable_bytes(math.prod(shape) * dtype.itemsize).view(dtype).reshape(shape)

    def finish(self) -> None:
        pass


class PlanarHostSpace(HostSpace):
    """A complex array is the pair `(real, imag)`, and a real one is plain."""

    def empty(self, shape: tuple[int, ...], dtype: np.dtype[Any], layout: str) -> Any:
        if dtype.kind != "c":
            return super().empty(shape, dtype, layout)
        # One block, as FFTW's wisdom holds only for the same distance between the planes.
        nbytes = math.prod(shape) * dtype.itemsize // 2
        distance = ceil_div(nbytes, _PAGE) * _PAGE + _SKEW
        block = pageable_bytes(distance + nbytes)
        parts = block[:nbytes], block[distance:]
        return tuple(part.view(np.finfo(dtype).dtype).reshape(shape) for part in parts)

    def poison(self, array: Any) -> None:
        for plane in array if isinstance(array, tuple) else [array]:
            super().poison(plane)

    def fill(self, array: Any, tiles: Tiles) -> None:
        if not isinstance(array, tuple):
            super().fill(array, tiles)
            return
        period = len(tiles.factors)
        for plane, values in zip(array, (tiles.values.real, tiles.values.imag), strict=True):
            for phase, factor in enumerate(tiles.factors[: len(plane)]):
                entries = plane.reshape(len(plane), -1)[phase::period]
                np.multiply(values[phase % len(values)], factor, out=entries)


class CudaSpace(_ArraySpace, DeviceSpace):
    timer = "cuda"

    def __init__(self, session: Session) -> None:
        import cupy

        kernels = os.environ.get("CUPY_CACHE_DIR") or "~/.cupy/kernel_cache"
        if not is_writable(Path(os.path.expanduser(kernels))):  # noqa: PTH111 (it never raises)
            os.environ["CUPY_CACHE_IN_MEMORY"] = "1"
        super().__init__(cupy, 2**23)
        cupy.cuda.Device(session.keep("cuda card", lambda: _same_card(cupy, session.info))).use()
        self.finish()  # making the context belongs to no phase
        session.checks["cuda"] = cupy.cuda.runtime.deviceSynchronize

    def empty(self, shape: tuple[int, ...], dtype: np.dtype[Any], layout: str) -> Any:
        return self._xp.empty(shape, dtype)

    def poison(self, array: Any) -> None:
        array.data.memset_async(0xFF, array.nbytes)  # NaN in any precision

    def buffers(self, array: Any) -> Sequence[tuple[int, int]]:
        return [(array.data.ptr, array.nbytes)]

    def write(self, buffer: int, offset: int, data: Bytes) -> None:
        runtime = self._xp.cuda.runtime
        runtime.memcpy(buffer + offset, data.ctypes.data, data.nbytes, runtime.memcpyHostToDevice)

    def read(self, buffer: int, offset: int, data: Bytes) -> None:
        runtime = self._xp.cuda.runtime
        runtime.memcpy(data.ctypes.data, buffer + offset, data.nbytes, runtime.memcpyDeviceToHost)

    def pinned(self, nbytes: int) -> Bytes:
        return np.frombuffer(self._xp.cuda.alloc_pinned_memory(nbytes), np.uint8, nbytes)

    def finish(self) -> None:
        self._xp.cuda.runtime.deviceSynchronize()

    def release(self) -> None:
        """CuPy's pools would keep the memory from the OpenCL backends."""
        self.finish()
        super().release()
        self._xp.get_default_memory_pool().free_all_blocks()
        self._xp.get_default_pinned_memory_pool().free_all_blocks()


def _same_card(cupy: Any, info: DeviceInfo) -> int:
    if info.uuid in (uuids := [card.uuid for card in cuda_cards()]):
        return uuids.index(info.uuid)
    runtime = cupy.cuda.runtime
    cards = [
        (runtime.deviceGetPCIBusId(i), runtime.getDeviceProperties(i)["name"].decode())
        for i in range(runtime.getDeviceCount())
    ]
    return matching_card(info, [other.name for other in discover()], cards)


def matching_card(info: DeviceInfo, names: Sequence[str], cards: Sequence[tuple[str, str]]) -> int:
    """Which of CUDA's (PCI address, name) pairs is this one of the OpenCL devices in `names`."""
    addresses = [address.casefold().partition(".")[0] for address, _ in cards]
    if addresses.count(info.pci_address) == 1:
        return addresses.index(info.pci_address)
    # Some virtual machines hide the address. A model that each side sees once is unambiguous.
    alike = [index for index, (_, name) in enumerate(cards) if name == info.name]
    if len(alike) == 1 and names.count(info.name) == 1:
        return alike[0]
    raise UnsupportedError(f"no single CUDA card has the PCI address of {info.name}")
