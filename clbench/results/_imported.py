"""What the readers of other tools' files share: our units, and the mark of an import."""

import math
from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from clbench.results._case import Case
from clbench.results._merge import merge
from clbench.results._record import Record, Run

FFT = Case(benchmark="fft", operation="fft", backend="", shape=(), layout="interleaved")


def imported_frame(
    tool: str, name: str, device: dict[str, str], versions: dict[str, str], found: Iterable[Record]
) -> pd.DataFrame:
    note = f"imported: from {tool}, host-timed and not verified by clbench"
    label = device["name"]

    def marked(record: Record) -> Record:
        flops, moved = _counts(record.case)
        notes = (note, *record.notes)
        return replace(record, device=label, timer="host", notes=notes, flops=flops, bytes=moved)

    return merge(Run("", 0, {label: device}, versions, {}, method=0), map(marked, found), name)


def _counts(case: Case) -> tuple[float | None, float]:
    """FLOPs and bytes, as clbench counts them for its own runs."""
    points = math.prod(case.shape)
    scalar = (8 if case.precision == "double" else 4) * (case.batch or 1)
    flops = 5 * points * math.log2(points) * (case.batch or 1)
    if case.transform == "c2c":
        return flops, 4 * points * scalar
    if case.transform in ("r2c", "c2r"):
        halved = points // case.shape[-1] * (case.shape[-1] // 2 + 1)
        return flops / 2, (points + 2 * halved) * scalar
    return None, 2 * points * scalar  # a cosine or sine transform
