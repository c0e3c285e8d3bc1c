"""`load`: any mix of result files, exported tables and other tools' files, as one frame."""

import io
import itertools
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

import pandas as pd

from clbench.base.decoding import text_of_bytes
from clbench.base.errors import InputError
from clbench.base.terminal import STANDARD_STREAM
from clbench.results import file
from clbench.results.frame.columns import RunInfo, build, completed, rows, run_infos, set_run_infos
from clbench.results.frame.merge import Merged, merged
from clbench.results.frame.row import Row
from clbench.results.frame.where import Where, select
from clbench.results.importers import csv, exports, gearshifft, pyvkfft
from clbench.results.record import Measured, Run

Source = str | os.PathLike[str] | pd.DataFrame | Measured

_SNIFFED = 2**16  # bytes


def load(*sources: Source, where: Where = None) -> pd.DataFrame:
    """One row for each case on each device of each run, with its rounds merged.

    A source is a result file, a table that `export` wrote, a gearshifft CSV file, a
    `pyvkfft-benchmark` database, `"-"` for standard input, or what `load` or `timeit` returned.
    `where` holds conditions such as `"precision=double"`.
    """
    if not sources:
        raise InputError("no result file was given: name at least one")
    return select(_joined(map(_read, sources)), where).reset_index(drop=True)


class Results(NamedTuple):
    frame: pd.DataFrame
    cases: list[Row]
    infos: dict[str, RunInfo]
    wrong: list[Row]  # of the whole sources, since a filter must not hide a library's fault


def load_some(sources: Sequence[Source]) -> pd.DataFrame:
    """`load`, for those who can do nothing with no case."""
    whole = load(*sources)
    if whole.empty:
        name = "the DataFrame" if isinstance(sources[0], pd.DataFrame) else repr(str(sources[0]))
        raise InputError(f"there is no case in {name}: measure some, or --resume the run")
    return whole


def results_of(sources: Sequence[Source], where: Where = None) -> Results:
    whole = load_some(sources)
    frame = select(whole, where).reset_index(drop=True)
    return Results(frame, rows(frame), run_infos(frame), rows(whole[whole["status"] == "wrong"]))


def _read(source: Source) -> pd.DataFrame | Merged:
    if isinstance(source, pd.DataFrame):
        return completed(source)
    if isinstance(source, Measured):
        run, record = source.entries
        return merged(run, [record], run.label)
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"cannot load a {type(source).__name__}: pass each file as an argument, as in *paths"
        )
    try:
        if source == STANDARD_STREAM:
            return _read_file(io.BytesIO(sys.stdin.buffer.read()), "stdin")
        with Path(source).open("rb") as stream:
            whole = stream if stream.seekable() else io.BytesIO(stream.read())
            return _read_file(whole, os.fspath(source))
    except OSError as error:
        raise InputError(
            f"cannot read {os.fspath(source)!r} ({error.strerror}): name a result file"
        ) from None


def _read_file(stream: BinaryIO, name: str) -> pd.DataFrame | Merged:
    """A file is known by what it holds, whatever its name."""
    start = stream.read(_SNIFFED)
    stream.seek(0)
    if start.startswith(file.MAGIC):
        return _read_results(stream, name)
    if start.startswith(pyvkfft.MAGIC):
        return pyvkfft.read(Path(name), stream.read() if isinstance(stream, io.BytesIO) else None)
    if start.startswith(exports.PARQUET_MAGIC):
        return exports.read_parquet(stream.read(), name)
    text = text_of_bytes(start)
    if text.lstrip()[:1] in ("{", ""):
        return _read_results(stream, name)
    for header, read in ((exports.HEADER, exports.read), (gearshifft.HEADER, gearshifft.read)):
        if csv.read_header(text, header):
            return read(csv.read_sheet(text_of_bytes(stream.read()), name, header))
    if text.lstrip().startswith("["):
        return exports.read_json(text_of_bytes(stream.read()), name)
    raise InputError(
        f"{name!r} is not a clbench result file: name one, or its CSV, JSON or Parquet export "
        f"(with the columns {', '.join(sorted(exports.HEADER))}), a gearshifft CSV file or a "
        "pyvkfft-benchmark database"
    )


def _read_results(stream: BinaryIO, name: str) -> Merged:
    entries = file.entries_of(stream, name)
    run = next(entries)
    assert isinstance(run, Run)
    try:
        rest = (entry for entry in entries if not isinstance(entry, Run))
        return merged(run, rest, run.label or Path(name).stem)
    except InputError:
        raise
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError(
            f"{name!r} holds a value of the wrong kind ({error}): restore the file"
        ) from None


def _joined(parts: Iterable[pd.DataFrame | Merged]) -> pd.DataFrame:
    """Runs of one name, such as `old/fft.jsonl` and `new/fft.jsonl`, are kept apart."""
    frames = []
    infos = {}
    taken: dict[str, int] = {}  # each name, with the last number that was added to it

    def free(name: str) -> str:
        unique = name
        while unique in taken:
            taken[name] += 1
            unique = f"{name} ({taken[name]})"
        taken[unique] = 1
        return unique

    for _, alike in itertools.groupby(parts, type):
        cases: list[Row] = []
        for part in alike:
            if isinstance(part, Merged):
                infos[name := free(part.name)] = part.info
                cases += [r if r.run == name else r._replace(run=name) for r in part.cases]
            else:
                names = {name: free(name) for name in part["run"].unique()}
                infos.update({names[name]: info for name, info in run_infos(part).items()})
                frames.append(part.assign(run=part["run"].map(names)) if names else part)
        frames += [build(cases)] if cases or not frames else []
    joined = pd.concat(frames, ignore_index=True)
    set_run_infos(joined, infos)
    return joined
