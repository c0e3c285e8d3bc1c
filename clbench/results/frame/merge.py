"""Records to rows: the rounds of each case on each device become one row."""

import gc
import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from math import nan
from statistics import median
from typing import Any, NamedTuple

import pandas as pd

from clbench.results.case import Case
from clbench.results.frame.columns import RunInfo, build, encodable, set_run_infos
from clbench.results.frame.row import (
    ABOVE_PEAK,
    BATCHED,
    NOISY,
    NOTE_SEPARATOR,
    Row,
    entry_samples,
    extent,
)
from clbench.results.record import FAILURES, KernelTime, Peaks, Record, Run
from clbench.results.statistics import Estimate, from_rounds, from_samples

# A figure further above the measured peak than this was served by a cache, or mistimed.
PEAK_MARGIN = 1.05
_NOTHING = Estimate(nan, nan, nan)
_OF_THE_BATCH = ("time_p99_s", "energy_j")  # the readings that grow with the batch
_dumps = json.JSONEncoder(separators=(",", ":"), default=vars, ensure_ascii=False).encode


class _Round(NamedTuple):
    """A record with estimates in place of its samples, which are most of a file."""

    record: Record
    time: Estimate | None
    total: Estimate | None


@contextmanager
def _no_collection() -> Iterator[None]:
    """Nothing here forms a cycle, and looking for one among a million objects costs seconds."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


class Merged(NamedTuple):
    """One run's rows. Making a frame of them costs more than reading a small file."""

    name: str
    info: RunInfo
    cases: list[Row]


def merge(run: Run, entries: Iterable[Record | Peaks], name: str) -> pd.DataFrame:
    name, info, cases = merged(run, entries, name)
    frame = build(cases)
    set_run_infos(frame, {name: info})
    return frame


@_no_collection()
def merged(run: Run, entries: Iterable[Record | Peaks], name: str) -> Merged:
    cases: dict[tuple[str, Case], dict[int, _Round]] = {}
    peaks: dict[str, dict[str, float]] = {}
    for entry in entries:
        if isinstance(entry, Record):  # a round that was measured again replaces the first try
            estimates = _estimate(entry.samples), _estimate(entry.total_samples)
            lean = _Round(_without_samples(entry), *estimates)
            cases.setdefault((entry.device, entry.case), {})[entry.round] = lean
        else:
            found = {key: value for key, value in asdict(entry).items() if value}
            peaks.setdefault(entry.device, {}).update(found)
    name = encodable(name)
    rows = []
    while cases:  # from the end, so that each row reuses the memory of its rounds
        (device, _), rounds = cases.popitem()
        rows.append(_row([rounds[n] for n in sorted(rounds)], run, name, peaks.get(device, {})))
    return Merged(name, asdict(run), rows[::-1])


def _without_samples(record: Record) -> Record:
    """As `dataclasses.replace`, which would take a sixth of the time of loading."""
    lean = object.__new__(Record)
    vars(lean).update(vars(record), samples=(), total_samples=())
    return lean


def _estimate(samples: Sequence[float]) -> Estimate | None:
    if samples and not (min(samples) > 0 and sum(samples) < math.inf):
        samples = [sample for sample in samples if 0 < sample < math.inf]
    return from_samples(samples) if samples else None


def _row(rounds: Sequence[_Round], run: Run, name: str, peaks: Mapping[str, float]) -> Row:
    records = [one.record for one in rounds]
    failed = [record for record in records if record.status in FAILURES]
    failed.sort(key=lambda record: record.status != "wrong")
    # One failed round fails the case: a library that is right four times in five is wrong.
    good = [] if failed else [one for one in rounds if one.record.status == "ok"]
    first = failed[0] if failed else (good or rounds)[0].record
    case, info = first.case, run.devices.get(first.device, {})
    batch = first.batch or case.batch
    scaled = [(one, (batch or 1) / (one.record.batch or case.batch or 1)) for one in good]
    times = {one.record.round: one.time.scaled(by) for one, by in scaled if one.time}
    totals = {one.record.round: one.total.scaled(by) for one, by in scaled if one.total}
    readings = {one.record.round: _scaled(one.record.readings, by) for one, by in scaled}
    energies = {number: one["energy_j"] for number, one in readings.items() if one.get("energy_j")}
    time = from_rounds(list(times.values())) if times else _NOTHING
    total = from_rounds(list(totals.values())) if totals else _NOTHING

    copy_gbps = peaks.get("copy_gbps", nan)
    peak_gflops = peaks.get(f"{case.precision}_gflops", nan)
    gflops = (first.flops or nan) / time.value / 1e9
    gbps = (first.bytes or nan) / time.value / 1e9
    notes = [note for record in records for note in record.notes]
    if any(by != 1 for _, by in scaled):
        notes.append("batch varied: rounds were scaled to the first one's batch")
    notes += [NOISY] * time.noisy
    if gbps > PEAK_MARGIN * copy_gbps or gflops > PEAK_MARGIN * peak_gflops:
        notes.append(ABOVE_PEAK)
    how_often = f" (failed in {len(failed)} of {len(rounds)} rounds)"
    shape, params = case.shape_text, case.params_text
    ndim, points = extent(shape, params)
    samples = entry_samples(points, params) * (batch or 1) if case.benchmark in BATCHED else nan
    kernels = _kernels([one.record.kernels for one in good if one.record.kernels])
    threads = first.details.get("threads")  # a plug-in may put anything there
    phases, read = _medians([r.phases for r in records]), _medians(list(readings.values()))
    return Row(
        *(case.benchmark, case.operation, case.backend, shape, batch, case.transform),
        *(case.direction, case.precision, case.layout, case.placement, params),
        auto_batch=case.batch is None,
        ndim=ndim,
        points=points,
        run=name,
        date=run.date,
        commit=run.commit,
        device=first.device,
        device_model=info.get("name", first.device),
        device_kind=info.get("kind", ""),
        host=first.host,
        rank=first.rank,
        status=first.status,
        message=first.message + how_often * (0 < len(failed) < len(rounds)),
        notes=_joined(notes) if notes else "",
        error=max((r.error for r in records if r.error is not None), default=nan),
        max_error=max((r.max_error for r in records if r.max_error is not None), default=nan),
        timer="+".join(sorted({one.record.timer for one in good})),
        time_s=time.value,
        time_lo_s=time.lo,
        time_hi_s=time.hi,
        total_s=total.value,
        total_lo_s=total.lo,
        total_hi_s=total.hi,
        flops=nan if first.flops is None else first.flops,
        bytes=nan if first.bytes is None else first.bytes,
        gflops=gflops,
        gbps=gbps,
        samples_per_s=samples / (total if totals else time).value,
        copy_gbps=copy_gbps,
        peak_gflops=peak_gflops,
        copy_pct=100 * gbps / copy_gbps,
        alloc_s=phases.get("alloc", nan),
        plan_s=phases.get("plan", nan),
        upload_s=phases.get("upload", nan),
        download_s=phases.get("download", nan),
        time_p99_s=read.get("time_p99_s", nan),
        energy_j=read.get("energy_j", nan),
        power_w=read.get("power_w", nan),
        clock_mhz=read.get("clock_mhz", nan),
        rounds=len(good or rounds),
        round_times=_by_round({number: one.value for number, one in times.items()}),
        round_totals=_by_round({n: one.value for n, one in totals.items()}) if totals else "",
        round_energies=_by_round(energies) if energies else "",
        kernels=_dumps(kernels) if kernels else "",
        details=_dumps(first.details) if first.details else "",
        threads=threads if type(threads) is int and 0 < threads < 2**31 else None,
        **(_of_ranks(first, kernels) if case.benchmark == "fft" and "ranks=" in params else {}),
    )


def _of_ranks(record: Record, phases: Sequence[KernelTime]) -> dict[str, Any]:
    """The columns of a distributed transform."""
    whole = sum(phase.time_s for phase in phases)
    return {
        "ranks": int(record.case.param("ranks")),
        "grid": str(record.details.get("grid", "")),
        "rank_bytes": float(record.details.get("rank_bytes") or nan),
        **{f"{one.name}_pct": 100 * one.time_s / whole for one in phases if whole > 0},
    }


def _scaled(readings: dict[str, float], by: float) -> dict[str, float]:
    if by == 1:
        return readings
    return readings | {name: by * readings[name] for name in _OF_THE_BATCH if readings.get(name)}


def _medians(rounds: Sequence[dict[str, float]]) -> dict[str, float]:
    if len(rounds) == 1:
        return rounds[0]
    names = {name for one in rounds for name in one}
    return {name: _middle(one.get(name) for one in rounds) for name in names}


def _middle(values: Iterable[float | None]) -> float:
    return median([value for value in values if value is not None] or [nan])


def _kernels(rounds: Sequence[Sequence[KernelTime]]) -> Sequence[KernelTime]:
    """The first round's kernels, each with its median time over the rounds that ran the same."""
    if len(rounds) == 1:
        return rounds[0]
    names = [[kernel.name for kernel in kernels] for kernels in rounds]
    alike = [kernels for kernels, own in zip(rounds, names, strict=True) if own == names[0]]
    launches = zip(*alike, strict=True)
    return [replace(same[0], time_s=_middle(one.time_s for one in same)) for same in launches]


def _by_round(values: Mapping[int, float]) -> str:
    pairs = ",".join([f'"{number}":{value!r}' for number, value in values.items()])
    return pairs and f"{{{pairs}}}"


def _joined(notes: Iterable[str]) -> str:
    """Each tag once, although its detail may differ from round to round."""
    by_tag: dict[str, str] = {}
    for note in notes:
        by_tag.setdefault(note.partition(":")[0], note.replace(NOTE_SEPARATOR, ", "))
    return NOTE_SEPARATOR.join(by_tag.values())
