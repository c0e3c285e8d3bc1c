"""The one model of a table, which every format prints. Its cells are plain text."""

from collections.abc import Sequence
from typing import NamedTuple


class Column(NamedTuple):
    title: str
    figures: bool = False  # aligned to the right
    group: str = ""  # a title that neighbouring columns share


class Table(NamedTuple):
    columns: Sequence[Column]
    rows: Sequence[Sequence[str]]
    caption: str = ""


def titled(titles: Sequence[str], text: int = 1) -> list[Column]:
    """The first `text` columns hold text, and the rest hold figures."""
    return [Column(title, at >= text) for at, title in enumerate(titles)]
