"""Records to rows: the rounds of each case on each device become one row."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import pandas as pd

from clbench.results import _frame
from clbench.results._case import Case
from clbench.results._record import FAILURES, KernelTime, Peaks, Record, Run
from clbench.results._statistics import Estimate, from_rounds, from_samples, median

# A figure further above the measured peak than this was served by a cache, or mistimed.
PEAK_MARGIN = 1.05
_PHASES = ("alloc", "plan", "upload", "download")
_NOTHING = Estimate(math.nan, math.nan, math.nan)
_to_json = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False).encode


class _Round(NamedTuple):
    """A record with its samples reduced to estimates, since they are most of a file."""

    status: str
    message: str
    batch: int | None
    notes: tuple[str, ...]
    error: float | None
    timer: str
    time: Estimate | None
    total: Estimate | None
    flops: float | None
    bytes: float | None
    phases: dict[str, float]
    kernels: tuple[KernelTime, ...]
    details: str
    host: str
    rank: int | None


def merge(run: Run, entries: Iterable[Record | Peaks], name: str) -> pd.DataFrame:
    cases: dict[tuple[str, Case], dict[int, _Round]] = {}
    peaks: dict[str, dict[str, Any]] = {}
    for entry in entries:
        if isinstance(entry, Record):  # a round that was measured again replaces the first try
            cases.setdefault((entry.device, entry.case), {})[entry.round] = _reduce(entry)
        else:
            found = {key: value for key, value in asdict(entry).items() if value}
            peaks.setdefault(entry.device, {}).update(found)
    columns: dict[str, list[Any]] = {column: [] for column in _frame.COLUMNS}
    for (device, case), rounds in cases.items():
        row = _row(case, rounds, peaks.get(device, {}))
        info = run.devices.get(device, {})
        row.update(run=name, device=device)
        row.update(device_model=info.get("name", device), device_kind=info.get("kind", ""))
        for column, values in columns.items():
            values.append(row.get(column))
    frame = _frame.build(columns)
    _frame.set_run_infos(frame, {name: asdict(run)})
    return frame


def _reduce(record: Record) -> _Round:
    return _Round(
        record.status,
        record.message,
        record.batch or record.case.batch,
        record.notes,
        record.error,
        record.timer,
        _estimate(record.samples),
        _estimate(record.total_samples),
        record.flops,
        record.bytes,
        record.phases,
        record.kernels,
        _to_json(record.details) if record.details else "",
        record.host,
        record.rank,
    )


def _estimate(samples: Sequence[float]) -> Estimate | None:
    if samples and not (min(samples) > 0 and sum(samples) < math.inf):
        samples = [sample for sample in samples if 0 < sample < math.inf]
    return from_samples(samples) if samples else None


def _row(case: Case, rounds: dict[int, _Round], peaks: dict[str, Any]) -> dict[str, Any]:
    every = list(rounds.values())
    failed = [one for one in every if one.status in FAILURES]
    # One failed round fails the case: a library that is right four times in five is wrong.
    good = {} if failed else {n: one for n, one in sorted(rounds.items()) if one.status == "ok"}
    shown = next((one for one in failed if one.status == "wrong"), None)
    shown = shown or next(iter(failed or good.values() or every))
    message = shown.message
    if failed and len(failed) < len(every):
        message += f" (failed in {len(failed)} of {len(every)} rounds)"
    params = case.params_text
    ndim, points = _frame.extent(case.shape, params)
    row = {
        **vars(case),
        "shape": case.shape_text,
        "params": params,
        "batch": shown.batch,
        "auto_batch": case.batch is None,
        "ndim": ndim,
        "points": points,
        "status": shown.status,
        "message": message,
        "error": max((one.error for one in every if one.error is not None), default=None),
        "timer": "+".join(sorted({one.timer for one in good.values()})),
        "rounds": len(good or every),
        "flops": shown.flops,
        "bytes": shown.bytes,
        "copy_gbps": peaks.get("copy_gbps"),
        "peak_gflops": peaks.get(f"{case.precision}_gflops"),
        "host": shown.host,
        "rank": shown.rank,
        "details": shown.details,
        "kernels": _kernels(list(good.values())),
    }
    for phase in _PHASES:
        times = sorted(one.phases[phase] for one in every if one.phases.get(phase) is not None)
        row[f"{phase}_s"] = median(times) if times else None
    found = [note for one in every for note in one.notes] + _add_speed(row, good)
    row["notes"] = _joined(found)
    return row


def _add_speed(row: dict[str, Any], good: dict[int, _Round]) -> list[str]:
    """Fills in the times and rates, and returns the notes that they earn."""
    found = []
    batch = row["batch"] or 1
    scales = {number: batch / (one.batch or batch) for number, one in good.items()}
    if any(scale != 1 for scale in scales.values()):
        found.append("batch varied: rounds were scaled to the first one's batch")
    for metric, column in (("time", "round_times"), ("total", "round_totals")):
        estimates = {
            number: estimate if scales[number] == 1 else _scaled(estimate, scales[number])
            for number, one in good.items()
            if (estimate := getattr(one, metric))
        }
        merged = from_rounds(list(estimates.values())) if estimates else _NOTHING
        row[f"{metric}_s"], row[f"{metric}_lo_s"], row[f"{metric}_hi_s"] = merged
        pairs = ",".join(f'"{number}":{one.value!r}' for number, one in estimates.items())
        row[column] = f"{{{pairs}}}" if pairs else ""
        if metric == "time" and merged.noisy:
            found.append(_frame.NOISY)
    gflops = row["gflops"] = (row["flops"] or math.nan) / row["time_s"] / 1e9
    gbps = row["gbps"] = (row["bytes"] or math.nan) / row["time_s"] / 1e9
    of_copy = gbps / (row["copy_gbps"] or math.nan)
    row["copy_pct"] = 100 * of_copy
    if of_copy > PEAK_MARGIN or gflops / (row["peak_gflops"] or math.nan) > PEAK_MARGIN:
        found.append(_frame.ABOVE_PEAK)
    return found


def _scaled(estimate: Estimate, scale: float) -> Estimate:
    return Estimate(*(value * scale for value in estimate))


def _joined(found: Iterable[str]) -> str:
    """Each tag once, although its detail may differ from round to round."""
    by_tag: dict[str, str] = {}
    for note in found:
        by_tag.setdefault(note.partition(":")[0], note.replace(_frame.NOTE_SEPARATOR, ", "))
    return _frame.NOTE_SEPARATOR.join(by_tag.values())


def _kernels(good: Sequence[_Round]) -> str:
    """The first round's kernels, each with its median time over the rounds that ran the same."""
    lists = [one.kernels for one in good if one.kernels]
    if not lists:
        return ""
    names = [kernel.name for kernel in lists[0]]
    alike = [kernels for kernels in lists if [kernel.name for kernel in kernels] == names]
    return _to_json(
        [
            {**vars(same[0]), "time_s": median(sorted(kernel.time_s for kernel in same))}
            for same in zip(*alike, strict=True)
        ]
    )
