"""Who is best among libraries and devices that need not have run the same cases.

Two sides are compared by the geometric mean of their ratios on the cases that both ran. The leader
loses no such comparison, so every figure quoted for it is at least 1.
"""

import math
import re
from collections.abc import Callable, Container, Iterable, Sequence
from operator import attrgetter
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from clbench.analysis.inference import leads
from clbench.analysis.metrics import amount, has, interval
from clbench.analysis.speedups import lead
from clbench.analysis.traits import cache_name, size_order
from clbench.results.frame.row import Row, grouped
from clbench.results.statistics import SAME_WITHIN

_ROUNDING = 1e-9
_T = TypeVar("_T")


class Place(NamedTuple):
    device: str
    run: str = ""  # only where several runs on the device must be told apart


class Entrant(NamedTuple):
    library: str
    place: Place

    @property
    def kernels(self) -> tuple[str, Place]:
        """The same for one library under each of its runtimes."""
        return re.sub(r"^builtin-cuda(?= |$)", "builtin", self.library), self.place


def runner_up(leader: Entrant, rest: dict[Entrant, _T]) -> _T | None:
    """The first of another library. The leader under another runtime counts only if none is."""
    others = [one for entrant, one in rest.items() if entrant.kernels != leader.kernels]
    return next(iter(others or rest.values()), None)


Race = dict[Entrant, Row]  # the rows of one problem
EntrantOf = Callable[[Row], Entrant]
Verdict = Literal["clear", "tie", "noise"]


class Margin(NamedTuple):
    rival: Entrant
    ratio: float  # of the rival's cost to the leader's
    cases: int


class Ranking(NamedTuple):
    leader: Entrant
    margins: list[Margin]  # over all whom the leader met, closest first
    races: list[Race]  # in which it met them
    metric: str
    narrowed: bool = False  # to cases that the same entrants ran, since all gave no leader

    @property
    def closest(self) -> Margin | None:
        return runner_up(self.leader, {one.rival: one for one in self.margins})

    @property
    def twin(self) -> Entrant | None:
        """The leader under another runtime, if it is level and is not the only rival."""
        if not self.margins or (first := self.margins[0]) == self.closest:
            return None
        is_level = first.ratio <= 1 + SAME_WITHIN and first.cases == len(self.races)
        return first.rival if is_level else None

    @property
    def elsewhere(self) -> Margin | None:
        """Over the closest rival on another device."""
        return next((one for one in self.margins if one.rival.place != self.leader.place), None)

    def verdicts(self) -> dict[Margin, Verdict]:
        """Of the leads over the closest rival, and over the closest on another device."""
        return {one: self._verdict(one) for one in (self.closest, self.elsewhere) if one}

    def _verdict(self, margin: Margin) -> Verdict:
        rival, ratio, _ = margin
        if ratio <= 1 + SAME_WITHIN:
            return "tie"
        pairs = [(race[self.leader], race[rival]) for race in self.races if rival in race]
        found = lead(pairs, self.metric)
        if found.spreads:  # the figures chose these two, out of all pairs of entrants
            return "clear" if leads(found, math.comb(len(self.margins) + 1, 2)) else "noise"
        # One round shows only the noise within a process, which is the least that there is.
        gaps = (interval(b, self.metric)[0] / interval(a, self.metric)[1] for a, b in pairs)
        return "noise" if sum(map(math.log, gaps)) < 0 else "clear"


def entrants_of(cases: Sequence[Row]) -> EntrantOf:
    """Runs on one device count as one, unless they repeat a case or name different hosts."""
    apart = set()
    for device, own in grouped(cases, attrgetter("device")).items():
        repeats = len({(row.solver, row.problem(), row.memory) for row in own}) < len(own)
        if len({row.run for row in own}) > 1 and (repeats or len({row.host for row in own}) > 1):
            apart.add(device)
    found: dict[tuple[str, ...], Entrant] = {}

    def entrant(row: Row) -> Entrant:
        key = row.backend, row.params, row.device, row.run
        if key not in found:
            found[key] = Entrant(row.library, Place(row.device, row.run * (row.device in apart)))
        return found[key]

    return entrant


def races_of(cases: Iterable[Row], entrant: EntrantOf, metric: str) -> list[Race]:
    """In order of size. Of an entrant's several rows, as pinned and streamed, the best counts."""
    good = sorted((row for row in cases if has(row, metric)), key=size_order)
    problems = grouped(good, lambda row: (row.problem(), cache_name(row))).values()
    return [
        {one: min(own, key=lambda row: amount(row, metric)) for one, own in rivals.items()}
        for rivals in (grouped(alike, entrant) for alike in problems)
        # Where nothing is copied, the ranking with transfers would repeat the one by time.
        if metric != "total" or any(r.total_s > r.time_s for own in rivals.values() for r in own)
    ]


def rank(races: Sequence[Race], metric: str) -> Ranking:
    races = [race for race in races if len(race) > 1] or races
    entrants = sorted({entrant for race in races for entrant in race})
    costs = [[amount(r[one], metric) if one in r else math.nan for one in entrants] for r in races]
    logs = np.log(costs)
    ran = (~np.isnan(logs)).astype(float)
    shared = ran.T @ ran
    sums = ran.T @ np.nan_to_num(logs)
    ahead = (sums - sums.T) / np.maximum(shared, 1)  # of each row's entrant over each column's
    unbeaten = np.flatnonzero((ahead >= -_ROUNDING).all(axis=1))
    if not unbeaten.size:
        # A beats B, B beats C and C beats A, each on other cases. On the same cases none can.
        fullest = max(grouped(races, frozenset).values(), key=lambda same: len(same[0]) * len(same))
        return rank(fullest, metric)._replace(narrowed=True)

    def standing(at: int) -> tuple[float, ...]:
        met = np.flatnonzero(shared[at])
        return len({entrants[one].place for one in met}), len(met), ahead[at].sum()

    first = max(map(int, unbeaten), key=standing)
    margins = [
        Margin(rival, math.exp(max(ahead[first, at], 0)), int(shared[first, at]))
        for at, rival in enumerate(entrants)
        if at != first and shared[first, at]
    ]
    leader = entrants[first]
    margins.sort(key=attrgetter("ratio"))
    return Ranking(leader, margins, [race for race in races if leader in race], metric)


def without(races: Iterable[Race], left_out: Container[Entrant]) -> list[Race]:
    kept = ({one: row for one, row in race.items() if one not in left_out} for race in races)
    return list(filter(None, kept))


def best_first(races: Sequence[Race], metric: str) -> list[Entrant]:
    """The leader and its rivals, and then in the same way those whom it never met."""
    placed: list[Entrant] = []
    while races:
        ranking = rank(races, metric)
        placed += [ranking.leader, *(margin.rival for margin in ranking.margins)]
        races = without(races, placed)
    return placed
