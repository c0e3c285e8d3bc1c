"""A pipeline made of a library's bare transforms, and of steps between them."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any

from clbench.backends.protocol import Backend, Planned
from clbench.benchmarks.pipelines import callbacks
from clbench.benchmarks.pipelines.host_steps import Call, HostSteps
from clbench.benchmarks.pipelines.steps import Link, Step, launch_of, names_of, run
from clbench.fft.model.problem import Problem

_OF_ONE_TRANSFORM = "scratch_bytes", "passes"  # details that would not be the whole pipeline's


def in_place_if_sure(backend: Backend, problem: Problem) -> Problem:
    """In place, a CPU need not fetch the output first. A plug-in does not say if it can do that."""
    inside = replace(problem, in_place=True)
    can = problem.transform == "c2c" and not (backend.is_plugin or backend.unsupported(inside))
    return inside if can else problem


class Chain:
    """`owned` holds what must be released, until `planned` hands that to the plan."""

    def __init__(self, backend: Backend, threads: int, owned: ExitStack) -> None:
        self._backend, self._owned = backend, owned
        self._host = HostSteps(threads) if backend.memory == "host" else None
        if self._host:
            owned.callback(self._host.release)
        self.plans: list[Planned] = []
        self.links: list[Link] = []
        self.other_ways: list[list[Link]] = []  # to the same result; tried beside the callbacks

    def transform(self, name: str, problem: Problem, src: Any, dst: Any) -> Link:
        """Planned now, as that may overwrite the arrays. The caller puts it among the links."""
        self.plans.append(plan := self._backend.plan(problem, src, dst))
        self._owned.callback(plan.release)
        if output := plan.output:
            return Link(name, [lambda _: output(plan.execute())], dst, None, (problem, src), True)
        return Link(name, [lambda _: plan.execute()], dst, transform=(problem, src))

    def add_step(self, name: str, step: Step, *parts: Step) -> None:
        self.links.append(self.step(name, step, *parts))

    def step(self, name: str, step: Step, *parts: Step) -> Link:
        """Any `parts` do the same with less work, and run in its place unless it is a callback."""
        return Link(name, [*map(self.call, parts or [step])], step.dst, step)

    def call(self, step: Step) -> Call:
        if self._host and step.on_host:
            return step.on_host(self._host)
        launch = launch_of(step)
        return launch if self.links and self.links[-1].allocates else lambda _: launch()

    def planned(self, src: Any, **details: Any) -> Planned:
        links: Sequence[Link] = self.links
        notes = [note for plan in self.plans for note in plan.notes]
        destroys_input = self.plans[0].destroys_input and links[0].transform is not None
        if self._backend.with_callbacks:
            links, left_out = callbacks.fastest(self._backend, [links, *self.other_ways], src)
            notes += left_out
        execute = partial(run, links, src)
        own = {k: v for k, v in self.plans[0].details.items() if k not in _OF_ONE_TRANSFORM}
        details = own | {"steps": names_of(links)} | details
        if self._host:
            details |= self._host.tune(execute)
            notes.append("steps in NumPy")
        return Planned(
            execute,
            details,
            [*dict.fromkeys(notes)],
            destroys_input,
            release=self._owned.pop_all().close,
            output=(lambda array: array) if links[-1].allocates else None,
        )
