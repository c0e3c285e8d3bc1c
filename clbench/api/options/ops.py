"""The options of `ops`, and the cases that they make."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING

from clbench.api.options import values
from clbench.api.options.shared import (
    CASES,
    MpiOptions,
    SizeOptions,
    WorkingSetOptions,
    sizes_option,
)
from clbench.api.options.values import LAYOUTS, PRECISIONS
from clbench.base.errors import InputError
from clbench.benchmarks.ops.table import BACKENDS, OPERATIONS, why_not
from clbench.results.case import Case
from clbench.sweep.job import Job

if TYPE_CHECKING:
    from clbench.opencl.devices.info import DeviceInfo


@dataclass(frozen=True, kw_only=True)
class OpsOptions(MpiOptions, WorkingSetOptions, SizeOptions):
    command = "ops"
    default_sizes = "1024x1024"

    sizes: tuple[str, ...] | None = sizes_option(default_sizes)
    batch: tuple[int | None, ...] | None = CASES.values(
        values.batch,
        None,
        "auto|N,...",
        "default: 1 if sizes are given, else auto, which fills the working set",
    )
    operation: tuple[str, ...] = CASES.choices(tuple(OPERATIONS), every=True)
    backend: tuple[str, ...] | None = CASES.values(
        values.choice(BACKENDS),
        None,
        ",".join(BACKENDS),
        "default: each where it can run; numpy goes with CPU devices",
    )
    layout: tuple[str, ...] = CASES.choices(LAYOUTS, every=True)
    to: tuple[str, ...] = CASES.values(
        values.choice(LAYOUTS),
        LAYOUTS,
        "LAYOUT,...",
        "what `convert` converts to; default: each other layout",
    )
    precision: tuple[str, ...] = CASES.choices(PRECISIONS)

    def job(self) -> Job:
        from clbench.measure.host import is_host

        shapes = self.shapes()
        sized = self.has_sizes and not self.working_set
        batches = self.batch or (1 if sized else None,)
        kinds = [
            (operation, layout, params)
            for operation, layout in product(self.operation, self.layout)
            for params in (
                [(("to", to),) for to in self.to if to != layout]
                if operation == "convert"
                else [()]
            )
        ]
        if not kinds:
            raise InputError(
                f"--layout and --to are both {self.to[0]}: a conversion needs two layouts"
            )

        def runs(backend: str, operation: str, layout: str, info: DeviceInfo) -> bool:
            if self.backend:
                return backend in self.backend
            here = info.kind == "cpu" if backend == "numpy" else not is_host(info)
            return here and not why_not(backend, operation, layout)

        def cases(info: DeviceInfo) -> Iterator[Case]:
            for shape, batch, precision in product(shapes, batches, self.precision):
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

        on_host = frozenset({"numpy"}).intersection(self.backend or ())
        builds = not on_host or on_host != set(self.backend or ())
        return Job(cases, self.settings(), host_backends=on_host, builds_kernels=builds)
