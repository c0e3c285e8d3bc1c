"""A card through CUDA's driver, in the primary context, which CuPy and PyTorch use too."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import numpy as np
from cuda.bindings import driver
from numpy.typing import NDArray

from clbench.base.errors import DeviceError
from clbench.cuda import compiler
from clbench.cuda.memory import Memory
from clbench.opencl.devices.info import DeviceInfo

_MOST_ARGUMENTS, _SLOT_BYTES = 512, 32  # the widest argument is four 64-bit numbers
_RELAXED = driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED


def _checked(returned: tuple[Any, ...]) -> Any:
    """The driver's calls give an error code, and then their result."""
    if returned[0] == driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY:
        raise MemoryError("the card is out of memory")
    if returned[0]:
        raise DeviceError(f"CUDA's driver failed with {returned[0].name}")
    return returned[-1]


class Card:
    def __init__(self, ordinal: int) -> None:
        _checked(driver.cuInit(0))
        self._handle = handle = _checked(driver.cuDeviceGet(ordinal))
        self._context = _checked(driver.cuDevicePrimaryCtxRetain(handle))
        major, minor = (self._attribute(f"COMPUTE_CAPABILITY_{v}") for v in ("MAJOR", "MINOR"))
        self.architecture = 10 * major + minor
        self.registers = self._attribute("MAX_REGISTERS_PER_BLOCK")
        memory = _checked(driver.cuDeviceTotalMem(handle))
        self.info = DeviceInfo(
            index=ordinal,
            name=_checked(driver.cuDeviceGetName(256, handle)).partition(b"\0")[0].decode(),
            kind="gpu",
            platform="CUDA",
            vendor="NVIDIA",
            driver=f"{_checked(driver.cuDriverGetVersion())} with NVRTC {compiler.version()}",
            opencl_version="",
            compute_units=self._attribute("MULTIPROCESSOR_COUNT"),
            clock_mhz=0,
            global_memory=memory,
            local_memory=self._attribute("MAX_SHARED_MEMORY_PER_BLOCK_OPTIN"),
            max_allocation=memory,
            cache_memory=self._attribute("L2_CACHE_SIZE"),
            max_work_group=self._attribute("MAX_THREADS_PER_BLOCK"),
            vector_width=1,
            fp64=True,
            unified_memory=False,
            timer_resolution_ns=0,
        )
        with self.current():
            flags = driver.CUstream_flags.CU_STREAM_NON_BLOCKING
            self._own_stream = int(_checked(driver.cuStreamCreate(flags)))
        # A module is never unloaded, since a graph may launch it at any later time.
        self.function = cache(self._function)

    def _attribute(self, name: str) -> int:
        which = getattr(driver.CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{name}")
        return int(_checked(driver.cuDeviceGetAttribute(which, self._handle)))

    @contextmanager
    def current(self) -> Iterator[None]:
        """Calls in the block go to this card, and spoil no graph that is being captured."""
        _checked(driver.cuCtxPushCurrent(self._context))
        mode = _checked(driver.cuThreadExchangeStreamCaptureMode(_RELAXED))
        try:
            yield
        finally:
            driver.cuThreadExchangeStreamCaptureMode(mode)
            driver.cuCtxPopCurrent()

    def _function(self, source: str, name: str, registers: int, local_bytes: int) -> "Function":
        code = compiler.machine_code(source, self.architecture, registers)
        with self.current():
            module = _checked(driver.cuModuleLoadData(code))
            handle = _checked(driver.cuModuleGetFunction(module, name.encode()))
            return Function(self, name, handle, local_bytes)

    def constant(self, data: NDArray[Any]) -> Memory:
        """The data, ready for any stream. Freeing it waits for the card."""
        with self.current():
            memory = Memory.at(int(_checked(driver.cuMemAlloc(data.nbytes))), data.nbytes)
        memory.owner = _Allocation(self, int(memory))
        self.copy(memory, data.ctypes.data, data.nbytes, self._own_stream)
        self.wait(self._own_stream)
        return memory

    def copy(self, target: int, source: int, nbytes: int, stream: int) -> None:
        """Either address may be the host's."""
        with self.current():
            _checked(driver.cuMemcpyAsync(int(target), int(source), nbytes, stream))

    def clear(self, memory: Memory, stream: int) -> None:
        with self.current():
            _checked(driver.cuMemsetD8Async(int(memory), 0, memory.size, stream))

    def wait(self, stream: int) -> None:
        with self.current():
            _checked(driver.cuStreamSynchronize(stream))

    @staticmethod
    def is_capturing(stream: int) -> bool:
        return bool(driver.cuStreamIsCapturing(stream)[1])


class _Allocation:
    def __init__(self, card: Card, address: int) -> None:
        self._current, self._free, self._address = card.current, driver.cuMemFree, address

    def __del__(self) -> None:
        try:
            with self._current():
                self._free(self._address)
        except Exception:  # noqa: BLE001 (the driver has failed before, or Python is shutting down)
            return


class Function:
    """A built kernel, whose `LOCAL_ARRAY` has so many bytes."""

    def __init__(self, card: Card, name: str, handle: Any, local_bytes: int) -> None:
        self.card, self.name, self.handle, self.local_bytes = card, name, handle, local_bytes
        names = driver.CUfunction_attribute
        most = names.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
        _checked(driver.cuFuncSetAttribute(handle, most, local_bytes))
        self.largest_group, self.spilled_bytes = (
            int(_checked(driver.cuFuncGetAttribute(name, handle)))
            for name in (
                names.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                names.CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
            )
        )

    def kernel(self) -> "Kernel":
        return Kernel(self)


class Kernel:
    """A function with its arguments, as OpenCL has it."""

    def __init__(self, function: Function) -> None:
        self._function, self.function_name = function, function.name
        slots = np.zeros((_MOST_ARGUMENTS, _SLOT_BYTES), np.uint8)
        self._bytes = slots.data.cast("B")
        self.set_address = self._bytes.cast("Q")[:: _SLOT_BYTES // 8].__setitem__
        self._addresses = slots.ctypes.data + _SLOT_BYTES * np.arange(_MOST_ARGUMENTS, dtype="u8")
        self._last: tuple[tuple[int, int, int], Launches] | None = None

    def set_arg(self, position: int, value: Any) -> None:
        """The value is an address, a NumPy scalar or vector, or bytes."""
        if isinstance(value, int):
            self.set_address(position, value)
        else:
            data, start = bytes(memoryview(value)), position * _SLOT_BYTES
            self._bytes[start : start + len(data)] = data

    def on(self, stream: int, groups: int, group: int) -> "Launches":
        if not (self._last and self._last[0] == (stream, groups, group)):
            made = Launches(self._function, self._addresses, stream, groups, group)
            self._last = (stream, groups, group), made
        return self._last[1]


class Launches:
    """Of one kernel, at one size and on one stream. Keep the kernel alive."""

    def __init__(
        self, function: Function, addresses: NDArray[Any], stream: int, groups: int, group: int
    ) -> None:
        self._card, config = function.card, driver.CUlaunchConfig()
        config.gridDimX, config.blockDimX, config.hStream = groups, group, stream
        config.gridDimY = config.gridDimZ = config.blockDimY = config.blockDimZ = 1
        config.sharedMemBytes = function.local_bytes
        # It gives a tuple with an error code. That is not 0 if this thread has another context.
        self.quick = partial(
            driver.cuLaunchKernelEx, config, function.handle, addresses.ctypes.data, 0
        )

    def __call__(self, *_: object) -> None:
        if self.quick()[0]:
            with self._card.current():
                _checked(self.quick())


card_of = cache(Card)
