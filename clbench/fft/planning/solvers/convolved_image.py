"""A complex convolution with no padding, whose last axes go there and back in one pass."""

from dataclasses import replace

from clbench.fft.model.operations.conjugate import Conjugate
from clbench.fft.model.operations.filter import filter_along
from clbench.fft.model.problem import Problem
from clbench.fft.planning.planner import Offers, Planner
from clbench.fft.planning.solvers.axes import as_image, complex_axis, image_axes


def convolved_image(problem: Problem, passes: int, planner: Planner) -> Offers:
    axes = problem.axes
    if not (problem._ends.filtering and (image := image_axes(problem, [*axes[::-1]], planner))):
        return
    outside, inside = axes[: -len(image)], axes[-len(image)]
    *there, whole = (
        complex_axis(problem, axis, "src" if axis == axes[0] else "dst", "dst", last=False)
        for axis in (*outside, inside)
    )
    whole, product = as_image(whole, image), filter_along(problem, inside, axes[-1])
    middle = replace(whole, between=(product, Conjugate()), dst=whole.dst.then(Conjugate()))
    inverse = replace(problem, direction="inverse")
    back = (complex_axis(inverse, axis, "dst", "dst", last=False) for axis in reversed(outside))
    plans = [*map(planner.solve, there), [middle], *map(planner.solve, back)]
    if all(plans):
        yield [step for plan in plans for step in plan]
