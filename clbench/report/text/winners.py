"""The winner at each size under each condition, as a table."""

from collections.abc import Sequence

from clbench.analysis.winners import Condition, Win, Winners
from clbench.report.names import Names
from clbench.report.table import Table, titled
from clbench.report.text.words import counted, figure

_METRICS = {"time": "", "total": "with transfers", "energy": "energy"}
_USUAL = ("forward", "interleaved", "out-of-place")  # left out of a title that would be long


def winner_table(winners: Winners, names: Names) -> Table:
    titles = ["size", *(_title(one, winners) for one in winners.cells)]
    body = [
        [size_range(shapes), *(_said(row.get(at), names) for row in winners.cells.values())]
        for at, shapes in enumerate(winners.sizes)
    ]
    more = f"Left out: {counted(winners.left_out, 'more condition')}. Choose them with --where."
    return Table(titled(titles, len(titles)), body, more * bool(winners.left_out))


def size_range(shapes: Sequence[str]) -> str:
    return " to ".join(dict.fromkeys((shapes[0], shapes[-1])))


def _title(condition: Condition, winners: Winners) -> str:
    plain = "without transfers" if any(one.metric == "total" for one in winners.cells) else "time"
    words = [word for word in condition.words if len(condition.words) < 3 or word not in _USUAL]
    return ", ".join(filter(None, (*words, _METRICS[condition.metric]))) or plain


def _said(win: Win | None, names: Names) -> str:
    if not win:
        return ""
    leader, parts = win.ranking.leader, []
    for (rival, ratio, _), verdict in win.verdicts.items():
        lead = "tied with" if verdict == "tie" else f"{figure(ratio)}x"
        parts.append(f"{lead} {names.beside(rival, leader)}" + " (noise)" * (verdict == "noise"))
    alone = "no other device ran it" if win.ranking.margins else "no rival"
    fault = ", but it was wrong elsewhere" * win.was_wrong
    return f"{names.of(leader).label}: {', '.join(parts) or alone}{fault}"
