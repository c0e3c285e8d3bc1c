"""One page for a decision, as data. HTML, Markdown and PDF print the same `Summary`."""

from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from clbench.analysis import traits
from clbench.analysis.ranking import Entrant
from clbench.analysis.recommendation import Recommendation, recommend
from clbench.analysis.winners import winners
from clbench.base.units import format_joules
from clbench.report.names import Names
from clbench.report.plots import UNITS, Request
from clbench.report.plots.chart import Chart
from clbench.report.plots.kinds.speed import throughput
from clbench.report.plots.winner_map import WinnerMap, winner_map
from clbench.report.table import Table, titled
from clbench.report.text import markdown
from clbench.report.text.answer import Answer, answer
from clbench.report.text.caveats import caveats
from clbench.report.text.winners import winner_table
from clbench.report.text.words import counted, figure, listed, one_line, shortened
from clbench.results.frame.row import grouped
from clbench.results.load import Results

TITLE = "Which device and library?"
_COLUMNS = {"time": "time", "total": "with transfers", "energy": "energy"}
_MOST_LIBRARIES, _MOST_DEVICES = 10, 20  # rows of the table
_MOST_CURVES = 7  # besides those that the text names
_LONGEST_SCOPE = 160
_LABELS = 10  # on the axis of a small panel


class Summary(NamedTuple):
    scope: str
    answer: Answer
    winners: Table | None
    map: WinnerMap | None  # the same as a picture
    table: Table | None
    colours: list[str]  # of the table's rows
    caveats: list[str]
    chart: Chart | None


def summarize(results: Results, names: Names, map_rows: int = 8) -> Summary:
    found = recommend(results, names.entrant)
    said, wins = answer(found, results.wrong, names), winners(found, map_rows)
    best = [own[0] for own in grouped(found.order, attrgetter("place")).values()]
    kept = {*best[:_MOST_DEVICES], *said.named}
    if len(found.order) <= _MOST_LIBRARIES or len(best) == 1:
        kept.update(found.order[:_MOST_LIBRARIES])
    rows = [one for one in found.order if one in kept]
    drawn = {win.ranking.leader for row in wins.cells.values() for win in row.values()}
    drawn.update(said.named, list(dict.fromkeys([*best, *found.order]))[:_MOST_CURVES])
    in_words = winner_table(wins, names) if wins.cells else None
    devices = listed((names.origin(row) for row in found.cases), 4)
    (kind,) = shortened([traits.shared(found.cases)], _LONGEST_SCOPE).values()
    return Summary(
        scope=f"{counted(len(found.cases), 'case')}{f' on {devices}' * bool(devices)} ({kind})",
        answer=said,
        winners=in_words,
        map=in_words and winner_map(wins, in_words, names),
        table=_table(found, rows, names) if rows else None,
        colours=[names.of(one).colour for one in rows],
        caveats=list(map(one_line, caveats(found, results, names))),
        chart=_chart(found, drawn, names) if drawn else None,
    )


def _table(found: Recommendation, rows: Sequence[Entrant], names: Names) -> Table:
    own = grouped((row for row in found.cases if row.measured), names.entrant)
    columns = {
        "library": {
            one: names.library(one) + " (was wrong)" * (one in found.faulty) for one in rows
        },
        "device": {one: names.place(one.place) for one in rows},
    }
    for metric, (leader, margins, races, *_) in found.rankings.items():
        cells = columns[_COLUMNS[metric]] = {leader: "1x" if found.strangers else "best"}
        for rival, ratio, count in margins:
            cells[rival] = f"{figure(ratio)}x" + f" ({count:,} shared)" * (count < len(races))
    if "energy" not in found.rankings:  # with no rival, that of the largest size is given
        for one, row in (pair for race in found.races["energy"] for pair in race.items()):
            energy = format_joules(row.per_item(row.energy_j))
            columns.setdefault("energy", {})[one] = f"{energy} at {row.shape}"
    unit = "gflops" if any(row.gflops > 0 for row in found.cases) else "gbps"
    rates = {one: [x for row in own[one] if (x := getattr(row, unit)) > 0] for one in rows}
    columns[f"top {UNITS[unit]}"] = {one: figure(max(xs)) for one, xs in rates.items() if xs}
    body = [[cells.get(one, "-") for cells in columns.values()] for one in rows]
    notes = ["Less is better: geometric means, on the cases shared with the best."]
    notes *= bool(found.rankings)
    notes += ["A dash: none shared, or not measured."] * any("-" in row for row in body)
    if len(rows) < len(found.order):
        notes.append(f"These are {len(rows)} of {len(found.order)}, with each device's best.")
    return Table(titled(list(columns), 2), body, " ".join(notes))


def _chart(found: Recommendation, drawn: set[Entrant], names: Names) -> Chart:
    """Two panels, or as many as it takes to show all that the text names."""
    cases = [row for row in found.cases if names.entrant(row) in drawn]
    chart = throughput(cases, names, Request(labels=_LABELS))
    wanted = {names.entrant(point.case) for panel in chart.panels for point in panel.points}
    transfers = "total" in found.rankings
    for count in range(1 if transfers else 2, 4):
        panels = list(chart.fullest(count).panels)
        if wanted <= {names.entrant(point.case) for panel in panels for point in panel.points}:
            break
    if transfers and len(panels) < 3:
        (panel,) = throughput(cases, names, Request("total", labels=_LABELS)).fullest(1).panels
        panels.append(panel._replace(title=f"{panel.title}, with transfers".lstrip(", ")))
    return chart._replace(panels=panels, remarks=())


def as_markdown(summary: Summary, picture: str | None) -> str:
    """`picture` is the address of the winner map and the curves, which lie beside the text."""
    advice, reason, _ = summary.answer
    blocks = [f"# {TITLE}", f"**{markdown.escaped(advice)}:** {markdown.escaped(reason)}."]
    tiles = markdown.table_text(summary.winners) if summary.winners else ""
    if picture:
        blocks.append(f"![The winner at each size, and speed against size]({picture})")
        tiles = tiles and f"<details><summary>The map as a table</summary>\n\n{tiles}\n</details>"
    blocks += [tiles, markdown.table_text(summary.table) if summary.table else ""]
    blocks += ["## Caveats" * bool(summary.caveats), markdown.bullets(summary.caveats)]
    return markdown.document([*blocks, markdown.paragraph(f"From {summary.scope}.")])
