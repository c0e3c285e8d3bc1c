"""The one sentence that recommends."""

from collections.abc import Sequence
from typing import NamedTuple

from clbench.analysis.ranking import Entrant, Margin, Ranking
from clbench.analysis.recommendation import Recommendation
from clbench.analysis.traits import namer
from clbench.base.units import format_seconds
from clbench.report.names import Names
from clbench.report.text.caveats import was_wrong
from clbench.report.text.words import counted, figure, listed
from clbench.results.frame.row import Row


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
    closest = best.margins[0]
    picked = [leader] if verdicts[closest] == "clear" else [leader, closest.rival]
    advice, who = f"Use {names.full(leader)}", "it"
    if found.strangers and not best.elsewhere:
        advice, who = "No device wins, as they share no case", names.full(leader)
    elif found.sound:
        advice = f"Use {names.full(found.sound)}, the fastest with no wrong result"
        who = names.full(leader)
    elif picked[1:]:
        who = names.beside(leader, closest.rival)
        advice = f"Use {who} or {names.full(closest.rival)}"
    leads = " and ".join(_over(margin, best, names) for margin in verdicts)
    reason = f"{who} is {leads}, over {counted(len(best.races), 'shared case')}"
    if best.elsewhere and (strangers := listed((names.place(p) for _, p in found.strangers), 3)):
        reason += f", and shares no case with {strangers}"
    named = [*(margin.rival for margin in verdicts), *filter(None, [found.sound])]
    for metric, opening in (("total", "with transfers"), ("energy", "in energy")):
        if not (other := found.rankings.get(metric)):
            continue
        if other.elsewhere or (other.leader != leader and "clear" in other.verdicts().values()):
            margin = other.elsewhere or other.margins[0]
            picked.append(other.leader)
            named.append(margin.rival)
            subject = "it" if who == "it" and {*picked} == {leader} else names.full(other.leader)
            reason += f"; {opening}, {subject} is {_over(margin, other, names)}"
    rows = [row for row in found.cases if names.entrant(row) in picked]
    reason += " (imported, and not verified)" * any(row.imported for row in rows)
    return Answer(advice, reason + was_wrong(rows, wrong), [*picked, *named])


def _over(margin: Margin, ranking: Ranking, names: Names) -> str:
    ratio, good = figure(margin.ratio), "efficient" if ranking.metric == "energy" else "fast"
    how = "level with" if ratio == "1.00" else f"{ratio}x as {good} as"
    noise = " (within the noise)" * (ranking.verdicts()[margin] == "noise")
    part = f" (on {margin.cases:,} of the cases)" * (margin.cases < len(ranking.races))
    return f"{how} {names.beside(margin.rival, ranking.leader)}{part}{noise}"


def _unopposed(found: Recommendation, wrong: Sequence[Row], names: Names) -> Answer:
    """What can be said where no two entrants share a case."""
    if not found.order:
        return Answer("There is no winner", "no case has a time")
    good, named = [row for row in found.cases if row.measured], found.order[:3]
    own = ([row for row in good if names.entrant(row) == one] for one in named)
    tops = [max(rows, key=lambda row: row.gflops if row.gflops > 0 else 0) for rows in own]

    def feat(row: Row) -> str:
        rate = f"reaches {figure(row.gflops)} GFLOP/s"
        speed = rate if row.gflops > 0 else f"takes {format_seconds(row.time_s)}"
        return f"{names.full(names.entrant(row))} {speed} at {namer(good)(row)}"

    reason = listed(map(feat, tops)) + was_wrong(tops, wrong)
    return Answer("There is no winner, as no case has a rival", reason, named)
