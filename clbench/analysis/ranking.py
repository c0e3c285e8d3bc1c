"""Who is best among libraries and devices that need not have run the same cases.

Two sides are compared by the geometric mean of their ratios on the cases that both ran. The leader
loses no such comparison, so every figure quoted for it is at least 1.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clbench.analysis.metrics import amount, has
from clbench.analysis.traits import size_order
from clbench.report.text.words import shortened
from clbench.results.frame.columns import Row, end_to_end, grouped, problem, solver, tags

_MOST_RANGES = 4
_LEAST_GAIN = math.log(1.025)  # what a cut must save, in the geometric mean of all the sizes
_ROUNDING = 1e-9
_LONGEST_LIBRARY, _LONGEST_DEVICE = 32, 52


class Entrant(NamedTuple):
    library: str
    device: str

    def __str__(self) -> str:
        return f"{self.library} on {self.device}"


Race = dict[Entrant, Row]  # one problem


class Margin(NamedTuple):
    rival: Entrant
    ratio: float  # of the rival's cost to the leader's
    cases: int


class Ranking(NamedTuple):
    leader: Entrant
    margins: list[Margin]  # over all whom the leader met, closest first
    races: list[Race]  # in which it met them
    narrowed: bool = False  # to cases that the same entrants ran, since all gave no leader


def entrant_namer(cases: Sequence[Row]) -> Callable[[Row], Entrant]:
    """Runs on one device count as one, unless they repeat a case or name different hosts."""
    places: dict[tuple[str, str], str] = {}
    for device, own in grouped(cases, attrgetter("device")).items():
        runs = dict.fromkeys(row.run for row in own)
        repeats = len({(solver(r), problem(r), end_to_end(r.params)) for r in own}) < len(own)
        apart = len(runs) > 1 and (repeats or len({row.host for row in own}) > 1)
        places |= {(device, run): f"{device} (run {run})" if apart else device for run in runs}
    devices = shortened(places.values(), _LONGEST_DEVICE)
    libraries = shortened(map(solver, cases), _LONGEST_LIBRARY)
    return lambda row: Entrant(libraries[solver(row)], devices[places[row.device, row.run]])


def races_of(cases: Iterable[Row], entrant: Callable[[Row], Entrant], metric: str) -> list[Race]:
    """The problems for which at least two entrants have that figure, in order of size."""
    good = sorted((row for row in cases if has(row, metric)), key=size_order)
    found = (  # of an entrant's several rows, such as pinned and streamed, the best counts
        {
            one: min(own, key=lambda r: amount(r, metric))
            for one, own in grouped(alike, entrant).items()
        }
        for alike in grouped(good, lambda row: (problem(row), "cold cache" in tags(row))).values()
    )
    if metric == "total":  # where nothing is copied, this would repeat the ranking by time
        found = (race for race in found if any(r.total_s > r.time_s for r in race.values()))
    return [race for race in found if len(race) > 1]


def rank(races: Sequence[Race], metric: str) -> Ranking:
    entrants, logs = _logs(races, metric)
    ran = (~np.isnan(logs)).astype(float)
    shared = ran.T @ ran
    sums = ran.T @ np.nan_to_num(logs)
    leads = (sums - sums.T) / np.maximum(shared, 1)  # of each row's entrant over each column's
    unbeaten = np.flatnonzero((leads >= -_ROUNDING).all(axis=1))
    if not unbeaten.size:
        # A beats B, B beats C and C beats A, each on other cases. On the same cases none can.
        fields = grouped(races, frozenset).values()
        fullest = max(fields, key=lambda same: len(same[0]) * len(same))
        return rank(fullest, metric)._replace(narrowed=True)
    devices = [len({entrants[at].device for at in np.flatnonzero(met)}) for met in shared]
    first = max(
        unbeaten, key=lambda at: (devices[at], np.count_nonzero(shared[at]), leads[at].sum())
    )
    margins = [
        Margin(rival, math.exp(max(leads[first, at], 0)), int(shared[first, at]))
        for at, rival in enumerate(entrants)
        if at != first and shared[first, at]
    ]
    leader = entrants[first]
    margins.sort(key=attrgetter("ratio"))
    return Ranking(leader, margins, [race for race in races if leader in race])


def best_first(races: Sequence[Race], metric: str) -> list[Entrant]:
    """The leader and its rivals, and then in the same way those whom it never met."""
    if not races:
        return []
    leader, margins, *_ = rank(races, metric)
    placed = [leader, *(margin.rival for margin in margins)]
    rest = ({one: row for one, row in race.items() if one not in placed} for race in races)
    return placed + best_first([race for race in rest if len(race) > 1], metric)


def rank_by_size(races: Sequence[Race], metric: str) -> list[Ranking]:
    """A ranking for each of a few ranges. The cuts lie where another choice would gain most."""
    logs = _logs(races, metric)[1]
    losses = logs - np.nanmin(logs, axis=1, keepdims=True)
    absent = np.nanmax(losses, axis=1, keepdims=True) + math.log(2)
    losses = np.where(np.isnan(losses), absent, losses)
    price = _LEAST_GAIN * len(races)
    while len(starts := _range_starts(losses, price)) > _MOST_RANGES:
        price *= 1.5
    parts = (races[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True))
    streaks = groupby(parts, lambda part: rank(part, metric).leader)
    return [rank([race for part in streak for race in part], metric) for _, streak in streaks]


def _logs(races: Sequence[Race], metric: str) -> tuple[list[Entrant], NDArray[np.float64]]:
    """A row for each race and a column for each entrant, with NaN where it did not run."""
    entrants = sorted({entrant for race in races for entrant in race})
    table = [
        [amount(race[one], metric) if one in race else math.nan for one in entrants]
        for race in races
    ]
    return entrants, np.log(table)


def _range_starts(losses: NDArray[np.float64], price: float) -> list[int]:
    """Viterbi's algorithm: the least loss over all races, when a change of entrant has a price."""
    totals = np.zeros(losses.shape[1])
    steps = []
    for race in losses:
        best = int(totals.argmin())
        steps.append((best, totals > totals[best] + price))
        totals = np.minimum(totals, totals[best] + price) + race
    chosen, starts = int(totals.argmin()), []
    for at, (best, changed) in reversed(list(enumerate(steps))):
        if changed[chosen]:
            chosen = best
            starts.append(at)
    return [0, *reversed(starts)]
