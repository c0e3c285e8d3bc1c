"""Our own exports, read back. A spreadsheet may have had a CSV file in between."""

import io
import json
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import pandas as pd

from clbench.base.errors import InputError
from clbench.results.frame import columns as frames
from clbench.results.frame.row import Row, extent
from clbench.results.importers.csv import Sheet, unguarded
from clbench.results.record import Status

HEADER = frozenset(("benchmark", "backend", "shape", "status", "time_s"))
PARQUET_MAGIC = b"PAR1"

_NUMBERS = [name for name in frames.COLUMNS if name not in (*frames.TEXT_COLUMNS, "auto_batch")]
_FREE_TEXT = ("run", "device", "device_model", "message", "commit")
_WORDS = ("benchmark", "transform", "direction", "precision", "layout", "placement", "status")
_SHAPE = re.compile(r"([1-9]\d{0,17}(x[1-9]\d{0,17})*)?", re.ASCII)
_FLAGS = {
    **dict.fromkeys(("1", "1.0", "1,0", "true", "yes"), True),
    **dict.fromkeys(("0", "0.0", "0,0", "false", "no", ""), False),
}


def read_json(text: str, name: str) -> pd.DataFrame:
    try:
        cases = json.loads(text)
        keys = dict.fromkeys(key for case in cases for key in case.keys())  # noqa: SIM118
    except (ValueError, AttributeError, RecursionError) as error:
        raise InputError(f"{name!r} is no JSON list of cases ({error}): export it again") from None
    return _read_typed({key: [case.get(key) for case in cases] for key in keys or HEADER}, name)


def read_parquet(data: bytes, name: str) -> pd.DataFrame:
    try:
        stored = pd.read_parquet(io.BytesIO(data))
    except ImportError:
        raise InputError(f"{name!r} is Parquet: run `pip install pyarrow`") from None
    except (ValueError, OSError) as error:
        raise InputError(f"{name!r} is damaged ({error}): export it again") from None
    frame = _read_typed({str(key): frames.cells(stored[key]) for key in stored}, name)
    frames.set_run_infos(frame, frames.run_infos(stored) if "run" in stored else {})
    return frame


def _read_typed(columns: Mapping[str, Sequence[object]], name: str) -> pd.DataFrame:
    if missing := sorted(HEADER - columns.keys()):
        raise InputError(f"{name!r} has no column {missing[0]!r}: name an export of results")
    return read(Sheet(name, [], columns, range(1, len(columns["shape"]) + 1), "case"), clean=str)


def read(sheet: Sheet, clean: Callable[[str], str] = unguarded) -> pd.DataFrame:
    columns: dict[str, Sequence[Any]] = {**sheet.numbers(_NUMBERS)}
    for name in frames.TEXT_COLUMNS:
        cells = sheet.text(name) if name in _FREE_TEXT else map(str.strip, sheet.text(name))
        columns[name] = [cell.lower() if name in _WORDS else clean(cell) for cell in cells]
    columns["auto_batch"] = [_FLAGS.get(cell.strip().lower()) for cell in sheet.text("auto_batch")]
    columns["shape"] = [re.sub("[X×]", "x", shape) for shape in columns["shape"]]
    _check(sheet, columns)
    columns["run"] = [run or Path(sheet.name).stem for run in columns["run"]]
    cases = []
    for values in zip(*columns.values(), strict=True):
        row = Row(**dict(zip(columns, values, strict=True)))
        ndim, points = extent(row.shape, row.params)
        model = row.device_model or row.device
        cases.append(row._replace(ndim=ndim, points=points, device_model=model))
    return frames.build(cases)


def _check(sheet: Sheet, columns: Mapping[str, Sequence[Any]]) -> None:
    statuses, restore = get_args(Status), "restore that cell, or empty it"
    rules: list[tuple[Iterable[str], Callable[[Any], object], str]] = [
        (["status"], statuses.__contains__, f"choose from {', '.join(statuses)}"),
        (["shape"], _SHAPE.fullmatch, "write it like 1024 or 1080x1920"),
        (["auto_batch"], lambda flag: flag is not None, "write 1 or 0"),
        (_NUMBERS, lambda value: not (value < 0 or value == math.inf), "write a number from 0 up"),
        (["time_s", "total_s", "energy_j"], bool, "save the sheet with all its digits"),
        (frames.WHOLE_COLUMNS, _whole, "write a whole number"),
        (["round_times", "round_totals", "round_energies"], _json(_rounds), restore),
        (["kernels"], _json(_kernels), restore),
        (["details"], _json(lambda data: isinstance(data, dict)), restore),
    ]
    for names, holds, fix in rules:
        for name in names:
            for row, value in enumerate(columns.get(name, ())):
                if not holds(value):
                    raise sheet.refusal(row, name, fix)


def _whole(value: float) -> bool:
    return math.isnan(value) or (value.is_integer() and value < 2**63)


def _json(holds: Callable[[Any], bool]) -> Callable[[str], bool]:
    def check(text: str) -> bool:
        try:
            return not text or holds(json.loads(text))
        except (ValueError, TypeError, KeyError, AttributeError):
            return False

    return check


def _rounds(data: dict[str, float]) -> bool:
    return all(number.isdecimal() and 0 < time < math.inf for number, time in data.items())


def _kernels(data: list[dict[str, float]]) -> bool:
    return all(
        "name" in kernel and all((kernel[key] or 0) >= 0 for key in ("time_s", "flops", "bytes"))
        for kernel in data
    )
