"""What a run and each of its measurements leave behind. Times are in seconds."""

from dataclasses import dataclass, field
from typing import Any, Literal

from clbench.results.case import Case

# Raised when a change to how cases are measured makes new figures unlike old ones.
METHOD_VERSION = 1

Status = Literal["ok", "wrong", "unsupported", "error", "timeout", "crashed"]
FAILURES: frozenset[str] = frozenset({"wrong", "error", "timeout", "crashed"})


@dataclass(frozen=True)
class KernelTime:
    """One kernel of an execution, timed by its own event."""

    name: str
    time_s: float
    flops: float
    bytes: float


@dataclass(frozen=True)
class Record:
    """One measurement of one case on one device in one round."""

    case: Case
    status: Status
    device: str = ""  # a key of `Run.devices`
    round: int = 0
    batch: int | None = None  # the batch that ran; None if the case never got that far
    message: str = ""  # why the status is not `ok`
    notes: tuple[str, ...] = ()  # each `tag` or `tag: detail`, such as `fits in cache`
    error: float | None = None  # relative L2, of the worst transform
    max_error: float | None = None  # of the worst element, over the result's RMS
    timer: str = ""  # `opencl`, `cuda` or `host`
    samples: tuple[float, ...] = ()  # of one execution of the whole batch; only if `ok`
    repeats: int = 0  # executions in a sample
    total_samples: tuple[float, ...] = ()  # upload, execution and download, on the host clock
    flops: float | None = None  # nominal, of one execution
    bytes: float | None = None  # input plus output, of one execution
    phases: dict[str, float] = field(default_factory=dict)  # alloc, plan, upload, download
    kernels: tuple[KernelTime, ...] = ()
    details: dict[str, Any] = field(default_factory=dict)  # JSON values: algorithm, tuned, ...
    conditions: dict[str, str] = field(default_factory=dict)  # what all its rounds must share
    readings: dict[str, float] = field(default_factory=dict)  # by column, from `--sustain`
    host: str = ""  # these two only under MPI
    rank: int | None = None


@dataclass(frozen=True)
class Peaks:
    """A device's measured limits, stored once a run."""

    device: str
    copy_gbps: float | None = None
    single_gflops: float | None = None
    double_gflops: float | None = None


@dataclass(frozen=True)
class Run:
    """The first line of a result file. It holds no paths and no user names."""

    date: str  # ISO 8601, UTC
    seed: int
    devices: dict[str, dict[str, Any]]  # label -> the fields of `DeviceInfo`
    versions: dict[str, str]  # clbench, Python and each library
    options: dict[str, Any]
    label: str = ""
    method: int = METHOD_VERSION
    commit: str = ""  # of the code that was measured
    workload: dict[str, Any] | None = None  # the fields of `WorkloadSpec`


class Measured:
    """One case that was measured without a file. It serves wherever a file does."""

    entries: tuple[Run, Record]
