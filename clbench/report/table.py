"""The one model of a table, which every format prints. Its cells are plain text."""

from collections.abc import Sequence
from typing import NamedTuple

# For readers, the columns of the frame whose names will not do.
TITLES = {
    "ndim": "axes",
    "time_s": "time",
    "time_lo_s": "95% low",
    "time_hi_s": "95% high",
    "time_p99_s": "p99",
    **{f"{name}_s": name for name in ("total", "alloc", "plan", "upload", "download")},
    "gflops": "GFLOP/s",
    "gbps": "GB/s",
    "copy_pct": "% of copy",
    "samples_per_s": "samples/s",
    "energy_j": "energy",
    "power_w": "power (W)",
    "clock_mhz": "clock (MHz)",
    "max_error": "worst element",
}


class Column(NamedTuple):
    title: str
    figures: bool = False  # aligned to the right
    group: str = ""  # a title that neighbouring columns share


class Table(NamedTuple):
    columns: Sequence[Column]
    rows: Sequence[Sequence[str]]
    caption: str = ""


def titled(titles: Sequence[str], text: int = 1) -> list[Column]:
    """The first `text` columns hold text, and the rest hold figures."""
    return [Column(title, at >= text) for at, title in enumerate(titles)]
