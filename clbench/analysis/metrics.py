"""What `--metric` can compare. Less is better in each."""

from collections.abc import Callable
from typing import NamedTuple

from clbench.base.units import format_joules, format_seconds
from clbench.results.frame.columns import Row, per_item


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
    ),
}


def has(row: Row | None, metric: str) -> bool:
    return row is not None and row.status == "ok" and getattr(row, METRICS[metric].column) > 0


def amount(row: Row, metric: str) -> float:
    """Per transform, so that automatic batches of different sizes compare."""
    return per_item(row, getattr(row, METRICS[metric].column))
