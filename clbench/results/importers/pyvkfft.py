"""The SQLite file of `pyvkfft-benchmark --save`. It stores no time, only a rate of its own."""

import math
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from clbench.base.errors import InputError
from clbench.results.case import Case, Params
from clbench.results.importers.imported import FFT, imported_frame
from clbench.results.record import Record

MAGIC = b"SQLite format 3\0"


class _Library(NamedTuple):
    """What one of the tool's backends runs, which is not always what the file says."""

    name: str
    timer: str = "host"
    placement: str = ""  # of a peer, which runs C2C in this way whatever was asked
    divisor: int = 1  # of the stored shape's first length


_LIBRARIES = {
    "opencl": _Library("vkfft"),
    "cuda": _Library("vkfft-cuda", "cuda"),
    "cupy": _Library("cufft", "cuda", "in"),
    "skcuda": _Library("cufft", "cuda", "in"),
    "gpyfft": _Library("clfft", "host", "in"),
    "scipy": _Library("scipy", "host", "in", 10),
    "pyfftw": _Library("fftw", "host", "out", 10),  # pyfftw.builders allocates an output
}
# `batchedGroup` is stored too, but never reaches VkFFT.
_VKFFT_OPTIONS = (
    *("aimThreads", "coalescedMemory", "disableReorderFourStep", "numSharedBanks"),
    *("performBandwidthBoost", "registerBoost", "registerBoost4Step", "registerBoostNonPow2"),
    *("useLUT", "warpSize"),
)
_DEFAULT, _TUNED = -1, -99
_HALF_A_PAIR = "half a pair: the mean of a forward and an inverse execution, from the fastest try"


def read(path: Path, piped: bytes | None = None) -> pd.DataFrame:
    where = ":memory:" if piped else f"{path.resolve().as_uri()}?mode=ro"
    try:
        with closing(sqlite3.connect(where, uri=True)) as database:
            if piped:
                database.deserialize(piped)
            database.row_factory = sqlite3.Row
            configs = [dict(row) for row in database.execute("SELECT * FROM config")]
            rows = [dict(row) for row in database.execute("SELECT * FROM benchmark")]
        (config,) = configs
        device = {"name": str(config["gpu"]), "platform": str(config.get("platform") or "")}
        versions = {name: str(config[name]) for name in ("pyvkfft", "vkfft") if name in config}
        if config["backend"] not in _LIBRARIES:
            raise InputError(
                f"{str(path)!r} is of the pyvkfft-benchmark backend {config['backend']!r}, which "
                f"clbench cannot read: name a file of {', '.join(_LIBRARIES)}"
            )
        records = list(_records(config, rows))
    except InputError:
        raise
    except (sqlite3.Error, KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(
            f"{str(path)!r} is not a whole pyvkfft-benchmark database "
            f"({type(error).__name__}: {error}): name a file that its --save wrote"
        ) from None
    return imported_frame("pyvkfft-benchmark", path.stem, device, versions, records)


def _records(config: dict[str, Any], rows: Iterable[dict[str, Any]]) -> Iterator[Record]:
    library = _LIBRARIES[config["backend"]]
    repeats: Counter[Case] = Counter()
    for row in rows:
        case = _case(config, library, row)
        details = {key: row[key] for key in ("algo", "nb_upload") if row.get(key) is not None}
        record = Record(case, "error", round=repeats[case], timer=library.timer, details=details)
        repeats[case] += 1
        if (row["gbps"] or 0) > 0:
            pair = _source_bytes(case) * len(case.shape) * 4 / 1024**3 / row["gbps"]
            tuned = ("tuned",) * any(value == "auto" for _, value in case.params)
            yield replace(record, status="ok", samples=(pair / 2,), notes=(_HALF_A_PAIR, *tuned))
        else:
            yield replace(record, message="pyvkfft-benchmark stored no rate")


def _case(config: dict[str, Any], library: _Library, row: dict[str, Any]) -> Case:
    lengths = list(map(int, str(row["shape"]).split("x")))
    ndim = row["ndim"]
    if not 1 <= ndim <= len(lengths) or min(lengths) < 1:
        raise ValueError(f"shape {row['shape']} has no {ndim} axes to transform")
    # Meant for the batch, but a shape with none loses nine tenths of a transformed axis.
    lengths[0] = max(1, lengths[0] // library.divisor)
    case = replace(
        FFT,
        backend=library.name,
        shape=tuple(lengths[-ndim:]),
        batch=math.prod(lengths[:-ndim]),
        direction="forward",
        precision=config["precision"].lower(),
    )
    if library.placement:
        return replace(case, transform="c2c", placement=library.placement)
    return replace(
        case,
        transform=config["transform"].lower(),
        placement="in" if config.get("inplace", 1) else "out",
        params=_vkfft_options(config),
    )


def _vkfft_options(config: dict[str, Any]) -> Params:
    return tuple(
        (f"vkfft.{name}", "auto" if config[name] == _TUNED else str(int(config[name])))
        for name in _VKFFT_OPTIONS
        if config.get(name) not in (None, _DEFAULT)
    )


def _source_bytes(case: Case) -> int:
    *outer, last = case.shape
    if case.transform == "c2c":
        last *= 2
    elif case.transform == "r2c" and case.placement == "in":
        last += 2 - last % 2  # the padding that holds the half spectrum
    return (case.batch or 1) * math.prod(outer) * last * (8 if case.precision == "double" else 4)
