# Written by scripts/make_keywords.py from the options' own declarations.

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import SupportsIndex, TypeAlias, TypedDict

File: TypeAlias = str | PathLike[str]
Size: TypeAlias = SupportsIndex | str | Iterable[SupportsIndex]
Sizes: TypeAlias = Size | Iterable[Size] | None
_One: TypeAlias = File | SupportsIndex | float | None
_Several: TypeAlias = _One | Iterable[_One]

class _Common(TypedDict, total=False):
    axes: _Several
    batch: _Several
    device: _Several
    direction: _Several
    family: _Several
    layout: _Several
    placement: _Several
    precision: _Several
    seed: _One
    time_budget: _One
    timeout: _One
    tolerance: _One
    transform: _Several

class _Sweep(_Common, total=False):
    allow_failures: bool | None
    backend: _Several
    cold_cache: bool | None
    commit: _One
    convert: bool | None
    dry_run: bool | None
    end_to_end: _Several
    label: _One
    no_peaks: bool | None
    no_tuned: bool | None
    option: Mapping[str, object] | _Several
    output: _One
    overwrite: bool | None
    plan_time_limit: _One
    plot: _One
    resume: bool | None
    rounds: _One
    sustain: _One
    threads: _Several
    verbose: bool | None

class RunKeywords(_Sweep, total=False):
    arg: _Several
    average: _Several
    bytes: _One
    check: _Several
    define: Mapping[str, object] | _Several
    distributed: _Several
    face: _Several
    filter: Sizes
    flops: _One
    global_size: _One
    halo: _Several
    hop: _Several
    input: _Several
    local: Sizes
    memory: _Several
    method: _Several
    mode: _Several
    mpi: bool | None
    mpi_split: bool | None
    name: _One
    no_prelude: bool | None
    only: _One
    operation: _Several
    real: bool | None
    sizes: Sizes
    sizes_from: _One
    suite: _One
    to: _Several
    window: _Several
    working_set: _Several

class AdviseKeywords(_Sweep, total=False):
    candidates: Sizes
    metric: _One
    working_set: _One

class TuneKeywords(_Common, total=False):
    backend: _One
    budget: _One
    filter: Sizes
    mode: _Several
    only: _One
    real: bool | None
    sizes_from: _One
    suite: _One
    working_set: _Several
