"""The summary as Markdown and as PDF. Its HTML is `page/summary.html`."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Affine2D

from clbench.report.export import markdown_table, markdown_text
from clbench.report.plots.series import GREY
from clbench.report.plots.typography import FONT
from clbench.report.summary_page import (
    PLOT_HEIGHT,
    TEXT_COLUMNS,
    TITLE,
    WIDTH,
    Summary,
    typeset,
)

_A4 = 595.3, 841.9  # points
_TOP = 45
_BLOCK_MARK = re.compile(r"^(\d*)([#+.)-])")


def as_markdown(summary: Summary, picture: str | None) -> str:
    """`picture` is the name of the plot's file, which lies beside the text."""
    blocks = [f"# {TITLE}", markdown_text(summary.scope)]
    for heading, verdict in summary.verdicts.items():
        blocks += _section(heading, *verdict)
    if summary.plot and picture:
        address = quote(picture, errors="surrogateescape")
        blocks += [f"![Speed against size]({address})", markdown_text(summary.plot.caption)]
    if table := summary.table:
        body = [list(map(markdown_text, row)) for row in table.body]
        figures = [at >= TEXT_COLUMNS for at in range(len(table.header))]
        blocks += [markdown_table(table.header, body, figures).rstrip(), table.caption]
    blocks += _section("Caveats", "", summary.caveats)
    return "\n\n".join(filter(None, blocks)) + "\n"


def _section(heading: str, text: str, sentences: Sequence[str]) -> list[str]:
    return [f"## {heading}", _block(text), "\n".join(f"- {_block(one)}" for one in sentences)]


def _block(text: str) -> str:
    """A sentence may start with a name, and a name with what starts a heading or a list."""
    return _BLOCK_MARK.sub(r"\1\\\2", markdown_text(text).lstrip())


def as_sheet(summary: Summary) -> Figure:
    """An A4 page, whose print fits on Letter too."""
    page = typeset(summary)
    width, height = _A4
    left = (width - WIDTH) / 2
    sheet = Figure(figsize=(width / 72, height / 72), layout="constrained")
    points = Affine2D().translate(left, _TOP - height).scale(1 / width, -1 / height)
    place = points + sheet.transFigure
    for text in page.texts:
        sheet.text(
            text.x,
            text.y,
            text.text,
            transform=place,
            family=FONT,
            size=text.size,
            weight="bold" if text.style == "bold" else "normal",
            color=GREY if text.style == "quiet" else "black",
            horizontalalignment=text.align,
            parse_math=False,
        )
    for y in page.rules:
        sheet.add_artist(Line2D([0, WIDTH], [y, y], transform=place, color="#ccc", linewidth=0.4))
    if summary.plot:
        above = _TOP + page.plot_top
        grid = sheet.add_gridspec(
            3,
            3,
            width_ratios=(left, WIDTH, left),
            height_ratios=(above, PLOT_HEIGHT, height - above - PLOT_HEIGHT),
        )
        summary.plot.draw(sheet.add_subfigure(grid[1, 1], facecolor="none"))
    return sheet
