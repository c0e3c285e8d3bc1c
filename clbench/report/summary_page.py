"""What the summary holds, and where it lies on paper. Lengths are in points.

Text is measured in DejaVu Sans, the PDF's font. A browser's font is seldom wider, so the type size
that fits here fits the printed HTML too.
"""

from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from clbench.report.plots.overview import INCHES, Overview
from clbench.report.plots.typography import ems, wrapped

TITLE = "Which device and library?"
WIDTH, PLOT_HEIGHT = (72 * inches for inches in INCHES)
HEIGHT = 715  # within the margins of both A4 and Letter
LEADING = 1.3
TEXT_COLUMNS = 2  # of the table; the others hold figures
_SIZES = [size / 4 for size in range(38, 15, -1)]
_EASY_SIZE, _SMALL_SIZE = 8.25, 6.5


class Table(NamedTuple):
    header: list[str]
    body: list[list[str]]
    caption: str


class Verdict(NamedTuple):
    answer: str
    sizes: list[str]  # who leads in each range


@dataclass(frozen=True)
class Summary:
    scope: str
    verdicts: dict[str, Verdict]  # by heading
    plot: Overview | None
    table: Table | None
    caveats: list[str]


class Text(NamedTuple):
    text: str
    x: float
    y: float  # of the baseline, down from the top
    size: float
    style: str = "plain"  # or bold, or quiet
    align: str = "left"


class Page:
    """A summary set in type of one size."""

    def __init__(self, summary: Summary, size: float) -> None:
        self.size = size
        self.texts: list[Text] = []
        self.rules: list[float] = []
        self.height = self.plot_top = 0.0
        self._too_wide = False
        self._paragraph(TITLE, "bold", 1.7)
        self._paragraph(summary.scope, "quiet")
        for heading, verdict in summary.verdicts.items():
            self._section(heading, *verdict)
        if summary.plot:
            self.plot_top = self.height + size / 2
            self.height = self.plot_top + PLOT_HEIGHT
            self._paragraph(summary.plot.caption, "quiet")
        if summary.table:
            self._table(summary.table)
        self._section("Caveats", "", summary.caveats)

    @property
    def fits(self) -> bool:
        return self.height <= HEIGHT and not self._too_wide

    def _next_line(self, size: float) -> float:
        self.height += LEADING * size
        return self.height - (LEADING - 1) * size

    def _paragraph(self, text: str, style: str, scale: float = 1, indent: float = 0) -> None:
        size = self.size * scale
        for line in wrapped(text, (WIDTH - indent) / size):
            self.texts.append(Text(line, indent, self._next_line(size), size, style))

    def _section(self, heading: str, text: str, sentences: list[str]) -> None:
        self.height += 0.6 * self.size
        self._paragraph(heading, "bold", 1.1)
        self._paragraph(text, "plain")
        for sentence in sentences:
            self.texts.append(Text("•", 0, self.height + self.size, self.size))
            self._paragraph(sentence, "plain", indent=1.2 * self.size)

    def _table(self, table: Table) -> None:
        self.height += 0.6 * self.size
        # Bold type is a seventh wider, and an em parts the columns.
        widths = [
            max(ems(title) * 8 / 7, *map(ems, cells)) + 1
            for title, *cells in zip(table.header, *table.body, strict=True)
        ]
        self._too_wide = sum(widths) * self.size > WIDTH
        edges = [0, *accumulate(WIDTH * one / sum(widths) for one in widths)]
        for row in (table.header, *table.body):
            y = self._next_line(self.size)
            for at, cell in enumerate(row):
                x, align = (edges[at], "left") if at < TEXT_COLUMNS else (edges[at + 1], "right")
                style = "bold" if row is table.header else "plain"
                self.texts.append(Text(cell, x, y, self.size, style, align))
            self.rules.append(self.height)
        self.height += 0.3 * self.size
        self._paragraph(table.caption, "quiet")


def typeset(summary: Summary) -> Page:
    """In the largest type that fits."""
    pages = (Page(summary, size) for size in _SIZES)
    return next((page for page in pages if page.fits), None) or Page(summary, _SIZES[-1])


def has_room(summary: Summary, squeezed: bool) -> bool:
    return Page(summary, _SMALL_SIZE if squeezed else _EASY_SIZE).height <= HEIGHT
