"""How cases are measured. Plain data, so it crosses processes."""

from dataclasses import dataclass, field
from typing import Any

TOLERANCES = {"single": 1e-5, "double": 1e-13, "half": 5e-3}


@dataclass(frozen=True)
class Settings:
    """The same for every case of a sweep. Times are in seconds."""

    seed: int = 0
    working_set: int | None = None  # bytes of input in an automatic batch; None suits the device
    tolerance: float | None = None  # relative L2; None is `TOLERANCES`
    time_budget: float = 0.15  # for one case's samples, once it has the fewest allowed
    plan_time_limit: float = 60.0  # for libraries that search for a plan
    tuned: bool = True  # whether the built-in FFT may use tuned plans
    plugins: dict[str, str] = field(default_factory=dict)  # backend name -> its file
    sustain: float = 0.0  # for which each case is kept running; 0 times a burst
    cold_cache: bool = False
    extra: dict[str, Any] = field(default_factory=dict)  # what else a benchmark needs, by its name

    def tolerance_for(self, precision: str) -> float:
        if self.tolerance is not None:
            return self.tolerance
        return TOLERANCES.get(precision, TOLERANCES["single"])
