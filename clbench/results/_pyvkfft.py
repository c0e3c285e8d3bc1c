"""The SQLite file of `pyvkfft-benchmark --save`. It stores no time, only a rate of its own."""

import math
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from clbench._errors import InputError
from clbench.results._case import Case
from clbench.results._imported import FFT, imported_frame
from clbench.results._record import Record

MAGIC = b"SQLite format 3\0"

# Its other backends, `opencl` and `cuda`, are VkFFT. These run C2C whatever was asked.
_PEERS = {"cupy": "cufft", "skcuda": "cufft", "gpyfft": "clfft", "pyfftw": "fftw"}
_PEERS |= {"scipy": "scipy", "numpy": "numpy"}
_HALF_A_PAIR = "half a pair: the mean of a forward and an inverse execution"


def read(path: Path) -> pd.DataFrame:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            database.row_factory = sqlite3.Row
            configs = [dict(row) for row in database.execute("SELECT * FROM config")]
            rows = [dict(row) for row in database.execute("SELECT * FROM benchmark")]
        (config,) = configs
        device = {"name": str(config["gpu"]), "platform": str(config.get("platform") or "")}
        versions = {name: str(config[name]) for name in ("pyvkfft", "vkfft") if name in config}
        records = list(_records(config, rows))
    except (sqlite3.Error, KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(
            f"{str(path)!r} is not a whole pyvkfft-benchmark database "
            f"({type(error).__name__}: {error}): name a file that its --save wrote"
        ) from None
    return imported_frame("pyvkfft-benchmark", path.stem, device, versions, records)


def _records(config: dict[str, Any], rows: Iterable[dict[str, Any]]) -> Iterator[Record]:
    repeats: Counter[Case] = Counter()
    for row in rows:
        case = _case(config, row)
        details = {key: row[key] for key in ("algo", "nb_upload") if row.get(key) is not None}
        record = Record(case, "error", round=repeats[case], details=details)
        repeats[case] += 1
        if (row["gbps"] or 0) > 0:
            pair = _source_bytes(case) * len(case.shape) * 4 / 1024**3 / row["gbps"]
            yield replace(record, status="ok", samples=(pair / 2,), notes=(_HALF_A_PAIR,))
        else:
            yield replace(record, message="pyvkfft-benchmark stored no rate")


def _case(config: dict[str, Any], row: dict[str, Any]) -> Case:
    lengths = tuple(map(int, str(row["shape"]).split("x")))
    ndim = row["ndim"]
    if not 1 <= ndim <= len(lengths) or min(lengths) < 1:
        raise ValueError(f"shape {row['shape']} has no {ndim} axes to transform")
    return replace(
        FFT,
        backend=_PEERS.get(config["backend"], "vkfft"),
        shape=lengths[-ndim:],
        batch=math.prod(lengths[:-ndim]),
        transform="c2c" if config["backend"] in _PEERS else config["transform"].lower(),
        direction="forward",
        precision=config["precision"].lower(),
        placement="in" if config.get("inplace", 1) else "out",
    )


def _source_bytes(case: Case) -> int:
    *outer, last = case.shape
    if case.transform == "c2c":
        last *= 2
    elif case.transform == "r2c" and case.placement == "in":
        last += 2 - last % 2  # the padding that holds the half spectrum
    return (case.batch or 1) * math.prod(outer) * last * (8 if case.precision == "double" else 4)
