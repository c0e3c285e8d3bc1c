"""NVIDIA's cards, through NVML. It needs the extra `nvml`, and only reads."""

import os
import time
from typing import Any

from clbench.measure.monitors.monitor import Monitor, Poll
from clbench.opencl.devices.info import DeviceInfo

# Masks of nvmlClocksEventReason. Being idle, or held at a clock that was set, is no throttling.
_THROTTLES = {
    "the power cap": 0x4,
    "heat": 0x20 | 0x40,
    "the power supply": 0x80,
    "a hardware slowdown": 0x8,
    "another card of its sync-boost group": 0x10,
    "the display's clock": 0x100,
    "the board's limit": 0x200,
    "the reliability policy": 0x400,
}
_SET_CLOCK = 1  # in nvmlClockId_t: the target of the application clock


def find(info: DeviceInfo) -> Monitor | None:
    if info.kind != "gpu" or not info.uuid:  # NVML refuses the UUID of another vendor's card
        return None
    try:
        import pynvml
    except ImportError:
        return None
    try:
        pynvml.nvmlInit()
        return Nvml(pynvml, pynvml.nvmlDeviceGetHandleByUUID(f"GPU-{info.uuid}"))
    except pynvml.NVMLError:
        return None


class Nvml:
    def __init__(self, library: Any, card: object) -> None:
        self._library = library
        self._card = card

    def _get(self, name: str, *arguments: int) -> Any:
        """Older cards, partitions and virtual machines each refuse some queries."""
        try:
            return getattr(self._library, f"nvmlDeviceGet{name}")(self._card, *arguments)
        except self._library.NVMLError:
            return None

    def poll(self) -> Poll:
        clock = self._get("ClockInfo", self._library.NVML_CLOCK_SM)
        reasons = self._get("CurrentClocksEventReasons") or 0
        millijoules = self._get("TotalEnergyConsumption")
        throttles = tuple(name for name, mask in _THROTTLES.items() if reasons & mask)
        return Poll(time.perf_counter(), millijoules and millijoules / 1000, clock, throttles)

    def state(self) -> dict[str, object]:
        milliwatts = self._get("EnforcedPowerLimit")
        users = [self._get(f"{kind}RunningProcesses") for kind in ("Compute", "Graphics")]
        others = {process.pid for found in users for process in found or ()} - {os.getpid()}
        core, memory = self._library.NVML_CLOCK_SM, self._library.NVML_CLOCK_MEM
        return {
            "power_limit_w": milliwatts and milliwatts / 1000,
            "top_clock_mhz": self._get("MaxClockInfo", core),
            "top_memory_clock_mhz": self._get("MaxClockInfo", memory),
            "set_clock_mhz": self._get("Clock", core, _SET_CLOCK),
            "set_memory_clock_mhz": self._get("Clock", memory, _SET_CLOCK),
            "other_gpu_processes": None if users[0] is None else len(others),
        }
