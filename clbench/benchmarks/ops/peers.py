"""The same operations in `pyopencl.array` and NumPy, with no allocation in the timed region."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import numpy as np
import pyopencl.array as cl_array
import pyopencl.tools
from numpy.typing import NDArray

from clbench.base.errors import UnsupportedError
from clbench.benchmarks.ops import pattern as pattern_module
from clbench.benchmarks.ops.problem import ALPHA, DeviceOperation, OperationWorkload
from clbench.measure.workload import Errors
from clbench.opencl.arrays.array import DeviceArray

_TWO_STEPS = "several passes: the library has no single call for this"


class PyOpenCLOperation(DeviceOperation):
    """Its operators take no output array, so results come from a memory pool."""

    _result: Any = None
    _pool: Any = None

    def plan(self) -> None:
        if self.case.operation == "dot" and find_spec("mako") is None:
            raise UnsupportedError("pyopencl's dot needs Mako: pip install mako")
        queue = self.session.device.queue
        self._pool = pyopencl.tools.MemoryPool(pyopencl.tools.ImmediateAllocator(queue))
        arrays: list[Any] = [
            cl_array.Array(queue, self.size, self.dtype, data=a.buffers[0], allocator=self._pool)
            for a in self.inputs
        ]
        x, y, alpha, one = arrays[0], arrays[-1], self.dtype.type(ALPHA), np.float32(1)
        calls: dict[str, Callable[[], Any]] = {
            "multiply": lambda: x * y,
            "conj-multiply": lambda: x * y.conj(),
            "scale": lambda: x * alpha,
            "axpy": lambda: x.mul_add(alpha, y, one),
            "abs2": lambda: _squared(abs(x)),
            "dot": lambda: cl_array.dot(x, y),
        }
        self._call = calls[self.case.operation]
        if self.case.operation in ("conj-multiply", "abs2"):
            self.notes.append(_TWO_STEPS)

    def execute(self) -> None:
        self._result = None  # back to the pool
        self._result = self._call()

    def poison(self) -> None:
        if self._result is not None:
            pattern_module.poison(self._output())

    def error(self) -> Errors:
        return self.error_of(self._output())

    def release(self) -> None:
        self._result = None
        if self._pool is not None:
            self._pool.stop_holding()
        super().release()

    def _output(self) -> DeviceArray:
        buffers = [self._result.base_data]
        device = self.session.device
        return DeviceArray(device, self.out_shape, self.out_dtype, "interleaved", buffers)


def _squared(array: Any) -> Any:
    array *= array
    return array


class NumPyOperation(OperationWorkload):
    timer = "host"

    def allocate(self) -> None:
        self._inputs = [np.resize(pattern, self.shape) for pattern in self.patterns]
        self._out = np.empty(self.out_shape, self.out_dtype)
        name = self.case.operation
        self._spare = np.empty(self.out_shape if name == "abs2" else 0, self.out_dtype)
        if name in ("conj-multiply", "axpy", "abs2"):
            self.notes.append(_TWO_STEPS)

    def execute(self) -> None:
        x, y, out = self._inputs[0], self._inputs[-1], self._out
        match self.case.operation:
            case "multiply":
                np.multiply(x, y, out=out)
            case "conj-multiply":
                np.multiply(x, np.conjugate(y, out=out), out=out)
            case "scale":
                np.multiply(x, ALPHA, out=out)
            case "axpy":
                np.add(np.multiply(x, ALPHA, out=out), y, out=out)
            case "abs2":
                np.add(np.square(x.real, out=out), np.square(x.imag, out=self._spare), out=out)
            case "dot":
                out[...] = np.dot(x.reshape(-1), y.reshape(-1))
            case "transpose":
                np.copyto(out, x.swapaxes(-1, -2))

    def poison(self) -> None:
        self._out.fill(np.nan)

    def error(self) -> Errors:
        if self.case.operation == "dot":
            return self.dot_error(self._out)
        out: NDArray[Any] = self._out
        if self.case.operation == "transpose":
            out = out.swapaxes(-1, -2)
        return pattern_module.host_error(out, self.right)
