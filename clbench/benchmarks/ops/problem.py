"""What every backend of an operation shares: its inputs, its counts and its right answer."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.benchmarks.ops import pattern as pattern_module
from clbench.benchmarks.ops.table import OPERATIONS
from clbench.measure.session import Session
from clbench.measure.workload import Errors, Workload
from clbench.opencl.arrays.array import DeviceArray, empty
from clbench.opencl.arrays.layout import COMPLEX_DTYPES, REAL_DTYPES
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


def matrix_shape(shape: tuple[int, ...]) -> tuple[int, ...]:
    """A plain length is transposed as the squarest matrix of that many elements."""
    if len(shape) > 1:
        return shape
    rows = next(r for r in range(math.isqrt(shape[0]), 0, -1) if shape[0] % r == 0)
    return rows, shape[0] // rows


def _summing_exactly(patterns: NDArray[Any], rng: np.random.Generator) -> list[NDArray[Any]]:
    """Inputs for `dot` in whose sum one dropped term shows, however long they are.

    Rounding would hide it, so the values have few enough digits to be summed exactly in any
    order. The terms of a period cancel in pairs, so that the sum does not outgrow its digits.
    """
    grid = 2**3 if patterns.dtype == np.complex64 else 2**17
    parts = patterns.view(np.finfo(patterns.dtype).dtype)
    parts[:] = np.copysign(np.floor(np.abs(parts) * grid) + 1, parts) / grid
    x, y = patterns
    first, second = rng.permutation(x.size)[1:].reshape(2, -1)
    x[second], y[second] = x[first], -y[first]
    return [x, y]


class OperationWorkload(Workload):
    """A backend adds the arrays and `execute`."""

    def __init__(self, case: Case, batch: int, session: Session) -> None:
        super().__init__()
        self.case, self.session = case, session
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
        self.patterns = self._patterns(operation.inputs)
        self.right = _RIGHT[case.operation](*(p.astype(np.clongdouble) for p in self.patterns))

    def _patterns(self, count: int) -> list[NDArray[Any]]:
        rng = np.random.default_rng(self.session.settings.seed)
        shape = (count, pattern_module.period_for(self.shape))
        patterns = pattern_module.random_values(rng, shape, self.dtype)
        return _summing_exactly(patterns, rng) if self.case.operation == "dot" else list(patterns)

    def dot_error(self, result: NDArray[Any]) -> Errors:
        """Relative to the L2 norm of the terms, as the sum itself may be near 0."""
        periods, rest = divmod(self.size, self.right.size)
        total, squared_norm = (
            periods * terms.sum() + terms[:rest].sum()
            for terms in (self.right, np.abs(self.right) ** 2)
        )
        error = float(abs(result - total) / np.sqrt(squared_norm))
        return Errors(error, error)


class DeviceOperation(OperationWorkload):
    """The part that is the same for every OpenCL backend."""

    def __init__(self, case: Case, batch: int, session: Session) -> None:
        super().__init__(case, batch, session)
        self.inputs: list[DeviceArray] = []
        self.phases["upload"] = None  # the input is made on the device

    def allocate(self) -> None:
        for _ in self.patterns:
            self.inputs.append(empty(self.session.device, self.shape, self.dtype, self.case.layout))

    def upload(self) -> None:
        for array, pattern in zip(self.inputs, self.patterns, strict=True):
            pattern_module.fill(array, pattern)

    def error_of(self, out: DeviceArray) -> Errors:
        if self.case.operation == "dot":
            return self.dot_error(out.get())
        return pattern_module.device_error(out, self.right, self.transposed)

    def release(self) -> None:
        for array in self.inputs:
            array.release()
