"""The time from host to host, for the cases whose files have measured what it takes."""

import math
from collections.abc import Mapping, Sequence
from statistics import median

import numpy as np

from clbench.fft.model.problem import Problem
from clbench.results.frame.columns import RunInfo, device_info
from clbench.results.frame.row import Row, axes_of, grouped, known, lengths, param

PROBES = ("transfer", "peak")  # these describe a device, and solve no problem
NO_COPY = "no copy, as it works in the host's memory"
_FURTHEST = 4  # a copy's rate stands for arrays this many times larger or smaller


def with_totals(cases: Sequence[Row], infos: Mapping[str, RunInfo]) -> list[tuple[Row, str]]:
    """Each case with its `total_s` if that can be known, and what the figure rests on.

    The single pageable copy behind `upload_s` is never used: it can be ten times too slow.
    """
    devices = grouped((row for row in cases if row.measured), lambda row: (row.device, row.host))
    rates = {device: _seconds_per_byte(own) for device, own in devices.items()}

    def completed(row: Row) -> tuple[Row, str]:
        if not row.measured or row.benchmark in PROBES:
            return row, ""
        if needs_no_copy(row, infos):
            return plus(row, 0), NO_COPY
        if known(row.total_s):
            return row, f"{row.memory} trips, timed end to end".strip()
        if row.imported and known(row.upload_s + row.download_s):
            return plus(row, row.upload_s + row.download_s), "the copies that its own tool timed"
        for memory, known_rates in rates[row.device, row.host].items():
            if min(known_rates) / _FURTHEST <= row.bytes <= max(known_rates) * _FURTHEST:
                sizes, costs = zip(*sorted(known_rates.items()), strict=True)
                cost = float(np.interp(math.log(row.bytes), np.log(sizes), costs))
                return plus(row, cost * row.bytes), f"the rate of its timed {memory} copies"
        return row, ""

    return list(map(completed, cases))


def copy_times(row: Row) -> tuple[float, float]:
    """Of the upload and the download: from the total if there is one, in proportion to bytes."""
    if not known(row.total_s) or (row.imported and row.total_s > row.time_s):
        return row.upload_s, row.download_s
    both, share = (
        max(row.total_s - row.time_s, 0),
        min(1, input_bytes(row) / (row.bytes or math.nan)),
    )
    return both * share, both * (1 - share)


def input_bytes(row: Row) -> float:
    """Of a transform or a pipeline. From the case, as a row that failed early has no count."""
    problem = Problem(lengths(row.shape), axes_of(row.shape, row.params), row.transform or "c2c")
    stored, dtype = problem.array("src")
    kind = param(row.params, "input") or row.precision
    width = {"int8": 0.25, "int16": 0.5, "half": 0.5, "double": 2.0}.get(kind, 1.0)
    return (row.batch or 1) * math.prod(stored) * dtype.itemsize * width


def needs_no_copy(row: Row, infos: Mapping[str, RunInfo]) -> bool:
    unified = row.device_kind == "cpu" or device_info(row, infos).get("unified_memory")
    host_library = row.timer == "host" and not known(row.upload_s) and not row.imported
    return host_library or bool(unified)


def plus(row: Row, copies: float) -> Row:
    """The case with a total of its time and `copies` seconds."""
    return row._replace(
        total_s=row.time_s + copies,
        total_lo_s=row.time_lo_s + copies,
        total_hi_s=row.time_hi_s + copies,
        round_totals="" if copies else row.round_times,
    )


def _seconds_per_byte(cases: Sequence[Row]) -> dict[str, dict[float, float]]:
    """Of one device, by kind of memory and then by the bytes of both directions together."""
    found = {}
    for memory in ("pinned", "pageable"):
        copies = (r for r in cases if r.benchmark == "transfer" and r.params == f"memory={memory}")
        costs = [
            (2 * size, (median(up) + median(down)) / (2 * size))
            for size, own in grouped((r for r in copies if r.bytes > 0), lambda r: r.bytes).items()
            if (up := [r.time_s for r in own if r.operation == "upload"])
            and (down := [r.time_s for r in own if r.operation == "download"])
        ]
        trips = (r for r in cases if r.memory == memory and r.bytes > 0 and r.total_s > r.time_s)
        costs += [(row.bytes, (row.total_s - row.time_s) / row.bytes) for row in trips]
        if by_size := grouped(costs, lambda pair: pair[0]):
            found[memory] = {size: median(c for _, c in own) for size, own in by_size.items()}
    return found
