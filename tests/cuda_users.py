"""What programs do with CuPy and with PyTorch, under one set of names."""

from contextlib import ExitStack, contextmanager
from functools import partial
from unittest import mock

import numpy as np

import clbench
from clbench.cuda.arrays import lent, returned
from clbench.cuda.memory import Memory
from clbench.opencl.arrays.array import DeviceArray

_GUARD = 4096


class CuPyUser:
    def __init__(self, cupy):
        self.xp, self.put = cupy, cupy.array

    def get(self, x):
        return self.get(x[0]) + 1j * self.get(x[1]) if isinstance(x, tuple) else x.get()

    def stream(self):
        return self.xp.cuda.Stream(non_blocking=True)

    def on(self, stream):
        return stream

    def is_idle(self, stream):
        return stream.done

    def keep_busy(self):
        """For about a second."""
        body = "{ for (auto start = clock64(); clock64() - start < 2e9;); }"
        source = f'extern "C" __global__ void idle() {body}'
        self.xp.RawKernel(source, "idle")((1,), (1,), ())

    def captured(self, work):
        """A call that replays the work and waits for it, and what the work gave."""
        with self.stream() as stream:
            stream.begin_capture()
            try:
                result = work()
            finally:
                graph = stream.end_capture()
        return lambda: (graph.launch(), stream.synchronize()), result


class TorchUser:
    def __init__(self, torch):
        self.xp = torch

    def put(self, data):
        return self.xp.tensor(data, device="cuda")

    def get(self, x):
        return self.get(x[0]) + 1j * self.get(x[1]) if isinstance(x, tuple) else x.numpy(force=True)

    def stream(self):
        return self.xp.cuda.Stream()

    def on(self, stream):
        return self.xp.cuda.stream(stream)

    def is_idle(self, stream):
        return stream.query()

    def keep_busy(self):
        self.xp.cuda._sleep(2 * 10**9)

    def captured(self, work):
        with self.xp.cuda.graph(graph := self.xp.cuda.CUDAGraph()):
            result = work()
        return graph.replay, result


@contextmanager
def through_library(device):
    """Checks that are written for clbench's arrays call clbench with the library's views of them.

    What the library allocates for clbench ends in a band of bytes, which must stay as they are.
    """
    library, bands = device.library, []

    def theirs(x):
        if not isinstance(x, DeviceArray):
            return x
        has_no_such_view = library.name == "PyTorch" and min(x.element_strides, default=0) < 0
        return x if has_no_such_view else returned(x)

    def call(function, *args, **kwargs):
        arrays = [x for x in (*args, *kwargs.values()) if isinstance(x, DeviceArray)]
        views = {id(x): theirs(x) for x in arrays}
        if any(isinstance(view, DeviceArray) for view in views.values()):
            views = {}
        kwargs = {name: views.get(id(x), x) for name, x in kwargs.items()}
        result = function(*(views.get(id(x), x) for x in args), **kwargs)
        if own := [x for x in arrays if views.get(id(x), x) is result]:
            return own[0]
        has_axes = isinstance(result, tuple) and isinstance(result[0], np.ndarray)
        has_axes = has_axes and type(result[0]) is np.ndarray
        return (*result[:-1], lent(result[-1])) if has_axes else lent(result)

    def method(function):
        depth = []

        def outermost(*args, **kwargs):
            depth.append(None)
            try:
                return (function if len(depth) > 1 else partial(call, function))(*args, **kwargs)
            finally:
                depth.pop()

        return outermost

    def guarded(ordinal, nbytes, allocate=library.allocate):
        whole = allocate(ordinal, nbytes + _GUARD)
        bands.append(Memory.at(whole + nbytes, _GUARD, whole.owner))
        device.copy(bands[-1], np.full(_GUARD, 0xA5, "u1"))
        return Memory.at(whole, nbytes, whole.owner)

    fft = clbench.fft
    methods = {fft.Plan: ["execute"], fft.Convolution: ["execute"]}
    methods[fft.Spectrogram] = ["execute", "push", "finish"]
    with ExitStack() as stack:
        for name in (name for name in fft.__all__ if name.islower() and name != "clear_cache"):
            stack.enter_context(mock.patch.object(fft, name, partial(call, getattr(fft, name))))
        for plan, name in [(kind, own) for kind in methods for own in methods[kind]]:
            stack.enter_context(mock.patch.object(plan, name, method(getattr(plan, name))))
        stack.enter_context(mock.patch.object(library, "allocate", guarded))
        yield
    for band in bands:
        device.copy(found := np.zeros(_GUARD, "u1"), band).wait()
        assert np.all(found == 0xA5), "a guard band was written to"
