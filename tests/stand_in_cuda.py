"""A card and a CuPy for machines that have neither, so that the CUDA runtime's own code is run.

The card is PoCL, on the host's memory. It builds each kernel with OpenCL's prelude, and runs it at
once. A capture records launches, and runs none.
"""

import ctypes
import re
import sys
import weakref
from contextlib import ExitStack, contextmanager
from functools import partial
from types import ModuleType, SimpleNamespace
from unittest import mock

import numpy as np
import pyopencl as cl
from cuda.bindings import driver
from numpy.lib.stride_tricks import as_strided

import clbench
from clbench.cuda import card, compiler, libraries
from clbench.opencl.arrays.host_memory import aligned_bytes
from clbench.opencl.devices.templates import render

OK = driver.CUresult.CUDA_SUCCESS
_ATTRIBUTES = {
    "COMPUTE_CAPABILITY_MAJOR": 6,  # which has no PTX of ours
    "COMPUTE_CAPABILITY_MINOR": 0,
    "MULTIPROCESSOR_COUNT": 2,
    "MAX_REGISTERS_PER_BLOCK": 0,
    "MAX_SHARED_MEMORY_PER_BLOCK_OPTIN": 48 * 1024,
    "L2_CACHE_SIZE": 2**20,
    "MAX_THREADS_PER_BLOCK": 256,
}
_BYTES = {"char": 1, "short": 2, "int": 4, "long": 8, "float": 4, "double": 8}


def _at(address, nbytes):
    return np.frombuffer((ctypes.c_char * nbytes).from_address(address), np.uint8)


class Driver:
    """Each method stands for the driver's function of its name."""

    def __init__(self):
        self._device, self._allocations, self.captured = clbench.open_device("cpu"), {}, {}

    def _succeed(self, *_):
        return OK, 1

    cuInit = cuDeviceGet = cuDevicePrimaryCtxRetain = cuDriverGetVersion = _succeed
    cuStreamCreate = cuStreamSynchronize = cuFuncSetAttribute = _succeed
    cuCtxPushCurrent = cuCtxPopCurrent = cuThreadExchangeStreamCaptureMode = _succeed

    def cuDeviceGetName(self, size, handle):
        return OK, b"Stand-in".ljust(size, b"\0")

    def cuDeviceTotalMem(self, handle):
        return OK, 2**31

    def cuDeviceGetAttribute(self, which, handle):
        return OK, _ATTRIBUTES[which.name.removeprefix("CU_DEVICE_ATTRIBUTE_")]

    def cuFuncGetAttribute(self, which, function):
        return OK, 256 * which.name.endswith("MAX_THREADS_PER_BLOCK")

    def cuModuleLoadData(self, source):
        cuda, opencl = (render(f"dialects/{name}.cl") for name in ("cuda", "opencl"))
        text = source.replace(cuda, opencl)
        return OK, (self._device.build(text, ["-cl-kernel-arg-info"]), text)

    def cuModuleGetFunction(self, module, name):
        program, text = module
        kernel = cl.Kernel(program, name.decode())
        names = {b: a for a, b in re.findall(r"typedef (\w+) (\w+);", text)}
        types = (
            kernel.get_arg_info(i, cl.kernel_arg_info.TYPE_NAME) for i in range(kernel.num_args)
        )
        found = (re.fullmatch(r"u?([a-z]+)(\d*)", names.get(name, name)) for name in types)
        return OK, (kernel, [m and _BYTES[m[1]] * int(m[2] or 1) for m in found])

    def cuMemAlloc(self, nbytes):
        memory = aligned_bytes(nbytes)
        self._allocations[memory.ctypes.data] = memory
        return OK, memory.ctypes.data

    def cuMemFree(self, address):
        self._allocations.pop(address).fill(0xFF)

    def cuStreamIsCapturing(self, stream):
        return OK, stream in self.captured

    def cuMemcpyAsync(self, target, source, nbytes, stream):
        return self._enqueue(stream, lambda: ctypes.memmove(target, source, nbytes))

    def cuMemsetD8Async(self, target, value, nbytes, stream):
        return self._enqueue(stream, lambda: ctypes.memset(target, value, nbytes))

    def cuLaunchKernelEx(self, config, function, addresses, _):
        (kernel, sizes), group = function, config.blockDimX
        places = _at(addresses, 8 * len(sizes)).view(np.uint64).tolist()
        values = [_at(at, size or 8).tobytes() for at, size in zip(places, sizes, strict=True)]
        items = config.gridDimX * group

        def run():
            for position, (value, size) in enumerate(zip(values, sizes, strict=True)):
                address = not size and int.from_bytes(value, "little")
                kernel.set_arg(position, cl.SVM(_at(address, 1)) if address else value)
            cl.enqueue_nd_range_kernel(self._device.queue, kernel, (items,), (group,)).wait()

        return self._enqueue(int(config.hStream), run)

    def _enqueue(self, stream, work):
        if stream in self.captured:
            self.captured[stream].append(work)
        else:
            work()
        return (OK,)


def _of_numpy(ndarray, name):
    found = getattr(np, name)
    is_function = callable(found) and not isinstance(found, type)
    return (lambda *args, **kwargs: found(*args, **kwargs).view(ndarray)) if is_function else found


def _cupy(stand_in):
    streams, freed = [SimpleNamespace(ptr=0)], []

    class Pointer:
        device_id = 0

        def __init__(self, ptr, memory):
            self.ptr, self._memory = ptr, memory

        def __add__(self, nbytes):
            return Pointer(self.ptr + nbytes, self._memory)

    class Device(SimpleNamespace):
        __module__ = "cupy"

    class ndarray(np.ndarray):
        __module__ = "cupy"
        device = Device(id=0)

        def __new__(cls, shape, dtype, memptr=None, strides=None):
            if memptr is None:
                return super().__new__(cls, shape, dtype)
            offset = memptr.ptr - memptr._memory.ctypes.data
            return super().__new__(cls, shape, dtype, memptr._memory, offset, strides)

        @property
        def data(self):
            return Pointer(self.ctypes.data, self)

        def get(self):
            return np.array(self)

    class Stream:
        def __init__(self, non_blocking):
            self.ptr = id(self)

        def __enter__(self):
            streams.append(self)
            return self

        def __exit__(self, *_):
            streams.pop()

        def synchronize(self):
            pass

        def begin_capture(self):
            stand_in.captured[self.ptr] = []

        def end_capture(self):
            launches = stand_in.captured.pop(self.ptr)
            return SimpleNamespace(launch=lambda: [work() for work in launches])

    def alloc(nbytes):
        (memory := aligned_bytes(nbytes)).fill(0xFF)
        # What is freed gets other contents, and stays mapped, as in a pool.
        freed.append(memory.base)
        weakref.finalize(memory, ctypes.memset, memory.ctypes.data, 0xFF, nbytes).atexit = False
        return Pointer(memory.ctypes.data, memory)

    cupy = ModuleType("cupy")
    cupy.__getattr__ = partial(_of_numpy, ndarray)
    cupy.lib = SimpleNamespace(stride_tricks=SimpleNamespace())
    cupy.lib.stride_tricks.as_strided = partial(as_strided, subok=True)
    cupy.ndarray, cupy.array = ndarray, lambda data: np.array(data).view(ndarray)
    cupy.cuda = SimpleNamespace(
        Device=Device,
        Stream=Stream,
        alloc=alloc,
        get_current_stream=lambda ordinal: streams[-1],
        runtime=SimpleNamespace(getDevice=int),
    )
    return cupy


@contextmanager
def stand_in_cupy():
    stand_in = Driver()
    calls = {name: getattr(stand_in, name) for name in dir(Driver) if name.startswith("cu")}

    def checked_source(source, *_):
        # The transforms' kernels meet NVRTC in a test of their own.
        if re.search(r'#line 1 "\w+ step"', source) or "pass0" not in source:
            compiler.compiled(source, ["-arch=sm_90"])
        return source

    with ExitStack() as stack:
        for cached in (card.card_of, libraries._loaded):
            stack.callback(cached.cache_clear)
        stack.enter_context(mock.patch.multiple(driver, **calls))
        stack.enter_context(mock.patch.object(compiler, "machine_code", checked_source))
        stack.callback(clbench.fft.clear_cache)
        sys.modules["cupy"] = _cupy(stand_in)
        stack.callback(sys.modules.pop, "cupy")
        yield sys.modules["cupy"]
