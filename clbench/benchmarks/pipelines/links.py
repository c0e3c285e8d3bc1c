"""A pipeline as a list of transforms and steps, each of which writes one array."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from clbench.benchmarks.pipelines.formulas import Formula
from clbench.benchmarks.pipelines.steps import Stage
from clbench.fft.model.problem import Problem


class Link(NamedTuple):
    name: str
    stages: Sequence[Stage]  # together they write the target
    target: Any
    formula: Formula | None = None  # of a step
    transform: tuple[Problem, Any] | None = None  # with its source


def run(links: Sequence[Link], given: Any) -> Any:
    for link in links:
        for stage in link.stages:
            made = stage(given)
        is_new = isinstance(made, np.ndarray) and not np.may_share_memory(made, link.target)
        given = np.ascontiguousarray(made) if is_new else link.target
    return given


def steps_of(links: Sequence[Link]) -> str:
    return " ".join(link.name for link in links)
