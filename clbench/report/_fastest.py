"""Sentences on which device and backend is fastest, for each range of sizes."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from statistics import geometric_mean

from clbench._units import format_seconds
from clbench.report import _labels
from clbench.report._text import counted, figure
from clbench.results._frame import Row, grouped, measured, per_item, problem, solver
from clbench.results._inference import BEYOND_NOISE, leads
from clbench.results._speedups import lead

_MOST_RANGES = 5
_MOST_SETTINGS = 8

_Entrant = tuple[str, str]  # a backend, and where it ran
_Race = dict[_Entrant, Row]  # one problem, fastest first


def fastest_sentences(cases: Sequence[Row]) -> Iterator[str]:
    origin = _labels.origin_namer(cases)
    good = [row for row in cases if measured(row) and row.benchmark in ("fft", "ops", "kernel")]
    settings = [
        [
            {(solver(row), origin(row)): row for row in sorted(alike, key=_time)}
            for alike in grouped(sorted(group, key=_labels.size_order), problem).values()
        ]
        for group in grouped(good, lambda row: (_labels.shared([row]), row.ndim)).values()
    ]
    contests = [found for races in settings if (found := [r for r in races if len(r) > 1])]
    contests.sort(key=len, reverse=True)
    subject = _subject_namer(good)
    for races in contests[:_MOST_SETTINGS]:
        yield from (f"{subject(part)}: {_outcome(part, len(races))}" for part in _ranges(races))
    if rest := contests[_MOST_SETTINGS:]:
        yield f"The plots and the table rank {counted(len(rest), 'more kind')} of case."
    if not contests:
        yield from (f"{subject(races)}: {_unopposed(races)}" for races in settings[:_MOST_SETTINGS])
    if good:
        yield f"These rankings are by time, without transfers ({_labels.shared(good)})."
    if contests and any((row.rounds or 1) < 2 for row in good):
        yield f"With one round, a lead of up to {BEYOND_NOISE}x may be noise: add --rounds 5."


def _time(row: Row) -> float:
    return per_item(row, row.time_s)


def _winner(race: _Race) -> _Entrant:
    return next(iter(race))


def _ranges(races: Sequence[_Race]) -> list[Sequence[_Race]]:
    """A range ends where the lead changes. If it changes often, the ranges are equal."""
    streaks: list[Sequence[_Race]] = [list(group) for _, group in groupby(races, _winner)]
    if len(streaks) <= _MOST_RANGES:
        return streaks
    cuts = [len(races) * part // _MOST_RANGES for part in range(_MOST_RANGES + 1)]
    return [races[cuts[part] : cuts[part + 1]] for part in range(_MOST_RANGES)]


def _outcome(races: Sequence[_Race], out_of: int) -> str:
    ((winner, wins),) = Counter(map(_winner, races)).most_common(1)
    duels: dict[_Entrant, list[tuple[Row, Row]]] = {}
    for race in races:
        for rival in race.keys() - {winner} if winner in race else ():
            duels.setdefault(rival, []).append((race[winner], race[rival]))
    margins = {
        rival: geometric_mean(_time(theirs) / _time(ours) for ours, theirs in pairs)
        for rival, pairs in duels.items()
    }
    rivals = sorted(margins, key=lambda rival: (margins[rival], rival))
    elsewhere = [rival for rival in rivals if rival[1] != winner[1]]
    against = " and ".join(
        f"{figure(margins[rival])}x as fast as {rival[0]}"
        + (f" on {rival[1]}" if rival[1] != winner[1] else "")
        for rival in dict.fromkeys([rivals[0], *elsewhere[:1]])
    )
    often = f" in {wins} of {len(races)} cases" if wins < len(races) else ""
    mean = ", as a geometric mean" if len(races) > 1 else ""
    closest = lead(duels[rivals[0]])
    # The times chose the two entrants, and the range too unless it holds every size.
    choices = math.comb(len(rivals) + 1, 2) * (out_of if len(races) < out_of else 1)
    doubtful = closest.spreads and not leads(closest, choices)
    doubt = " The lead is within the noise." if doubtful else ""
    return f"{winner[0]} on {winner[1]} is fastest{often}, {against}{mean}.{doubt}"


def _unopposed(races: Sequence[_Race]) -> str:
    timed = [(entrant, row) for race in races for entrant, row in race.items()]
    (backend, origin), best = max(timed, key=lambda one: one[1].gflops if one[1].gflops > 0 else 0)
    speed = f"reaches {figure(best.gflops)} GFLOP/s"
    speed = speed if best.gflops > 0 else f"takes {format_seconds(best.time_s)}"
    return f"{backend} on {origin} {speed} at {best.shape}, and had no rival."


def _subject_namer(cases: Sequence[Row]) -> Callable[[Sequence[_Race]], str]:
    traits = [_labels.TRAITS[name] for name in _labels.varying(cases)]

    def subject(races: Sequence[_Race]) -> str:
        first, last = (race[_winner(race)] for race in (races[0], races[-1]))
        sizes = f"At {first.shape}"
        sizes = sizes if first.shape == last.shape else f"From {first.shape} to {last.shape}"
        kind = ", ".join(filter(None, (trait(first) for trait in traits)))
        return f"{sizes} ({kind})" if kind else sizes

    return subject
