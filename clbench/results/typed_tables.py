"""Our JSON and Parquet exports, read back. They pass the same checks as a CSV export."""

import io
import json
from collections.abc import Mapping, Sequence

import pandas as pd

from clbench.base.errors import InputError
from clbench.results.frame import columns as frame_module
from clbench.results.importers import exports
from clbench.results.importers.csv import Table, guarded

PARQUET_MAGIC = b"PAR1"


def read_json(text: str, name: str) -> pd.DataFrame:
    try:
        cases = json.loads(text)
        columns = dict.fromkeys(key for case in cases for key in case.keys())  # noqa: SIM118
    except (ValueError, AttributeError, RecursionError) as error:
        raise InputError(f"{name!r} is no JSON list of cases ({error}): export it again") from None
    wanted = columns or exports.HEADER
    return _read({key: [case.get(key) for case in cases] for key in wanted}, len(cases), name)


def read_parquet(data: bytes, name: str) -> pd.DataFrame:
    try:
        stored = pd.read_parquet(io.BytesIO(data))
    except ImportError:
        raise InputError(f"{name!r} is Parquet: run `pip install pyarrow`") from None
    except (ValueError, OSError) as error:
        raise InputError(f"{name!r} is damaged ({error}): export it again") from None
    frame = _read({str(key): list(stored[key]) for key in stored}, len(stored), name)
    frame_module.set_run_infos(frame, frame_module.run_infos(stored) if "run" in stored else {})
    return frame


def _read(columns: Mapping[str, Sequence[object]], count: int, name: str) -> pd.DataFrame:
    if missing := sorted(exports.HEADER - columns.keys()):
        raise InputError(f"{name!r} has no column {missing[0]!r}: name an export of results")
    cells = {key: [_cell(value, key) for value in values] for key, values in columns.items()}
    return exports.read(Table(name, [], cells, range(1, count + 1), "case"))


def _cell(value: object, column: str) -> str:
    if value is None or value is pd.NA or (isinstance(value, float) and value != value):
        return ""
    if isinstance(value, float):  # `1.234` could be read in two ways
        return f"{value:.17e}"
    text = json.dumps(value) if isinstance(value, dict | list) else str(value)
    return guarded(text) if column in frame_module.TEXT_COLUMNS else text
