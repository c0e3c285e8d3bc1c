"""The devices of a run, each with the label that its rows carry."""

import logging
import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from clbench.backends.threads import thread_limits
from clbench.base.errors import DeviceError
from clbench.measure.host import cpu_state, is_host, with_host
from clbench.measure.monitors import monitor_of
from clbench.opencl.devices.discover import discover, no_device_message
from clbench.opencl.devices.health import problem_of
from clbench.opencl.devices.info import DeviceInfo
from clbench.opencl.devices.select import select

# What sets a driver's threads or its compiler's options.
_VARIABLES = re.compile(
    r"(POCL|CL_CONFIG|LP)_(?!.*(CACHE|DEBUG|DIR))\w+|PYOPENCL_BUILD_OPTIONS|CLBENCH_PORTABLE"
    r"|(OPENBLAS|NUMBA)_NUM_THREADS"
)


@dataclass(frozen=True)
class DeviceRequest:
    """What a run asks of each machine's devices."""

    selector: str | None
    host_backends: bool = False  # whether any were named
    builds_kernels: bool = True
    own_cores: bool = False  # whether the ranks of a node work at once, and so divide its cores


@dataclass(frozen=True)
class RunDevice:
    label: str
    info: DeviceInfo | None  # None for an MPI rank that has no device
    chosen: bool = True  # False for a CPU that is here only for named host backends
    host: str = ""
    rank: int | None = None
    fault: str = ""  # why there is no device
    state: dict[str, object] = field(default_factory=dict, compare=False)  # of its machine
    sharing: tuple[int, int] = (1, 1)  # the ranks that use it at once, and that use its node

    @property
    def hardware(self) -> str:
        """Equal for two devices of one machine that would spoil each other's timing."""
        return self.info.hardware if self.info else self.label

    def description(self) -> dict[str, Any]:
        """For the first line of the result file."""
        fields = (
            self.info.shareable() | {"state": self.state} if self.info else {"name": "no device"}
        )
        return fields if self.rank is None else {**fields, "host": self.host, "rank": self.rank}


def available() -> list[DeviceInfo]:
    """The OpenCL devices, and the host entry where none of them is a CPU."""
    return with_host(discover())


def choose(request: DeviceRequest, infos: Sequence[DeviceInfo]) -> list[DeviceInfo]:
    """What `--device` names. The host entry is a default only if host backends were named."""
    unasked = request.selector is None and not os.environ.get("CLBENCH_DEVICE")
    if unasked and all(map(is_host, infos)):
        if request.host_backends:
            return list(infos)
        raise DeviceError(f"{no_device_message()}. With --device cpu, host libraries still run")
    return select(request.selector, infos, working=request.builds_kernels)


def local_devices(
    request: DeviceRequest,
    pick: Callable[[DeviceRequest, list[DeviceInfo]], list[DeviceInfo]] = choose,
) -> list[RunDevice]:
    """What `pick` chooses among this machine's, and a CPU for any host backends that were named."""
    infos = available()
    chosen = _working(request, pick(request, infos))
    needs_cpu = request.host_backends and all(info.kind != "cpu" for info in chosen)
    extra = [info for info in infos if info.kind == "cpu" and needs_cpu][:1]
    # Counted over the machine, so that a device has one label whatever else was chosen.
    names = Counter(info.name for info in infos)
    return [
        RunDevice(
            f"{info.name} #{info.index}" if names[info.name] > 1 else info.name,
            info,
            chosen=info in chosen,
            state=_state(info),
        )
        for info in chosen + extra
    ]


def _working(request: DeviceRequest, chosen: Sequence[DeviceInfo]) -> list[DeviceInfo]:
    """The chosen devices, if they can run its kernels. Only `all` goes on without some."""
    tried = [info for info in chosen if request.builds_kernels and not is_host(info)]
    problems = {info: problem for info in tried if (problem := problem_of(info))}
    selector = request.selector or os.environ.get("CLBENCH_DEVICE", "")
    if problems and (selector.strip().casefold() != "all" or len(problems) == len(tried)):
        raise DeviceError("\n".join(problems.values()))
    for problem in problems.values():
        logging.getLogger("clbench").warning("warning: a device is left out, as %s", problem)
    return [info for info in chosen if info not in problems]


def _state(info: DeviceInfo) -> dict[str, object]:
    """The CPU's counts for every device, as it launches their work."""
    monitor = monitor_of(info)
    found = cpu_state() | (monitor.state() if monitor else {})
    variables = (name for name in sorted(os.environ) if _VARIABLES.fullmatch(name))
    settings = thread_limits() | {name: os.environ[name] for name in variables}
    # A path may hold the user's name, which a result file does not.
    found["environment"] = re.sub(r"\S*[/\\]\S*", "PATH", " ".join(map("=".join, settings.items())))
    return {name: value for name, value in found.items() if value is not None}
