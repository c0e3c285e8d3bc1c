"""What is known of a device without opening it. Plain data, so it crosses processes."""

from dataclasses import dataclass
from typing import Literal

DeviceKind = Literal["gpu", "cpu", "accelerator"]


@dataclass(frozen=True)
class DeviceInfo:
    """One row of `clbench devices`. Memory sizes are in bytes."""

    index: int
    name: str
    kind: DeviceKind
    platform: str
    vendor: str
    driver: str
    opencl_version: str
    compute_units: int
    clock_mhz: int
    global_memory: int
    local_memory: int
    max_allocation: int
    cache_memory: int
    max_work_group: int
    vector_width: int  # in floats
    fp64: bool
    unified_memory: bool
    timer_resolution_ns: int
    pci_address: str = ""  # `0000:3b:00`, where the driver tells
