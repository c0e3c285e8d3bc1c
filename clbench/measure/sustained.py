"""`--sustain`: a case under steady load, once the device's clock has settled."""

import math
import statistics
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from clbench.measure.monitors.monitor import Monitor, Poll, polling, power_w
from clbench.measure.stopping import MAX_SAMPLES, MIN_SAMPLES
from clbench.results.statistics import SAME_WITHIN

_SETTLING_SHARE = 1 / 3


@dataclass(frozen=True)
class Sustained:
    times: Sequence[float]  # of one execution, in each settled sample
    polls: Sequence[Poll]

    @property
    def samples(self) -> tuple[float, ...]:
        """As many as a record holds, evenly spread."""
        return tuple(self.times[:: math.ceil(len(self.times) / MAX_SAMPLES)])

    @property
    def readings(self) -> dict[str, float]:
        found = {"time_p99_s": sorted(self.times)[math.ceil(0.99 * len(self.times)) - 1]}
        if watts := power_w(self.polls):
            # Not joules over executions, which would charge them for restoring their input.
            found |= {"power_w": watts, "energy_j": watts * statistics.fmean(self.times)}
        return found

    @property
    def notes(self) -> list[str]:
        half = len(self.times) // 2
        drift = statistics.median(self.times[half:]) / statistics.median(self.times[:half]) - 1
        return [f"not settled: the time moved by {drift:+.0%}"] * (abs(drift) > SAME_WITHIN)


def sustain(samples: Iterator[float], seconds: float, monitor: Monitor | None) -> Sustained:
    """Draw samples for so long, and keep those after the first third."""
    _draw(samples, _SETTLING_SHARE * seconds, 1)
    with polling(monitor) as polls:
        times = _draw(samples, (1 - _SETTLING_SHARE) * seconds, MIN_SAMPLES)
    return Sustained(times, polls)


def _draw(samples: Iterator[float], seconds: float, least: int) -> list[float]:
    end = time.perf_counter() + seconds
    drawn: list[float] = []
    while len(drawn) < least or time.perf_counter() < end:
        drawn.append(next(samples))
    return drawn
