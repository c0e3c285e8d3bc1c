"""Markdown in which users' text stays text."""

import re
from collections.abc import Iterable

from clbench.report.table import Table
from clbench.report.text.words import one_line

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_INLINE_MARK = re.compile(r"[&<>\\`*\[\]|$~]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_MARK = re.compile(r"^(\d*)([#+.)-])")


def escaped(text: str) -> str:
    return _INLINE_MARK.sub(lambda match: _ENTITIES.get(match[0], "\\" + match[0]), one_line(text))


def paragraph(text: str) -> str:
    """A sentence may start with a name, and a name with what starts a heading or a list."""
    return _BLOCK_MARK.sub(r"\1\\\2", escaped(text).lstrip())


def bullets(sentences: Iterable[str]) -> str:
    return "\n".join(f"- {paragraph(sentence)}" for sentence in sentences)


def table_text(table: Table, marked_up: bool = False) -> str:
    """The cells of a `marked_up` table are Markdown already."""
    rows = [column.title for column in table.columns], *table.rows
    header, *body = (row if marked_up else list(map(escaped, row)) for row in rows)
    rule = ["---:" if column.figures else "---" for column in table.columns]
    text = "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *body))
    return text + f"\n{paragraph(table.caption)}\n" * bool(table.caption)


def document(blocks: Iterable[str]) -> str:
    return "\n\n".join(block.rstrip() for block in blocks if block) + "\n"
