"""One row of the frame, and what can be read from it alone."""

import math
from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from math import nan
from typing import NamedTuple, TypeVar

from clbench.results.case import hop_of

BATCHED = ("fft", "convolve", "spectrum")  # the benchmarks that set FFT libraries side by side
PHASES = ("transform", "packing", "staging", "exchange")  # of a distributed transform
NOISY = "noisy"
ABOVE_PEAK = "above peak"
NOTE_SEPARATOR = "; "

# These parameters say how a backend solves a problem, not what the problem is. So does each one
# with a dot in its name, such as `fftw.effort` or `host.threads`.
_VARIANT_PARAMS = ("convert", "family")

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)


class Row(NamedTuple):
    """Its fields are the columns, in order. A new one goes last. docs/results.md explains each."""

    benchmark: str = ""
    operation: str = ""
    backend: str = ""
    shape: str = ""
    batch: int | None = None
    transform: str = ""
    direction: str = ""
    precision: str = ""
    layout: str = ""
    placement: str = ""
    params: str = ""
    run: str = ""
    device: str = ""
    status: str = ""
    message: str = ""
    notes: str = ""
    error: float = nan
    timer: str = ""
    time_s: float = nan
    time_lo_s: float = nan
    time_hi_s: float = nan
    gflops: float = nan
    gbps: float = nan
    alloc_s: float = nan
    plan_s: float = nan
    upload_s: float = nan
    download_s: float = nan
    total_s: float = nan
    total_lo_s: float = nan
    total_hi_s: float = nan
    copy_pct: float = nan
    copy_gbps: float = nan
    peak_gflops: float = nan
    flops: float = nan
    bytes: float = nan
    auto_batch: bool = False
    ndim: int = 0
    points: int = 1
    rounds: int | None = None
    device_model: str = ""
    device_kind: str = ""
    host: str = ""
    rank: int | None = None
    round_times: str = ""
    round_totals: str = ""
    kernels: str = ""
    details: str = ""
    round_energies: str = ""
    threads: int | None = None
    time_p99_s: float = nan
    energy_j: float = nan
    power_w: float = nan
    clock_mhz: float = nan
    max_error: float = nan
    samples_per_s: float = nan
    date: str = ""
    commit: str = ""
    ranks: int | None = None
    grid: str = ""
    rank_bytes: float = nan
    transform_pct: float = nan
    packing_pct: float = nan
    staging_pct: float = nan
    exchange_pct: float = nan

    @property
    def measured(self) -> bool:
        return self.status == "ok" and self.time_s > 0

    @property
    def each_note(self) -> list[str]:
        return self.notes.split(NOTE_SEPARATOR) if self.notes else []

    @property
    def tags(self) -> list[str]:
        return [note.partition(":")[0] for note in self.each_note]

    @property
    def imported(self) -> bool:
        return "imported" in self.tags

    @property
    def fixed_batch(self) -> int | None:
        """None if the batch was automatic, as that is no part of what a case is."""
        return None if self.auto_batch else self.batch

    @property
    def memory(self) -> str:
        """The kind of host memory behind `total_s`."""
        return param(self.params, "end_to_end")

    @property
    def problem_params(self) -> str:
        return _split(self.params)[0]

    @property
    def solver(self) -> str:
        """The backend, with its variant: `vkfft`, `vkfft (convert)`, `builtin (family=gpu)`."""
        variant = " ".join(_split(self.params)[1])
        return f"{self.backend} ({variant})" if variant else self.backend

    @property
    def library(self) -> str:
        """`solver`, without the conversion by which it serves a layout that it lacks."""
        variant = " ".join(word for word in _split(self.params)[1] if word != "convert")
        return f"{self.backend} ({variant})" if variant else self.backend

    def problem(self, any_layout: bool = False) -> tuple[object, ...]:
        """What was to be computed, whichever backend or device did it. It needs no other row."""
        kind = self.transform, self.direction, self.precision, self.placement, self.problem_params
        layout = "" if any_layout else self.layout
        return self.benchmark, self.operation, self.shape, self.fixed_batch, layout, *kind

    def per_item(self, amount: float) -> float:
        """The share of one transform of the batch."""
        return amount / (self.batch or 1)


def is_variant(param: str) -> bool:
    return param in _VARIANT_PARAMS or "." in param


@lru_cache(maxsize=1024)
def _split(params: str) -> tuple[str, tuple[str, ...]]:
    """The parameters of the problem, and those of the variant without their prefixes."""
    problem, variant = [], []
    for word in params.split():
        name, equals, _ = word.partition("=")
        if name in _VARIANT_PARAMS or (equals and is_variant(name)):
            variant.append(name if name == "convert" else word[name.rfind(".") + 1 :])
        elif name != "end_to_end":  # it adds `total_s`, and changes nothing that is computed
            problem.append(word)
    return " ".join(problem), tuple(variant)


def param(params: str, name: str) -> str:
    return f" {params}".partition(f" {name}=")[2].partition(" ")[0]


def lengths(shape: str) -> tuple[int, ...]:
    return tuple(map(int, shape.split("x"))) if shape else ()


def axes_of(shape: str, params: str) -> tuple[int, ...]:
    """The transformed axes."""
    named = param(params, "axes")
    return tuple(map(int, named.split(",")) if named else range(len(lengths(shape))))


def extent(shape: str, params: str) -> tuple[int, int]:
    """The columns `ndim` and `points`. A shape past the range of the second never ran."""
    sides, named = lengths(shape), param(params, "axes")
    return named.count(",") + 1 if named else len(sides), min(math.prod(sides), 2**62)


def entry_samples(points: int, params: str) -> int:
    """Those that an entry of the batch takes in. Frames count only the samples that are new."""
    hop, average = param(params, "hop"), param(params, "average")
    return hop_of(hop, points) * (int(average) if average.isdecimal() else 1) if hop else points


def known(value: float) -> bool:
    return not math.isnan(value)


def grouped(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    """In order of first appearance."""
    groups: dict[_Key, list[_Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
