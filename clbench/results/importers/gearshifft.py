"""gearshifft's CSV: lines of metadata after `;`, a header, and one row for each repetition.

Each of its benchmarks times a transform and its inverse, and so becomes two cases.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import median

import pandas as pd

from clbench.results.case import Case
from clbench.results.frame.row import grouped
from clbench.results.importers.csv import Sheet
from clbench.results.importers.imported import FFT, imported_frame
from clbench.results.record import Record, Status

_EXTENTS = ("nx", "ny", "nz")
_TIMES = {"forward": "time_fft_[ms]", "inverse": "time_ifft_[ms]"}
_PLANS = {"forward": "time_planinitfwd_[ms]", "inverse": "time_planinitinv_[ms]"}
_PHASES = {
    "alloc": "time_allocation_[ms]",
    "upload": "time_upload_[ms]",
    "download": "time_download_[ms]",
}
_WORDS = {
    "inplace": {"inplace": "in", "outplace": "out"},
    "complex": {"complex": "c2c", "real": "r2c"},
    "precision": {"float": "single", "double": "double", "float16": "half"},
}
HEADER = frozenset(("library", "success", *_WORDS, *_EXTENTS, *_TIMES.values()))

_NO_FAILURE = ("success", "warmup", "skipped")
_UNSUPPORTED = re.compile("unsupported|not ?implemented|not supported", re.IGNORECASE)
# The words of gearshifft's own checks, and of CUDA, HIP, OpenCL and C++.
_NO_MEMORY = re.compile(
    r"exceed(s|ing)|not enough \w* ?memory|out.?of.?(host.)?memory|memory.?allocation"
    r"|alloc(ation)?_fail|invalid_buffer_size|bad_alloc",
    re.IGNORECASE,
)
_EVENT_TIMERS = {"cufft": "cuda", "rocfft": "hip"}
_DEFAULT_EFFORT = "measure"


def read(sheet: Sheet) -> pd.DataFrame:
    numbers = sheet.numbers([*_EXTENTS, *_TIMES.values(), *_PLANS.values(), *_PHASES.values()])
    benchmarks = grouped(range(len(sheet.lines)), lambda row: _case(sheet, numbers, row))
    metadata = "".join(line for line in sheet.preamble if not line.startswith("sep="))
    words = [word for word in map(str.strip, re.split(r'[",;\t|\r\n]', metadata)) if word]
    facts = dict(pairwise(words))
    records = [
        _with_settings(record, facts)
        for case, rows in benchmarks.items()
        for record in _records(sheet, numbers, case, rows)
    ]
    name = Path(sheet.name).stem
    # cuFFT's files open with the device's bare name, and FFTW's name none.
    unnamed = words[0] if "CC" in facts else f"unnamed device of {name}"
    device = {"name": facts.get("Device", unnamed), "driver": facts.get("Software", "")}
    libraries = {case.backend for case in benchmarks}
    versions = {key.lower(): value for key, value in facts.items() if key.lower() in libraries}
    return imported_frame("gearshifft", name, device, versions, records)


def _case(sheet: Sheet, numbers: dict[str, list[float]], row: int) -> Case:
    words = {}
    for column, meanings in _WORDS.items():
        words[column] = meanings.get(str(sheet.columns[column][row]).strip().lower(), "")
        if not words[column]:
            raise sheet.refusal(row, column, f"gearshifft writes {' or '.join(meanings)}")
    for column, least in zip(_EXTENTS, (1, 0, 0), strict=True):
        if not (numbers[column][row] >= least and numbers[column][row].is_integer()):
            raise sheet.refusal(row, column, f"write a whole number from {least} up")
    return replace(
        FFT,
        backend=str(sheet.columns["library"][row]).strip().lower(),
        shape=tuple(int(numbers[axis][row]) for axis in _EXTENTS if numbers[axis][row]),
        batch=1,
        transform=words["complex"],
        precision=words["precision"],
        placement=words["inplace"],
    )


def _records(
    sheet: Sheet, numbers: dict[str, list[float]], forward: Case, rows: Sequence[int]
) -> Iterator[Record]:
    outcomes = {row: str(sheet.columns["success"][row]).strip() for row in rows}
    good = [row for row in rows if outcomes[row].lower() == "success"]
    failure = next((text for text in outcomes.values() if text.lower() not in _NO_FAILURE), None)

    def seconds(column: str) -> tuple[float, ...]:
        for row in good:
            if not numbers[column][row] >= 0:
                raise sheet.refusal(row, column, "a repetition that succeeded has its times")
        return tuple(numbers[column][row] / 1000 for row in good)

    for direction, column in _TIMES.items():
        real_inverse = (forward.transform, direction) == ("r2c", "inverse")
        case = replace(
            forward, direction=direction, transform="c2r" if real_inverse else forward.transform
        )
        if failure is not None or not good:
            message = failure or "no repetition succeeded"
            yield Record(case, _status(message), message=message)
        else:
            columns = {**_PHASES, "plan": _PLANS[direction]}
            phases = {phase: median(seconds(c)) for phase, c in columns.items() if c in numbers}
            yield Record(case, "ok", samples=seconds(column), phases=phases)


def _with_settings(record: Record, facts: dict[str, str]) -> Record:
    """Adds what the metadata and the library's name say of how the case ran."""
    case = record.case
    details: dict[str, int | str] = {}
    notes = []
    if facts.get("UsedThreads", "").isdecimal():
        details["threads"] = int(facts["UsedThreads"]) or 1  # 0 in a build without threads
    # Files of 2016 have the second names. MKL's FFTW wrappers store an effort, and ignore it.
    rigor = facts.get("PlanRigor") or facts.get("PlanFlags")
    limit = facts.get("PlanTimeLimit [s]") or facts.get("FftwTimeLimit [s]", "None")
    if rigor and case.backend == "fftw":
        details["effort"] = effort = rigor.lower().removeprefix("fftw_").removesuffix("_only")
        if effort != _DEFAULT_EFFORT:  # left out, or the row would not match clbench's own
            case = case.with_params(**{"fftw.effort": effort})
        if limit != "None":
            notes.append(f"planning limited: to {limit} s")
    timer = _EVENT_TIMERS.get(case.backend, "host")
    return replace(record, case=case, timer=timer, details=details, notes=tuple(notes))


def _status(message: str) -> Status:
    if "mismatch" in message.lower():
        return "wrong"
    return "unsupported" if _UNSUPPORTED.search(message) or _NO_MEMORY.search(message) else "error"
