"""The summary on paper, and its winner map as a picture. Lengths are in points."""

from typing import Any

from matplotlib.figure import Figure

from clbench.report.names import GREY, ink, shade
from clbench.report.plots.drawing.figure import QUIET
from clbench.report.plots.drawing.paper import WIDTH, Paper
from clbench.report.plots.drawing.typography import LEADING, cut, ems, lines_of, typeset
from clbench.report.plots.winner_map import Band, WinnerMap
from clbench.report.summary import TITLE, Summary

_A4 = 595.3, 841.9
_HEIGHT, _TOP = 715, 45  # within the margins of both A4 and Letter


def as_sheet(summary: Summary) -> Figure:
    """One A4 page, in the largest type that fits."""
    for quarter_points in range(38, 15, -1):
        paper = Paper(quarter_points / 4)
        paper.paragraph(f"{TITLE} {summary.scope}", 0.85, color=QUIET)
        _answer(paper, summary)
        _map(paper, summary.map)
        paper.table(summary.table, summary.colours)
        paper.paragraph("Caveats" * bool(summary.caveats), 0.95, weight="bold")
        for sentence in summary.caveats:
            paper.text("•", 0, paper.height + 0.55 * paper.size, 0.85)
            paper.paragraph(sentence, 0.85, indent=paper.size)
        paper.chart(summary.chart)
        if paper.height <= _HEIGHT:
            break
    return paper.figure(*_A4, top=_TOP)


def as_picture(summary: Summary, curves: bool) -> Figure:
    """The winner map: above the `curves`, or else under its sentence."""
    paper = Paper(8.5)
    if not curves:
        _answer(paper, summary)
    _map(paper, summary.map)
    paper.chart(summary.chart if curves else None)
    return paper.figure(WIDTH + 16, paper.height + 12, top=6)


def _answer(paper: Paper, summary: Summary) -> None:
    paper.paragraph(f"{summary.answer.advice}:", 1.7, weight="bold")
    paper.paragraph(f"{summary.answer.reason}.", 1.05)


def _map(paper: Paper, winners: WinnerMap | None) -> None:
    if not winners:
        return
    first, size = winners.bands[0], paper.size
    left = min(8 * size, 0.8 * size * (max(map(ems, first.rows)) + 1))
    for band in winners.bands:
        _band(paper, band, left, min((WIDTH - left) / len(first.sizes), 10 * size))
    keys = [(name, colour, "clear") for name, colour in winners.colours.items()]
    keys += [(meaning, GREY, look) for look, meaning in winners.meanings.items()]
    x = left
    paper.height += 0.6 * size
    for name, colour, look in keys:
        width = size * (2.4 + 0.8 * ems(name))
        if x > left and x + width > WIDTH:
            x, paper.height = left, paper.height + LEADING * size
        paper.box(x, paper.height, 1.2 * size, 0.9 * size, **_filled(colour, look))
        paper.text(cut(name, 0.8 * WIDTH / size), x + 1.5 * size, paper.height + 0.45 * size, 0.8)
        x += width
    paper.height += 1.2 * size
    paper.paragraph(winners.caption, 0.8, indent=left, color=QUIET)


def _band(paper: Paper, band: Band, left: float, wide: float) -> None:
    """`wide` is the width of one tile."""
    size, small = paper.size, min(0.72, wide / paper.size / 5.5)
    room = (wide - 2) / (small * size)
    labels = [name.replace("×", " ×") for name in band.sizes]  # a shape may break there
    longest = max(ems(word) for name in labels for word in name.split()) + 0.01
    heads = [lines_of(name, max(room + 0.5, longest), most=6) for name in labels]
    paper.height += size * (0.7 + 1.2 * small * max(map(len, heads)))
    for at, lines in enumerate(heads):
        text, x = typeset("\n".join(lines).replace(" ×", "×")), left + (at + 0.5) * wide
        style = {"ha": "center", "va": "bottom", "color": QUIET, "parse_math": True}
        paper.text(text, x, paper.height - 1, small * min(1, room / longest), **style)
    line = 1.15 * small * size
    for title, tiles in band.rows.items():
        tall = line * (2.1 + max(len(tile.lines) if tile else 1 for tile in tiles))
        label = "\n".join(lines_of(title, (left - 4) / (0.8 * size), int(tall / size) or 1))
        paper.text(label, left - 4, paper.height + tall / 2, 0.8, ha="right", va="center")
        for at, tile in ((at, tile) for at, tile in enumerate(tiles) if tile):
            x, fill = left + (at + 0.5) * wide, _filled(tile.colour, tile.look)
            paper.box(x - wide / 2 + 0.6, paper.height + 0.6, wide - 1.2, tall - 1.2, **fill)
            style = {"ha": "center", "color": ink(fill["facecolor"])}
            y = paper.height + tall / 2 - line * len(tile.lines) / 2
            paper.text(tile.margin, x, y, 1.25 * small, weight="bold", **style)
            for number, name in enumerate(tile.lines):
                paper.text(cut(name, room), x, y + line * (1.15 + number), small, **style)
        paper.height += tall


def _filled(colour: str, look: str) -> dict[str, Any]:
    if look == "alone":
        return {"facecolor": "#ffffff", "edgecolor": "#bbbbbb", "linewidth": 0.5}
    if look == "noise":
        return {"facecolor": shade(colour, 0.92), "edgecolor": shade(colour, 0.65), "hatch": "////"}
    return {"facecolor": shade(colour, 0.75 * (look == "tie"))}
