"""What `--metric` can compare. Less is better in each."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from clbench.base.errors import InputError
from clbench.base.units import format_joules, format_seconds
from clbench.results.frame.row import Row


class Metric(NamedTuple):
    column: str  # of one execution of the whole batch
    rounds: str  # the column with each round's value
    one: str  # completes "no case has"
    lacking: str = ""  # completes "these results hold no"
    write: Callable[[float], str] = format_seconds
    plural: str = "times"
    gain: str = "speed-up"  # the ratio of two
    better: str = "is faster"  # completes "above 1"
    worse: str = "longer"  # completes "takes 10%"
    less: str = "less time"  # and so does this


METRICS = {
    "time": Metric("time_s", "round_times", "a time"),
    "total": Metric(
        "total_s", "round_totals", "a total", "total time: measure with --end-to-end pinned"
    ),
    "energy": Metric(
        "energy_j",
        "round_energies",
        "an energy",
        "energy: measure with --sustain 3, on an NVIDIA card and with the extra `nvml`",
        write=format_joules,
        plural="energies",
        gain="energy saving",
        better="uses less, and counts as faster",
        worse="more energy",
        less="less energy",
    ),
}


def has(row: Row | None, metric: str) -> bool:
    return row is not None and row.status == "ok" and getattr(row, METRICS[metric].column) > 0


def amount(row: Row, metric: str) -> float:
    """Per transform, so that automatic batches of different sizes compare."""
    return row.per_item(getattr(row, METRICS[metric].column))


def interval(row: Row, metric: str) -> tuple[float, float]:
    """The 95% interval of `amount`. An energy has none."""
    lo, hi = (getattr(row, f"{metric}_{end}_s", math.nan) for end in ("lo", "hi"))
    return row.per_item(lo), row.per_item(hi)


def check_metric(cases: Sequence[Row], metric: str) -> None:
    if metric not in METRICS:
        raise InputError(f"unknown metric {metric!r}: choose from {', '.join(METRICS)}")
    if (lacking := METRICS[metric].lacking) and not any(has(row, metric) for row in cases):
        raise InputError(f"these results hold no {lacking}")
