"""What NVIDIA's cards tell through their extensions and through CUDA."""

import contextlib
import ctypes
import sys
import uuid
from functools import cache
from typing import NamedTuple

import pyopencl as cl

PLATFORM_NAME = "NVIDIA CUDA"
_CUDA_L2_CACHE_SIZE = 38  # in CUdevice_attribute
# The driver reports 48 KiB of local memory, but a static array may take what CUDA offers a block.
_LOCAL_KIB = {(7, 0): 96, (7, 5): 64, (8, 0): 163, (9, 0): 227, (10, 0): 227}
_OTHER_LOCAL_KIB = 99
_RESERVED_BYTES = 1024  # the driver keeps a little for itself


def is_nvidia(device: cl.Device) -> bool:
    """Whether the driver is NVIDIA's own. PoCL runs its cards too, and lists its extensions."""
    return device.platform.name.strip() == PLATFORM_NAME


def _is_card(device: cl.Device) -> bool:
    return "cl_nv_device_attribute_query" in device.extensions


def runs_cuda(vendor: str) -> bool:
    return "nvidia" in vendor.casefold()


def local_bytes(device: cl.Device) -> int:
    """The local memory that a kernel should get from Volta on, and 0 for an older card."""
    generation = device.compute_capability_major_nv, device.compute_capability_minor_nv
    offered = _LOCAL_KIB.get(generation, _OTHER_LOCAL_KIB) * 1024 - _RESERVED_BYTES
    return offered if generation >= (7, 0) else 0


def pci_address(device: cl.Device) -> str:
    """`domain:bus:device`, which names the same card to CUDA. Empty if the driver cannot tell."""
    if _is_card(device):
        with contextlib.suppress(cl.Error, AttributeError):
            domain, bus, slot = device.pci_domain_id_nv, device.pci_bus_id_nv, device.pci_slot_id_nv
            return f"{domain:04x}:{bus:02x}:{slot >> 3:02x}"
    return ""


def cache_bytes(device: cl.Device) -> int:
    """The size of the last-level cache. NVIDIA's OpenCL reports the sum of the first-level ones."""
    reported: int = device.global_mem_cache_size
    cards = cuda_cards() if _is_card(device) else []
    return next((card.cache_bytes for card in cards if card.name == device.name), reported)


class CudaCard(NamedTuple):
    name: str
    uuid: str
    cache_bytes: int


@cache
def cuda_cards() -> list[CudaCard]:
    """What the CUDA half of NVIDIA's driver says of its cards, in the order of their ordinals."""
    try:
        cuda = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return []
    found = []
    count, card, nbytes = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
    name, unique = ctypes.create_string_buffer(256), ctypes.create_string_buffer(16)
    cuda.cuInit(0)
    cuda.cuDeviceGetCount(ctypes.byref(count))  # which stays 0 if either call fails
    for ordinal in range(count.value):
        if (
            cuda.cuDeviceGet(ctypes.byref(card), ordinal)
            or cuda.cuDeviceGetName(name, len(name), card)
            or cuda.cuDeviceGetUuid(unique, card)
            or cuda.cuDeviceGetAttribute(ctypes.byref(nbytes), _CUDA_L2_CACHE_SIZE, card)
        ):
            break
        found.append(CudaCard(name.value.decode(), str(uuid.UUID(bytes=unique.raw)), nbytes.value))
    return found
