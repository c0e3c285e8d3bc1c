"""A workload, as the first line of a result file keeps it: all that its verdict needs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from clbench.results.case import Case


@dataclass(frozen=True)
class TracedCalls:
    """How a traced program made a job's calls."""

    function: str  # like `scipy.fft.rfft`
    seconds: float  # of all of them
    lines: tuple[str, ...] = ()  # like `audio.py:12 (welch)`, the costliest first
    given: str = ""  # the shape of the input, if the call padded or cropped it
    workers: int = 0  # the threads that the program chose, which no switch changes
    on_device: bool = False
    switchable: bool = True
    variants: int = 1  # of its arguments, such as `norm`. Each may take a plan of its own

    @property
    def library(self) -> str:
        return self.function.partition(".")[0]


@dataclass(frozen=True)
class TracedProgram:
    seconds: float  # from its start to its end
    name: str = ""
    status: int = 0
    threaded_s: float = 0.0  # of the calls that other threads than the main one made
    # The calls that no job stands for. Only those that a switch would reach are counted.
    left_out_s: float = 0.0
    left_out_shapes: int = 0
    left_out_calls: int = 0
    unseen: tuple[str, ...] = ()  # where it may have made transforms that were not recorded


@dataclass(frozen=True)
class JobSpec:
    name: str
    case: Case  # with no backend
    calls: float = 1  # in each period
    rate: float = 0  # samples a second. If it is given, `calls` does not count
    traced: TracedCalls | None = None


@dataclass(frozen=True)
class WorkloadSpec:
    jobs: tuple[JobSpec, ...]
    period_s: float | None = None
    program: TracedProgram | None = None

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        """The reverse of `asdict`, after a trip through JSON."""

        def job(name: str, case: Any, traced: Any, **amounts: float) -> JobSpec:
            traced = traced and TracedCalls(**_frozen(traced))
            return JobSpec(name, Case(**_frozen(case)), traced=traced, **amounts)

        program = data["program"] and TracedProgram(**_frozen(data["program"]))
        return cls(tuple(job(**one) for one in data["jobs"]), data["period_s"], program)


def _frozen(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _frozen(one) for name, one in value.items()}
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value
