"""The options of `fft`, most of which other commands share, and the cases that they make."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clbench.api.options import values
from clbench.api.options.option import checked
from clbench.api.options.shared import (
    CASES,
    METHOD,
    SIZES,
    WORKING_SETS,
    MethodOptions,
    MpiOptions,
    SizeOptions,
    WorkingSetOptions,
)
from clbench.api.options.values import Setting
from clbench.base.errors import InputError
from clbench.base.terminal import say
from clbench.distributed.boxes import DECOMPOSITIONS
from clbench.fft.model.kinds import DIRECTIONS, REAL_DIRECTIONS, TRIGONOMETRIC
from clbench.measure.settings import Settings
from clbench.opencl.devices.info import DeviceInfo
from clbench.results.case import Case
from clbench.sweep.request import Choices, SweepRequest, cases_of, each, each_param, multiplied
from clbench.sweep.sizes import Shape, parse_sizes, shape_text, shortened
from clbench.sweep.suites import STANDARD_SUITE, SUITE_SHAPES, random_suite

if TYPE_CHECKING:
    from clbench.backends.protocol import Backend


class SuiteOptions(MethodOptions, SizeOptions):
    suite: str | None = SIZES.value(
        values.choice(("standard", "random")),
        None,
        "standard|random",
        f"28 fixed shapes, or {SUITE_SHAPES} of every kind that --seed draws",
        excludes=("sizes", "sizes_from"),
    )

    def _listed_shapes(self) -> list[Shape]:
        if not (self.sizes or self.suite):
            raise InputError(
                "no sizes were given: add --sizes 256..4096, --sizes-from FILE or --suite standard"
            )
        if self.suite == "random":
            return random_suite(self.seed)
        return parse_sizes(*self.sizes or [STANDARD_SUITE])


class ProblemOptions(WorkingSetOptions):
    """The options of any command that gives problems to FFT libraries."""

    batch: tuple[int | None, ...] = CASES.values(values.count(auto=True), (None,), "auto|N,...", "")
    family: tuple[str, ...] = CASES.values(
        values.choice(("gpu", "cpu")),
        (),
        "gpu,cpu",
        "the built-in FFT's kind of kernels; default: the device's",
    )

    def problems(self, shapes: Sequence[Shape]) -> list[Choices]:
        """The lists that multiply into all of a case but its backend.

        The shapes come first and the precisions next, so cases that share a reference are adjacent.
        """
        raise NotImplementedError


class TransformOptions(ProblemOptions):
    layout: tuple[str, ...] = CASES.choices(values.LAYOUTS)
    precision: tuple[str, ...] = CASES.choices(values.PRECISIONS)
    transform: tuple[str, ...] = CASES.values(
        values.transforms,
        ("c2c",),
        "NAME,...",
        "c2c, r2c, c2r, the cosine and sine transforms dct1 to dct4 and dst1 to dst4, "
        "or a range like dct1..dct4",
    )
    direction: tuple[str, ...] = CASES.choices(DIRECTIONS)
    placement: tuple[str, ...] = CASES.choices(("out", "in"))
    axes: tuple[int, ...] = CASES.values(
        values.whole(-16, 15),
        (),
        "N,...",
        "the axes to transform, from 0, or from -1 for the last; default: all",
    )

    def axes_of(self, shape: Shape) -> tuple[int, ...]:
        """Ascending, and counted from 0."""
        rank = len(shape)
        for axis in self.axes:
            if not -rank <= axis < rank:
                raise InputError(
                    f"--axes {axis}: size {shape_text(shape)} has no such axis: "
                    f"choose from {', '.join(map(str, range(rank)))}"
                )
        return tuple(sorted({axis % rank for axis in self.axes or range(rank)}))

    def problems(self, shapes: Sequence[Shape]) -> list[Choices]:
        def with_axes(shape: Shape) -> dict[str, Any]:
            axes = self.axes_of(shape)
            some = [("axes", ",".join(map(str, axes)))] if len(axes) < len(shape) else []
            return {"shape": shape, "params": some}

        kinds: list[dict[str, Any]] = []
        for name in self.transform:
            kinds += multiplied(
                [{"benchmark": "fft", "operation": "fft", "transform": name}],
                each(
                    "direction", dict.fromkeys(REAL_DIRECTIONS.get(name, d) for d in self.direction)
                ),
                each("batch", self.batch),
                each("placement", self.placement),
                # A DCT or DST has no complex array, and its rows name the default.
                each("layout", values.LAYOUTS[:1] if name in TRIGONOMETRIC else self.layout),
            )
        return [list(map(with_axes, shapes)), each("precision", self.precision), kinds]


def _settings(value: Any) -> list[Setting]:
    """From a name and its values, or from text, where another name may follow a comma."""
    from clbench.backends import registry

    known, found, name = registry.options(), [], ""
    if isinstance(value, str):
        pairs = [word.rpartition("=")[::2] for word in value.split(",")]
    else:
        key, choices = values.named(value)
        pairs = [(key, one) for one in choices]
    for given, one in pairs:
        name = given.strip().casefold() or name
        if not name:
            raise InputError("write it like fftw.effort=patient")
        if name not in known:
            raise InputError(f"no option {shortened(name)!r}: choose from {', '.join(known)}")
        found.append((name, checked(values.choice(known[name]), one)))
    return found


class BackendOptions(ProblemOptions):
    backend: tuple[str, ...] = CASES.values(
        values.text,
        (),
        "NAME,...",
        "builtin, builtin-cuda, vkfft, cufft, clfft, fftw, mkl, ducc, scipy, numpy, torch, cupy, a "
        "plug-in or a .py file; default: all that are installed and run on the device but numpy, "
        "torch and cupy",
    )
    threads: tuple[int | None, ...] = CASES.values(
        values.count(4096, auto=True),
        (None,),
        "auto|N,...",
        "for the libraries on the host; auto is one for each core that this process may use",
    )
    option: tuple[Setting, ...] = CASES.repeated(
        _settings,
        (),
        "BACKEND.NAME=VALUE,...",
        "builtin.call=plan|function, the same for builtin-cuda, cufft.lto=auto|off, "
        "fftw.effort=estimate|measure|patient|exhaustive or vkfft.tune=off|on; may be repeated",
    )
    convert: bool = CASES.switch(
        "run a layout that a library lacks, by converting on the device before and after"
    )
    end_to_end: tuple[str, ...] = CASES.values(
        values.choice(("pageable", "pinned", "streamed")),
        (),
        "pageable|pinned|streamed",
        "also time upload, one execution and download together; streamed overlaps them",
    )
    no_tuned: bool = CASES.switch("ignore what `clbench tune` found")
    plan_time_limit: float = CASES.value(
        values.seconds, Settings.plan_time_limit, "S", "for a library's search for one plan"
    )

    def request_of(self, shapes: Sequence[Shape]) -> SweepRequest:
        from clbench.backends import registry

        problems = self.problems(shapes)
        named, plugins = registry.resolve(self.backend)
        absent = {} if named else registry.missing()
        for name in filter(registry.is_plugin, absent):
            say(f"warning: {name} is left out: {absent[name]}")
        installed = (registry.get(name) for name in registry.names() if name not in absent)
        timed = named or [*filter(self._runs_unnamed, installed)]
        for name in {key.partition(".")[0] for key, _ in self.option} - {b.name for b in timed}:
            hint = registry.get(name).missing() or "add it to --backend"
            raise self.usage_error(f"argument --option: {name} is not in this run: {hint}")

        def cases(info: DeviceInfo) -> Iterator[Case]:
            here = named or [*filter(self._runs_unnamed, registry.available(info))]
            backends = {backend.name: registry.on_device(backend, info) for backend in here}
            rivals = [one for backend in backends.values() for one in self._variants(backend)]
            memories = each_param("end_to_end", self.end_to_end or [None])
            for case in cases_of(*problems, memories, rivals):
                backend = backends[case.backend]
                lacks = backend.memory == "opencl" and case.layout not in backend.layouts
                yield case.with_params(convert="interleaved") if self.convert and lacks else case

        on_host = frozenset(backend.name for backend in named if backend.memory == "host")
        return SweepRequest(
            cases,
            self.settings(plugins=plugins, tuned=not self.no_tuned),
            host_backends=on_host,
            also_on_cuda=frozenset(backend.name for backend in named if backend.on_cuda),
            device_backends=frozenset(backend.name for backend in named) - on_host,
            builds_kernels=any(backend.memory == "opencl" for backend in timed),
            versions={backend.name: backend.versions() for backend in timed},
            code={b.name: _code_of(b.name, plugins) for b in timed if b.is_plugin},
        )

    def _runs_unnamed(self, backend: Backend) -> bool:
        return backend.by_default

    def _variants(self, backend: Backend) -> Iterator[dict[str, Any]]:
        """Each way to run a backend. A default is left out, so naming it gives the same case."""
        lists = [each("backend", [backend.name])]
        if backend.name == "builtin":
            lists.append(each_param("family", self.family or [None]))
        if backend.memory == "host":
            lists.append(each_param("host.threads", self.threads))
        for name, (default, *_) in backend.options.items():
            key = f"{backend.name}.{name}"
            chosen = [None if one == default else one for at, one in self.option if at == key]
            lists.append(each_param(key, chosen or [None]))
        return multiplied(*lists)


class ContestOptions(MpiOptions, BackendOptions, SuiteOptions):
    """The options of any command that sets the libraries side by side over many sizes."""

    working_set: int | tuple[int, ...] | None = METHOD.value(
        values.byte_counts,
        None,
        "BYTES,...",
        f"the input of an automatic batch, or one batch for each of several; {WORKING_SETS}",
    )

    def request(self) -> SweepRequest:
        if not isinstance(several := self.working_set, tuple):
            return self.request_of(self.shapes())

        from clbench.benchmarks.fft.benchmark import filling

        whole = replace(self, working_set=None).request()
        return replace(
            whole, cases=lambda info: filling(whole.cases(info), several, whole.settings)
        )


class FftOptions(ContestOptions, TransformOptions):
    command = "fft"

    precision: tuple[str, ...] = CASES.choices((*values.PRECISIONS, "half"))
    distributed: tuple[str, ...] = CASES.values(
        values.choice(DECOMPOSITIONS),
        (),
        "slab,pencil",
        "under mpiexec: spread each transform over all ranks, by slabs unless pencils are named; "
        "fftw-mpi is then a backend too",
        bare="slab",
        excludes=("mpi_split", "working_set", "end_to_end", "convert", "sustain", "cold_cache"),
    )

    def problems(self, shapes: Sequence[Shape]) -> list[Choices]:
        return [*super().problems(shapes), each_param("distributed", self.distributed or [None])]

    def _runs_unnamed(self, backend: Backend) -> bool:
        return backend.by_default or bool(self.distributed and backend.distributed)


def _code_of(plugin: str, files: dict[str, str]) -> Path:
    """A plug-in's file, or the module or package that it was installed as."""
    from clbench.backends.plugins import entry_points

    if plugin in files:
        return Path(files[plugin])
    top = sys.modules[entry_points()[plugin].module.partition(".")[0]]
    return Path(next(iter(getattr(top, "__path__", [top.__file__]))))
