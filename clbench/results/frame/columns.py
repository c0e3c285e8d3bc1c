"""The DataFrame of cases: its columns, and how to read them.

Every cell is a plain number or text, so a frame survives CSV, Parquet and spreadsheets.
"""

import json
import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from clbench.results.record import READINGS

_TEXT, _REAL, _WHOLE, _FLAG = "text", "float64", "Int64", "bool"

CASE_COLUMNS = (
    *("benchmark", "operation", "backend", "shape", "batch", "transform", "direction"),
    *("precision", "layout", "placement", "params"),
)
JSON_COLUMNS = ("round_times", "round_totals", "kernels", "details", "round_energies")
COLUMNS: dict[str, str] = {
    **dict.fromkeys(CASE_COLUMNS, _TEXT),
    "batch": _WHOLE,
    **dict.fromkeys(("run", "device", "status", "message", "notes"), _TEXT),
    "error": _REAL,
    "timer": _TEXT,
    **dict.fromkeys(("time_s", "time_lo_s", "time_hi_s", "gflops", "gbps"), _REAL),
    **dict.fromkeys(("alloc_s", "plan_s", "upload_s", "download_s"), _REAL),
    **dict.fromkeys(("total_s", "total_lo_s", "total_hi_s"), _REAL),
    **dict.fromkeys(("copy_pct", "copy_gbps", "peak_gflops", "flops", "bytes"), _REAL),
    "auto_batch": _FLAG,
    **dict.fromkeys(("ndim", "points", "rounds"), _WHOLE),
    **dict.fromkeys(("device_model", "device_kind", "host"), _TEXT),
    "rank": _WHOLE,
    **dict.fromkeys(JSON_COLUMNS, _TEXT),
    "threads": _WHOLE,
    **dict.fromkeys((*READINGS, "max_error", "samples_per_s"), _REAL),
    **dict.fromkeys(("date", "commit"), _TEXT),
}
_ADDED_COLUMNS = list(COLUMNS)[list(COLUMNS).index("round_energies") :]
TEXT_COLUMNS = tuple(name for name, kind in COLUMNS.items() if kind == _TEXT)
WHOLE_COLUMNS = tuple(name for name, kind in COLUMNS.items() if kind == _WHOLE)

# These parameters say how a backend solves a problem, not what the problem is. So does each one
# with a dot in its name, such as `fftw.effort` or `host.threads`.
_VARIANT_PARAMS = ("convert", "family")
_END_TO_END = "end_to_end"

BATCHED = ("fft", "convolve", "spectrum")  # these set FFT libraries side by side
NOISY = "noisy"
ABOVE_PEAK = "above peak"
NOTE_SEPARATOR = "; "

# Text, because pandas copies `attrs` at every step and writes them to Parquet as JSON.
_RUNS = "clbench_runs"

# A named tuple of `COLUMNS`, and of `params` split into `problem_params` and `variant`.
# A missing whole number is None, and a missing real is NaN.
Row = Any
RunInfo = dict[str, Any]  # the fields of `Run`
_Key = TypeVar("_Key", bound=Hashable)


def build(columns: Mapping[str, Sequence[Any]]) -> pd.DataFrame:
    return pd.DataFrame({name: _series(columns[name], kind) for name, kind in COLUMNS.items()})


def with_added_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """A frame that an earlier release exported lacks some."""
    added = {
        name: _series(["" if kind == _TEXT else math.nan] * len(frame), kind).array
        for name, kind in COLUMNS.items()
        if name in _ADDED_COLUMNS and name not in frame.columns
    }
    return frame.assign(**added) if added else frame


def _series(values: Sequence[Any], kind: str) -> "pd.Series[Any]":
    if kind != _TEXT:  # through NumPy, which is several times faster than pandas with a list
        numbers: pd.Series[Any] = pd.Series(np.array(values, dtype=float), dtype=kind)
        return numbers
    try:
        return pd.Series(values, dtype=str)
    except UnicodeEncodeError:
        return pd.Series(list(map(encodable, values)), dtype=str)


def encodable(text: str) -> str:
    """A label or file name in another encoding holds surrogates, which no output could take."""
    return text.encode(errors="replace").decode()


def rows(frame: pd.DataFrame) -> list[Row]:
    plain = frame.astype(dict.fromkeys(WHOLE_COLUMNS, object))
    for name in WHOLE_COLUMNS:
        plain[name] = plain[name].where(frame[name].notna(), None)
    parts = {text: _split(text) for text in frame["params"].unique()}
    plain = plain[list(COLUMNS)].assign(
        problem_params=frame["params"].map({text: part[0] for text, part in parts.items()}),
        variant=frame["params"].map({text: part[1] for text, part in parts.items()}),
    )
    return list(plain.itertuples(index=False, name="Row"))


def _split(params: str) -> tuple[str, str]:
    """The parameters of the problem, and those of the variant without their prefixes."""
    problem, variant = [], []
    for word in params.split():
        name, equals, _ = word.partition("=")
        if name in _VARIANT_PARAMS or ("." in name and equals):
            variant.append(word[name.rfind(".") + 1 :])
        elif name != _END_TO_END:  # it changes `total_s`, and not what is computed
            problem.append(word)
    return " ".join(problem), " ".join(variant)


def grouped(items: Iterable[Row], key: Callable[[Row], _Key]) -> dict[_Key, list[Row]]:
    """In order of first appearance."""
    groups: dict[_Key, list[Row]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def run_infos(frame: pd.DataFrame) -> dict[str, RunInfo]:
    """The first line of each run's file. An exported table has none."""
    present = set(frame["run"].unique())
    infos: dict[str, RunInfo] = json.loads(frame.attrs.get(_RUNS, "{}"))
    return {name: info for name, info in infos.items() if name in present}


def set_run_infos(frame: pd.DataFrame, infos: Mapping[str, RunInfo]) -> None:
    frame.attrs[_RUNS] = json.dumps(infos)


def known(value: float) -> bool:
    return not math.isnan(value)


def measured(row: Row) -> bool:
    return bool(row.status == "ok" and row.time_s > 0)


def host_to_host_rate(row: Row) -> float:
    """In millions of samples a second. NaN without `--end-to-end`."""
    return float(row.points * row.batch / row.total_s / 1e6)


def notes(row: Row) -> list[str]:
    return list(row.notes.split(NOTE_SEPARATOR)) if row.notes else []


def tags(row: Row) -> list[str]:
    return [note.partition(":")[0] for note in notes(row)]


def lengths(shape: str) -> tuple[int, ...]:
    return tuple(map(int, shape.split("x"))) if shape else ()


def axes_of(params: str) -> list[str] | None:
    """The transformed axes, or None for all."""
    words = (word for word in params.split() if word.startswith("axes="))
    return next((word.removeprefix("axes=").split(",") for word in words), None)


def extent(shape: Sequence[int], params: str) -> tuple[int, int]:
    """How many axes are transformed, and how many points the shape has."""
    axes = axes_of(params)
    points = min(math.prod(shape), 2**62)  # a shape past the column's range never ran
    return len(shape) if axes is None else len(axes), points


def param(params: str, name: str) -> str:
    return f" {params}".partition(f" {name}=")[2].partition(" ")[0]


def end_to_end(params: str) -> str:
    """The kind of host memory behind `total_s`."""
    return param(params, _END_TO_END)


def solver(row: Row, conversion: bool = True) -> str:
    """The backend, with its variant: `vkfft`, `vkfft (convert)`, `builtin (family=gpu)`."""
    words = ("convert" * conversion if w.startswith("convert=") else w for w in row.variant.split())
    variant = " ".join(filter(None, words))
    return f"{row.backend} ({variant})" if variant else str(row.backend)


def batch_key(row: Row) -> int | None:
    """An automatic batch is no part of what a case is."""
    return None if row.auto_batch else row.batch


def problem(row: Row, without: str = "") -> tuple[Any, ...]:
    """What was asked, whichever backend or device answered. `without` names a column to ignore."""
    names = ("benchmark", "operation", "shape", "transform", "direction", "precision", "layout")
    return (
        *(getattr(row, name) for name in (*names, "placement") if name != without),
        row.problem_params,
        batch_key(row),
    )


def per_item(row: Row, seconds: float) -> float:
    """The time of one transform of the batch."""
    return seconds / int(row.batch or 1)
