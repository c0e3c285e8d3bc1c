"""The options that make FFT cases, which `fft`, `advise` and `tune` share."""

from __future__ import annotations

import argparse
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from clbench._errors import InputError
from clbench.cli import _measuring, _options
from clbench.cli._terminal import say
from clbench.measure._settings import Settings
from clbench.sweep._job import Job
from clbench.sweep._sizes import Shape

if TYPE_CHECKING:
    from clbench.sweep._fft_cases import FftCases


def add_case_options(
    parser: argparse.ArgumentParser, layouts: Sequence[str] | None = None
) -> argparse._ArgumentGroup:
    """What is transformed and how, apart from the sizes and the library."""
    group = parser.add_argument_group("the cases (lists multiply)")
    _options.add_choices(group, "--layout", _options.LAYOUTS, layouts)
    _options.add_choices(group, "--precision", _options.PRECISIONS)
    _options.add_choices(group, "--transform", ("c2c", "r2c", "c2r"))
    _options.add_choices(group, "--direction", ("forward", "inverse"))
    _options.add_choices(group, "--placement", ("out", "in"))
    _options.add_list(
        group,
        "--axes",
        _axis,
        metavar="N,...",
        help="the axes to transform, from 0, or from -1 for the last; default: all",
    )
    _options.add_list(
        group,
        "--batch",
        _options.batch,
        default=(None,),
        metavar="auto|N,...",
        help="default: auto",
    )
    _options.add_list(
        group,
        "--family",
        _options.choice(("gpu", "cpu")),
        metavar="gpu,cpu",
        help="the built-in FFT's kind of kernels; default: the device's",
    )
    return group


def add_backend_options(group: _options.Options) -> None:
    _options.add_list(
        group,
        "--backend",
        str,
        metavar="NAME,...",
        help="builtin, vkfft, cufft, fftw, scipy, a plug-in or a .py file; "
        "default: all that are installed and run on the device",
    )
    group.add_argument(
        "--convert",
        action="store_true",
        help="run a layout that a library lacks, by converting on the device before and after",
    )
    _options.add_list(
        group,
        "--end-to-end",
        _options.choice(("pageable", "pinned")),
        metavar="pageable|pinned",
        help="also time upload, one execution and download together",
    )
    group.add_argument("--no-tuned", action="store_true", help="ignore what `clbench tune` found")
    _options.add_value(
        group,
        "--plan-time-limit",
        _options.seconds,
        default=Settings.plan_time_limit,
        metavar="S",
        help="for FFTW's search for one plan; default: %(default)g",
    )


def _axis(text: str) -> int:
    if not re.fullmatch(r"-?[0-3]", text):
        raise InputError("give 0, 1 or 2, or -1 for the last axis")
    return int(text)


def cases(args: argparse.Namespace, shapes: Sequence[Shape]) -> FftCases:
    """What the options of `add_case_options`, and of `add_backend_options` if there, ask for."""
    from clbench.sweep._fft_cases import FftCases

    return FftCases(
        shapes=shapes,
        layouts=args.layout,
        precisions=args.precision,
        transforms=args.transform,
        directions=args.direction,
        placements=args.placement,
        batches=args.batch,
        axes=args.axes,
        families=args.family or ("",),
        end_to_end=getattr(args, "end_to_end", None) or ("",),
        convert=getattr(args, "convert", False),
    )


def job(args: argparse.Namespace, shapes: Sequence[Shape]) -> Job:
    wanted = cases(args, shapes)

    from clbench.backends import _registry

    named, plugins = _registry.resolve(args.backend or ())
    absent = {} if named else _registry.missing()
    for name, hint in absent.items():
        if _registry.is_plugin(name):
            say(f"warning: {name} is left out: {hint}")
    timed = named or [_registry.get(name) for name in _registry.names() if name not in absent]
    on_host = frozenset(backend.name for backend in named if backend.memory == "host")
    return Job(
        cases=lambda info: wanted.on(named or _registry.available(info)),
        settings=_measuring.settings(
            args, plugins=plugins, tuned=not args.no_tuned, plan_time_limit=args.plan_time_limit
        ),
        host_backends=on_host,
        device_backends=frozenset(backend.name for backend in named) - on_host,
        builds_kernels=any(backend.memory == "opencl" for backend in timed),
        versions=_registry.versions(timed),
    )
