"""A step as a kernel from `kernels/measure/step.cl`, which both OpenCL and CUDA compile."""

from collections.abc import Callable
from functools import partial

from clbench.base.integers import ceil_div
from clbench.benchmarks.pipelines.steps import Step
from clbench.opencl.arrays.array import DeviceArray, upload
from clbench.opencl.devices.launch import Launch, fitted_kernel
from clbench.opencl.devices.templates import render

_GROUP = 256
_TURNS = 4  # elements for each work-item, so that enough loads are in flight


def launch_of(step: Step) -> Callable[[], object]:
    src, dst, table, count = step.src, step.dst, step.table, step.items or step.dst.size
    text = partial(render, "measure/step.cl", step=step, count=count, turns=_TURNS, **step.types)
    if not isinstance(dst, DeviceArray):
        import cupy

        each = cupy.RawKernel(text(group=_GROUP, cuda=True), "each")
        arrays = src, dst, src if table is None else cupy.asarray(table)
        return partial(each, (ceil_div(count, _GROUP * _TURNS),), (_GROUP,), arrays)
    kernel, group = fitted_kernel(dst.device, "each", lambda n: text(group=n, cuda=False), _GROUP)
    arrays = src, dst, src if table is None else upload(dst.device, table)
    items = ceil_div(count, group * _TURNS) * group
    return Launch(dst.device, kernel, [array.buffers[0] for array in arrays], (items,), (group,))
