"""Which device and which cores a rank takes."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import NamedTuple

from clbench.base.errors import ClbenchError
from clbench.distributed import boxes
from clbench.measure.host import affinity
from clbench.opencl.devices.info import DeviceInfo
from clbench.sweep.devices import DeviceRequest, RunDevice, choose, local_devices

# PoCL starts a thread for each core of the machine, whichever it may use. Version 4 renamed this.
_POCL_THREADS = ("POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT")


class Node(NamedTuple):
    """Where the launcher put a rank."""

    host: str
    cores: tuple[int, ...]


def own_cores(rank: int, nodes: Sequence[Node]) -> Sequence[int]:
    """Ranks that were given the same cores divide them. If there are too few, each gets one."""
    cores, rivals = nodes[rank].cores, nodes.count(nodes[rank])
    at = nodes[:rank].count(nodes[rank])
    return [cores[i] for i in boxes.part(range(len(cores)), rivals, at) or [at % len(cores)]]


@contextmanager
def confined(cores: Sequence[int]) -> Iterator[None]:
    """For this thread, and the threads and processes that it starts."""
    with ExitStack() as undo:
        if hasattr(os, "sched_setaffinity"):
            undo.callback(os.sched_setaffinity, 0, affinity())
            os.sched_setaffinity(0, cores)
        for name in () if os.environ.keys() & set(_POCL_THREADS) else _POCL_THREADS:
            os.environ[name] = str(len(cores))
            undo.callback(os.environ.pop, name)
        yield


def candidates(request: DeviceRequest, devices: Sequence[DeviceInfo]) -> list[DeviceInfo]:
    """The devices that the ranks of a node take in turn.

    Alone, `gpu` or a name means the first such device. Here it means all that share its driver.
    """
    selector = request.selector or os.environ.get("CLBENCH_DEVICE") or None
    found: list[DeviceInfo] = []
    for part in selector.split(",") if selector else [None]:
        named = choose(replace(request, selector=part), devices)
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


def devices_of_rank(
    request: DeviceRequest, local_rank: int, host: str, rank: int
) -> list[RunDevice]:
    """The rank's own device first. With none, a device that says why."""

    def in_turn(request: DeviceRequest, infos: list[DeviceInfo]) -> list[DeviceInfo]:
        choices = candidates(request, infos)
        return [choices[local_rank % len(choices)]]

    try:
        found = local_devices(request, in_turn)
    except ClbenchError as error:
        return [no_device(host, rank, str(error))]
    return [replace(one, label=f"{one.label} (rank {rank})", host=host, rank=rank) for one in found]


def no_device(host: str, rank: int, fault: str) -> RunDevice:
    return RunDevice(f"no device (rank {rank})", None, host=host, rank=rank, fault=fault)
