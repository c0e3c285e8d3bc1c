"""Rows to a DataFrame and back.

Every cell is a plain number or text, so a frame survives CSV, Parquet and spreadsheets.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from clbench.base.errors import InputError
from clbench.results.frame.row import Row

_DTYPES: dict[object, str] = {str: "text", float: "float64", bool: "bool"}
COLUMNS = {name: _DTYPES.get(kind, "Int64") for name, kind in Row.__annotations__.items()}
CASE_COLUMNS = Row._fields[: Row._fields.index("run")]
JSON_COLUMNS = ("round_times", "round_totals", "kernels", "details", "round_energies")
TEXT_COLUMNS = tuple(name for name, kind in COLUMNS.items() if kind == "text")
WHOLE_COLUMNS = tuple(name for name, kind in COLUMNS.items() if kind == "Int64")
_IN_EVERY_RELEASE = Row._fields[: Row._fields.index("round_energies")]

# The runs are kept as text, because pandas copies `attrs` often and writes them to Parquet as JSON.
_RUNS = "clbench_runs"

RunInfo = dict[str, Any]  # the fields of `Run`


def build(cases: Sequence[Row]) -> pd.DataFrame:
    columns = zip(*cases, strict=True) if cases else [()] * len(COLUMNS)
    named = zip(COLUMNS, columns, strict=True)
    return pd.DataFrame({name: _series(values, COLUMNS[name]) for name, values in named})


def completed(frame: pd.DataFrame) -> pd.DataFrame:
    """A user's frame, with the columns that were added since it was saved."""
    missing = [name for name in COLUMNS if name not in frame.columns]
    if missing and missing[0] in _IN_EVERY_RELEASE:
        raise InputError(
            f"this DataFrame has no column {missing[0]!r}: pass all the columns of `load`"
        )
    empty = {name: [Row._field_defaults[name]] * len(frame) for name in missing}
    return frame.assign(**{name: _series(empty[name], COLUMNS[name]).array for name in missing})


def _series(values: Sequence[object], kind: str) -> "pd.Series[Any]":
    if kind != "text":  # through NumPy, which is several times faster than pandas with a list
        numbers: pd.Series[Any] = pd.Series(np.array(values, dtype=float), dtype=kind)
        return numbers
    try:
        "".join(map(str, set(values))).encode()  # pandas checks this only with Arrow's strings
        return pd.Series(values, dtype=str)
    except UnicodeEncodeError:
        return pd.Series([encodable(str(text)) for text in values], dtype=str)


def encodable(text: str) -> str:
    """A label or file name in another encoding holds surrogates, which no output could take."""
    return text.encode(errors="replace").decode()


def cells(column: "pd.Series[Any]") -> list[Any]:
    """As Python's own values, with None for a missing one."""
    return column.astype(object).where(column.notna(), None).tolist()


def rows(frame: pd.DataFrame) -> list[Row]:
    columns = (cells(frame[n]) if n in WHOLE_COLUMNS else frame[n].tolist() for n in COLUMNS)
    return list(map(Row._make, zip(*columns, strict=True)))


def run_infos(frame: pd.DataFrame, empty: bool = False) -> dict[str, RunInfo]:
    """The first line of each run's file, or of those with no row. An exported table has none."""
    present = set(frame["run"].unique())
    infos: dict[str, RunInfo] = json.loads(frame.attrs.get(_RUNS, "{}"))
    return {name: info for name, info in infos.items() if (name in present) != empty}


def set_run_infos(frame: pd.DataFrame, infos: Mapping[str, RunInfo]) -> None:
    frame.attrs[_RUNS] = json.dumps(infos)


def device_info(row: Row, infos: Mapping[str, RunInfo]) -> dict[str, Any]:
    """The fields of `DeviceInfo`, if the row's file had them."""
    return dict(infos.get(row.run, {}).get("devices", {}).get(row.device, {}))
