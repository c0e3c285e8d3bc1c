"""The options of `workload`, and the cases that they make of its file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clbench.api.options.fft import BackendOptions
from clbench.api.options.option import Option, Section
from clbench.api.options.shared import MpiOptions
from clbench.api.options.workload.file import read_workload
from clbench.backends.everyday.switches import DROP_IN, DROP_INS
from clbench.base.errors import InputError
from clbench.results.workload import WorkloadSpec
from clbench.sweep.request import Choices, SweepRequest
from clbench.sweep.sizes import Shape

if TYPE_CHECKING:
    from clbench.backends.protocol import Backend

SECTION = Section(0, "the workload")
_PLAN_TIME_LIMIT_S = 3.0  # a trace may have many jobs, and the time of planning counts


class WorkloadOptions(MpiOptions, BackendOptions):
    command = "workload"

    files: tuple[Path, ...] = SECTION.repeated(
        Path, (), "WORK.toml", "from `clbench trace`, or your own", nargs="*", positional=True
    )
    end_to_end: tuple[str, ...] = ("pageable",)
    plan_time_limit: float = _PLAN_TIME_LIMIT_S

    @classmethod
    def declared(cls) -> dict[str, Option]:
        """Each job has its own batch."""
        return {name: option for name, option in super().declared().items() if name != "batch"}

    @cached_property
    def workload(self) -> WorkloadSpec:
        if len(self.files) != 1:
            raise self.usage_error("name one workload file, and any result files after --results")
        return read_workload(self.files[0], self.declared().keys() - {"files"})

    def problems(self, shapes: Sequence[Shape]) -> list[Choices]:
        cases = dict.fromkeys(job.case for job in self.workload.jobs)
        return [[vars(case) for case in cases]]

    def request(self) -> SweepRequest:
        if self.working_set and all(job.case.batch for job in self.workload.jobs):
            raise InputError("--working-set would have no effect: every job has a fixed batch")
        whole = replace(self.request_of([]), workload=self.workload)
        if not (self.workload.program and (names := self._beside_any_device())):
            return whole
        options = tuple(one for one in self.option if one[0].partition(".")[0] in names)
        more = replace(self, backend=names, option=options).request_of([])
        return replace(
            whole,
            cases=lambda info: [*whole.cases(info), *more.cases(info)],
            host_backends=whole.host_backends | more.host_backends,
            also_on_cuda=whole.also_on_cuda | more.also_on_cuda,
            versions={**whole.versions, **more.versions},
        )

    def _beside_any_device(self) -> tuple[str, ...]:
        """A switch is judged against the program's own library, so that one always runs."""
        from clbench.backends import registry

        traced = [job.traced for job in self.workload.jobs if job.traced]
        wanted = {calls.library for calls in traced if calls.switchable or not self.backend}
        if not self.backend and any(calls.switchable for calls in traced):
            wanted |= {name for name, drop_in in DROP_INS.items() if not drop_in.on_device}
        return tuple(n for n in registry.names() if n in wanted and not registry.get(n).missing())

    def _variants(self, backend: Backend) -> Iterator[dict[str, Any]]:
        from clbench.measure.host import usable_cores

        yield from super()._variants(backend)
        reached = [j.traced for j in self.workload.jobs if j.traced and j.traced.switchable]
        if not (reached and self.workload.program and backend.name in DROP_INS):
            return
        drop_in = (f"{backend.name}.call", DROP_IN)
        if DROP_INS[backend.name].on_device:
            yield {"backend": backend.name, "params": (drop_in,)}
            return
        offered = {threads or usable_cores() for threads in self.threads}
        for threads in sorted(offered | {1} | {calls.workers or 1 for calls in reached}):
            yield {"backend": backend.name, "params": (drop_in, ("host.threads", str(threads)))}
