"""Text at the terminal's width. There is no markup, so users' text cannot become any."""

import shutil
import textwrap
from collections.abc import Iterable, Sequence
from itertools import groupby, zip_longest

from rich.cells import cell_len

from clbench.report.table import Table
from clbench.report.text.words import one_line

GAP = "  "
_NARROWEST = 40  # terminal
_NARROWEST_TEXT = 12  # column, once its cells have to wrap


def room() -> int:
    """`COLUMNS`, else the terminal's width, and 80 in a pipe or a file."""
    return max(shutil.get_terminal_size().columns, _NARROWEST)


def joined(lines: Iterable[str]) -> str:
    return "\n".join(map(str.rstrip, lines)).rstrip()


def wrap(*sentences: str, indent: str = "") -> list[str]:
    wrapper = textwrap.TextWrapper(room(), indent, indent + GAP, break_on_hyphens=False)
    return [line for sentence in sentences for line in wrapper.wrap(one_line(sentence))]


def fits(table: Table) -> bool:
    return _span(_sizes(table)) <= room()


def table_lines(table: Table) -> list[str]:
    """Groups of columns that do not fit go below, each time after the ungrouped columns."""
    sizes = _sizes(table)
    stub = [at for at, column in enumerate(table.columns) if not column.group]
    pages = [stub]
    for group in _groups(table, range(len(sizes))):
        if group[0] not in stub:
            if pages[-1] != stub and _span([sizes[at] for at in pages[-1] + group]) > room():
                pages.append(stub)
            pages[-1] = pages[-1] + group
    return [line for page in pages for line in ("", *_page(table, page, list(sizes)))][1:]


def _page(table: Table, shown: Sequence[int], sizes: list[int]) -> Iterable[str]:
    texts = [at for at in shown if not table.columns[at].figures]
    for _ in range(_span([sizes[at] for at in shown]) - room() if texts else 0):
        widest = max(texts, key=sizes.__getitem__)
        sizes[widest] -= sizes[widest] > _NARROWEST_TEXT
    if any(column.group for column in table.columns):
        yield GAP.join(
            _spanner(table.columns[group[0]].group, _span([sizes[at] for at in group]))
            for group in _groups(table, shown)
        )
    for row in ([column.title for column in table.columns], *table.rows):
        cells = (_wrapped(one_line(row[at]), sizes[at]) for at in shown)
        for line in zip_longest(*cells, fillvalue=""):
            parts = zip(line, shown, strict=True)
            yield GAP.join(_pad(text, sizes[at], table.columns[at].figures) for text, at in parts)


def _sizes(table: Table) -> list[int]:
    cells = zip([column.title for column in table.columns], *table.rows, strict=True)
    sizes = [max(_width(one_line(cell)) for cell in column) for column in cells]
    for group in _groups(table, range(len(sizes))):
        title = _width(one_line(table.columns[group[0]].group))
        sizes[group[0]] += max(0, title - _span([sizes[at] for at in group]))
    return sizes


def _groups(table: Table, columns: Iterable[int]) -> list[list[int]]:
    return [list(own) for _, own in groupby(columns, lambda at: table.columns[at].group)]


def _spanner(title: str, size: int) -> str:
    title = one_line(title)
    dashes = "-" * ((size - _width(title) - 2) // 2 if title else 0)
    return _pad(f"{dashes} {title} {dashes}" if dashes else title, size, right=False)


def _wrapped(text: str, size: int) -> list[str]:
    return [text] if _width(text) <= size else textwrap.wrap(text, size, break_on_hyphens=False)


def _span(sizes: Sequence[int]) -> int:
    return sum(sizes) + len(GAP) * (len(sizes) - 1)


def _width(text: str) -> int:
    return len(text) if text.isascii() else cell_len(text)


def _pad(text: str, size: int, right: bool) -> str:
    space = " " * (size - _width(text))
    return space + text if right else text + space
