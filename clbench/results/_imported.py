"""What the readers of other tools' files share: our units, and the mark of an import."""

import math
from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from clbench.fft._problem import TRANSFORMS, Problem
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
    shape = (case.batch or 1, *case.shape)
    precision = "double" if case.precision == "double" else "single"
    problem = Problem(shape, tuple(range(1, len(shape))), case.transform, precision=precision)
    if case.transform not in TRANSFORMS:  # a cosine or sine transform
        return None, 2 * math.prod(shape) * problem.real_dtype.itemsize
    arrays = map(problem.array, ("src", "dst"))
    return problem.flops, sum(math.prod(lengths) * dtype.itemsize for lengths, dtype in arrays)
