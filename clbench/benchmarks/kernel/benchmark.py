"""The `kernel` benchmark: a user's own kernel, as `settings.extra["kernel"]` describes it."""

import math
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

from clbench.base.errors import InputError
from clbench.benchmarks.kernel import reference
from clbench.benchmarks.kernel.argument import Argument
from clbench.benchmarks.kernel.spec import KernelSpec, resolve
from clbench.benchmarks.ops.pattern import poison, random_values
from clbench.benchmarks.registry import CaseHarness, Footprint
from clbench.measure.harness import Errors, Harness, KernelEvent
from clbench.measure.session import Session
from clbench.measure.settings import Settings
from clbench.opencl.arrays.array import DeviceArray
from clbench.opencl.arrays.layout import buffer_sizes, precision_of
from clbench.opencl.devices.device import Device
from clbench.opencl.devices.info import DeviceInfo
from clbench.opencl.drivers.quirks import fill_buffer
from clbench.opencl.program import Program, Typed, check_sizes
from clbench.results.case import Case

# A kernel may change its inout buffers in any way, so each execution of a sample gets a fresh
# copy of them. There are this many copies, within this many bytes.
_MOST_COPIES = 32
_COPIES_BYTES = 2**28
_INTEGER_POISON = np.array([0xA5], np.uint8)


def footprint(case: Case, batch: int, info: DeviceInfo, settings: Settings) -> Footprint:
    spec: KernelSpec = settings.extra["kernel"]
    sizes = resolve(spec, case)
    check_sizes(sizes.global_size, sizes.local_size)
    total, changed = sum(sizes.nbytes), _inout_bytes(spec, sizes.nbytes)
    on_host = total * (6 if spec.function or spec.expected else 2)
    on_device = total + _copies(changed) * changed
    return Footprint(total, max(1, on_device), max(sizes.nbytes, default=0), on_host)


def harness(case: Case, batch: int, session: Session) -> Harness:
    return _UserKernel(case, batch, session)


def _inout_bytes(spec: KernelSpec, nbytes: tuple[int, ...]) -> int:
    return sum(n for a, n in zip(spec.arguments, nbytes, strict=True) if a.role == "inout")


def _copies(changed: int) -> int:
    return max(1, min(_MOST_COPIES, _COPIES_BYTES // changed)) if changed else 1


def _new_array(
    device: Device, shape: tuple[int, ...], dtype: np.dtype[Any], layout: str
) -> DeviceArray:
    buffers = [device.allocate(n) for n in buffer_sizes(math.prod(shape), dtype, layout)]
    kind = _IntegerArray if dtype.kind in "iu" else DeviceArray
    return kind(device, shape, dtype, layout, buffers)


class _IntegerArray(DeviceArray):
    """The library's arrays hold floating point only. Here they also hold indices and counts."""

    def set(self, data: Any, *, blocking: bool = True) -> cl.Event:
        return self.transfer_buffers(self.buffers, [np.ascontiguousarray(data)], blocking)

    def get(self) -> NDArray[Any]:
        data = np.empty(self.shape, self.dtype)
        self.transfer_buffers([data], self.buffers, blocking=True)
        return data


class _UserKernel(CaseHarness):
    def __init__(self, case: Case, batch: int, session: Session) -> None:
        super().__init__(case, batch, session)
        spec: KernelSpec = session.settings.extra["kernel"]
        self._spec = spec
        self._sizes = resolve(spec, case)
        self.flops, self.bytes = self._sizes.flops, self._sizes.bytes
        self.resident_bytes = sum(self._sizes.nbytes)
        if changed := _inout_bytes(spec, self._sizes.nbytes):
            self.max_repeats = _copies(changed)
        self._outputs = [at for at, argument in enumerate(spec.arguments) if argument.is_output]
        # By the argument's position. An inout buffer has its original, then its working copies.
        self._arrays: dict[int, list[DeviceArray]] = {}
        self._runs = 0  # since the copies were restored
        self._right: list[NDArray[Any]] | None = None
        self._inputs = {at: self._input(at) for at, a in enumerate(spec.arguments) if a.is_input}

    def _input(self, at: int) -> NDArray[Any]:
        argument, shape = self._spec.arguments[at], self._sizes.values[at]
        dtype = argument.dtype(self.case.precision)
        if argument.data is not None:
            return argument.data.astype(dtype).reshape(shape)
        if argument.zeros:
            return np.zeros(shape, dtype)
        if dtype.kind in "iu":  # safe to use as indices
            highest = min(self._sizes.names["n"] - 1, np.iinfo(dtype).max)
            return np.asarray(self.rng.integers(0, highest, shape, dtype, endpoint=True))
        return random_values(self.rng, shape, dtype)

    def allocate(self) -> None:
        for at, argument in enumerate(self._spec.arguments):
            if argument.is_input or argument.is_output:
                form = (argument.dtype(self.case.precision), argument.layout(self.case.layout))
                count = 1 + (self.max_repeats or 0) if argument.role == "inout" else 1
                self._arrays[at] = [
                    _new_array(self.session.device, self._sizes.values[at], *form)
                    for _ in range(count)
                ]
                self.arrays += self._arrays[at]

    def plan(self) -> None:
        case, sizes = self.case, self._sizes
        program = Program(
            self.session.device,
            self._spec.source,
            precision=case.precision,
            layout=case.layout or "interleaved",
            defines=sizes.defines,
            prelude=self._spec.prelude,
        )
        self._launches = []
        for copy in range(self.max_repeats or 1):
            values = [self._value(at, a, copy) for at, a in enumerate(self._spec.arguments)]
            launch = program.prepare(case.operation, values, sizes.global_size, sizes.local_size)
            self._launches.append(launch)
        self._parameter_names = [p.name for p in program.parameters(case.operation)]

    def _value(self, at: int, argument: Argument, copy: int) -> Any:
        value, dtype = self._sizes.values[at], argument.dtype(self.case.precision)
        if argument.role == "local":
            return Typed(cl.LocalMemory(math.prod(value) * dtype.itemsize), dtype)
        return value if argument.role == "scalar" else self._working(at, copy)

    def _working(self, at: int, copy: int) -> DeviceArray:
        arrays = self._arrays[at]
        return arrays[min(1 + copy, len(arrays) - 1)]

    def upload(self) -> None:
        for at, data in self._inputs.items():
            self._arrays[at][0].set(data)
        self._runs = len(self._launches)
        self.restore()

    def restore(self) -> None:
        for original, *copies in self._arrays.values():
            for copy in copies[: self._runs]:
                copy.copy_from(original)
        self._runs = 0

    def poison(self) -> None:
        for at in self._outputs:
            array = self._arrays[at][0]
            if self._spec.arguments[at].is_input:
                continue
            if isinstance(array, _IntegerArray):
                queue = array.device.queue
                fill_buffer(queue, array.buffers[0], _INTEGER_POISON, array.nbytes)
            else:
                poison(array)

    def execute(self) -> cl.Event:
        self._runs += 1
        return self._launches[(self._runs - 1) % len(self._launches)]()

    def launches(self) -> list[KernelEvent]:
        return [KernelEvent(self.case.operation, self.execute(), self.flops or 0, self.bytes or 0)]

    def error(self) -> Errors | None:
        if not (self._spec.function or self._spec.expected):
            return None
        if self._right is None:
            self._right = self._expected()
        errors, settings = [], self.session.settings
        for at, right in zip(self._outputs, self._right, strict=True):
            got = self._working(at, 0).get()
            errors.append(reference.error_of(got, right, self._spec.arguments[at].text))
            if got.dtype.kind in "fc":  # the least precise output sets the bar
                limit = settings.tolerance_for(precision_of(got.dtype))
                self.tolerance = max(self.tolerance or 0, limit)
        return Errors(*np.max(errors, axis=0))

    def _expected(self) -> list[NDArray[Any]]:
        spec = self._spec
        values: list[Any] = list(spec.expected)
        if spec.function:
            inputs = {at: reference.widened(data) for at, data in self._inputs.items()}
            values = reference.call(spec.function.load(), [*inputs.values()], self._named(inputs))
        if len(values) != len(self._outputs):
            raise InputError(
                f"the check gives {len(values)} arrays for {len(self._outputs)} outputs: "
                "return a tuple with one for each out and inout buffer"
            )
        return [
            reference.as_expected(value, self._arrays[at][0].size, spec.arguments[at].text)
            for at, value in zip(self._outputs, values, strict=True)
        ]

    def _named(self, inputs: dict[int, NDArray[Any]]) -> dict[str, Any]:
        """The sizes and defines, and each scalar and input by its name in the kernel."""
        named, names = dict(self._sizes.names), iter(self._parameter_names)
        for at, argument in enumerate(self._spec.arguments):
            name = next(names)
            if at in self._arrays and len(self._arrays[at][0].buffers) == 2:
                name = name.removesuffix("_re")
                next(names)
            if argument.role == "scalar":
                named[name] = self._sizes.values[at].item()
            elif at in inputs:
                named[name] = inputs[at]
        named.pop("", None)
        return named
