"""A convolution: forward along the later axes, there and back along the first, and back again.

Each axis is padded as its forward transform loads, and cropped as its inverse stores. The passes in
between skip the rows that are still all padding, or already cropped. If the first of several axes
is cut into blocks, each is convolved as an image of its own.
"""

import math
from dataclasses import dataclass, replace

from clbench.fft.model.operations.arithmetic import Conjugate
from clbench.fft.model.operations.filter import Filter
from clbench.fft.model.operations.fold import Fold
from clbench.fft.model.operations.operation import Access, AccessSite
from clbench.fft.model.operations.stored import Axis, Stored
from clbench.fft.model.passes import ConvolvedAxis, Digit, Pass, RealAxis, Side
from clbench.fft.model.views import plain
from clbench.fft.planning.blocks import Blocks
from clbench.fft.planning.cyclic import CyclicConvolution
from clbench.fft.planning.planner import Offers, Part, Planner
from clbench.fft.planning.solvers import arrays
from clbench.fft.planning.solvers.axes import as_image, complex_axis, image_axes
from clbench.opencl.arrays.strides import c_strides


def convolved_axes(problem: CyclicConvolution, passes: int, planner: Planner) -> Offers:
    by_axis = dict(zip(problem.axes, problem.blocks, strict=True))
    first, *later = problem.axes
    if later and (cut := by_axis[first]).hop:  # the last axis finds each block's rows
        by_axis[first] = Blocks(cut.length, cut.hop, cut.length, skip=cut.skip)
    axes = _Axes(problem, by_axis)

    def solved(axis: int, inverse: bool) -> list[Pass]:
        used = {a: b.count if inverse else b.size for a, b in by_axis.items() if a < axis}
        plan = planner.solve(axes.transform(axis, inverse))
        return [_only(pass_, problem.shape[:axis], used) for pass_ in plan]

    middle = axes.whole(first, axes.side(first, False), axes.side(first, True))
    plans = [
        *(solved(axis, False) for axis in reversed(later)),
        planner.solve(ConvolvedAxis(middle, _filter_along(problem, first, first))),
        *(solved(axis, True) for axis in later),
    ]
    if all(plans):
        yield [pass_ for plan in plans for pass_ in plan]


@dataclass(frozen=True)
class _Axes:
    problem: CyclicConvolution
    by_axis: dict[int, Blocks]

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
        blocks, side = self.by_axis[axis], self._unshifted(axis, stores)
        moves = blocks.skip or blocks.hop if stores else blocks.shift or blocks.period
        if not (stored := side.find(Stored)):
            return side
        stored = replace(stored, blocks=blocks.blocks, hop=blocks.hop)
        shift = [Shift(blocks, stored.samples)] * bool(moves)
        return replace(side, operations=(stored, *shift, *side.operations[1:]))

    def _unshifted(self, axis: int, stores: bool) -> Side:
        problem, blocks = self.problem, self.by_axis[axis]
        if axis == problem.axes[-1] != problem.axes[0] and problem.blocks[0].hop:
            return self._in_blocks(stores)
        if axis == problem.axes[-1]:
            seen = arrays.samples if self._is_real(axis) else arrays.points
            return seen(problem, "result" if stores else "src", axis)
        shape, used = problem.complex_shape, blocks.count if stores else blocks.size
        if used == blocks.length:
            return arrays.points(problem, self._home, axis)
        held = plain(shape, problem.complex_dtype)
        held = held._replace(shape=(*shape[:axis], used, *shape[axis + 1 :]))
        return arrays.stored("hold", shape, axis, held, samples=False)

    def _in_blocks(self, stores: bool) -> Side:
        """The last axis of the signal or the result, where the first is cut into blocks."""
        problem, cut = self.problem, self.problem.blocks[0]
        first, axis = problem.axes[0], problem.axes[-1]
        view, shape = problem.dst if stores else problem.src, problem.shape
        is_real = view.folded or self._is_real(axis)
        whole = (*shape[: first - 1], view.shape[first - 1], *shape[first + 1 :])
        side = arrays.stored("dst" if stores else "src", whole, axis - 1, view, is_real)
        rows = BlockRows(cut, math.prod(shape[first + 1 : axis]), is_real)
        memory = replace(side.memory, signals=math.prod(shape[:axis]))
        return Side(memory, (*side.operations, rows, *[Fold(shape[axis])] * view.folded))

    def _is_real(self, axis: int) -> bool:
        return self.problem.transform == "r2c" and axis == self.problem.axes[-1]

    @property
    def _home(self) -> str:
        return "dst" if self.problem.transform == "c2c" and not self.problem.view("dst") else "hold"


def _filter_along(problem: CyclicConvolution, first: int, last: int) -> Filter:
    """For a pass whose lines cover the axes from `first` to `last`."""

    def axes(part: slice) -> tuple[Axis, ...]:
        pairs = list(zip(problem.complex_shape[part], problem.shared[part], strict=True))
        strides = c_strides(tuple(1 if shared else n for n, shared in pairs))
        return tuple(
            Axis(n, 0 if shared else stride, n)
            for (n, shared), stride in zip(pairs, strides, strict=True)
        )

    return Filter(axes(slice(first)), axes(slice(last + 1, None)), problem.correlates)


def _only(pass_: Pass, shape: tuple[int, ...], used: dict[int, int]) -> Pass:
    """The pass over just the first rows along some axes. `shape` counts its signals."""
    cut = [axis for axis, rows in used.items() if rows < shape[axis]]
    if not cut:
        return pass_
    assert pass_.outer == math.prod(shape)
    strides, start = c_strides(shape), min(cut)
    digits = (Digit(used.get(a, shape[a]), signal=strides[a]) for a in range(start, len(shape)))
    return replace(pass_, outer=math.prod(shape[:start]), digits=(*digits, *pass_.digits))


def convolved_image(problem: CyclicConvolution, passes: int, planner: Planner) -> Offers:
    """A complex convolution with no padding, whose last axes go there and back in one pass."""
    axes = problem.axes
    if not (image := image_axes(problem, [*axes[::-1]], planner)):
        return
    outside, inside = axes[: -len(image)], axes[-len(image)]
    *there, whole = (
        complex_axis(problem, axis, "src" if axis == axes[0] else "dst", "dst", last=False)
        for axis in (*outside, inside)
    )
    whole, product = as_image(whole, image), _filter_along(problem, inside, axes[-1])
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

    blocks: Blocks
    samples: bool
    mirrors = True

    @property
    def of_samples(self) -> bool:
        return self.samples

    def load(self, site: AccessSite) -> str:
        shift, period = self.blocks.shift, self.blocks.period
        found = f"LOAD{self._moved(shift)})"
        if not period:
            return f"return {found};"
        wrapped = f"LOAD{self._moved(shift + period)})"
        return (
            f"return {found} + {wrapped};" if self.samples else f"return plus({found}, {wrapped});"
        )

    def store(self, site: AccessSite) -> str:
        skip, hop = self.blocks.skip, self.blocks.hop
        store = f"STORE{self._moved(-skip)}, z);"
        # Both bounds are multiples of any number of lanes, so no vector lies across one.
        return f"if ((ucount)(at - {skip}) < {hop})\n    {store}" if hop else store

    def _moved(self, by: int) -> str:
        return f"_SAMPLE(signal, at + {by}" if self.samples else f"(signal, from + {by}, ahead"


@dataclass(frozen=True)
class BlockRows(Access):
    """From the rows of overlapping blocks to those of the signal or the result.

    Each row along the axis that is cut holds `signals` of the last axis.
    """

    blocks: Blocks
    signals: int
    samples: bool

    @property
    def of_samples(self) -> bool:
        return self.samples

    def load(self, site: AccessSite) -> str:
        zero = "(part)(0)" if self.samples else "ZERO"
        start, place = self._found(self.blocks.shift, self.blocks.size)
        return f"{start}\nreturn is_there ? LOAD{place}) : {zero};"

    def store(self, site: AccessSite) -> str:
        start, place = self._found(0, self.blocks.count)
        return f"{start}\nif (is_there)\n    STORE{place}, z);"

    def _found(self, shift: int, rows: int) -> tuple[str, str]:
        cut, signals = self.blocks, self.signals
        start = f"""\
const ucount among_all = (ucount)signal / {signals}, block = among_all / {cut.length};
const count row = (count)(block % {cut.blocks} * {cut.hop} + among_all % {cut.length}) + {shift};
const count image = block / {cut.blocks}, within = (ucount)signal % {signals};
const count found = (image * {rows} + row) * {signals} + within;
const bool is_there = (ucount)row < {rows};"""
        return start, "_SAMPLE(found, at" if self.samples else "(found, from, ahead"
