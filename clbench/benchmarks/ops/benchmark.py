"""The `ops` benchmark: complex-array operations on an array of shape `(batch, *shape)`.

The peers, `pyopencl.array` and NumPy, allocate nothing while they are timed.
"""

import math
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import numpy as np
import pyopencl.array as cl_array
import pyopencl.tools
from numpy.typing import NDArray

from clbench.base.errors import UnsupportedError
from clbench.benchmarks.ops import pattern
from clbench.benchmarks.ops.table import OPERATIONS, why_not
from clbench.benchmarks.registry import CaseHarness, Footprint
from clbench.measure.harness import Errors, Harness, KernelEvent
from clbench.measure.session import Session
from clbench.measure.settings import Settings
from clbench.opencl.arrays.array import DeviceArray
from clbench.opencl.arrays.layout import COMPLEX_DTYPES, REAL_DTYPES, buffer_sizes
from clbench.opencl.devices.info import DeviceInfo
from clbench.ops import prepare
from clbench.results.case import Case

ALPHA = 0.75 - 0.625j  # exact in both precisions

_RIGHT: dict[str, Any] = {
    "multiply": lambda x, y: x * y,
    "conj-multiply": lambda x, y: x * y.conj(),
    "scale": lambda x: ALPHA * x,
    "axpy": lambda x, y: ALPHA * x + y,
    "abs2": lambda x: x.real**2 + x.imag**2,
    "dot": lambda x, y: x * y,  # its terms
    "transpose": lambda x: x,
    "convert": lambda x: x,
}
_SEVERAL_CALLS = "several passes: the library has no single call for this"


def footprint(case: Case, batch: int, info: DeviceInfo, settings: Settings) -> Footprint:
    if reason := why_not(case):
        raise UnsupportedError(reason)
    operation = OPERATIONS[case.operation]
    size, dtype = batch * math.prod(case.shape), COMPLEX_DTYPES[case.precision]
    array = size * dtype.itemsize
    temporaries = case.backend != "builtin"
    total = int(array * (operation.inputs + operation.written + temporaries))
    if case.backend == "numpy":
        return Footprint(operation.inputs * array, host=total)
    layouts = case.layout, case.param("to", case.layout)
    largest = max(buffer_sizes(size, dtype, layout)[0] for layout in layouts)
    return Footprint(operation.inputs * array, device=total, largest=largest)


def harness(case: Case, batch: int, session: Session) -> Harness:
    return _WORKLOADS[case.backend](case, batch, session)


def matrix_shape(shape: tuple[int, ...]) -> tuple[int, ...]:
    """A plain length is transposed as the squarest matrix of that many elements."""
    if len(shape) > 1:
        return shape
    rows = next(r for r in range(math.isqrt(shape[0]), 0, -1) if shape[0] % r == 0)
    return rows, shape[0] // rows


def _make_sum_exact(patterns: NDArray[Any], rng: np.random.Generator) -> None:
    """Change the inputs of `dot` so that one dropped term shows in a sum of any length.

    Rounding would hide it, so the values have few enough digits to be summed exactly in any
    order. The terms of a period cancel in pairs, so that the sum does not outgrow its digits.
    """
    grid = 2**3 if patterns.dtype == np.complex64 else 2**17
    parts = patterns.view(np.finfo(patterns.dtype).dtype)
    parts[:] = np.copysign(np.floor(np.abs(parts) * grid) + 1, parts) / grid
    x, y = patterns
    first, second = rng.permutation(x.size)[1:].reshape(2, -1)
    x[second], y[second] = x[first], -y[first]


class OperationHarness(CaseHarness):
    """An operation's inputs, counts and right answer. A backend adds the arrays and `execute`."""

    def __init__(self, case: Case, batch: int, session: Session) -> None:
        super().__init__(case, batch, session)
        operation = OPERATIONS[case.operation]
        self.dtype = COMPLEX_DTYPES[case.precision]
        self.out_dtype = REAL_DTYPES[case.precision] if operation.output == "real" else self.dtype
        self.shape = (batch, *case.shape)
        self.out_shape = () if operation.output == "scalar" else self.shape
        self.transposed: tuple[int, ...] = (1, 1)
        if case.operation == "transpose":
            self.shape = (batch, *matrix_shape(case.shape))
            self.transposed = self.shape[-2:]
            self.out_shape = (*self.shape[:-2], *self.transposed[::-1])
            if len(case.shape) == 1:
                self.notes.append("as a matrix: {}x{}".format(*self.transposed))
        self.size = math.prod(self.shape)
        self.flops = operation.flops * self.size or None
        self.resident_bytes = self.size * self.dtype.itemsize * operation.inputs
        self.resident_bytes += math.prod(self.out_shape) * self.out_dtype.itemsize
        self.bytes = self.resident_bytes
        if not operation.flops:
            self.tolerance = 0.0
        periods = (operation.inputs, pattern.period_for(self.shape))
        self.patterns = pattern.random_values(self.rng, periods, self.dtype)
        if case.operation == "dot":
            _make_sum_exact(self.patterns, self.rng)
        self.right = _RIGHT[case.operation](*(p.astype(np.clongdouble) for p in self.patterns))

    def dot_error(self, result: NDArray[Any]) -> Errors:
        """Relative to the L2 norm of the terms, as the sum itself may be near 0."""
        periods, rest = divmod(self.size, self.right.size)
        total, squared_norm = (
            periods * terms.sum() + terms[:rest].sum()
            for terms in (self.right, np.abs(self.right) ** 2)
        )
        error = float(abs(result - total) / np.sqrt(squared_norm))
        return Errors(error, error)


class DeviceOperation(OperationHarness):
    """The part that is the same for every OpenCL backend."""

    def allocate(self) -> None:
        self.inputs = [
            self.new_array(self.shape, self.dtype, self.case.layout) for _ in self.patterns
        ]

    def upload(self) -> None:
        self.phases["upload"] = None  # the input is made on the device
        for array, values in zip(self.inputs, self.patterns, strict=True):
            pattern.fill(array, values)

    def error_of(self, out: DeviceArray) -> Errors:
        if self.case.operation == "dot":
            return self.dot_error(out.get())
        return pattern.device_error(out, self.right, self.transposed)


class BuiltinOperation(DeviceOperation):
    def allocate(self) -> None:
        super().allocate()
        layout = self.case.param("to", self.case.layout)
        self._out = self.new_array(self.out_shape, self.out_dtype, layout)

    def plan(self) -> None:
        name = self.case.operation.replace("-", "_")
        if name == "dot":
            self._prepared = prepare.dot(self._out, self.inputs[0], self.inputs[1])
        elif name == "transpose":
            self._prepared = prepare.transpose(self._out, self.inputs[0])
        else:
            self._prepared = prepare.elementwise(name, self._out, self.inputs, ALPHA)

    def execute(self) -> object:
        return self._prepared()

    def poison(self) -> None:
        pattern.poison(self._out)

    def error(self) -> Errors:
        return self.error_of(self._out)

    def launches(self) -> list[KernelEvent]:
        first, *rest = self._prepared.launches
        whole = KernelEvent(first.name, first(), self.flops or 0, self.bytes or 0)
        return [whole, *(KernelEvent(launch.name, launch()) for launch in rest)]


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
            self.notes.append(_SEVERAL_CALLS)

    def execute(self) -> None:
        self._result = None  # back to the pool
        self._result = self._call()

    def poison(self) -> None:
        if self._result is not None:
            pattern.poison(self._output())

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


class NumPyOperation(OperationHarness):
    timer = "host"

    def allocate(self) -> None:
        self._inputs = [np.resize(values, self.shape) for values in self.patterns]
        self._out = np.empty(self.out_shape, self.out_dtype)
        name = self.case.operation
        self._spare = np.empty(self.out_shape if name == "abs2" else 0, self.out_dtype)
        if name in ("conj-multiply", "axpy", "abs2"):
            self.notes.append(_SEVERAL_CALLS)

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
        return pattern.host_error(out, self.right)


_WORKLOADS: dict[str, type[OperationHarness]] = {
    "builtin": BuiltinOperation,
    "pyopencl": PyOpenCLOperation,
    "numpy": NumPyOperation,
}
