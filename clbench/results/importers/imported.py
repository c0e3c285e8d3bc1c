"""What the readers of other tools' files share: our units, and the mark of an import."""

import math
from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from clbench.fft.model.problem import Problem
from clbench.results.case import Case
from clbench.results.frame.merge import merge
from clbench.results.record import Record, Run

FFT = Case(benchmark="fft", operation="fft", backend="", shape=(), layout="interleaved")
_TIMED = {"host": "host-timed", "cuda": "timed by CUDA events", "hip": "timed by HIP events"}


def imported_frame(
    tool: str, name: str, device: dict[str, str], versions: dict[str, str], found: Iterable[Record]
) -> pd.DataFrame:
    label = device["name"]

    def marked(record: Record) -> Record:
        flops, moved = _counts(record.case)
        note = f"imported: from {tool}, {_TIMED[record.timer]} and not verified by clbench"
        return replace(record, device=label, notes=(note, *record.notes), flops=flops, bytes=moved)

    records = list(map(marked, found))
    if all(record.case.backend in ("fftw", "scipy") for record in records):
        device = device | {"kind": "cpu"}
    return merge(Run("", 0, {label: device}, versions, {}, method=0), records, name)


def _counts(case: Case) -> tuple[float, float]:
    """FLOPs and bytes, as clbench counts them for its own runs."""
    shape = (case.batch or 1, *case.shape)
    precision = "double" if case.precision == "double" else "single"
    problem = Problem(shape, tuple(range(1, len(shape))), case.transform, precision=precision)
    arrays = map(problem.array, ("src", "dst"))
    moved = sum(math.prod(lengths) * dtype.itemsize for lengths, dtype in arrays)
    return problem.flops, moved // 2 if case.precision == "half" else moved
