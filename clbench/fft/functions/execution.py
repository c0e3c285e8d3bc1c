"""What `Plan` and `Convolution` share: their views and steps, and how they are executed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Generic, TypeVar

import pyopencl as cl
from numpy.typing import DTypeLike

from clbench.base.errors import InputError
from clbench.base.units import format_bytes
from clbench.cuda.arrays import lent
from clbench.cuda.device import CudaDevice
from clbench.cuda.libraries import library_of
from clbench.fft.codegen.blueprint import FAMILIES
from clbench.fft.functions.checks import check_choice, storage_type
from clbench.fft.functions.foreign import plain_output
from clbench.fft.functions.steps import BoundSteps, Step
from clbench.fft.model.convolution import ConvolutionProblem
from clbench.fft.model.target import Knobs
from clbench.fft.model.transforms import Transform
from clbench.fft.model.views import View, plain
from clbench.fft.runtime.prepare import prepare
from clbench.opencl.arrays.array import DeviceArray
from clbench.opencl.arrays.interop import Array, as_device_array
from clbench.opencl.arrays.strides import Shape
from clbench.opencl.devices.device import Device

P = TypeVar("P", bound=Transform | ConvolutionProblem)


class Executable(Generic[P]):
    """`problem`, `launcher` and `tuning` are for the package's own use."""

    def __init__(
        self,
        device: Device,
        problem: P,
        load: tuple[Step | None, DTypeLike | None],
        store: tuple[Step | None, DTypeLike | None],
        family: str | None,
        tuned: bool | Knobs,
        verify: bool | None,
    ) -> None:
        """The problem is between plain arrays. `load` and `store` each have a step and a dtype."""
        if family is not None:
            check_choice("family", family, FAMILIES)
        self._steps = steps = BoundSteps(device, problem.precision)

        def stored(own: View, name: str, role: str, step: Step | None, given: Any) -> View:
            is_real = own.dtype.kind == "f"
            dtype = storage_type(f"{role}_dtype", given, problem.precision, is_real)
            view = plain(own.shape, dtype, problem.layout)
            return view._replace(step=steps.add(name, step, view, min(problem.axes), is_real))

        src = stored(problem.src, "load", "input", *load)
        dst = stored(problem.dst, "store", "output", *store)
        self.problem: P = replace(problem, src=src, dst=dst)
        self._check_views()
        # The parts of a narrow complex number make one more axis.
        self._src, self._dst = (
            (v.shape + v.dtype.shape, v.dtype.base, v.layout) for v in (src, dst)
        )
        self._given: Sequence[Any] = ()  # the kernels' arguments before those of the steps
        self._last: cl.Event | None = None  # it followed all earlier events of its arrays
        values = [argument.value for argument in steps.arguments(None)]
        with steps.blamed():
            self.launcher, self.tuning = prepare(
                device, self.problem, family, tuned, verify, values
            )
        self._in_place = self.launcher.blueprint.problem.in_place
        self._is_cuda = device.dialect == "cuda"
        are_interleaved = {src.layout, dst.layout} <= {"real", "interleaved"}
        self._dense_forms = self._src[:2] + self._dst[:2] if are_interleaved else None
        # A user's array in a step is checked against the output in each call.
        are_own = all(argument.array is None for argument in steps.arguments(None))
        self._fixed_values = values if are_own else None
        if isinstance(device, CudaDevice):
            device.wait()  # for the steps' arrays, so that the plan is ready for any stream

    @property
    def source(self) -> str:
        """The generated source, one program for each kernel."""
        return "\n".join(kernel.source for kernel in self.launcher.blueprint.kernels)

    def describe(self) -> str:
        """The problem, the kernels and their passes, and the memory that the plan holds."""
        blueprint, how = self.launcher.blueprint, "tuned" if self.tuning.knobs else "default"
        if self.tuning.ignored:
            how = f"tuning ignored ({self.tuning.ignored}), so default"
        lines = [*self._heading(), f"{blueprint.target.family} family, {how} parameters"]
        for kernel in blueprint.kernels:
            groups = kernel.launch(self.launcher.batch).groups
            lines.append(f"kernel {kernel.name}: {groups} work-groups of {kernel.group_size}")
            lines += map("  {}: {}".format, kernel.fused.passes, kernel.summary)
        scratch, tables = sum(self.launcher.scratch.values()), blueprint.tables.nbytes
        return "\n".join(
            [*lines, f"scratch {format_bytes(scratch)}, tables {format_bytes(tables)}"]
        )

    def release(self) -> None:
        """Free the plan's device memory now, without waiting for the garbage collector."""
        self.launcher.release()
        self._given = ()

    def __repr__(self) -> str:
        return f"<clbench.fft.{type(self).__name__} {self._heading()[0]}>"

    def execute(
        self,
        src: Array | Any,
        dst: Array | Any | None = None,
        *,
        wait_for: Sequence[cl.Event] | None = None,
        events: bool = True,
        arguments: Mapping[str, Any] | None = None,
    ) -> list[cl.Event]:
        """Enqueue the work, and return one event for each kernel. In place, give one array.

        With `events=False` the list is empty, and a small transform is quicker. `arguments` has
        other values for those of the steps, for this call. Under CUDA there are no events.
        """
        if dst is None and not self._in_place:
            raise InputError("the plan is out of place: give an output array too")
        dst = src if dst is None else dst
        if self._is_cuda and type(src) is not DeviceArray:
            return self._execute_on_cuda(src, dst, wait_for, arguments)
        read = self._checked(src, "input", *self._src)
        written = self._checked(dst, "output", *self._dst)
        pointers = read.base_pointers, written.base_pointers
        if self._in_place and pointers[0] != pointers[1]:
            raise InputError("the plan is in place: give one array")
        if not self._in_place and read.may_overlap(written):
            fix = ": plan with in_place=True" * isinstance(self.problem, Transform)
            raise InputError(f"the input and the output share memory{fix}")
        arrays, given = [src, dst], self._given
        for name, _, _, value, array in self._steps.arguments(arguments):
            if array is not None:
                if written.may_overlap(as_device_array(array, written.device)):
                    raise InputError(f"`{name}` and the output share memory")
                arrays.append(array)
            given = [*given, value]
        of_pyopencl = [array for array in arrays if not isinstance(array, DeviceArray)]
        if not (of_pyopencl or given or wait_for or events or self._dense_forms is None):
            self.launcher.enqueue_usual(pointers[0][0], pointers[1][0])
            return []
        if not of_pyopencl:
            return self.launcher.enqueue(*pointers, None, given, wait_for, events)
        # A pyopencl array carries events from queue to queue. Ours rely on the queue's order.
        before = [*(wait_for or ())]
        for array in of_pyopencl:
            if array.events and array.events[-1] is not self._last:
                before += array.events
        made = self.launcher.enqueue(*pointers, None, given, before, True)
        self._last = made[-1]
        for array in of_pyopencl:
            array.add_event(made[-1])
        return made if events else []

    def _execute_on_cuda(self, src: Any, dst: Any, wait_for: Any, arguments: Any) -> list[cl.Event]:
        if wait_for:
            raise InputError("under CUDA the current stream orders the work: leave out `wait_for`")
        if arguments or not self._enqueued_at_once(src, dst):
            device = self.launcher.device
            read = as_device_array(lent(src), device)
            if self._in_place and not read.coincides(as_device_array(lent(dst), device)):
                raise InputError("the plan is in place: give one array")
            with plain_output(dst, device, keeps_values=self._in_place) as made:
                read = made if self._in_place else read if read.is_plain else read.copy()
                self.execute(read, made, events=False, arguments=arguments)
        return []

    def _enqueued_at_once(self, src: Any, dst: Any) -> bool:
        """The usual call needs only the arrays' addresses, and is over in microseconds."""
        device, values = self.launcher.device, self._fixed_values
        if values is None or type(src) is not type(dst) or type(src) is tuple:
            return False
        if not (library := library_of(src)):
            return False
        read, written = library.dense(src), library.dense(dst)
        if not (read and written and read[2:] + written[2:] == self._dense_forms):
            return False
        a, b = read[1], written[1]
        fits = a == b if self._in_place else a + src.nbytes <= b or b + dst.nbytes <= a
        if not (fits and read[0] is device and written[0] is device):
            return False
        library.note_write(dst)
        if self._given or values:
            self.launcher.enqueue((a, a), (b, b), None, [*self._given, *values])
        else:
            self.launcher.enqueue_usual(a, b)
        return True

    def _checked(
        self, given: Array, role: str, shape: Shape, dtype: Any, layout: str
    ) -> DeviceArray:
        device = self.launcher.device
        is_own = type(given) is DeviceArray and given.device is device
        array: Any = given if is_own else as_device_array(given, device)
        if array.shape != shape or array.dtype != dtype:
            raise InputError(
                f"the {role} is {array.shape} {array.dtype}, and the plan needs {shape} {dtype}"
            )
        if not array.is_plain:
            raise InputError(
                f"the {role} is a strided view, or one at an offset: "
                "copy it first, or use a function such as `fftn`"
            )
        if layout != array.layout and layout != "real":
            raise InputError(f"the {role} is {array.layout}, and the plan is {layout}")
        return array  # type: ignore[no-any-return]

    def _check_views(self) -> None:
        """Refuses steps and storage types that this kind of plan cannot have."""

    def _heading(self) -> list[str]:
        return [str(self.problem)]
