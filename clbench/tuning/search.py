"""Which knobs to try, and whether a gain is real. Nothing here touches a device."""

import math
import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from clbench.fft.model.target import Knobs

LEAST_GAIN = 1.02  # less is not worth a plan of its own
_CONFIRMATIONS = 6
_CONFIDENCE = 0.995  # one-sided; high, as the winner was picked for looking good


@dataclass(frozen=True)
class Outcome:
    default_s: float
    best_s: float  # the default's, unless there is a winner
    winner: Knobs | None
    tried: int
    rejected: int  # of those, the ones that were wrong or did not run
    out_of_time: bool  # if not, a larger budget would have tried no more


def neighbours(knobs: Knobs, family: str) -> Iterator[Knobs]:
    """Single changes, roughly from the most to the least likely to matter."""

    def scaled(*names: str, by: Sequence[float] = (0.5, 2)) -> list[dict[str, Any]]:
        return [{name: int(getattr(knobs, name) * factor) for name in names} for factor in by]

    def flipped(name: str) -> list[dict[str, Any]]:
        return [{name: not getattr(knobs, name)}]

    skews = [{"skew": knobs.skew + step} for step in (2, -2)]
    splits = [*scaled("longest_column", by=(0.25, 4)), *scaled("longest", by=(1 / 16, 0.25, 4))]
    splits += scaled("largest_image", by=(0, 0.25))
    if family == "gpu":
        changes = [
            *scaled("points", "radix", by=(0.5, 1.25)),
            *scaled("run"),
            *scaled("group", "fused_group"),
            *scaled("radix", by=(0.5,)),
            *splits,
            *flipped("split_exchange"),
            *scaled("fused_block", by=(0, 2)),
            *skews,
            *scaled("spare_registers", by=(3,)),
            *scaled("lead", by=(0.6, 1.5)),
            *scaled("staged_below"),
            *scaled("strip"),
        ]
    else:
        changes = [
            *scaled("radix", by=(0.5, 1.6)),
            *scaled("run"),
            *splits,
            *skews,
            *scaled("fused_block", by=(0, 4)),
            *flipped("prefetch"),
            *flipped("streaming"),
        ]
    for change in changes:
        candidate = replace(knobs, **change)
        if 2 <= candidate.radix <= 32 and candidate.longest >= 2 and candidate.longest_column >= 2:
            yield candidate


def is_real_gain(default: Sequence[float], candidate: Sequence[float]) -> bool:
    """Whether times, taken in turns, show the candidate to be faster by more than noise."""
    from scipy.special import stdtrit

    gains = [math.log(a / b) for a, b in zip(default, candidate, strict=True)]
    mean, spread = statistics.fmean(gains), statistics.stdev(gains) / math.sqrt(len(gains))
    return mean > max(math.log(LEAST_GAIN), float(stdtrit(len(gains) - 1, _CONFIDENCE)) * spread)


def search(
    start: Knobs,
    default_s: float,
    family: str,
    is_new: Callable[[Knobs], bool],
    seconds: Callable[[Knobs], float | None],
    has_time: Callable[[int], bool],
) -> Outcome:
    """Walk downhill from `start`, then race the best against it.

    `is_new` is false for knobs that give kernels seen before, or none. `seconds` gives None for a
    plan that is not right. `has_time(n)` says if a new plan and n more measurements still fit.
    """
    best, best_s, tried, rejected = start, default_s, 0, 0
    improved, out_of_time = True, False
    while improved:
        improved = False
        for candidate in neighbours(best, family):
            if not is_new(candidate):
                continue
            if out_of_time := not has_time(2 * _CONFIRMATIONS):
                break
            time_s = seconds(candidate)
            tried, rejected = tried + 1, rejected + (time_s is None)
            if time_s is not None and time_s * LEAST_GAIN < best_s:
                best, best_s, improved = candidate, time_s, True
                break
    unchanged = Outcome(default_s, default_s, None, tried, rejected, out_of_time)
    if best == start:
        return unchanged
    times: dict[Knobs, list[float]] = {start: [], best: []}
    for turn in range(_CONFIRMATIONS):
        for knobs in (start, best) if turn % 2 else (best, start):
            if (time_s := seconds(knobs)) is None:
                return unchanged
            times[knobs].append(time_s)
    if not is_real_gain(times[start], times[best]):
        return unchanged
    default_s, best_s = statistics.median(times[start]), statistics.median(times[best])
    return Outcome(default_s, best_s, best, tried, rejected, out_of_time)
