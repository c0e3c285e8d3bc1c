"""Which device and library to use, and what that answer rests on."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from clbench.analysis.metrics import METRICS, amount
from clbench.analysis.ranking import Entrant, Race, Ranking, best_first, races_of, rank, without
from clbench.analysis.transfers import with_totals
from clbench.results.frame.row import Row, grouped, known
from clbench.results.load import Results

# Where another is this much faster in this share of the cases, the answer depends on the case.
_UPSET_RATIO, _UPSET_SHARE = 1.25, 0.15


class Upset(NamedTuple):
    """The cases in which one other device, or one other library, is far ahead of the leader."""

    entrant: Entrant  # the best in most of them
    cases: list[Row]  # in order of size
    ratio: float  # the greatest


@dataclass(frozen=True)
class Recommendation:
    cases: Sequence[Row]  # of one benchmark, with `total_s` wherever the files tell it
    bases: Sequence[str]  # what each case's total rests on
    races: dict[str, list[Race]]  # by metric
    rankings: dict[str, Ranking]  # by metric, where two entrants share a case
    order: list[Entrant]  # by time, the best first
    faulty: set[Entrant]  # whose library gave a wrong result, in any case and on any device
    strangers: list[Entrant]  # on the devices that the leader never met
    sound: Entrant | None  # the fastest whose library was never wrong, if the leader's was


def recommend(results: Results, entrant: Callable[[Row], Entrant]) -> Recommendation:
    # A mean over FFTs and copies would mean nothing, so the answer is about one benchmark.
    counts = Counter(row.benchmark for row in results.cases)
    benchmark = max(counts, key=lambda name: (name == "fft", name != "transfer", counts[name]))
    totals = with_totals(results.cases, results.infos)
    own = (pair for pair in totals if pair[0].benchmark == benchmark)
    cases, bases = zip(*own, strict=True)
    races = {metric: races_of(cases, entrant, metric) for metric in METRICS}
    ranked = {metric: rank(found, metric) for metric, found in races.items() if found}
    order = best_first(races["time"], "time")
    wrong = {row.backend for row in results.wrong}
    faulty = {entrant(row) for row in cases if row.backend in wrong}
    strangers, sound = [], None
    if best := ranked.get("time"):
        met = {entrant.place for race in best.races for entrant in race}
        strangers = [one for one in order if one.place not in met]
        if best.leader in faulty and (right := without(best.races, faulty)):
            sound = rank(right, "time").leader
    rankings = {metric: ranking for metric, ranking in ranked.items() if ranking.margins}
    return Recommendation(cases, bases, races, rankings, order, faulty, strangers, sound)


def upset(best: Ranking) -> Upset | None:
    found = []
    for race in best.races:
        times = {one: amount(row, best.metric) for one, row in race.items()}
        winner = min(times, key=times.__getitem__)
        if (ratio := times[best.leader] / times[winner]) >= _UPSET_RATIO:
            duel = rank([{one: race[one] for one in (winner, best.leader)}], best.metric)
            found += [(winner, race[winner], ratio)] * ("clear" in duel.verdicts().values())
    sides = grouped(
        found, lambda one: one[0] if one[0].place == best.leader.place else one[0].place
    )
    most = max(sides.values(), key=len, default=[])
    if len(most) < _UPSET_SHARE * len(best.races):
        return None
    winners, cases, ratios = zip(*most, strict=True)
    return Upset(Counter(winners).most_common(1)[0][0], list(cases), max(ratios))


def all_verified(cases: Sequence[Row]) -> bool:
    """Only then may one say that none was wrong. A case without a reference has no error."""
    return all(known(row.error) and not row.imported for row in cases if row.measured)
