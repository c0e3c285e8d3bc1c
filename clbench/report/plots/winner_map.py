"""The description of the winner map: sizes across, conditions down, and a tile for each pair."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from clbench.analysis.winners import BAND, Win, Winners
from clbench.report.names import Names
from clbench.report.plots.axes import size_names
from clbench.report.table import Table
from clbench.report.text.winners import size_range
from clbench.report.text.words import figure

_MEANINGS = {
    "tie": "tie, within 5%",
    "noise": "within the noise",
    "alone": "no rival, or no other device",
}


class Tile(NamedTuple):
    margin: str
    lines: list[str]
    look: str  # `clear`, or one of `_MEANINGS`
    colour: str
    hint: str  # all of it in words
    shapes: Sequence[str]


class Band(NamedTuple):
    sizes: list[str]
    rows: dict[str, list[Tile | None]]  # by condition


class WinnerMap(NamedTuple):
    bands: list[Band]
    colours: dict[str, str]  # by the name of a winner
    meanings: dict[str, str]  # by look
    caption: str


def winner_map(winners: Winners, table: Table, names: Names) -> WinnerMap:
    """`table` is the same map in words."""
    wins = [win for row in winners.cells.values() for win in row.values()]
    leaders = sorted({win.ranking.leader for win in wins if win.verdicts}, key=names.of)
    several = len({one.place for one in leaders}) > 1
    rows: dict[str, list[Tile | None]] = {}
    for number, row in enumerate(winners.cells.values(), 1):
        rows[table.columns[number].title] = [
            _tile(row[at], names, several, table.rows[at][number], shapes) if at in row else None
            for at, shapes in enumerate(winners.sizes)
        ]
    short = size_names(shapes[end] for shapes in winners.sizes for end in (0, -1))
    sizes = [size_range([short[shapes[0]], short[shapes[-1]]]) for shapes in winners.sizes]
    wide = math.ceil(len(sizes) / math.ceil(len(sizes) / BAND))
    bands = [
        Band(sizes[at : at + wide], {title: row[at : at + wide] for title, row in rows.items()})
        for at in range(0, len(sizes), wide)
    ]
    looks = {tile.look for row in rows.values() for tile in row if tile}
    caption = "Each figure is the winner's lead over the next library or device."
    if any(len(win.verdicts) > 1 for win in wins):
        caption = "Large: the lead over the best on another device. Small: over the next library."
    caption += " † It gave a wrong result elsewhere." * any(win.was_wrong for win in wins)
    return WinnerMap(
        bands,
        {names.full(one): names.of(one).colour for one in leaders},
        {look: meaning for look, meaning in _MEANINGS.items() if look in looks},
        f"{caption} {table.caption}".strip(),
    )


def _tile(win: Win, names: Names, several: bool, hint: str, shapes: Sequence[str]) -> Tile:
    """With `several` winning devices, it names its own."""
    leader = win.ranking.leader
    lines = [names.library(leader) + "†" * win.was_wrong]
    if several or (not win.verdicts and win.ranking.margins):
        lines.append(names.place(leader.place))
    if not win.verdicts:
        return Tile("alone", lines, "alone", names.of(leader).colour, hint, shapes)
    leads = list(win.verdicts.items())
    (closest, look), (furthest, verdict) = leads[0], leads[-1]
    if look == "tie":
        rival = closest.rival
        name = names.library(rival) if rival.place == leader.place else names.place(rival.place)
        lines.append(f"≈ {name}")
    elif closest != furthest:
        lines.append(f"+{closest.ratio - 1:.0%}" + "?" * (look == "noise"))
    doubtful = {"tie": "tie", "noise": f"{furthest.ratio:.1f}x?"}
    margin = doubtful.get(verdict, f"{figure(furthest.ratio)}x")
    return Tile(margin, lines, look, names.of(leader).colour, hint, shapes)
