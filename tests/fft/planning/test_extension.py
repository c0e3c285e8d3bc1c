"""A new solver and new operations run in both families, with nothing but a registration."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
from fft_checks import BOUNDS, SHORT, random_input, transformed, whole, worst_error

from clbench.fft.model.operations.operation import Access, Map
from clbench.fft.model.passes import Pass
from clbench.fft.planning.solvers import SOLVERS


@dataclass(frozen=True)
class Negate(Map):
    def of(self, z):
        return f"scaled(-1, {z})"


@dataclass(frozen=True)
class Reverse(Access):
    n: int

    def load(self, site):
        return f"return reversed(LOAD(signal, {self.n - 1} - SPAN - from, -ahead), SPAN);"


def negated_and_reversed(step, passes, planner):
    if step.spans_axis and not step.src.operations:
        step = replace(step, src=step.src.then(Reverse(step.length)), dst=step.dst.then(Negate()))
        yield planner.solve(step, passes)


@pytest.mark.parametrize("family", ["gpu", "cpu"])
def test_a_solver_can_hand_back_a_problem_with_its_own_operations(device, family, monkeypatch):
    # It comes first, and so wins the tie with the plain transform.
    monkeypatch.setitem(SOLVERS, Pass, [negated_and_reversed, *SOLVERS[Pass]])
    monkeypatch.setenv("CLBENCH_VERIFY", "0")  # it gives no Fourier transform
    problem = whole((256,), 5)
    data = random_input(problem)
    result = transformed(device, problem, data, family=family, knobs=SHORT)
    expected = -np.fft.fft(data[:, ::-1].astype(complex))
    assert worst_error(problem, result, expected) <= BOUNDS["single"]
