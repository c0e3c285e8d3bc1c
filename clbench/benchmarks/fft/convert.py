"""Run an interleaved plan on another layout, converting on the device before and after."""

from collections.abc import Callable
from dataclasses import replace

from clbench.backends.protocol import Planned
from clbench.measure.spaces.space import Space
from clbench.opencl.arrays.array import DeviceArray
from clbench.ops.prepare import elementwise


def with_conversions(
    make: Callable[[DeviceArray, DeviceArray], Planned],
    space: Space,
    source: DeviceArray,
    target: DeviceArray,
) -> Planned:
    """`make(source, target)` gives the library's plan. A real array needs no conversion."""

    def interleaved(array: DeviceArray) -> DeviceArray:
        is_real = array.dtype.kind != "c"
        return array if is_real else space.empty(array.shape, array.dtype, "interleaved")

    given = interleaved(source)
    made = given if target is source else interleaved(target)
    plan = make(given, made)
    steps = [plan.execute]
    if given is not source:
        steps.insert(0, elementwise("convert", given, (source,)))
    if made is not target:
        steps.append(elementwise("convert", target, (made,)))

    def execute() -> None:
        for step in steps:
            step()

    return replace(
        plan,
        execute=execute,
        notes=(*plan.notes, "converted: the time includes conversion to and from interleaved"),
        destroys_input=plan.destroys_input and given is source,
        kernels=(),
    )
