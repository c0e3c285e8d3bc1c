"""Whether a device can build and run a kernel. The trial has its own process, as drivers crash."""

import numpy as np
import pyopencl as cl

from clbench.base.errors import DeviceError
from clbench.base.isolated import failure_of
from clbench.opencl.devices.device import open_listed
from clbench.opencl.devices.discover import cl_devices, discover
from clbench.opencl.devices.info import DeviceInfo
from clbench.opencl.devices.templates import render
from clbench.opencl.drivers.caches import prepare_caches
from clbench.opencl.drivers.quirks import repair_advice

_KEPT_CHARACTERS = 400

_problems: dict[DeviceInfo, str] = {}


def problem_of(info: DeviceInfo, *, again: bool = False) -> str:
    """Why the device cannot be used and what to do, or empty text. It is tried once a process."""
    if again or info not in _problems:
        cause = " ".join(failure_of(_run_kernel, info.index).split())[:_KEPT_CHARACTERS]
        _problems[info] = cause and (
            f"device {info.index} ({info.name}) cannot build and run a small kernel: "
            f"{cause.rstrip('.')}. {repair_advice(cl_devices()[info.index])}, "
            "or choose another device from `clbench devices`"
        )
    return _problems[info]


def check_listing() -> None:
    """Raises if a driver would take the process down as soon as it is loaded."""
    prepare_caches()
    if cause := failure_of(cl_devices):
        raise DeviceError(
            f"an OpenCL driver fails while the devices are listed: {cause}. Update or remove it, "
            "or set OCL_ICD_VENDORS to a folder with only the other drivers' .icd files"
        )


def _run_kernel(index: int) -> None:
    device = open_listed(discover()[index])
    # With this option the compiler is asked, and not pyopencl's cache of binaries.
    kernel = cl.Kernel(device.build(render("health.cl"), ["-cl-kernel-arg-info"]), "square")
    given = np.arange(64, dtype=np.float32)
    result, buffer = np.empty_like(given), device.allocate(given.nbytes)
    cl.enqueue_copy(device.queue, buffer, given)
    kernel(device.queue, given.shape, None, buffer)
    cl.enqueue_copy(device.queue, result, buffer)
    if not np.array_equal(result, given**2):
        raise DeviceError("its result was wrong")
