"""Driver quirks and vendor queries. No other module checks for a vendor."""

import contextlib

import pyopencl as cl

# NVIDIA reports about 4 MB, the sum of its L1 caches. The L2 of its large cards holds this much.
_NVIDIA_LAST_LEVEL_CACHE = 50 * 2**20


def is_nvidia(device: cl.Device) -> bool:
    return "cl_nv_device_attribute_query" in device.extensions


def cache_bytes(device: cl.Device) -> int:
    """The size of the last-level cache, erring on the large side."""
    reported: int = device.global_mem_cache_size
    return max(reported, _NVIDIA_LAST_LEVEL_CACHE) if is_nvidia(device) else reported


def has_unified_memory(device: cl.Device) -> bool:
    """OpenCL 2.0 deprecated this query, and some drivers refuse it."""
    try:
        return bool(device.host_unified_memory)
    except cl.Error:
        return bool(device.type & cl.device_type.CPU)


def pci_address(device: cl.Device) -> str:
    """`domain:bus:device`, which names the same card to CUDA. Empty if the driver cannot tell."""
    if is_nvidia(device):
        with contextlib.suppress(cl.Error, AttributeError):
            domain, bus, slot = device.pci_domain_id_nv, device.pci_bus_id_nv, device.pci_slot_id_nv
            return f"{domain:04x}:{bus:02x}:{slot >> 3:02x}"
    return ""
