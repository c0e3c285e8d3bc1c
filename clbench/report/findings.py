"""What the results say, in plain sentences."""

from collections.abc import Iterator, Sequence
from operator import attrgetter
from statistics import geometric_mean, median

from clbench.analysis import traits
from clbench.report.fastest import ranking_sentences
from clbench.report.same_model import same_model_sentences
from clbench.report.text.caveats import NOTES, all_verified, how_many
from clbench.report.text.words import counted, figure, listed
from clbench.results.frame.columns import (
    BATCHED,
    Row,
    grouped,
    known,
    measured,
    per_item,
    problem,
    solver,
    tags,
)
from clbench.results.record import FAILURES

_MOST_SENTENCES = 12  # under one heading, where there is one for each device or backend
_LONGEST_MESSAGE = 200


def findings(cases: Sequence[Row]) -> dict[str, list[str]]:
    """Sentences under their headings. A heading with nothing to say is left out."""
    good = list(filter(measured, cases))
    origin = traits.origin_namer(cases)
    rankings = ranking_sentences(cases)
    found = {
        "Fastest": rankings.get("time"),
        "Fastest with transfers": rankings.get("total"),
        "Least energy": rankings.get("energy"),
        "Devices of the same model": list(same_model_sentences(cases)),
        "What layouts cost": _some(_layout_costs(good, origin)),
        "Transfers": _some(_transfers(good, origin)),
        "Device peaks": _some(_peaks(good, origin)),
        "Wrong, failed or noisy": [*_some(_failures(cases, origin)), *_caveats(cases)],
    }
    return {heading: sentences for heading, sentences in found.items() if sentences}


def _some(sentences: Iterator[str]) -> list[str]:
    every = list(sentences)
    more = len(every) - _MOST_SENTENCES
    return every[:_MOST_SENTENCES] + [f"The table has {more:,} more like these."] * (more > 0)


def _layout_costs(good: Sequence[Row], origin: traits.Trait) -> Iterator[str]:
    def key(row: Row) -> tuple[object, ...]:
        return origin(row), row.backend, problem(row, without="layout")

    plain = {key(r): r for r in good if r.layout == "interleaved" and solver(r) == r.backend}
    others = (row for row in good if row.layout != "interleaved" and key(row) in plain)
    groups = grouped(others, lambda row: (row.layout, solver(row), row.benchmark, origin(row)))
    for (layout, backend, benchmark, where), group in groups.items():
        bases = [plain[key(row)] for row in group]
        costs = [
            per_item(row, row.time_s) / per_item(base, base.time_s)
            for row, base in zip(group, bases, strict=True)
        ]
        mean, worst = geometric_mean(costs), group[costs.index(max(costs))]
        yield (
            f"{layout.capitalize()} takes {abs(mean - 1):.0%} {'more' if mean >= 1 else 'less'} "
            f"time than interleaved with {backend} on {where} ({benchmark}, geometric mean of "
            f"{counted(len(group), 'case')}). At worst it takes {max(costs):.2f}x as long, at "
            f"{traits.namer(group)(worst)}."
        )


def _transfer_share(row: Row) -> float:
    whole = row.total_s if known(row.total_s) else row.upload_s + row.time_s + row.download_s
    return float(1 - row.time_s / max(whole, row.time_s)) if known(whole) else float("nan")


def _transfers(good: Sequence[Row], origin: traits.Trait) -> Iterator[str]:
    moved = (r for r in good if r.benchmark in BATCHED and _transfer_share(r) > 0)
    for where, group in grouped(moved, origin).items():
        heavy = sorted((r for r in group if _transfer_share(r) > 0.5), key=attrgetter("points"))
        sizes = " to ".join(dict.fromkeys(row.shape for row in heavy[:1] + heavy[-1:]))
        how = "dominate" if heavy else "never dominate"
        count = f" in {len(heavy):,} of {counted(len(group), 'case')} ({sizes})" if heavy else ""
        rough = "" if all(known(row.total_s) for row in group) else " (from one copy each way)"
        yield (
            f"On {where}, transfers {how}{count}: upload and download take a median "
            f"{median(map(_transfer_share, group)):.0%} of the time from end to end{rough}."
        )
    copies = (r for r in good if r.benchmark == "transfer" and known(r.gbps) and r.ndim == 1)
    for where, group in grouped(copies, origin).items():
        kinds = grouped(group, lambda row: f"{row.operation} {row.params}".strip())
        best = (f"{figure(max(r.gbps for r in own))} GB/s for {k}" for k, own in kinds.items())
        yield f"On {where}, the best rates are {listed(best, 8)}."


def _peaks(good: Sequence[Row], origin: traits.Trait) -> Iterator[str]:
    for where, group in grouped((r for r in good if known(r.copy_gbps)), origin).items():
        peaks = {row.precision: row.peak_gflops for row in group if known(row.peak_gflops)}
        rates = listed(f"{figure(peak)} GFLOP/s in {name}" for name, peak in peaks.items())
        arithmetic = f" and reaches {rates}" if rates else ""
        yield f"{where} copies {figure(group[0].copy_gbps)} GB/s{arithmetic}."


def _failures(cases: Sequence[Row], origin: traits.Trait) -> Iterator[str]:
    name = traits.namer(cases)
    failed = sorted((r for r in cases if r.status in FAILURES), key=lambda r: r.status != "wrong")
    if not failed and all_verified(cases):
        yield "No case was wrong, and none failed."
    groups = grouped(failed, lambda row: (solver(row), origin(row), row.status))
    for (backend, where, status), group in groups.items():
        what = "gave a wrong result" if status == "wrong" else f"failed ({status})"
        cause = group[0].message[:_LONGEST_MESSAGE]
        yield f"{backend} on {where} {what} at {listed(map(name, group), 4)}: {cause}"


def _caveats(cases: Sequence[Row]) -> Iterator[str]:
    name = traits.namer(cases)
    groups = {text: [row for row in cases if tag in tags(row)] for tag, text in NOTES.items()}
    groups["unsupported"] = [row for row in cases if row.status == "unsupported"]
    for text, group in groups.items():
        if group:
            which = listed((f"{solver(row)} at {name(row)}" for row in group), 4)
            yield f"{how_many(group, cases)} {text}: {which}."
