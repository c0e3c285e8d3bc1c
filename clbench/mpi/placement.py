"""Which device a rank takes."""

import os
from collections.abc import Sequence
from dataclasses import replace

from clbench.base.errors import ClbenchError, InputError
from clbench.opencl.devices.info import DeviceInfo
from clbench.sweep import devices as targets_module
from clbench.sweep.devices import Request, Target


def candidates(request: Request, devices: Sequence[DeviceInfo]) -> list[DeviceInfo]:
    """The devices that the ranks of a node take in turn.

    Alone, `gpu` or a name means the first such device. Here it means all that share its driver.
    """
    selector = request.selector or os.environ.get("CLBENCH_DEVICE") or None
    found: list[DeviceInfo] = []
    for part in selector.split(",") if selector else [None]:
        named = targets_module.choose(replace(request, selector=part), devices)
        word = (part or "").strip().casefold()
        if len(named) == 1 and word != str(named[0].index):
            named = [device for device in devices if _is_sibling(device, named[0], word)]
        found += named
    return list(dict.fromkeys(found))


def _is_sibling(device: DeviceInfo, first: DeviceInfo, word: str) -> bool:
    if (device.platform, device.driver, device.kind) != (first.platform, first.driver, first.kind):
        return False
    by_name = word not in ("gpu", "cpu") and word in first.name.casefold()
    return not by_name or word in device.name.casefold()


def targets_of_rank(request: Request, local_rank: int, host: str, rank: int) -> list[Target]:
    """The rank's own device first. With none, a target that says why."""
    try:
        devices = targets_module.available()
        choices = candidates(request, devices)
        own = targets_module.working(request, [choices[local_rank % len(choices)]])
    except ClbenchError as error:
        return [no_device(host, rank, str(error))]
    targets = targets_module.targets_of(own, devices, request.host_backends)
    return [
        replace(target, label=f"{target.label} (rank {rank})", host=host, rank=rank)
        for target in targets
    ]


def no_device(host: str, rank: int, problem: str) -> Target:
    return Target(f"no device (rank {rank})", None, host=host, rank=rank, problem=problem)


def check_any_device(targets: Sequence[Target]) -> None:
    if not any(target.info for target in targets):
        raise InputError(f"no rank has a device: {targets[0].problem}")
