"""What a command asks of a sweep: its cases, and the options that say where and how often."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from clbench.base.errors import InputError
from clbench.measure.settings import Settings
from clbench.opencl.devices.info import DeviceInfo
from clbench.results.case import Case
from clbench.results.workload import WorkloadSpec

MAX_CASES = 1_000_000

Choices = Sequence[dict[str, Any]]  # each sets some fields of a case


@dataclass(frozen=True)
class SweepRequest:
    cases: Callable[[DeviceInfo], Iterable[Case]]  # for a chosen device; may be a generator
    settings: Settings
    # Named backends that need no OpenCL. Their cases go to the CPU, whichever device was chosen.
    host_backends: frozenset[str] = frozenset()
    also_on_cuda: frozenset[str] = frozenset()  # those of them that stay on a chosen NVIDIA card
    device_backends: frozenset[str] = frozenset()  # the other named backends
    builds_kernels: bool = True  # whether its cases need a device's OpenCL compiler
    workers: int = 1  # that share a CPU. More than one is only for cases that time nothing
    # By backend: the versions of its libraries, and the user's file or package that it runs.
    versions: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    code: Mapping[str, Path] = field(default_factory=dict)
    workload: WorkloadSpec | None = None  # that the cases stand for


class SweepOptions:
    """Those of a command's options that a sweep reads. The result file records the rest, too."""

    command: ClassVar[str]
    given: tuple[str, ...]
    device: tuple[str, ...]
    output: Path | None
    resume: bool
    overwrite: bool
    label: str
    commit: str
    rounds: int
    timeout: float
    no_peaks: bool
    verbose: bool
    mpi_split: bool


def each(name: str, values: Iterable[object]) -> Choices:
    return [{name: value} for value in values]


def each_param(name: str, values: Iterable[object]) -> Choices:
    """None stands for the default, which a case leaves out."""
    return [{"params": () if value is None else ((name, str(value)),)} for value in values]


def multiplied(*lists: Choices) -> Iterator[dict[str, Any]]:
    """Every way to take one choice from each list. The last list changes fastest."""
    check_case_count(math.prod(map(len, lists)), "these options")
    for chosen in itertools.product(*lists):
        params = tuple(pair for one in chosen for pair in one.get("params", ()))
        yield {name: value for one in chosen for name, value in one.items()} | {"params": params}


def cases_of(*lists: Choices, **common: Any) -> Iterator[Case]:
    return (Case(**common, **fields) for fields in multiplied(*lists))


def check_case_count(count: int, source: str) -> None:
    if count > MAX_CASES:
        raise InputError(
            f"{source} would make {count:,} cases or more, and a sweep may have {MAX_CASES:,}: "
            "use a larger step or fewer options, or split the sweep"
        )
