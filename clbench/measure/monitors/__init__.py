"""What a device says of its energy and clocks. A monitor is one file and one line here."""

from collections.abc import Callable

from clbench.measure.monitors import nvml
from clbench.measure.monitors.monitor import Monitor
from clbench.opencl.devices.info import DeviceInfo

# Each gives None for a device that is not its own, and where its library is missing.
_FINDERS: list[Callable[[DeviceInfo], Monitor | None]] = [nvml.find]


def monitor_of(info: DeviceInfo) -> Monitor | None:
    return next(filter(None, (find(info) for find in _FINDERS)), None)
