"""`export`: a frame as CSV, Parquet, Markdown or JSON."""

import json
from collections.abc import Callable

import pandas as pd

from clbench.base.errors import InputError
from clbench.report.output import Output, check_output, write
from clbench.report.table import Column, Table
from clbench.report.text.markdown import table_text
from clbench.results.frame.columns import JSON_COLUMNS
from clbench.results.frame.where import Where
from clbench.results.importers.csv import guarded
from clbench.results.load import Source, load


def export(
    *sources: Source, output: Output, where: Where = None, format: str | None = None
) -> None:
    """Write one row for each case to `output`, a .csv, .parquet, .md or .json file.

    `"-"` is standard output, which gets CSV unless `format` is md or json.
    """
    suffix = check_output(output, TABLES, sources, format)
    write(output, table_bytes(load(*sources, where=where), suffix))


def table_bytes(frame: pd.DataFrame, suffix: str) -> bytes:
    return _WRITERS[suffix](frame)


def _csv(frame: pd.DataFrame) -> bytes:
    safe = frame.copy()
    for name in frame.columns:
        if pd.api.types.is_bool_dtype(frame[name]):  # a spreadsheet translates TRUE and FALSE
            safe[name] = frame[name].astype(int)
        elif not pd.api.types.is_numeric_dtype(frame[name]):
            safe[name] = frame[name].astype(str).map(guarded, na_action="ignore")
    text = safe.to_csv(index=False, lineterminator="\r\n")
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
    return table_text(_table(frame)).encode(errors="replace")


def _table(frame: pd.DataFrame) -> Table:
    frame = frame.drop(columns=list(JSON_COLUMNS), errors="ignore")
    columns = [Column(name, pd.api.types.is_numeric_dtype(frame[name])) for name in frame.columns]
    return Table(columns, [list(map(_cell, row)) for row in frame.itertuples(index=False)])


def _cell(value: object) -> str:
    if value is pd.NA or value != value:
        return ""
    return f"{value:.6g}" if isinstance(value, float) else str(value)


_WRITERS: dict[str, Callable[[pd.DataFrame], bytes]] = {
    ".csv": _csv,
    ".parquet": _parquet,
    ".md": _markdown,
    ".json": _json,
}
TABLES = tuple(_WRITERS)
