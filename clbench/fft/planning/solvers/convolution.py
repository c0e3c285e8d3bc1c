"""A convolution: forward along the later axes, there and back along the first, and back again.

Each axis is padded as its forward transform loads, and cropped as its inverse stores. The passes in
between skip the rows that are still all padding, or already cropped.
"""

import math
from dataclasses import dataclass, replace

from clbench.fft.model.operations.arithmetic import Conjugate
from clbench.fft.model.operations.filter import filter_along
from clbench.fft.model.operations.operation import Access, AccessSite
from clbench.fft.model.operations.stored import Stored
from clbench.fft.model.passes import ConvolvedAxis, Digit, Pass, RealAxis, Side
from clbench.fft.model.problem import Problem, plain
from clbench.fft.planning.blocks import Blocks
from clbench.fft.planning.planner import Offers, Part, Planner
from clbench.fft.planning.solvers import arrays
from clbench.fft.planning.solvers.axes import as_image, complex_axis, image_axes
from clbench.opencl.arrays.strides import c_strides


def convolution(problem: Problem, passes: int, planner: Planner) -> Offers:
    if not (filtering := problem._ends.filtering):
        return
    windows = dict(zip(problem.axes, filtering.windows, strict=True))
    axes, (first, *later) = _Axes(problem, windows), problem.axes

    def solved(axis: int, inverse: bool) -> list[Pass]:
        used = {a: w.count if inverse else w.size for a, w in windows.items() if a < axis}
        plan = planner.solve(axes.transform(axis, inverse))
        return [_only(pass_, problem.shape[:axis], used) for pass_ in plan]

    middle = axes.whole(first, axes.side(first, False), axes.side(first, True))
    plans = [
        *(solved(axis, False) for axis in reversed(later)),
        planner.solve(ConvolvedAxis(middle, filter_along(problem, first, first))),
        *(solved(axis, True) for axis in later),
    ]
    if all(plans):
        yield [pass_ for plan in plans for pass_ in plan]


@dataclass(frozen=True)
class _Axes:
    problem: Problem
    windows: dict[int, Blocks]

    def transform(self, axis: int, inverse: bool) -> Part:
        problem, signal = self.problem, self.side(axis, inverse)
        spectrum = arrays.points(problem, self._home, axis)
        if self._is_real(axis):
            inner, rows = math.prod(problem.shape[axis + 1 :]), arrays.rows_of(problem, axis)
            return RealAxis(problem.shape[axis], inner, inverse, signal, spectrum, rows)
        if inverse:
            return self.whole(axis, spectrum.then(Conjugate()), signal.then(Conjugate()))
        return self.whole(axis, signal, spectrum)

    def whole(self, axis: int, src: Side, dst: Side) -> Pass:
        shape = self.problem.complex_shape
        return Pass(shape[axis], math.prod(shape[:axis]), math.prod(shape[axis + 1 :]), src, dst)

    def side(self, axis: int, stores: bool) -> Side:
        """Where the axis is loaded before its transform, or stored after its inverse."""
        window, side = self.windows[axis], self._unshifted(axis, stores)
        moves = window.skip or window.hop if stores else window.shift or window.period
        if not (stored := side.find(Stored)):
            return side
        stored = replace(stored, blocks=window.blocks, hop=window.hop)
        shift = [Shift(window, stored.samples)] * bool(moves)
        return replace(side, operations=(stored, *shift, *side.operations[1:]))

    def _unshifted(self, axis: int, stores: bool) -> Side:
        problem, window = self.problem, self.windows[axis]
        if axis == problem.axes[-1]:
            seen = arrays.samples if self._is_real(axis) else arrays.points
            return seen(problem, "result" if stores else "src", axis)
        shape, used = problem.complex_shape, window.count if stores else window.size
        if used == window.length:
            return arrays.points(problem, self._home, axis)
        there = tuple(used if a == axis else None for a in range(len(shape)))
        held = replace(plain(shape, problem.complex_dtype, "interleaved"), stored=there)
        return arrays.stored("hold", shape, axis, held, samples=False)

    def _is_real(self, axis: int) -> bool:
        return self.problem.transform == "r2c" and axis == self.problem.axes[-1]

    @property
    def _home(self) -> str:
        return (
            "dst" if self.problem.transform == "c2c" and not self.problem._ends.target else "hold"
        )


def _only(pass_: Pass, shape: tuple[int, ...], used: dict[int, int]) -> Pass:
    """The pass over just the first rows along some axes. `shape` counts its signals."""
    cut = [axis for axis, rows in used.items() if rows < shape[axis]]
    if not cut:
        return pass_
    assert pass_.outer == math.prod(shape)
    strides, start = c_strides(shape), min(cut)
    digits = (Digit(used.get(a, shape[a]), signal=strides[a]) for a in range(start, len(shape)))
    return replace(pass_, outer=math.prod(shape[:start]), digits=(*digits, *pass_.digits))


def convolved_image(problem: Problem, passes: int, planner: Planner) -> Offers:
    """A complex convolution with no padding, whose last axes go there and back in one pass."""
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
        yield [pass_ for plan in plans for pass_ in plan]


@dataclass(frozen=True)
class Shift(Access):
    """From the positions of a transform to those of the signal or the result, as `Blocks` says.

    It wraps a `Stored`, which has zeros all around and drops what is stored there.
    """

    window: Blocks
    samples: bool
    mirrors = True

    @property
    def of_samples(self) -> bool:
        return self.samples

    def load(self, site: AccessSite) -> str:
        shift, period = self.window.shift, self.window.period
        found = f"LOAD{self._moved(shift)})"
        if not period:
            return f"return {found};"
        wrapped = f"LOAD{self._moved(shift + period)})"
        return (
            f"return {found} + {wrapped};" if self.samples else f"return plus({found}, {wrapped});"
        )

    def store(self, site: AccessSite) -> str:
        skip, hop = self.window.skip, self.window.hop
        store = f"STORE{self._moved(-skip)}, z);"
        # Both bounds are multiples of any number of lanes, so no vector lies across one.
        return f"if ((ucount)(at - {skip}) < {hop})\n    {store}" if hop else store

    def _moved(self, by: int) -> str:
        return f"_SAMPLE(signal, at + {by}" if self.samples else f"(signal, from + {by}, ahead"
