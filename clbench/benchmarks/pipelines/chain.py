"""A pipeline made of a library's bare transforms, and of steps between them."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from clbench.backends.protocol import Backend, Planned
from clbench.benchmarks.pipelines import callbacks
from clbench.benchmarks.pipelines.device_steps import CudaSteps, OpenCLSteps
from clbench.benchmarks.pipelines.formulas import Formula
from clbench.benchmarks.pipelines.host_steps import HostSteps
from clbench.benchmarks.pipelines.links import Link, run, steps_of
from clbench.benchmarks.pipelines.steps import Stage, Steps
from clbench.fft.model.problem import Problem

_OF_ONE_TRANSFORM = "scratch_bytes", "passes"  # details that would not be the whole pipeline's


def in_place_if_sure(backend: Backend, problem: Problem) -> Problem:
    """That saves a CPU the fetch of its output. A plug-in does not say whether it can."""
    inside = replace(problem, in_place=True)
    can = problem.transform == "c2c" and not (backend.is_plugin or backend.unsupported(inside))
    return inside if can else problem


def unchainable(backend: Backend, problem: Problem) -> str | None:
    if problem.layout == "interleaved":
        return None
    return f"the steps between {backend.name}'s transforms have only the interleaved layout"


class Chain:
    def __init__(self, backend: Backend, steps: Steps, owned: ExitStack) -> None:
        self.steps = steps
        self._backend, self._owned = backend, owned
        self._plans: list[Planned] = []
        self._links: list[Link] = []

    def transform(self, name: str, problem: Problem, source: Any, target: Any) -> Link:
        """Planned now, as that may overwrite the arrays. `add` gives it its place."""
        self._plans.append(plan := self._backend.planned(problem, source, target))
        self._owned.callback(plan.release)
        return Link(name, [lambda _: plan.execute()], target, transform=(problem, source))

    @property
    def destroys_input(self) -> bool:
        """That of the first transform."""
        return self._plans[0].destroys_input

    def add(self, link: Link) -> None:
        self._links.append(link)

    def add_step(self, name: str, formula: Formula, *stages: Stage) -> None:
        """Together, the stages do what the formula says."""
        self.add(Link(name, stages, formula.target, formula))

    def planned(self, source: Any, **details: Any) -> Planned:
        links: Sequence[Link] = self._links
        notes = [note for plan in self._plans for note in plan.notes]
        destroys_input = self.destroys_input and links[0].transform is not None
        if self._backend.with_callbacks:
            links, left_out = callbacks.fastest(self._backend, links, source)
            notes += left_out
        execute = partial(run, links, source)
        own = {k: v for k, v in self._plans[0].details.items() if k not in _OF_ONE_TRANSFORM}
        own["steps"] = steps_of(links)
        return Planned(
            execute,
            own | details | self.steps.tune(execute),
            [*dict.fromkeys(notes), *self.steps.notes],
            destroys_input,
            release=self._owned.pop_all().close,
        )


@contextmanager
def chain_for(backend: Backend, threads: int) -> Iterator[Chain]:
    """If the block ends without `planned`, its plans are released."""
    on_device = OpenCLSteps() if backend.memory == "opencl" else CudaSteps()
    steps = HostSteps(threads) if backend.memory == "host" else on_device
    with ExitStack() as owned:
        owned.callback(steps.release)
        yield Chain(backend, steps, owned)
