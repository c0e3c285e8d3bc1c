"""Driver quirks and vendor queries. No other module checks for a vendor."""

import contextlib
import ctypes
import re
import sys
import uuid
from functools import cache
from typing import Any, NamedTuple

import pyopencl as cl

_NVIDIA = "NVIDIA CUDA"
_POCL = "Portable Computing Language"
_INTEL = "Intel(R) OpenCL"  # its GPU drivers add a word
# How the versions start that `make test-driver` has passed, for each platform and kind of device.
_TESTED = {
    (_NVIDIA, cl.device_type.GPU): ("580.",),
    (_POCL, cl.device_type.CPU): ("3.0", "7.1"),
    (_INTEL, cl.device_type.CPU): ("2026.",),
    ("rusticl", cl.device_type.CPU): ("22.3.",),
}
_CUDA_L2_CACHE_SIZE = 38  # in CUdevice_attribute
_LONGEST_FILL = 2**30


def _driver(device: cl.Device) -> tuple[str, Any]:
    return device.platform.name.strip(), device.type & ~cl.device_type.DEFAULT


def is_tested(device: cl.Device) -> bool:
    """Whether the built-in FFT is known to be right on this driver."""
    return device.driver_version.startswith(_TESTED.get(_driver(device), ()))


def is_nvidia(device: cl.Device) -> bool:
    """Whether the driver is NVIDIA's own. PoCL runs its cards too, and lists its extensions."""
    return _driver(device)[0] == _NVIDIA


def _is_nvidia_card(device: cl.Device) -> bool:
    return "cl_nv_device_attribute_query" in device.extensions


def survives_clang_builtins(device: cl.Device) -> bool:
    """Whether they are safe to try. Rusticl ends the process at a prefetch, which SPIR-V lacks."""
    return _driver(device) in ((_POCL, cl.device_type.CPU), (_INTEL, cl.device_type.CPU))


def loses_values_at_barriers(device: cl.Device) -> bool:
    """Across a barrier, Intel's CPU runtime gives all work-items one copy of a negated float.

    PoCL from 7.0 on may repeat a load after the barrier, when the memory holds something else.
    """
    if _driver(device) == (_POCL, cl.device_type.CPU):
        return not re.match(r"[0-6]\.", device.driver_version)
    return _driver(device) == (_INTEL, cl.device_type.CPU)


def cuts_loops_short(device: cl.Device) -> bool:
    """Mesa's llvmpipe silently leaves every loop once a work-item has made 65535 turns in all."""
    return _driver(device) == ("rusticl", cl.device_type.CPU)


def cache_bytes(device: cl.Device) -> int:
    """The size of the last-level cache. NVIDIA's OpenCL reports the sum of the first-level ones."""
    reported: int = device.global_mem_cache_size
    cards = cuda_cards() if _is_nvidia_card(device) else []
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


def has_unified_memory(device: cl.Device) -> bool:
    """OpenCL 2.0 deprecated this query, and some drivers refuse it."""
    try:
        return bool(device.host_unified_memory)
    except cl.Error:
        return bool(device.type & cl.device_type.CPU)


def pci_address(device: cl.Device) -> str:
    """`domain:bus:device`, which names the same card to CUDA. Empty if the driver cannot tell."""
    if _is_nvidia_card(device):
        with contextlib.suppress(cl.Error, AttributeError):
            domain, bus, slot = device.pci_domain_id_nv, device.pci_bus_id_nv, device.pci_slot_id_nv
            return f"{domain:04x}:{bus:02x}:{slot >> 3:02x}"
    return ""


def fill_buffer(queue: cl.CommandQueue, buffer: cl.Buffer, pattern: Any, nbytes: int) -> None:
    """In pieces, as some of NVIDIA's drivers get a fill of 2 GiB or more wrong (pyopencl#395)."""
    for offset in range(0, nbytes, _LONGEST_FILL):
        cl.enqueue_fill_buffer(queue, buffer, pattern, offset, min(_LONGEST_FILL, nbytes - offset))
