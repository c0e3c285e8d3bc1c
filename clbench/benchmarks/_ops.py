"""The `ops` benchmark: complex-array operations on an array of shape `(batch, *shape)`."""

import math
from collections.abc import Callable

from clbench._errors import UnsupportedError
from clbench.benchmarks import _ops_pattern
from clbench.benchmarks._ops_peers import NumPyOperation, PyOpenCLOperation
from clbench.benchmarks._ops_problem import ALPHA, DeviceOperation
from clbench.benchmarks._ops_table import OPERATIONS, why_not
from clbench.benchmarks._registry import Footprint
from clbench.measure._session import Session
from clbench.measure._settings import Settings
from clbench.measure._workload import Launch, Workload
from clbench.opencl._array import DeviceArray, empty
from clbench.opencl._info import DeviceInfo
from clbench.opencl._layout import COMPLEX_DTYPES, buffer_sizes
from clbench.ops import _prepare
from clbench.results._case import Case


def footprint(case: Case, batch: int, info: DeviceInfo, settings: Settings) -> Footprint:
    if reason := why_not(case.backend, case.operation, case.layout):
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


def workload(case: Case, batch: int, session: Session) -> Workload:
    return _WORKLOADS[case.backend](case, batch, session)


class BuiltinOperation(DeviceOperation):
    _out: DeviceArray | None = None

    def allocate(self) -> None:
        super().allocate()
        layout = self.case.param("to", self.case.layout)
        self._out = empty(self.session.device, self.out_shape, self.out_dtype, layout)

    def plan(self) -> None:
        assert self._out is not None
        name = self.case.operation.replace("-", "_")
        if name == "dot":
            self._prepared = _prepare.dot(self._out, self.inputs[0], self.inputs[1])
        elif name == "transpose":
            self._prepared = _prepare.transpose(self._out, self.inputs[0])
        else:
            self._prepared = _prepare.elementwise(name, self._out, self.inputs, ALPHA)

    def execute(self) -> object:
        return self._prepared()

    def poison(self) -> None:
        assert self._out is not None
        _ops_pattern.poison(self._out)

    def error(self) -> float:
        assert self._out is not None
        return self.error_of(self._out)

    def launches(self) -> list[Launch]:
        first, *rest = self._prepared.launches
        whole = Launch(first.name, first(), self.flops or 0, self.bytes or 0)
        return [whole, *(Launch(launch.name, launch()) for launch in rest)]

    def release(self) -> None:
        super().release()
        if self._out is not None:
            self._out.release()


_WORKLOADS: dict[str, Callable[[Case, int, Session], Workload]] = {
    "builtin": BuiltinOperation,
    "pyopencl": PyOpenCLOperation,
    "numpy": NumPyOperation,
}
