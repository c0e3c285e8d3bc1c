"""The `ops` benchmark: complex-array operations on an array of shape `(batch, *shape)`."""

import math
from collections.abc import Callable

from clbench.base.errors import UnsupportedError
from clbench.benchmarks.ops import pattern
from clbench.benchmarks.ops.peers import NumPyOperation, PyOpenCLOperation
from clbench.benchmarks.ops.problem import ALPHA, DeviceOperation
from clbench.benchmarks.ops.table import OPERATIONS, why_not
from clbench.benchmarks.registry import Footprint
from clbench.measure.session import Session
from clbench.measure.settings import Settings
from clbench.measure.workload import Errors, Launch, Workload
from clbench.opencl.arrays.array import DeviceArray, empty
from clbench.opencl.arrays.layout import COMPLEX_DTYPES, buffer_sizes
from clbench.opencl.devices.info import DeviceInfo
from clbench.ops import prepare
from clbench.results.case import Case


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
            self._prepared = prepare.dot(self._out, self.inputs[0], self.inputs[1])
        elif name == "transpose":
            self._prepared = prepare.transpose(self._out, self.inputs[0])
        else:
            self._prepared = prepare.elementwise(name, self._out, self.inputs, ALPHA)

    def execute(self) -> object:
        return self._prepared()

    def poison(self) -> None:
        assert self._out is not None
        pattern.poison(self._out)

    def error(self) -> Errors:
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
