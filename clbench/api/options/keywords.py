"""The keywords of `run`, `advise` and `tune`, for editors and type checkers.

Each also takes its text from the command line, and None for its default.
"""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import SupportsIndex, TypeAlias, TypedDict

File: TypeAlias = str | PathLike[str]
Size: TypeAlias = SupportsIndex | str | Iterable[SupportsIndex]  # a length, or a shape
Sizes: TypeAlias = Size | Iterable[Size] | None
_Names: TypeAlias = str | Iterable[str] | None
_Files: TypeAlias = File | Iterable[File] | None
_Counts: TypeAlias = SupportsIndex | str | Iterable[SupportsIndex | str] | None
_Count: TypeAlias = SupportsIndex | str | None
_Number: TypeAlias = float | str | None


class _FftKeywords(TypedDict, total=False):
    layout: _Names
    precision: _Names
    transform: _Names
    direction: _Names
    placement: _Names
    axes: _Counts
    batch: _Counts
    family: _Names
    working_set: _Counts
    tolerance: _Number
    time_budget: _Number
    seed: _Count
    device: _Counts
    timeout: _Number


class _SizeKeywords(TypedDict, total=False):
    sizes_from: File | None
    suite: str | None
    only: str | None


class _SweepKeywords(_FftKeywords, total=False):
    backend: _Files
    threads: _Counts
    option: Mapping[str, object] | _Names
    convert: bool | None
    end_to_end: _Names
    no_tuned: bool | None
    plan_time_limit: _Number
    sustain: _Number
    cold_cache: bool | None
    output: File | None
    resume: bool | None
    overwrite: bool | None
    label: str | None
    rounds: _Count
    plot: File | None
    dry_run: bool | None
    allow_failures: bool | None
    no_peaks: bool | None
    verbose: bool | None


class TuneKeywords(_FftKeywords, _SizeKeywords, total=False):
    budget: _Number


class AdviseKeywords(_SweepKeywords, total=False):
    metric: str | None
    candidates: Sizes


class RunKeywords(_SweepKeywords, _SizeKeywords, total=False):
    sizes: Sizes
    mpi: bool | None
    mpi_split: bool | None
    # Of `convolve` and `spectrum`.
    filter: Sizes
    mode: _Names
    real: bool | None
    input: _Names
    window: _Names
    # Of `ops`, `transfer` and `peak`.
    operation: _Names
    to: _Names
    memory: _Names
    method: _Names
    face: _Counts
    halo: _Counts
    # Of `kernel`.
    name: str | None
    arg: _Names
    global_size: _Count
    flops: _Number
    bytes: _Number
    check: _Files
    no_prelude: bool | None
    local: Sizes
    define: Mapping[str, object] | _Names
