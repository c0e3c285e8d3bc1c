"""The options of `fft`, most of which other commands share, and the cases that they make."""

from __future__ import annotations

import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from clbench.api.options import values
from clbench.api.options.shared import (
    CASES,
    METHOD,
    SIZES,
    WORKING_SET_DEFAULT,
    MethodOptions,
    MpiOptions,
    SizeOptions,
    WorkingSetOptions,
)
from clbench.base.errors import InputError
from clbench.base.terminal import say
from clbench.measure.settings import Settings
from clbench.sweep.job import Job
from clbench.sweep.sizes import STANDARD_SUITE, Shape, parse_sizes
from clbench.sweep.suites import SUITE_SHAPES, random_suite

if TYPE_CHECKING:
    from clbench.sweep.fft_cases import FftCases


def _code_of(plugin: str, files: Mapping[str, str]) -> Path:
    """A plug-in's file, or the module or package that it was installed as."""
    from clbench.backends.plugins import entry_points

    if plugin in files:
        return Path(files[plugin])
    top = sys.modules[entry_points()[plugin].module.partition(".")[0]]
    return Path(next(iter(getattr(top, "__path__", [top.__file__]))))


def _axis(text: str) -> int:
    if not re.fullmatch(r"-?[0-3]", text):
        raise InputError("give 0, 1 or 2, or -1 for the last axis")
    return int(text)


@dataclass(frozen=True, kw_only=True)
class SuiteOptions(MethodOptions, SizeOptions):
    suite: str | None = SIZES.value(
        values.choice(("standard", "random")),
        None,
        "standard|random",
        f"28 fixed shapes, or {SUITE_SHAPES} of every kind that --seed draws",
        excludes=("sizes", "sizes_from"),
    )

    def _default_shapes(self) -> list[Shape]:
        if self.suite is None:
            raise InputError(
                "no sizes were given: add --sizes 256..4096, --sizes-from FILE or --suite standard"
            )
        if self.suite == "random":
            return random_suite(self.settings().seed)
        return parse_sizes(STANDARD_SUITE)


@dataclass(frozen=True, kw_only=True)
class BatchOptions(WorkingSetOptions):
    batch: tuple[int | None, ...] = CASES.values(
        values.batch, (None,), "auto|N,...", "default: auto"
    )
    family: tuple[str, ...] | None = CASES.values(
        values.choice(("gpu", "cpu")),
        None,
        "gpu,cpu",
        "the built-in FFT's kind of kernels; default: the device's",
    )

    def cases(self, shapes: Sequence[Shape]) -> FftCases:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class TransformOptions(BatchOptions):
    """What is transformed and how, apart from the sizes and the library."""

    layout: tuple[str, ...] = CASES.choices(values.LAYOUTS)
    precision: tuple[str, ...] = CASES.choices(values.PRECISIONS)
    transform: tuple[str, ...] = CASES.values(
        values.choice(values.TRANSFORMS),
        ("c2c",),
        "NAME,...",
        "c2c, r2c, c2r, the cosine and sine transforms dct1 to dct4 and dst1 to dst4, "
        "or a range like dct1..dct4; default: {default}",
        values.transform_range,
    )
    direction: tuple[str, ...] = CASES.choices(("forward", "inverse"))
    placement: tuple[str, ...] = CASES.choices(("out", "in"))
    axes: tuple[int, ...] | None = CASES.values(
        _axis, None, "N,...", "the axes to transform, from 0, or from -1 for the last; default: all"
    )

    def cases(self, shapes: Sequence[Shape]) -> FftCases:
        from clbench.sweep.fft_cases import FftCases

        return FftCases(
            shapes=shapes,
            layouts=self.layout,
            precisions=self.precision,
            transforms=self.transform,
            directions=self.direction,
            placements=self.placement,
            batches=self.batch,
            axes=self.axes,
            families=self.family or ("",),
        )


@dataclass(frozen=True, kw_only=True)
class BackendOptions(BatchOptions):
    backend: tuple[str, ...] | None = CASES.values(
        str,
        None,
        "NAME,...",
        "builtin, vkfft, cufft, clfft, fftw, mkl, ducc, scipy, a plug-in or a .py file; "
        "default: all that are installed and run on the device",
    )
    threads: tuple[int | None, ...] | None = CASES.values(
        values.threads,
        None,
        "auto|N,...",
        "for the libraries on the host; default: auto, one for each core that this process may use",
    )
    option: tuple[str, ...] | None = CASES.repeated(
        str,
        None,
        "BACKEND.NAME=VALUE,...",
        "fftw.effort=estimate|measure|patient|exhaustive or vkfft.tune=off|on; may be repeated",
    )
    convert: bool = CASES.switch(
        "run a layout that a library lacks, by converting on the device before and after"
    )
    end_to_end: tuple[str, ...] | None = CASES.values(
        values.choice(("pageable", "pinned", "streamed")),
        None,
        "pageable|pinned|streamed",
        "also time upload, one execution and download together; streamed overlaps them",
    )
    no_tuned: bool = CASES.switch("ignore what `clbench tune` found")
    plan_time_limit: float = CASES.value(
        values.seconds,
        Settings.plan_time_limit,
        "S",
        "for a library's search for one plan; default: {default}",
    )

    def job_of(self, shapes: Sequence[Shape]) -> Job:
        wanted = replace(
            self.cases(shapes), end_to_end=self.end_to_end or ("",), convert=self.convert
        )

        from clbench.api.options.backend_options import backend_options
        from clbench.backends import registry

        named, plugins = registry.resolve(self.backend or ())
        absent = {} if named else registry.missing()
        for name, hint in absent.items():
            if registry.is_plugin(name):
                say(f"warning: {name} is left out: {hint}")
        timed = named or [registry.get(name) for name in registry.names() if name not in absent]
        on_host = frozenset(backend.name for backend in named if backend.memory == "host")
        try:
            options = backend_options(self.option or (), timed)
        except InputError as error:
            raise self.usage_error(f"argument --option: {error}") from None
        wanted = replace(wanted, threads=self.threads or (None,), options=options)
        return Job(
            cases=lambda info: wanted.on(named or registry.available(info)),
            settings=self.settings(
                plugins=plugins, tuned=not self.no_tuned, plan_time_limit=self.plan_time_limit
            ),
            host_backends=on_host,
            device_backends=frozenset(backend.name for backend in named) - on_host,
            builds_kernels=any(backend.memory == "opencl" for backend in timed),
            versions={backend.name: backend.versions() for backend in timed},
            code={b.name: _code_of(b.name, plugins) for b in timed if b.is_plugin},
        )


@dataclass(frozen=True, kw_only=True)
class ContestOptions(MpiOptions, BackendOptions, SuiteOptions):
    """Of a command that sets the libraries side by side over many sizes."""

    working_set: int | tuple[int, ...] | None = METHOD.value(
        values.byte_counts,
        None,
        "BYTES,...",
        f"the input of an automatic batch, or one batch for each of several; {WORKING_SET_DEFAULT}",
        joined=True,
    )

    def job(self) -> Job:
        if not isinstance(several := self.working_set, tuple):
            return self.job_of(self.shapes())
        whole = replace(self, working_set=None).job()

        from clbench.benchmarks.fft.benchmark import filling

        return replace(
            whole, cases=lambda info: filling(whole.cases(info), several, info, whole.settings)
        )


@dataclass(frozen=True, kw_only=True)
class FftOptions(ContestOptions, TransformOptions):
    command = "fft"

    precision: tuple[str, ...] = CASES.choices((*values.PRECISIONS, "half"))
