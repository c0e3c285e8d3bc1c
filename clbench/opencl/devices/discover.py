"""Find the OpenCL devices. No context is made here."""

import os
import sys
import threading
from pathlib import Path

import pyopencl as cl

from clbench.base import fork
from clbench.opencl.devices.info import DeviceInfo, DeviceKind
from clbench.opencl.drivers import bundled_pocl, intel_runtime, nvidia, quirks
from clbench.opencl.drivers.caches import prepare_caches
from clbench.opencl.drivers.icd import device_uuid

_starting = threading.Lock()  # drivers start on the first listing, and not all are thread-safe then


def platform_devices() -> list[list[cl.Device]]:
    """The devices of each platform, in the loader's order, which `PYOPENCL_CTX` counts in."""
    fork.check_not_forked()
    with _starting:
        fork.note_opencl_start()
        prepare_caches()
        found = [_devices_of(platform) for platform in _platforms()]
        for devices in found:
            for device in devices:
                bundled_pocl.correct_target(device)
    return found


def _platforms() -> list[cl.Platform]:
    """The loader's, then the `intel` extra's, unless the system has that runtime too."""
    try:
        platforms = list(cl.get_platforms())
    except cl.Error:  # the loader reports "no platform" as an error
        platforms = []
    has_intel = any(platform.name == intel_runtime.PLATFORM_NAME for platform in platforms)
    vendors = os.environ.get("OCL_ICD_VENDORS")
    if has_intel or (vendors and not Path(vendors).is_dir()):  # that hides the bundled PoCL too
        return platforms
    return platforms + intel_runtime.platforms()


def _devices_of(platform: cl.Platform) -> list[cl.Device]:
    try:
        return list(platform.get_devices())
    except cl.Error:  # a driver whose hardware is absent
        return []


def cl_devices() -> list[cl.Device]:
    """Each device once, though the loader may list a platform twice. The bundled PoCL is last."""
    unique = {device.int_ptr: device for devices in platform_devices() for device in devices}
    return sorted(unique.values(), key=bundled_pocl.is_bundled)


def discover() -> list[DeviceInfo]:
    """Every OpenCL device, in the order of `clbench devices`."""
    return [describe(device, index) for index, device in enumerate(cl_devices())]


def describe(device: cl.Device, index: int) -> DeviceInfo:
    return DeviceInfo(
        index=index,
        name=device.name.strip(),
        kind=_kind(device),
        platform=device.platform.name.strip(),
        vendor=device.vendor.strip(),
        driver=device.driver_version.strip(),
        opencl_version=" ".join(device.version.split()[:2]),
        compute_units=device.max_compute_units,
        clock_mhz=device.max_clock_frequency,
        global_memory=device.global_mem_size,
        local_memory=device.local_mem_size,
        max_allocation=device.max_mem_alloc_size,
        cache_memory=nvidia.cache_bytes(device),
        max_work_group=min(device.max_work_group_size, device.max_work_item_sizes[0]),
        vector_width=device.native_vector_width_float,
        fp64="cl_khr_fp64" in device.extensions,
        unified_memory=quirks.has_unified_memory(device),
        timer_resolution_ns=device.profiling_timer_resolution,
        pci_address=nvidia.pci_address(device),
        uuid=device_uuid(device),
    )


def _kind(device: cl.Device) -> DeviceKind:
    if device.type & cl.device_type.GPU:
        return "gpu"
    return "cpu" if device.type & cl.device_type.CPU else "accelerator"


def no_device_message() -> str:
    """Why there is no device, and what to install on this system."""
    cause = (
        "an OpenCL driver is installed, but it offers no device"
        if platform_devices()
        else "no OpenCL driver was found"
    )
    if sys.platform == "darwin":
        fix = "macOS has one for its GPU; for the CPU, run `conda install -c conda-forge pocl`"
    elif sys.platform == "win32":
        fix = "install your GPU vendor's driver, or Intel's CPU Runtime for OpenCL"
    else:
        fix = (
            "install your GPU vendor's driver, or for the CPU `pip install "
            "pocl-binary-distribution` (x86-64) or `apt-get install pocl-opencl-icd`, "
            "and check that OCL_ICD_VENDORS is unset or names a folder that exists"
        )
    return f"{cause}: {fix}"
