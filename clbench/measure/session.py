"""What the cases of one worker share."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar, cast

from clbench.base.errors import UnsupportedError
from clbench.measure.host import is_host
from clbench.measure.monitors import Monitor, monitor_of
from clbench.measure.settings import Settings
from clbench.measure.timers import CudaTimer, OpenCLTimer, Timer
from clbench.opencl.devices.device import Device
from clbench.opencl.devices.info import DeviceInfo
from clbench.opencl.devices.select import open_device

T = TypeVar("T")


class Session:
    """One device, opened on first use, and whatever is worth keeping from case to case."""

    def __init__(self, info: DeviceInfo, settings: Settings, device: Device | None = None) -> None:
        self.info = info
        self.settings = settings
        self._kept: dict[Hashable, Any] = {}
        self.checks: dict[str, Callable[[], object]] = {}  # each raises if its context is spoiled
        if device is not None:
            self.device = device

    @cached_property
    def device(self) -> Device:
        if is_host(self.info):
            raise UnsupportedError("the host entry is not an OpenCL device")
        return open_device(self.info.index)

    @cached_property
    def monitor(self) -> Monitor | None:
        return monitor_of(self.info)

    def keep(self, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` returned the first time that this key was asked for."""
        if key not in self._kept:
            self._kept[key] = make()
        return cast(T, self._kept[key])

    def finish(self) -> None:
        """Wait for the OpenCL queue, if there is one."""
        if "device" in vars(self):
            self.device.queue.finish()

    def timer(self, name: str) -> Timer:
        """The `opencl` or the `cuda` timer. Whether it is trusted lasts as long as the session."""
        if name == "cuda":
            return self.keep("cuda timer", CudaTimer)
        timer = self.keep("opencl timer", lambda: OpenCLTimer(self.device))
        self.checks["opencl"] = lambda: timer.bracket(lambda: None)
        return timer
