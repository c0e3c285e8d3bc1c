"""The options of `check`, the cases that they make, and the command that repeats one."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from clbench.api.options import values
from clbench.api.options.fft import ContestOptions, TransformOptions
from clbench.api.options.option import Option, flag_of
from clbench.api.options.shared import CASES, METHOD
from clbench.base.terminal import command_line
from clbench.fft.model.kinds import DIRECTIONS, REAL_DIRECTIONS
from clbench.results.record import Record
from clbench.sweep.request import Choices, SweepRequest, multiplied
from clbench.sweep.sizes import Shape

_REAL, _DOUBLE = {"transform": ("r2c",)}, {"precision": ("double",)}
_IN_PLACE = {"placement": ("in",)}
# One problem for each way in which libraries transform. Each costs a compiler a second or more.
SPREAD: dict[Shape, dict[str, Any]] = {
    (16,): _IN_PLACE,  # one butterfly
    (61,): _DOUBLE,  # a short prime
    (100,): {"transform": ("dst1",)},
    (231,): {},  # the radices 3, 7 and 11
    (360,): {"transform": ("dct2",)},
    (1000,): _REAL | _IN_PLACE,
    (4099,): _REAL,  # a long prime, by Bluestein's algorithm
    (2**16,): {},  # several passes
    (65537,): {},  # a prime for Rader's
    (606, 606): {},  # a middling prime factor, in rows and in columns
    (4, 6, 10): _REAL | _DOUBLE,
}
_WORKERS = 4
_OF_TIMING = "time_budget", "sustain", "cold_cache", "working_set", "end_to_end", "no_peaks"
_KEPT = "seed", "tolerance", "timeout", "plan_time_limit", "no_tuned"  # when a case is repeated
_PARAM_FLAGS = {"axes": "--axes", "family": "--family", "host.threads": "--threads"}
_DRIVERS = "OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"


class CheckOptions(ContestOptions, TransformOptions):
    command = "check"

    transform: tuple[str, ...] = CASES.values(
        values.transforms,
        ("c2c", "r2c"),
        "NAME,...",
        "c2c, r2c, dct1 to dct4, dst1 to dst4 or a range like dct1..dct4, each with its inverse",
    )
    direction: tuple[str, ...] = CASES.choices(DIRECTIONS, every=True)
    tolerance: float | None = METHOD.value(
        values.positive, None, "ERROR", "in place of the bound, which grows with the size"
    )
    plan_time_limit: float = 0.2
    no_peaks: bool = True

    @classmethod
    def declared(cls) -> dict[str, Option]:
        return {name: one for name, one in super().declared().items() if name not in _OF_TIMING}

    @property
    def _takes_spread(self) -> bool:
        return not (self.has_sizes or self.suite)

    def request(self) -> SweepRequest:
        """The spread's time goes into compiling, on one core, and its cases take little memory."""
        from clbench.measure.host import usable_cores

        is_small = self._takes_spread and "batch" not in self.given
        return replace(super().request(), workers=min(usable_cores(), _WORKERS) if is_small else 1)

    def _listed_shapes(self) -> list[Shape]:
        return list(SPREAD) if self._takes_spread else super()._listed_shapes()

    def problems(self, shapes: Sequence[Shape]) -> list[Choices]:
        """An option that is given holds for all of the spread."""
        if not self._takes_spread:
            return self._both_ways(shapes)
        found: list[dict[str, Any]] = []
        for shape in shapes:
            kind: dict[str, Any] = {"transform": ("c2c",)} | SPREAD[shape]
            own = {name: value for name, value in kind.items() if name not in self.given}
            found += multiplied(*replace(self, **own)._both_ways([shape]))
        return [found]

    def _both_ways(self, shapes: Sequence[Shape]) -> list[Choices]:
        real = [name for name, way in REAL_DIRECTIONS.items() if way in self.direction]
        names = (real if name in REAL_DIRECTIONS else [name] for name in self.transform)
        every = replace(self, transform=tuple(dict.fromkeys(n for own in names for n in own)))
        return [*TransformOptions.problems(every, shapes), [{"benchmark": "check"}]]

    def repeat(self, record: Record, device: int) -> str:
        """The command for this case alone, with the variables that choose the drivers."""
        drivers = [f"{name}={os.environ[name]}" for name in _DRIVERS if name in os.environ]
        start = ["env", *drivers] if drivers and os.name == "posix" else []
        words = *self._case_words(record), "--device", str(device)
        return command_line([*start, "clbench", "check", *words])

    def _case_words(self, record: Record) -> Iterator[str]:
        from clbench.api.options.effects import bears_on

        case = record.case
        files = (word for word in self.backend if Path(word).stem.casefold() == case.backend)
        yield from ("--backend", next(files, case.backend), "--sizes", case.shape_text)
        yield from ("--transform", case.transform, "--direction", case.direction)
        for name in ("precision", "placement", "layout"):
            if (value := getattr(case, name)) != getattr(CheckOptions, name)[0]:
                yield from (flag_of(name), value)
        if batch := case.batch or record.batch:
            yield from ("--batch", str(batch))
        for name, value in case.params:
            if name in _PARAM_FLAGS:
                yield from (_PARAM_FLAGS[name], value)
            else:
                yield from ["--convert"] if name == "convert" else ["--option", f"{name}={value}"]
        for name in _KEPT:
            if name in self.given and bears_on(name, replace(self, backend=(case.backend,)), case):
                value = getattr(self, name)
                yield from [flag_of(name)] if value is True else [flag_of(name), str(value)]
