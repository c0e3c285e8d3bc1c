"""`export`: a frame as CSV, Parquet, Markdown, JSON or LaTeX."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from clbench.base.errors import InputError
from clbench.base.units import format_joules, format_seconds
from clbench.report.output import Output, check_output, write
from clbench.report.selection import in_reading_order, names_of, selected, usual_columns
from clbench.report.table import TITLES, Column, Table
from clbench.report.text import latex, markdown
from clbench.report.text.words import figure
from clbench.results.frame.columns import JSON_COLUMNS, cells
from clbench.results.frame.where import Where, column_named
from clbench.results.importers.csv import guarded
from clbench.results.load import Source, load


def export(
    *sources: Source,
    output: Output,
    where: Where = None,
    format: str | None = None,
    columns: str | Sequence[str] | None = None,
    pivot: str | None = None,
) -> None:
    """Write one row for each case to `output`, a .csv, .parquet, .md, .json or .tex file.

    `"-"` is standard output, which gets CSV unless `format` is md, json or tex. `columns` chooses
    and orders the columns, and the values of the column `pivot` become columns themselves.
    """
    suffix = check_output(output, TABLES, sources, format)
    frame = load(*sources, where=where)
    pivot = None if pivot is None else column_named(pivot, "--pivot")
    if pivot or suffix == ".tex":  # these are for readers, and no page is wide enough for all
        frame = in_reading_order(frame)
        columns = usual_columns(frame, pivot) if columns is None else columns
    if columns is not None:
        frame = selected(frame, names_of(columns), pivot)
    elif suffix == ".md":
        frame = frame.drop(columns=list(JSON_COLUMNS))
    write(output, table_bytes(frame, suffix))


def table_bytes(frame: pd.DataFrame, suffix: str) -> bytes:
    if suffix == ".tex":
        return latex.table_text(_printed(frame)).encode(errors="replace")
    return _WRITERS[suffix](frame.set_axis(_flat_names(frame), axis="columns"))


def _pairs(frame: pd.DataFrame) -> list[tuple[str, str]]:
    """Of each column: the pivot's value if there is one, and its name."""
    names: list[Any] = list(frame.columns)
    return [name if isinstance(name, tuple) else ("", name) for name in names]


def _flat_names(frame: pd.DataFrame) -> list[str]:
    """A pivot of one figure needs only its values as names."""
    pairs = _pairs(frame)
    alone = len({name for value, name in pairs if value}) == 1
    alone &= {value for value, _ in pairs}.isdisjoint(name for _, name in pairs)
    return [value if value and alone else f"{value} {name}".strip() for value, name in pairs]


def _csv(frame: pd.DataFrame) -> bytes:
    safe = frame.copy()
    for name in frame.columns:
        if pd.api.types.is_bool_dtype(frame[name]):  # a spreadsheet translates TRUE and FALSE
            safe[name] = frame[name].astype(int)
        elif not pd.api.types.is_numeric_dtype(frame[name]):
            safe[name] = [guarded("" if cell is None else str(cell)) for cell in cells(frame[name])]
    text = safe.rename(columns=guarded).to_csv(index=False, lineterminator="\r\n")
    # Excel needs a BOM to see UTF-8. Simple readers trip on it, so plain ASCII gets none.
    return text.encode("ascii" if text.isascii() else "utf-8-sig", errors="replace")


def _parquet(frame: pd.DataFrame) -> bytes:
    try:
        return frame.to_parquet(index=False)
    except ImportError:
        raise InputError("Parquet needs pyarrow: run `pip install pyarrow`, or write CSV") from None


def _json(frame: pd.DataFrame) -> bytes:
    cases = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return ("[\n" + ",\n".join(map(json.dumps, cases)) + "\n]\n").encode()


def _markdown(frame: pd.DataFrame) -> bytes:
    table = _table(
        frame, lambda _, value: f"{value:.6g}" if isinstance(value, float) else str(value)
    )
    return markdown.table_text(table).encode(errors="replace")


def _printed(frame: pd.DataFrame) -> Table:
    """For readers: with titles, units and three digits."""
    table = _table(frame, _for_readers)
    columns = [one._replace(title=TITLES.get(one.title, one.title)) for one in table.columns]
    if len({one.title for one in columns if one.group}) == 1:  # then it stands above the values
        columns = [Column(c.group, c.figures, c.title) if c.group else c for c in columns]
    return table._replace(columns=columns)


def _for_readers(column: str, value: object) -> str:
    if not isinstance(value, float):
        return str(value).replace("x", "×") if column == "shape" else str(value)
    if column.endswith(("_s", "_j")) and column != "samples_per_s":
        return format_joules(value) if column == "energy_j" else format_seconds(value)
    return figure(value) if 1e-3 <= value < 1e6 else f"{value:.2e}" if value else "0"


def _table(frame: pd.DataFrame, text: Callable[[str, object], str]) -> Table:
    columns, body = [], []
    for (group, name), (_, values) in zip(_pairs(frame), frame.items(), strict=True):
        columns.append(Column(name, pd.api.types.is_numeric_dtype(values), group))
        body.append(["" if value is None else text(name, value) for value in cells(values)])
    return Table(columns, list(zip(*body, strict=True)))


_WRITERS: dict[str, Callable[[pd.DataFrame], bytes]] = {
    ".csv": _csv,
    ".parquet": _parquet,
    ".md": _markdown,
    ".json": _json,
}
TABLES = (*_WRITERS, ".tex")
