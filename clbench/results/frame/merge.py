"""Records to rows: the rounds of each case on each device become one row."""

import gc
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from operator import itemgetter
from typing import Any, NamedTuple

import pandas as pd

from clbench.results.case import Case
from clbench.results.frame import columns as frame_module
from clbench.results.json import dumps
from clbench.results.record import FAILURES, READINGS, KernelTime, Peaks, Record, Run
from clbench.results.statistics import Estimate, from_rounds, from_samples, median

# A figure further above the measured peak than this was served by a cache, or mistimed.
PEAK_MARGIN = 1.05
_NOTHING = Estimate(math.nan, math.nan, math.nan)
_in_order = itemgetter(*frame_module.COLUMNS)


class _Outcome(NamedTuple):
    """One round, or several combined. The samples, which are most of a file, are not kept."""

    status: str
    message: str
    batch: int | None
    notes: tuple[str, ...]
    error: float | None
    max_error: float | None
    timer: str
    times: dict[int, Estimate]  # by round, and only if `ok`
    totals: dict[int, Estimate]
    energies: dict[int, float]
    flops: float | None
    bytes: float | None
    phases: dict[str, float]
    kernels: tuple[KernelTime, ...]
    details: str
    threads: int | None
    readings: dict[str, float]
    host: str
    rank: int | None
    rounds: int = 1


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


@_no_collection()
def merge(run: Run, entries: Iterable[Record | Peaks], name: str) -> pd.DataFrame:
    cases: dict[tuple[str, Case], dict[int, _Outcome]] = {}
    peaks: dict[str, dict[str, Any]] = {}
    for entry in entries:
        if isinstance(entry, Record):  # a round that was measured again replaces the first try
            cases.setdefault((entry.device, entry.case), {})[entry.round] = _reduce(entry)
        else:
            found = {key: value for key, value in asdict(entry).items() if value}
            peaks.setdefault(entry.device, {}).update(found)
    name = frame_module.encodable(name)
    rows = []
    while cases:  # from the end, so that each row reuses the memory of its rounds
        (device, case), rounds = cases.popitem()
        row = _row(case, _combine([rounds[n] for n in sorted(rounds)]), peaks.get(device, {}))
        info = run.devices.get(device, {})
        row.update(run=name, device=device, date=run.date, commit=run.commit)
        row["device_model"], row["device_kind"] = info.get("name", device), info.get("kind", "")
        rows.append(_in_order(row))
    rows.reverse()
    columns = zip(*rows, strict=True) if rows else [()] * len(frame_module.COLUMNS)
    frame = frame_module.build(dict(zip(frame_module.COLUMNS, columns, strict=True)))
    frame_module.set_run_infos(frame, {name: asdict(run)})
    return frame


def _reduce(record: Record) -> _Outcome:
    ok, threads = record.status == "ok", record.details.get("threads")
    return _Outcome(
        record.status,
        record.message,
        record.batch or record.case.batch,
        record.notes,
        record.error,
        record.max_error,
        record.timer if ok else "",
        _estimates(record.round, record.samples) if ok else {},
        _estimates(record.round, record.total_samples) if ok else {},
        {record.round: joules} if ok and (joules := record.readings.get("energy_j")) else {},
        record.flops,
        record.bytes,
        record.phases,
        record.kernels if ok else (),
        dumps(record.details) if record.details else "",
        threads if type(threads) is int and 0 < threads < 2**31 else None,  # a plug-in's word
        record.readings if ok else {},
        record.host,
        record.rank,
    )


def _estimates(number: int, samples: Sequence[float]) -> dict[int, Estimate]:
    if samples and not (min(samples) > 0 and sum(samples) < math.inf):
        samples = [sample for sample in samples if 0 < sample < math.inf]
    return {number: from_samples(samples)} if samples else {}


def _combine(every: Sequence[_Outcome]) -> _Outcome:
    if len(every) == 1:
        return every[0]
    failed = sorted((o for o in every if o.status in FAILURES), key=lambda o: o.status != "wrong")
    # One failed round fails the case: a library that is right four times in five is wrong.
    good = [] if failed else [one for one in every if one.status == "ok"]
    first = (failed or good or every)[0]
    how_often = f" (failed in {len(failed)} of {len(every)} rounds)"
    notes = tuple(note for one in every for note in one.notes)
    scaled = [(one, (first.batch or 1) / (one.batch or 1)) for one in good]
    if any(scale != 1 for _, scale in scaled):
        notes += ("batch varied: rounds were scaled to the first one's batch",)
    return first._replace(
        message=first.message + (how_often if 0 < len(failed) < len(every) else ""),
        notes=notes,
        error=max((one.error for one in every if one.error is not None), default=None),
        max_error=max((o.max_error for o in every if o.max_error is not None), default=None),
        timer="+".join(sorted({one.timer for one in good})),
        times={n: e.scaled(scale) for one, scale in scaled for n, e in one.times.items()},
        totals={n: e.scaled(scale) for one, scale in scaled for n, e in one.totals.items()},
        energies={n: scale * joules for one, scale in scaled for n, joules in one.energies.items()},
        phases=_medians([one.phases for one in every]),
        readings=_medians([_scaled(one.readings, scale) for one, scale in scaled]),
        kernels=_combine_kernels([one.kernels for one in good if one.kernels]),
        rounds=len(good or every),
    )


def _scaled(readings: dict[str, float], scale: float) -> dict[str, float]:
    return readings | {name: scale * readings[name] for name in READINGS[:2] if readings.get(name)}


def _medians(rounds: Sequence[dict[str, float]]) -> dict[str, float]:
    names = {name for one in rounds for name, value in one.items() if value is not None}
    return {name: _middle(one.get(name) for one in rounds) for name in names}


def _middle(values: Iterable[float | None]) -> float:
    return median(sorted(value for value in values if value is not None))


def _combine_kernels(rounds: Sequence[Sequence[KernelTime]]) -> tuple[KernelTime, ...]:
    """The first round's kernels, each with its median time over the rounds that ran the same."""
    names = [[kernel.name for kernel in kernels] for kernels in rounds]
    alike = [kernels for kernels, own in zip(rounds, names, strict=True) if own == names[0]]
    return tuple(
        KernelTime(same[0].name, _middle(k.time_s for k in same), same[0].flops, same[0].bytes)
        for same in zip(*alike, strict=True)
    )


def _row(case: Case, outcome: _Outcome, peaks: dict[str, Any]) -> dict[str, Any]:
    params = case.params_text
    ndim, points = frame_module.extent(case.shape, params)
    time, round_times = _over_rounds(outcome.times)
    total, round_totals = _over_rounds(outcome.totals)
    copy_gbps = peaks.get("copy_gbps", math.nan)
    peak_gflops = peaks.get(f"{case.precision}_gflops", math.nan)
    gflops = (outcome.flops or math.nan) / time.value / 1e9
    gbps = (outcome.bytes or math.nan) / time.value / 1e9
    samples = points * (outcome.batch or 1) if case.benchmark in frame_module.BATCHED else math.nan
    notes = outcome.notes + (frame_module.NOISY,) * time.noisy
    if gbps > PEAK_MARGIN * copy_gbps or gflops > PEAK_MARGIN * peak_gflops:
        notes += (frame_module.ABOVE_PEAK,)
    return {
        **vars(case),
        "shape": case.shape_text,
        "params": params,
        "batch": outcome.batch,
        "auto_batch": case.batch is None,
        "ndim": ndim,
        "points": points,
        "status": outcome.status,
        "message": outcome.message,
        "notes": _joined(notes) if notes else "",
        "error": outcome.error,
        "max_error": outcome.max_error,
        "samples_per_s": samples / (total if outcome.totals else time).value,
        "timer": outcome.timer,
        "time_s": time.value,
        "time_lo_s": time.lo,
        "time_hi_s": time.hi,
        "total_s": total.value,
        "total_lo_s": total.lo,
        "total_hi_s": total.hi,
        "flops": outcome.flops,
        "bytes": outcome.bytes,
        "gflops": gflops,
        "gbps": gbps,
        "copy_gbps": copy_gbps,
        "peak_gflops": peak_gflops,
        "copy_pct": 100 * gbps / copy_gbps,
        "alloc_s": outcome.phases.get("alloc"),
        "plan_s": outcome.phases.get("plan"),
        "upload_s": outcome.phases.get("upload"),
        "download_s": outcome.phases.get("download"),
        "host": outcome.host,
        "rank": outcome.rank,
        "rounds": outcome.rounds,
        "round_times": round_times,
        "round_totals": round_totals,
        "round_energies": _by_round(outcome.energies) if outcome.energies else "",
        "kernels": dumps(outcome.kernels) if outcome.kernels else "",
        "details": outcome.details,
        "threads": outcome.threads,
        **{name: outcome.readings.get(name) for name in READINGS},
    }


def _over_rounds(rounds: dict[int, Estimate]) -> tuple[Estimate, str]:
    """The estimate from all rounds, and each one's median as JSON."""
    if not rounds:
        return _NOTHING, ""
    medians = {number: one.value for number, one in rounds.items()}
    return from_rounds(list(rounds.values())), _by_round(medians)


def _by_round(values: dict[int, float]) -> str:
    pairs = ",".join([f'"{number}":{value!r}' for number, value in values.items()])
    return f"{{{pairs}}}"


def _joined(notes: Iterable[str]) -> str:
    """Each tag once, although its detail may differ from round to round."""
    by_tag: dict[str, str] = {}
    for note in notes:
        by_tag.setdefault(note.partition(":")[0], note.replace(frame_module.NOTE_SEPARATOR, ", "))
    return frame_module.NOTE_SEPARATOR.join(by_tag.values())
