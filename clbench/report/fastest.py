"""Rankings as sentences: which device and library is best, for which sizes and by how much."""

import math
from collections.abc import Callable, Iterator, Sequence

from clbench.analysis import traits
from clbench.analysis.inference import BEYOND_NOISE, leads
from clbench.analysis.metrics import has
from clbench.analysis.ranking import (
    Entrant,
    Margin,
    Race,
    Ranking,
    entrant_namer,
    races_of,
    rank,
    rank_by_size,
)
from clbench.analysis.speedups import lead
from clbench.analysis.transfers import PROBES, with_totals
from clbench.base.units import format_seconds
from clbench.report.text.caveats import was_wrong
from clbench.report.text.words import counted, figure, listed
from clbench.results.frame.columns import Row, batch_key, grouped, measured

_MOST_KINDS = 16
_WORDS = {
    "time": ("is fastest", "as fast as"),
    "total": ("is fastest with transfers", "as fast as"),
    "energy": ("uses the least energy", "as efficient as"),
}
ONE_ROUND = (
    f"With one round, a lead of up to {BEYOND_NOISE}x may be noise: measure with --rounds 5."
)


def ranking_sentences(cases: Sequence[Row]) -> dict[str, list[str]]:
    """For each metric that the cases have."""
    cases = [row for row, _ in with_totals(cases, {}) if row.benchmark not in PROBES]
    good = list(filter(measured, cases))
    if not good:
        return {}
    entrant = entrant_namer(cases)
    contests = contests_of(good, entrant, cases)
    found = {metric: list(contest.every_kind()) for metric, contest in contests.items()}
    times = found["time"]
    times += [] if times else unopposed(good, entrant, _MOST_KINDS)
    times.append(f"These rankings are by time, without transfers ({traits.shared(good)}).")
    if contests["time"].kinds and any((row.rounds or 1) < 2 for row in good):
        times.append(ONE_ROUND)
    return found


class Contest:
    """The cases that entrants share, judged by one metric."""

    def __init__(
        self,
        cases: Sequence[Row],
        entrant: Callable[[Row], Entrant],
        metric: str,
        every: Sequence[Row] = (),
    ):
        self._every = every
        self._metric = metric
        self._entrants = dict.fromkeys(entrant(row) for row in cases if has(row, metric))
        self.races = races_of(cases, entrant, metric)
        self.ranking = rank(self.races, metric) if self.races else None
        samples = list(map(_sample, self.races))
        self._traits = [traits.TRAITS[name] for name in traits.varying(samples)]
        if len(set(map(batch_key, samples))) > 1:
            self._traits.append(lambda row: f"batch {batch_key(row) or 'auto'}")
        kinds = grouped(self.races, lambda race: _kind(_sample(race))).values()
        self.kinds = sorted(kinds, key=lambda races: (-len(races), kind_order(_sample(races[0]))))

    def overall(self) -> Iterator[str]:
        """The leader, and then the leader among the cases that it did not run, if they matter."""
        if not self.ranking:
            return
        leader, races = self.ranking.leader, self.ranking.races
        sentence = f"Over {counted(len(races), 'shared case')}, {self._outcome(self.ranking)}"
        met = {one for race in self.races if leader in race for one in race}
        strangers = listed((str(one) for one in self._entrants if one not in met), 3)
        if len({one.device for one in met}) == 1 < len({one.device for one in self._entrants}):
            sentence = f"No device wins, as they share no case. On one device: {sentence}"
        yield f"{sentence} It shares no case with {strangers}." if strangers else sentence
        rest = [race for race in self.races if leader not in race]
        theirs = [race for race in rest if race.keys() - met]
        if theirs or 2 * len(rest) >= len(races):
            second = rank(theirs or rest, self._metric)
            yield f"Over {counted(len(second.races), 'other case')}, {self._outcome(second)}"

    def every_kind(self) -> Iterator[str]:
        for races in self.kinds[:_MOST_KINDS]:
            yield from self.by_size(races)
        if rest := self.kinds[_MOST_KINDS:]:
            yield f"The plots and the table rank {counted(len(rest), 'more kind')} of case."

    def by_size(self, races: Sequence[Race], brief: bool = False) -> Iterator[str]:
        """Of one of `kinds`. The `brief` form follows `overall`, and adds only what is new."""
        rankings = rank_by_size(races, self._metric)
        if brief and rankings == [self.ranking]:
            return
        kind = ", ".join(filter(None, (trait(_sample(races[0])) for trait in self._traits)))
        for at, ranking in enumerate(rankings):
            ends = dict.fromkeys(_sample(ranking.races[end]).shape for end in (0, -1))
            outcome = self._outcome(ranking, len(races) if len(rankings) > 1 else 1, brief)
            if brief:
                sizes = " to ".join(map(traits.short_shape, ends))
                sizes = f"then {sizes}" if at else ", ".join(filter(None, (kind, sizes)))
            else:
                sizes = f"{'From' if len(ends) > 1 else 'At'} {' to '.join(ends)}"
                sizes += f" ({kind})" if kind else ""
            yield f"{sizes}: {outcome}"

    def _outcome(self, ranking: Ranking, ranges: int = 1, brief: bool = False) -> str:
        """Names the closest rival, and the closest on another device."""
        leader, margins, races, narrowed = ranking
        best, as_good_as = _WORDS[self._metric]

        def over(margin: Margin) -> str:
            ratio = figure(margin.ratio)
            how = "level with" if ratio == "1.00" else f"{ratio}x {as_good_as}"
            rival = margin.rival.library if margin.rival.device == leader.device else margin.rival
            part = f" (on {margin.cases:,} of {len(races):,} cases)" * (margin.cases < len(races))
            return f"{how} {rival}{part}"

        elsewhere = [margin for margin in margins if margin.rival.device != leader.device]
        against = " and ".join(map(over, dict.fromkeys([margins[0], *elsewhere[:1]])))
        rival = margins[0].rival
        closest = lead([(r[leader], r[rival]) for r in races if rival in r], self._metric)
        # The figures chose the two entrants, and one among so many `ranges`.
        choices = math.comb(len(margins) + 1, 2) * ranges
        doubtful = closest.spreads and not leads(closest, choices)
        doubt = " The lead is within the noise." if doubtful else ""
        if narrowed:
            doubt += f" That is on {counted(len(races), 'case')}: on all, each loses to another."
        wrong = was_wrong(races[0][leader], self._every)
        if brief:
            return f"{leader}, {against}{wrong}.{doubt}"
        mean = ", as a geometric mean" if len(races) > 1 else ""
        return f"{leader} {best}, {against}{mean}{wrong}.{doubt}"


def contests_of(
    cases: Sequence[Row], entrant: Callable[[Row], Entrant], every: Sequence[Row]
) -> dict[str, Contest]:
    # Where nothing is copied, the ranking with transfers would repeat the one by time.
    copies = any(row.total_s > row.time_s for row in cases)
    return {
        name: Contest(cases, entrant, name, every) for name in _WORDS if name != "total" or copies
    }


def unopposed(good: Sequence[Row], entrant: Callable[[Row], Entrant], most: int) -> Iterator[str]:
    """What can be said where no two entrants share a case."""
    for one, own in list(grouped(good, entrant).items())[:most]:
        best = max(own, key=lambda row: row.gflops if row.gflops > 0 else 0)
        speed = f"reaches {figure(best.gflops)} GFLOP/s"
        speed = speed if best.gflops > 0 else f"takes {format_seconds(best.time_s)}"
        yield f"{one} {speed} at {traits.namer(own)(best)}, and had no rival."


def kind_order(row: Row) -> list[tuple[int, str]]:
    """The usual kind of case comes first."""
    return [traits.usual_order(trait(row)) for trait in traits.TRAITS.values()]


def _kind(row: Row) -> tuple[object, ...]:
    return traits.shared([row]), row.ndim, batch_key(row)


def _sample(race: Race) -> Row:
    return next(iter(race.values()))
