"""Turn what a person typed into devices. Never prompts."""

import logging
import os
from collections.abc import Sequence

from clbench.base.errors import DeviceError, InputError
from clbench.opencl.devices.device import Device, open_listed
from clbench.opencl.devices.discover import (
    cl_devices,
    discover,
    no_device_message,
    platform_devices,
)
from clbench.opencl.devices.health import problem_of
from clbench.opencl.devices.info import DeviceInfo


def open_device(selector: str | int | None = None) -> Device:
    """Open one device with a profiling queue.

    `selector` is an index from `clbench devices`, a part of a name, `gpu` or `cpu`.
    The default is the first device that works, and a GPU before a CPU.
    """
    chosen = select(selector, discover())
    if len(chosen) > 1:
        raise InputError(f"{selector!r} names {len(chosen)} devices: open one at a time")
    return open_listed(chosen[0])


def select(
    selector: str | int | None, devices: Sequence[DeviceInfo], *, working: bool = True
) -> list[DeviceInfo]:
    """The devices that a comma-separated selector names, each once.

    Each part is an index, a part of a name, `gpu`, `cpu` or `all`. With no selector:
    `CLBENCH_DEVICE`, then `PYOPENCL_CTX`, then the first GPU, then the first CPU.
    Those last two pass over devices that do not work, unless `working` is false.
    """
    if not devices:
        raise DeviceError(no_device_message())
    if selector is None:
        selector = os.environ.get("CLBENCH_DEVICE") or _pyopencl_choice()
    if selector is None:
        ranked = sorted(devices, key=lambda d: ("gpu", "cpu", "accelerator").index(d.kind))
        drivers = [device for device in ranked if device.opencl_version]
        return [_first_working(drivers) if working and len(drivers) > 1 else ranked[0]]
    parts = (part.strip() for part in str(selector).split(","))
    return list(dict.fromkeys(device for part in parts for device in _match(part, devices)))


def _first_working(devices: Sequence[DeviceInfo]) -> DeviceInfo:
    problems: list[str] = []
    for device in devices:
        if problem := problem_of(device):
            problems.append(problem)
            continue
        for problem in problems:
            logging.getLogger("clbench").warning("warning: using %s, as %s", device.name, problem)
        return device
    raise DeviceError("\n".join(["no OpenCL device works:", *problems]))


def _match(part: str, devices: Sequence[DeviceInfo]) -> Sequence[DeviceInfo]:
    word = part.casefold()
    if word == "all":
        return devices
    if word in ("gpu", "cpu"):
        found = [d for d in devices if d.kind == word]
    elif word.isdecimal() and len(word) < 3:  # longer numbers are models, such as 4090
        found = [d for d in devices if d.index == int(word)]
    else:
        found = [d for d in devices if word and word in f"{d.name}\n{d.platform}".casefold()]
    if not found:
        choices = "; ".join(f"{d.index} ({d.kind}, {d.name})" for d in devices)
        raise InputError(f"no device matches {part!r}: choose from {choices}")
    return found[:1]


def _pyopencl_choice() -> int | None:
    """The index of the device that `PYOPENCL_CTX` (`platform[:device]`) names, if it is set."""
    setting = os.environ.get("PYOPENCL_CTX")
    if not setting:
        return None
    platform_part, _, device_part = setting.partition(":")
    platforms = platform_devices()
    names = [devices[0].platform.name if devices else "" for devices in platforms]
    devices = platforms[_position(platform_part, names, setting)]
    device = devices[_position(device_part.split(",")[0], [d.name for d in devices], setting)]
    return cl_devices().index(device)


def _position(part: str, names: Sequence[str], setting: str) -> int:
    for position, name in enumerate(names):
        if part == str(position) or (not part.isdecimal() and part.casefold() in name.casefold()):
            return position
    raise InputError(f"PYOPENCL_CTX={setting!r} names no device: correct it, or choose a device")
