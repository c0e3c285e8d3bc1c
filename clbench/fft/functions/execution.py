"""What every plan does with its program: check the arrays, enqueue, describe and release."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyopencl as cl
import pyopencl.array

from clbench.base.errors import InputError
from clbench.base.units import format_bytes
from clbench.fft.functions.steps import BoundSteps
from clbench.fft.runtime.program import Program
from clbench.opencl.arrays.array import DeviceArray
from clbench.opencl.arrays.interop import Array, as_device_array
from clbench.opencl.arrays.strides import is_contiguous


class Form(NamedTuple):
    """Of an array that a plan takes."""

    role: str
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    layout: str


def form_of(role: str, shape: tuple[int, ...], dtype: np.dtype[Any], layout: str) -> Form:
    """The parts of a narrow complex number make one more axis."""
    return Form(role, (*shape, *dtype.shape), dtype.base, layout)


class Executable:
    _overlap_message = "the input and the output share memory"

    def __init__(self, program: Program, src: Form, dst: Form, steps: BoundSteps) -> None:
        self._program, self._src, self._dst, self._steps = program, src, dst, steps
        self._in_place = program.blueprint.problem.in_place
        self._given: Sequence[Any] = ()  # the kernels' arguments before those of the steps

    @property
    def source(self) -> str:
        """The generated OpenCL C, one program for each kernel."""
        return "\n".join(kernel.source for kernel in self._program.blueprint.kernels)

    def release(self) -> None:
        """Free the plan's device memory now, without waiting for the garbage collector."""
        self._program.release()

    def execute(
        self,
        src: Array,
        dst: Array | None = None,
        *,
        wait_for: Sequence[cl.Event] | None = None,
        events: bool = True,
        arguments: Mapping[str, Any] | None = None,
    ) -> list[cl.Event]:
        """Enqueue the work, and return one event for each kernel. In place, give one array.

        With `events=False` the list is empty, and a small transform is quicker. `arguments` has
        other values for those of the steps, for this call.
        """
        if dst is None and not self._in_place:
            raise InputError("the plan is out of place: give an output array too")
        dst = src if dst is None else dst
        source, target = self._pointers(src, self._src), self._pointers(dst, self._dst)
        if self._in_place and source != target:
            raise InputError("the plan is in place: give one array")
        written = as_device_array(dst, self._program.device)
        if not self._in_place and written.may_overlap(as_device_array(src, written.device)):
            raise InputError(self._overlap_message)
        arrays, given = [src, dst], self._given
        for name, _, _, value, array in self._steps.arguments(arguments):
            if array is not None and written.may_overlap(as_device_array(array, written.device)):
                raise InputError(f"`{name}` and the output share memory")
            arrays, given = [*arrays, array], [*given, value]
        foreign = [array for array in arrays if isinstance(array, pyopencl.array.Array)]
        if not foreign:
            return self._program.enqueue(source, target, wait_for, None, events, given)
        before = [*(wait_for or ()), *(event for array in foreign for event in array.events)]
        made = self._program.enqueue(source, target, before, None, True, given)
        for array in foreign:
            array.add_event(made[-1])
        return made if events else []

    def _kernel_lines(self) -> list[str]:
        blueprint, lines = self._program.blueprint, []
        for kernel in blueprint.kernels:
            lines.append(
                f"kernel {kernel.name}: {kernel.groups} work-groups of {kernel.group_size}"
            )
            steps = zip(kernel.fused.passes, kernel.summary, strict=True)
            lines += [f"  {step}: {summary}" for step, summary in steps]
        scratch, tables = sum(blueprint.scratch.values()), blueprint.tables.nbytes
        return [*lines, f"scratch {format_bytes(scratch)}, tables {format_bytes(tables)}"]

    def _pointers(self, array: Array, form: Form) -> tuple[Any, Any]:
        role, shape, dtype, wanted_layout = form
        device = self._program.device
        if not isinstance(array, DeviceArray | pyopencl.array.Array):
            raise InputError(
                f"the {role} is a {type(array).__name__}: use clbench.to_device or a pyopencl array"
            )
        if array.shape != shape or array.dtype != dtype:
            raise InputError(
                f"the {role} is {array.shape} {array.dtype}, and the plan needs {shape} {dtype}"
            )
        if isinstance(array, DeviceArray):
            is_plain, layout, pointers = array.is_plain, array.layout, array.base_pointers
            if array.device is not device:
                self._check_context(array.device.context, role)
                # A pyopencl array carries events from queue to queue. Ours rely on the order.
                if array.device.queue != device.queue:
                    raise InputError(f"the {role} belongs to another queue than the plan")
        else:
            strides = tuple(stride // dtype.itemsize for stride in array.strides)
            is_plain = not array.offset and is_contiguous(shape, strides)
            layout, pointers = "interleaved", (array.base_data,) * 2  # type: ignore[assignment]
            self._check_context(array.context, role)
        if not is_plain:
            raise InputError(
                f"the {role} is a strided view, or one at an offset: "
                "copy it first, or use a function such as `fftn`"
            )
        if layout != wanted_layout and dtype.kind == "c":
            raise InputError(f"the {role} is {layout}, and the plan is {wanted_layout}")
        return pointers

    def _check_context(self, context: cl.Context | None, role: str) -> None:
        if context != self._program.device.context:
            raise InputError(f"the {role} belongs to another context than the plan")
