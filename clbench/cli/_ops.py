"""`clbench ops`."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING

from clbench._errors import InputError
from clbench.benchmarks._ops_table import BACKENDS, OPERATIONS, why_not
from clbench.cli import _measuring, _options
from clbench.cli._options import LAYOUTS, PRECISIONS
from clbench.results._case import Case
from clbench.sweep._job import Job

if TYPE_CHECKING:
    from clbench.opencl._info import DeviceInfo


def add_arguments(parser: argparse.ArgumentParser) -> None:
    cases = parser.add_argument_group("the cases")
    _options.add_sizes(cases, default="1024x1024")
    _options.add_list(
        cases,
        "--batch",
        _options.batch,
        metavar="auto|N,...",
        help="default: 1 if sizes are given, else auto, which fills the working set",
    )
    _options.add_choices(cases, "--operation", tuple(OPERATIONS), tuple(OPERATIONS))
    _options.add_list(
        cases,
        "--backend",
        _options.choice(BACKENDS),
        metavar=",".join(BACKENDS),
        help="default: each where it can run; numpy goes with CPU devices",
    )
    _options.add_choices(cases, "--layout", LAYOUTS, LAYOUTS)
    _options.add_list(
        cases,
        "--to",
        _options.choice(LAYOUTS),
        default=LAYOUTS,
        metavar="LAYOUT,...",
        help="what `convert` converts to; default: each other layout",
    )
    _options.add_choices(cases, "--precision", PRECISIONS)
    _measuring.add_sampling(parser)
    _measuring.add_arguments(parser)


def job(args: argparse.Namespace) -> Job:
    from clbench.measure._host import is_host

    shapes = _options.shapes(args)
    sized = (args.sizes or args.sizes_from) and not args.working_set
    batches = args.batch or (1 if sized else None,)
    kinds = [
        (operation, layout, params)
        for operation, layout in product(args.operation, args.layout)
        for params in (
            [(("to", to),) for to in args.to if to != layout] if operation == "convert" else [()]
        )
    ]
    if not kinds:
        raise InputError(f"--layout and --to are both {args.to[0]}: a conversion needs two layouts")

    def runs(backend: str, operation: str, layout: str, info: DeviceInfo) -> bool:
        if args.backend:
            return backend in args.backend
        here = info.kind == "cpu" if backend == "numpy" else not is_host(info)
        return here and not why_not(backend, operation, layout)

    def cases(info: DeviceInfo) -> Iterator[Case]:
        for shape, batch, precision in product(shapes, batches, args.precision):
            for (operation, layout, params), backend in product(kinds, BACKENDS):
                if runs(backend, operation, layout, info):
                    yield Case(
                        "ops",
                        operation,
                        backend,
                        shape,
                        batch,
                        precision=precision,
                        layout=layout,
                        params=params,
                    )

    on_host = frozenset({"numpy"}).intersection(args.backend or ())
    builds = not on_host or on_host != set(args.backend)
    return Job(cases, _measuring.settings(args), host_backends=on_host, builds_kernels=builds)


def run(args: argparse.Namespace) -> int:
    return _measuring.run(args, job(args))
