"""The one sentence that recommends."""

from collections.abc import Sequence
from typing import NamedTuple

from clbench.analysis.ranking import Entrant, Margin, Ranking
from clbench.analysis.recommendation import Recommendation, Upset, upset
from clbench.analysis.traits import namer
from clbench.base.units import format_seconds
from clbench.report.names import Names, subject
from clbench.report.plots import UNITS
from clbench.report.text.caveats import was_wrong
from clbench.report.text.winners import size_range
from clbench.report.text.words import counted, figure, listed
from clbench.results.frame.row import Row, grouped

_MOST_FEATS = 5


class Answer(NamedTuple):
    advice: str
    reason: str  # the rest of the sentence
    named: Sequence[Entrant] = ()

    def __str__(self) -> str:
        return f"{self.advice}: {self.reason}."


def answer(found: Recommendation, wrong: Sequence[Row], names: Names) -> Answer:
    best = found.rankings.get("time")
    if not best:
        return _unopposed(found, wrong, names)
    leader, verdicts = best.leader, best.verdicts()
    closest, verdict = next(iter(verdicts.items()))
    picked = [leader, *filter(None, [best.twin]), *[closest.rival] * (verdict != "clear")]
    advice, who = f"Use {names.full(leader)}", "it"
    if found.strangers and not best.elsewhere:
        advice, who = "No device wins, as they share no case", names.full(leader)
    elif found.sound:
        advice = f"Use {names.full(found.sound)}, the fastest with no wrong result"
        who = names.full(leader)
    elif picked[1:]:
        who, *more = (names.beside(one, picked[-1]) for one in picked[:-1])
        advice = f"Use {', '.join([who, *more])} or {names.full(picked[-1])}"
    leads = " and ".join(_over(margin, best, names) for margin in verdicts)
    counts = sorted({margin.cases for margin in verdicts})
    shared = " to ".join([*map("{:,}".format, counts[:-1]), counted(counts[-1], "shared case")])
    reason = f"{who} is {leads}, over {shared}"
    if best.elsewhere and (strangers := listed((names.place(p) for _, p in found.strangers), 3)):
        reason += f", and shares no case with {strangers}"
    named = [*(margin.rival for margin in verdicts), *filter(None, [found.sound])]
    if ahead := upset(best):
        picked.append(ahead.entrant)
        reason += f"; {_ahead(ahead, leader, names)}"
    for metric, opening in (("total", "with transfers"), ("energy", "in energy")):
        if not (other := found.rankings.get(metric)):
            continue
        if other.elsewhere or (other.leader != leader and "clear" in other.verdicts().values()):
            *_, margin = other.verdicts()
            picked.append(other.leader)
            named.append(margin.rival)
            name = names.beside(other.leader, leader)
            whose = "it" if who == "it" and {*picked} == {leader} else name
            reason += f"; {opening}, {whose} is {_over(margin, other, names)}"
    rows = [row for row in found.cases if names.entrant(row) in picked]
    reason += " (imported, and not verified)" * any(row.imported for row in rows)
    return Answer(advice, reason + was_wrong(rows, wrong), [*picked, *named])


def _ahead(found: Upset, leader: Entrant, names: Names) -> str:
    winner, cases, ratio = found
    name = names.library(winner) if winner.place == leader.place else names.place(winner.place)
    sizes = size_range([row.shape for row in cases])
    return f"{name} is up to {figure(ratio)}x as fast in {counted(len(cases), 'case')} ({sizes})"


def _over(margin: Margin, ranking: Ranking, names: Names) -> str:
    ratio, good = figure(margin.ratio), "efficient" if ranking.metric == "energy" else "fast"
    how = "level with" if ratio == "1.00" else f"{ratio}x as {good} as"
    noise = " (within the noise)" * (ranking.verdicts()[margin] == "noise")
    return f"{how} {names.beside(margin.rival, ranking.leader)}{noise}"


def _unopposed(found: Recommendation, wrong: Sequence[Row], names: Names) -> Answer:
    """What can be said where no two entrants share a case."""
    if not found.order:
        return Answer("There is no winner", "no case has a time")
    good = [row for row in found.cases if row.measured]
    unit = "gflops" if any(row.gflops > 0 for row in good) else "gbps"
    series = list(grouped(good, lambda row: (subject(row), names.origin(row))).items())[
        :_MOST_FEATS
    ]
    tops = [max(own, key=lambda row: max(0, getattr(row, unit))) for _, own in series]
    name_case = namer(tops)

    def feat(row: Row) -> str:
        rate, case = (
            getattr(row, unit),
            row.shape if subject(row) != row.library else name_case(row),
        )
        speed = (
            f"reaches {figure(rate)} {UNITS[unit]}"
            if rate > 0
            else f"takes {format_seconds(row.time_s)}"
        )
        return f"{names.series(row).label} {speed} at {case}"

    devices = listed(map(names.origin, good), 3)
    advice = f"No case has a rival{f' on {devices}' * bool(devices)}"
    reason = listed(map(feat, tops), _MOST_FEATS) + was_wrong(tops, wrong)
    return Answer(advice, reason, list(map(names.entrant, tops)))
