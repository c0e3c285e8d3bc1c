"""The result file: JSON Lines, with the run on the first line and then one entry a line.

Files must open forever. To change the format, raise `FORMAT_VERSION`, convert older lines in
`_decode`, and add a file of the new version beside the old ones in `tests/sweep/formats`.
"""

import codecs
import json
import math
import os
from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, BinaryIO, get_args

import orjson

from clbench.base.errors import InputError
from clbench.results.case import Case
from clbench.results.record import KernelTime, Peaks, Record, Run, Status

FORMAT_VERSION = 1

Entry = Run | Record | Peaks
_Json = dict[str, Any]

_TYPE_NAMES = {Run: "run", Record: "record", Peaks: "peaks"}
_FIELDS = {kind: {f.name for f in fields(kind)} for kind in (*_TYPE_NAMES, Case, KernelTime)}
_STATUSES = get_args(Status)
_MOST_ROUNDS = 10**6
# What marks a result file. It is also how a file that was cut off in its first line is known.
MAGIC = b'{"clbench_format":'


@dataclass(frozen=True)
class ResultFile:
    run: Run
    records: list[Record]
    peaks: list[Peaks]


def read(path: str | os.PathLike[str]) -> ResultFile:
    """The whole file. A last line that a crash cut short is left out."""
    run, *rest = entries(path)
    assert isinstance(run, Run)
    records = [entry for entry in rest if isinstance(entry, Record)]
    return ResultFile(run, records, [entry for entry in rest if isinstance(entry, Peaks)])


def entries(path: str | os.PathLike[str]) -> Iterator[Entry]:
    """The `Run`, then each `Record` and `Peaks`, without holding the file in memory."""
    try:
        with Path(path).open("rb") as stream:
            yield from entries_of(stream, os.fspath(path))
    except OSError as error:
        raise InputError(
            f"cannot read {os.fspath(path)!r} ({error.strerror}): name a result file"
        ) from None


def _lines(stream: BinaryIO) -> Iterator[tuple[int, bytes]]:
    for number, line in enumerate(stream, 1):
        if number == 1:
            line = line.removeprefix(codecs.BOM_UTF8)
        if line.strip():
            yield number, line


def entries_of(stream: BinaryIO, name: str) -> Iterator[Entry]:
    lines = _lines(stream)
    first = next(lines, None)
    if first is None:
        raise InputError(f"{name!r} is empty: name a result file that clbench wrote")
    _check_version(first[1], name)
    yield _decode(*first, name)
    for number, line in lines:
        try:
            entry = _decode(number, line, name)
        except InputError:
            if is_torn(line) and next(lines, None) is None:
                return
            raise
        if isinstance(entry, Run):
            raise InputError(
                f"{name!r} starts a second run on line {number}: keep each run in its own file"
            )
        yield entry


def is_torn(line: bytes) -> bool:
    """Whether this is the start of an entry, or the zeros that a power cut leaves in its place."""
    finished = line.endswith(b"\n") and line.rstrip().endswith(b"}")
    return line.lstrip()[:1] in (b"{", b"\0") and not finished and not _is_json(line)


def _is_json(line: bytes) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return False
    return True


def _check_version(line: bytes, name: str) -> None:
    if line.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError(f"{name!r} is UTF-16 text: save result files as UTF-8")
    header = json.loads(line) if _is_json(line) else None
    version = header.get("clbench_format") if isinstance(header, dict) else None
    if not isinstance(version, int) or version < 1:
        raise InputError(f"{name!r} is not a clbench result file: name one that clbench wrote")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{name!r} has format {version}, and this clbench reads up to {FORMAT_VERSION}: "
            "upgrade clbench"
        )


def _decode(number: int, line: bytes, name: str) -> Entry:
    try:
        data = _loads(line)
        kind = data.pop("type")
        if kind == "record":
            return _record(data)
        entry: Entry = _build({"run": Run, "peaks": Peaks}[kind], data)
        if isinstance(entry, Run):
            _expect(dict, entry.versions, entry.options, *entry.devices.values())
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        cause = f"{type(error).__name__}: {error}" if _is_json(line) else "it is not JSON"
        raise InputError(
            f"line {number} of {name!r} is damaged ({cause}): restore or delete that line"
        ) from None
    return entry


def _loads(line: bytes) -> Any:
    """orjson is several times faster, but reads no seed past 64 bits, no surrogate and no NaN."""
    try:
        return json.loads(line) if MAGIC in line else orjson.loads(line)
    except orjson.JSONDecodeError:
        return json.loads(line)


def _record(data: _Json) -> Record:
    case = data["case"]
    case["shape"] = tuple(map(int, case["shape"]))
    case["params"] = tuple(case.get("params", {}).items())
    data["case"] = _build(Case, case)
    if data["status"] not in _STATUSES:
        raise ValueError(f"unknown status {data['status']!r}")
    data["notes"] = tuple(data.get("notes", ()))
    for key in ("samples", "total_samples"):
        data[key] = tuple(map(float, data.get(key, ())))
    data["kernels"] = tuple(_build(KernelTime, kernel) for kernel in data.get("kernels", ()))
    record: Record = _build(Record, data)
    _expect(str, record.device, record.case.backend, record.message)
    _expect(int, record.round, record.batch or 0, record.case.batch or 0)
    if not 0 <= record.round < _MOST_ROUNDS:
        raise ValueError(f"round {record.round} is out of range")
    return record


def _expect(kind: type, *values: object) -> None:
    for value in values:
        if not isinstance(value, kind):
            raise TypeError(f"{value!r:.40} is no {kind.__name__}")


def _build(kind: Any, data: _Json) -> Any:
    """Unknown keys are ignored, so that a field can be added without a new format."""
    if data.keys() <= _FIELDS[kind]:
        return kind(**data)
    return kind(**{key: data[key] for key in data.keys() & _FIELDS[kind]})


def encode(entry: Entry) -> bytes:
    """One line of strict JSON. A number that is not finite becomes null."""
    data: _Json = {"clbench_format": FORMAT_VERSION} if isinstance(entry, Run) else {}
    data["type"] = _TYPE_NAMES[type(entry)]
    data.update(vars(entry))
    if isinstance(entry, Record):
        data["case"] = _without_empty({**vars(entry.case), "params": dict(entry.case.params)})
        data["kernels"] = [vars(kernel) for kernel in entry.kernels]
        for key in ("samples", "total_samples"):
            data[key] = list(map(_rounded, data[key]))
        for key in ("phases", "readings"):
            data[key] = {name: _rounded(value) for name, value in data[key].items()}
        data = _without_empty(data)
    return json.dumps(_plain(data), allow_nan=False, separators=(",", ":")).encode() + b"\n"


def _rounded(seconds: float) -> float:
    """No clock is good to more digits, and they make a file larger and slower to read."""
    return float(f"{seconds:.7g}")


def _without_empty(data: _Json) -> _Json:
    needed = ("operation", "backend", "shape")
    return {
        key: value
        for key, value in data.items()
        if key in needed
        or (value is not None and (value or not isinstance(value, str | tuple | list | dict)))
    }


def _plain(value: Any) -> Any:
    """A plug-in may put anything in `details`, and that must not cost the record."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return _plain(value.tolist()) if hasattr(value, "tolist") else str(value)
