"""`clbench advise`."""

from __future__ import annotations

import argparse
import math
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clbench._errors import InputError
from clbench.cli import _fft_cases, _measuring, _options
from clbench.results._case import Case
from clbench.sweep._job import Job
from clbench.sweep._padding import padded_shapes
from clbench.sweep._sizes import Shape, parse_sizes

if TYPE_CHECKING:
    import pandas as pd

# An answer should come within a minute, so planning is cut shorter and the batches are smaller.
_PLAN_TIME_LIMIT_S = 3.0
_WORKING_SET_DIVISOR = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shape", metavar="SHAPE", help="like 1021x1021")
    _options.add_value(
        parser,
        "--metric",
        _options.choice(("time", "total")),
        default="time",
        metavar="time|total",
        help="total includes upload and download, and implies --end-to-end; default: time",
    )
    _fft_cases.add_backend_options(_fft_cases.add_case_options(parser, _options.LAYOUTS))
    _measuring.add_sampling(parser, working_set=False)
    _options.add_value(
        parser,
        "--working-set",
        _options.byte_count,
        metavar="BYTES",
        help="the input of an automatic batch; default: a quarter of `clbench fft`'s",
    )
    _measuring.add_arguments(parser, mpi=False)
    parser.set_defaults(plan_time_limit=_PLAN_TIME_LIMIT_S, no_peaks=True)


def _shape(args: argparse.Namespace) -> Shape:
    shape, *others = parse_sizes(args.shape)
    if others or "," in args.shape:
        raise InputError(f"{args.shape!r} is several shapes: give one, with x between its axes")
    return shape


def _shape_text(args: argparse.Namespace) -> str:
    return "x".join(map(str, _shape(args)))


def _working_set(args: argparse.Namespace, whole: Job) -> int:
    from clbench.benchmarks._registry import default_working_set
    from clbench.sweep import _targets

    request = _targets.Request(_measuring.selector(args), True, whole.builds_kernels)
    chosen = _targets.choose(request, _targets.available())
    return max(map(default_working_set, chosen)) // _WORKING_SET_DIVISOR


def job(args: argparse.Namespace) -> Job:
    shape = _shape(args)
    if args.metric == "total" and not args.end_to_end:
        args.end_to_end = ("pageable",)
    axes = _fft_cases.cases(args, [shape]).axes_of(shape)
    real = args.transform != ("c2c",)
    whole = _fft_cases.job(args, [shape, *padded_shapes(shape, axes, real)])
    working_set = args.working_set or _working_set(args, whole)

    from clbench.backends._registry import get
    from clbench.opencl._layout import COMPLEX_DTYPES, REAL_DTYPES

    def is_wanted(case: Case) -> bool:
        """Unless a layout was asked for, a library's lack of one is not worth a row."""
        has_it = case.layout in get(case.backend, whole.settings.plugins).layouts
        return has_it or bool(case.param("convert")) or args.layout is not _options.LAYOUTS

    def batched(case: Case) -> Case:
        """One batch for all shapes: a smaller one would keep a padded shape in cache."""
        dtypes = REAL_DTYPES if case.transform == "r2c" else COMPLEX_DTYPES
        one = math.prod(shape) * dtypes[case.precision].itemsize
        return replace(case, batch=case.batch or max(1, working_set // one))

    return replace(whole, cases=lambda info: map(batched, filter(is_wanted, whole.cases(info))))


def run(args: argparse.Namespace) -> int:
    def print_advice(path: Path) -> None:
        from clbench.report._advice import advice_lines
        from clbench.results._load import load

        lines = advice_lines(load(path), _shape_text(args), args.metric)
        print("\n".join(line.rstrip() for line in lines).rstrip())

    return _measuring.run(args, job(args), print_advice)


def advise(shape: Any, *, progress: bool = True, **options: Any) -> pd.DataFrame:
    """Measure a shape and the fast shapes just above it, and return the rows, fastest first.

    The keywords are the options of `clbench advise`. The frame is that of `load`, with the
    columns `per_transform_s`, `padded` and `extra_memory` (0.1 for 10% more).
    """
    from clbench.cli._python import measured, parse_call
    from clbench.report._advice import ranked

    args = parse_call("advise", [shape], options)
    frame = measured(args, job(args), progress)
    return frame if args.dry_run else ranked(frame, _shape_text(args), args.metric)
