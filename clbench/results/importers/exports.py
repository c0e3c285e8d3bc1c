"""Our own CSV export, read back. A spreadsheet may have had it in between."""

import json
import math
import re
from pathlib import Path
from typing import Any, get_args

import pandas as pd

from clbench.analysis.metrics import METRICS
from clbench.results.frame import columns as columns_module
from clbench.results.importers.csv import Table, unguarded
from clbench.results.record import Status

HEADER = frozenset(("benchmark", "backend", "shape", "status", "time_s"))

_NUMBERS = [
    name
    for name in columns_module.COLUMNS
    if name not in (*columns_module.TEXT_COLUMNS, "auto_batch")
]
_FREE_TEXT = ("run", "device", "device_model", "message", "commit")
_WORDS = ("benchmark", "transform", "direction", "precision", "layout", "placement", "status")
_SHAPE = re.compile(r"([1-9]\d{0,17}(x[1-9]\d{0,17})*)?", re.ASCII)
_FLAGS = {
    **dict.fromkeys(("1", "1.0", "1,0", "true", "yes"), True),
    **dict.fromkeys(("0", "0.0", "0,0", "false", "no", ""), False),
}


def read(table: Table) -> pd.DataFrame:
    columns: dict[str, Any] = {name: [math.nan] * len(table.lines) for name in _NUMBERS}
    columns.update(table.numbers(_NUMBERS))
    for name in columns_module.TEXT_COLUMNS:
        cells = table.text(name) if name in _FREE_TEXT else map(str.strip, table.text(name))
        columns[name] = [cell.lower() if name in _WORDS else unguarded(cell) for cell in cells]
    columns["auto_batch"] = [_FLAGS.get(cell.strip().lower()) for cell in table.text("auto_batch")]
    columns["shape"] = [re.sub("[X×]", "x", shape) for shape in columns["shape"]]
    _check(table, columns)
    extents = [
        columns_module.extent(columns_module.lengths(shape), params)
        for shape, params in zip(columns["shape"], columns["params"], strict=True)
    ]
    columns["ndim"] = [ndim for ndim, _ in extents]
    columns["points"] = [points for _, points in extents]
    columns["run"] = [run or Path(table.name).stem for run in columns["run"]]
    models = zip(columns["device_model"], columns["device"], strict=True)
    columns["device_model"] = [model or device for model, device in models]
    return columns_module.build(columns)


def _check(table: Table, columns: dict[str, Any]) -> None:
    statuses = get_args(Status)
    rules: list[tuple[list[str], Any, str]] = [
        (["status"], statuses.__contains__, f"choose from {', '.join(statuses)}"),
        (["shape"], _SHAPE.fullmatch, "write it like 1024 or 1080x1920"),
        (["auto_batch"], lambda flag: flag is not None, "write 1 or 0"),
        (_NUMBERS, lambda value: not (value < 0 or value == math.inf), "write a number from 0 up"),
        ([m.column for m in METRICS.values()], bool, "save the sheet with all its digits"),
        (list(columns_module.WHOLE_COLUMNS), _whole, "write a whole number"),
        ([m.rounds for m in METRICS.values()], _json(_rounds), "restore that cell, or empty it"),
        (["kernels"], _json(_kernels), "restore that cell, or empty it"),
        (["details"], _json(lambda data: isinstance(data, dict)), "restore that cell, or empty it"),
    ]
    for names, holds, fix in rules:
        for name in names:
            for row, value in enumerate(columns[name]):
                if not holds(value):
                    raise table.refusal(row, name, fix)


def _whole(value: float) -> bool:
    return math.isnan(value) or (value.is_integer() and value < 2**63)


def _json(holds: Any) -> Any:
    def check(text: str) -> bool:
        try:
            return not text or bool(holds(json.loads(text)))
        except (ValueError, TypeError, KeyError, AttributeError):
            return False

    return check


def _rounds(data: Any) -> bool:
    return all(number.isdecimal() and 0 < time < math.inf for number, time in data.items())


def _kernels(data: Any) -> bool:
    return all(
        "name" in kernel and all((kernel[key] or 0) >= 0 for key in ("time_s", "flops", "bytes"))
        for kernel in data
    )
