"""What to measure (`Job`), and where and how often (`SweepOptions`)."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from clbench.measure.settings import Settings
    from clbench.opencl.devices.info import DeviceInfo
    from clbench.results.case import Case

DEFAULT_TIMEOUT_S = 300.0


@dataclass(frozen=True)
class Job:
    """The cases of one command."""

    cases: Callable[[DeviceInfo], Iterable[Case]]  # for a chosen device; may be a generator
    settings: Settings
    # Named backends that need no OpenCL. Their cases go to the CPU, whichever device was chosen.
    host_backends: frozenset[str] = frozenset()
    device_backends: frozenset[str] = frozenset()  # the other named backends
    builds_kernels: bool = True  # whether its cases need a device's OpenCL compiler
    peaks: bool = True  # whether to measure and store each device's peaks
    # By backend: the versions of its libraries, and the user's file or package that it runs.
    versions: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    code: Mapping[str, Path] = field(default_factory=dict)


@dataclass(frozen=True)
class SweepOptions:
    """What every measuring command takes."""

    name: str  # of the command; it starts the name of a file that is not named
    device: str | None = None
    output: Path | None = None
    resume: bool = False
    overwrite: bool = False
    label: str = ""
    rounds: int = 1
    timeout: float = DEFAULT_TIMEOUT_S
    verbose: bool = False
    mpi_split: bool = False
    recorded: dict[str, Any] = field(default_factory=dict)  # for the file's first line
