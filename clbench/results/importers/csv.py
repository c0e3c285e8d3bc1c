"""CSV as spreadsheets save it: any of their separators and decimal marks."""

import csv
import io
import itertools
import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from clbench.base.errors import InputError

_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 50
_MAY_BE_CUT = 8  # some programs leave out the empty cells that end a row
_HEADER_WITHIN = 2**16  # characters
_LONGEST_CELL = 2**24  # a build log is longer than the csv module's own limit

# A spreadsheet runs text that starts like this as a formula, unless an apostrophe leads it.
_FORMULA = re.compile(r"'*\s*[=+\-@\t\r]")
_NO_NUMBER = frozenset(("", "nan", "na", "n/a", "#n/a", "null", "none", "-", "<na>"))
_GROUPING = re.compile(r"[\s'\u2019]")
# `1,234` and `1.234` may be a fraction or thousands. Any other use of a mark shows which it is.
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}([.,]\d{3})")
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}


def guarded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


@dataclass(frozen=True)
class Sheet:
    """The cells of a file. Those of CSV are text, and those of JSON and Parquet have types."""

    name: str
    preamble: list[str]  # the lines above the header
    columns: Mapping[str, Sequence[object]]  # by name in lower case, with `_` for a space
    lines: Sequence[int]  # where each row is in the file
    unit: str = "line"

    def refusal(self, row: int, column: str, fix: str) -> InputError:
        value = self.text(column)[row][:40]
        where = f"{self.unit} {self.lines[row]} of {self.name!r}"
        return InputError(f"{where} has {column} {value!r}: {fix}")

    def text(self, column: str) -> Sequence[str]:
        return list(map(_text, self.columns.get(column, [""] * len(self.lines))))

    def numbers(self, names: Iterable[str]) -> dict[str, list[float]]:
        """Those of the columns that exist. An empty cell is NaN."""
        present = [name for name in names if name in self.columns]
        marks = {name: _decimal_mark(self.columns[name]) for name in present}
        # A column that does not show its own mark has the file's, if the others agree on one.
        shown = set(marks.values()) - {None}
        usual = shown.pop() if len(shown) == 1 else None
        return {name: self._numbers(name, marks[name] or usual) for name in present}

    def _numbers(self, column: str, mark: str | None) -> list[float]:
        values = []
        for row, cell in enumerate(self.columns[column]):
            try:
                typed = cell if isinstance(cell, int | float) else _number(_text(cell), mark)
                values.append(float(typed))
            except (ValueError, OverflowError):
                example = "0,001" if mark == "," else "0.001"
                raise self.refusal(row, column, f"write a plain number, like {example}") from None
        return values


class _Header(NamedTuple):
    preamble: list[str]
    names: list[str]
    separator: str
    lines: int  # with the preamble; a quoted name may hold a line break


def read_header(text: str, wanted: frozenset[str]) -> _Header | None:
    """The first row that names all the `wanted` columns."""
    lines = io.StringIO(text[:_HEADER_WITHIN], newline="").readlines()
    # Each line is a new start, as a title may open a quote that it never closes.
    for at, separator in itertools.product(range(len(lines[:_LINES_ABOVE_HEADER])), _SEPARATORS):
        reader = csv.reader(lines[at:], delimiter=separator, skipinitialspace=True)
        names = ["_".join(cell.strip().strip('"').lower().split()) for cell in next(reader)]
        if wanted <= set(names):
            return _Header(lines[:at], names, separator, at + reader.line_num)
    return None


def read_sheet(text: str, name: str, wanted: frozenset[str]) -> Sheet:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    found = read_header(text, wanted)
    assert found
    preamble, header, separator, above = found
    stream = itertools.islice(io.StringIO(text, newline=""), above, None)
    while not header[-1]:
        header.pop()
    if twice := [column for column in header if column and header.count(column) > 1]:
        raise InputError(f"{name!r} has two columns named {twice[0]}: delete one")
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
    rows, lines = [], []
    for row in reader:
        line = above + reader.line_num
        if not any(map(str.strip, row)):
            continue
        if len(row) < len(header) - _MAY_BE_CUT or any(map(str.strip, row[len(header) :])):
            raise InputError(
                f"line {line} of {name!r} has {len(row)} cells under {len(header)} columns: "
                "mend or delete that line"
            )
        rows.append((row + [""] * len(header))[: len(header)])
        lines.append(line)
    cells = zip(*rows, strict=True) if rows else [()] * len(header)
    return Sheet(name, preamble, dict(zip(header, cells, strict=True)), lines)


def _text(cell: object) -> str:
    if cell is None or cell != cell:
        return ""
    return json.dumps(cell) if isinstance(cell, dict | list) else str(cell)


def _decimal_mark(cells: Iterable[object]) -> str | None:
    for cell in cells:
        if isinstance(cell, float):
            return "."
        cell = _text(cell).strip()
        marks = re.findall("[.,]", cell)
        if marks and marks.count(marks[-1]) == 1 and not _EITHER.fullmatch(cell):
            return str(marks[-1])
    return None


def _number(cell: str, mark: str | None) -> float:
    if mark == "." and "," not in cell:
        try:
            return float(cell)
        except ValueError:
            pass
    word = _GROUPING.sub("", cell).replace("\N{MINUS SIGN}", "-")
    if word.lower() in _NO_NUMBER:
        return math.nan
    other = "." if mark == "," else ","
    if mark and _GROUPED[mark].fullmatch(word):
        word = word.replace(other, "")
    if other in word or (mark is None and "." in word):
        raise ValueError(cell)
    return float(word.replace(",", "."))
