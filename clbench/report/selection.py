"""`--columns` and `--pivot`: which columns an export has, and which runs across."""

from collections.abc import Sequence

import pandas as pd

from clbench.analysis.traits import size_order, usual_order
from clbench.base.errors import InputError
from clbench.results.frame.columns import CASE_COLUMNS, rows
from clbench.results.frame.where import column_named

# These say which case a row is. Any other column is a figure of it.
_KEYS = (
    *("device", *CASE_COLUMNS, "run", "ndim", "points", "auto_batch", "device_model"),
    *("device_kind", "host", "rank", "date", "commit"),
)
_IMPLIED = _KEYS[_KEYS.index("ndim") :]  # by the keys before them


def names_of(given: str | Sequence[str]) -> list[str]:
    """From `a,b` or a list."""
    words = given.split(",") if isinstance(given, str) else ",".join(given).split(",")
    return list(dict.fromkeys(word.strip() for word in words if word.strip()))


def usual_columns(frame: pd.DataFrame, pivot: str | None) -> list[str]:
    """What tells the cases apart, and their speed. A pivot has a rate, as batches may differ."""
    rate = next((name for name in ("gflops", "gbps") if frame[name].notna().any()), "time_s")
    if rate == "gflops" and not (frame["benchmark"] == "fft").any() and frame["gbps"].notna().any():
        rate = "gbps"
    keys = _telling(frame, ["shape", *filter(None, [pivot])])
    if pivot:
        return ["shape", *keys, rate]
    status = ["status"] * bool((frame["status"] != "ok").any())
    return list(dict.fromkeys(["shape", *keys, "batch", *status, "time_s", rate]))


def in_reading_order(frame: pd.DataFrame) -> pd.DataFrame:
    """By size and then by library, since a run measures its cases in shuffled order."""
    keys = [(size_order(row), usual_order(row.backend)) for row in rows(frame)]
    return frame.iloc[sorted(range(len(keys)), key=keys.__getitem__)]


def selected(frame: pd.DataFrame, columns: Sequence[str], pivot: str | None) -> pd.DataFrame:
    """After a pivot, each column is named by a pair: the pivot's value, and the figure."""
    names = list(dict.fromkeys(column_named(name, "--columns") for name in columns))
    if not names:
        raise InputError("--columns names no column: give some, like shape,backend,gflops")
    if pivot is None:
        return frame[names]
    keys = [name for name in names if name in _KEYS and name != pivot]
    figures = [name for name in names if name not in _KEYS and name != pivot]
    if not (keys and figures):
        raise InputError("a pivot needs a column for its rows and a figure, like shape,gflops")
    if frame.duplicated([*keys, pivot]).any():
        more = ",".join(_telling(frame, [*keys, pivot])) or "run"
        raise InputError(
            f"several cases would fall in one cell: add {more} to --columns, or choose with --where"
        )
    lines = frame.groupby(keys, sort=False, dropna=False).ngroup()
    table = frame[keys].set_index(lines)[~lines.duplicated().to_numpy()]
    parts = {("", key): table[key] for key in keys}
    for value, own in frame.set_index(lines).groupby(pivot, sort=False, dropna=False):
        title = "none" if pd.isna(value) or value == "" else str(value)
        parts |= {(title, name): own[name].reindex(table.index) for name in figures}
    return pd.DataFrame(parts).reset_index(drop=True)


def _telling(frame: pd.DataFrame, given: Sequence[str]) -> list[str]:
    """The further columns that it takes to tell the cases apart."""
    keyed = frame.assign(batch=frame["batch"].mask(frame["auto_batch"]))
    found, count = list(given), len(keyed.drop_duplicates(list(given)))
    for name in (name for name in _KEYS if name not in _IMPLIED):
        if (more := len(keyed.drop_duplicates([*found, name]))) > count:
            found, count = [*found, name], more
    return found[len(given) :]
