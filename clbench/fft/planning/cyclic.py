"""From a convolution to the cyclic one that gives it, and to the transform of its filter."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

from clbench.base.errors import UnsupportedError
from clbench.base.integers import ceil_div
from clbench.fft.model.convolution import ConvolutionProblem, Extent
from clbench.fft.model.problem import Geometry
from clbench.fft.model.transforms import FourierProblem, Transform, transform_of
from clbench.fft.model.views import View
from clbench.fft.planning.blocks import Blocks, least_block, overlap_save, short_columns
from clbench.fft.planning.factors import has_butterflies
from clbench.fft.planning.fast_lengths import fast_length

_WIDE = 2048  # samples; from here on, aligned columns gain more than folded rows lose
_MANY_ZEROS = 2**21  # points, which take as long to transform as the host takes for a call
_LONGEST = 2**40
_MOST_POINTS = 2**31  # of one spectrum, whose entries are found with 32-bit numbers


@dataclass(frozen=True, kw_only=True)
class CyclicConvolution(FourierProblem):
    """The transform, a product with a filter's spectrum, and the inverse.

    With overlap-save, an axis of blocks comes before the first convolved one.
    """

    blocks: tuple[Blocks, ...]  # for each of `axes`
    shared: tuple[bool, ...]  # for each axis of `shape`, whether one filter serves all of it
    correlates: bool  # the spectrum is conjugated

    def is_real(self, buffer: str) -> bool:
        return self.transform == "r2c"

    def view(self, buffer: str) -> View | None:
        if all(each.size == each.count == each.length for each in self.blocks):
            return super().view(buffer)
        return self.src if buffer == "src" else self.dst

    @property
    def parameters(self) -> list[tuple[str, str]]:
        return [("__global const real *", "filter"), *super().parameters]

    @property
    def batch_axes(self) -> int:
        return 1  # the filter may be shared along one of the leading axes and not along another


@lru_cache(maxsize=256)
def cyclic(asked: ConvolutionProblem) -> tuple[CyclicConvolution, list[Transform]]:
    """The transforms in turn make the filter's spectrum, scaled for the way back."""
    if any(asked.src.shape[axis] + asked.filter.shape[axis] > _LONGEST for axis in asked.axes):
        raise UnsupportedError(f"the {asked} is over 2^40 long")
    problem = asked.with_batch(asked.batch)
    by_axis, is_real = _blocks(problem), problem.dtype.kind == "f"
    axes, (cut, *later) = tuple(by_axis), by_axis.values()
    folded = is_real and (not later or bool(cut.hop and later[-1].length >= _WIDE))
    kind = "r2c" if is_real and not folded else "c2c", "forward", problem.precision
    src, taps, dst = (v._replace(folded=folded) for v in (problem.src, problem.filter, problem.dst))
    lengths = {axis: blocks.length for axis, blocks in by_axis.items()}
    lengths[axes[-1]] //= 1 + folded
    shape, padded = (tuple(lengths.get(a, n) for a, n in enumerate(v.shape)) for v in (src, taps))
    spectrum = transform_of(Geometry(padded, axes, *kind), 1 / math.prod(lengths.values()))
    if math.prod(spectrum.dst.shape[axes[0] :]) >= _MOST_POINTS:
        raise UnsupportedError(f"the {asked} has over 2^31 points in one transform")

    shared = tuple(n == 1 for n in taps.shape)
    if cut.hop:
        axis = axes[0]
        if not later:  # else `BlockRows` finds the blocks
            src, dst = (_in_blocks(view, axis, cut) for view in (src, dst))
        shape, axes = (*shape[:axis], cut.blocks, *shape[axis:]), tuple(a + 1 for a in axes)
        shared = (*shared[:axis], True, *shared[axis:])
    whole = CyclicConvolution(
        *(shape, axes, *kind, problem.layout),
        src=src,
        dst=dst,
        blocks=tuple(by_axis.values()),
        shared=shared,
        correlates=problem.correlates,
    )
    return whole, _without_zero_rows(replace(spectrum, src=taps))


def _without_zero_rows(spectrum: Transform) -> list[Transform]:
    """The later axes first, for just the rows that have taps, if that saves a long trip."""
    first, *later = spectrum.axes
    rows, length = spectrum.src.shape[first], spectrum.shape[first]
    zeros = math.prod(spectrum.dst.shape) // length * (length - rows)
    if not later or zeros < _MANY_ZEROS:
        return [spectrum]
    shape = (*spectrum.shape[:first], rows, *spectrum.shape[first + 1 :])
    kind = "forward", spectrum.precision
    few = transform_of(Geometry(shape, tuple(later), spectrum.transform, *kind))
    rest = transform_of(Geometry(spectrum.dst.shape, (first,), "c2c", *kind), spectrum.gain)
    return [replace(few, src=spectrum.src), replace(rest, src=few.dst)]


def _blocks(problem: ConvolutionProblem) -> dict[int, Blocks]:
    """How each axis that needs a transform is padded, or cut into blocks."""
    is_real, circular = problem.dtype.kind == "f", problem.mode == "circular"
    extents = [(axis, problem.extent(axis)) for axis in problem.axes]
    # Along an axis with one tap and all its results, the product alone does the work.
    extents = [(a, e) for a, e in extents if e.taps > 1 or e.results != e.size] or extents[-1:]

    def padded(extent: Extent, even: bool) -> Blocks:
        least = least_block(extent, circular, problem.correlates)
        points = fast_length(max(2, ceil_div(least.length, 1 + even)))
        return replace(least, length=points * (1 + even))

    if len(extents) == 1:
        ((axis, extent),) = extents
        whole = padded(extent, even=is_real)
        if circular and not is_real and extent.size > 1 and has_butterflies(extent.size):
            cut = overlap_save(_exact(extent), extent, problem.correlates, 1)
            return {axis: replace(cut, period=whole.period) if cut.hop else cut}
        return {axis: overlap_save(whole, extent, problem.correlates, 1 + is_real)}
    (first, _), (last, _) = extents[0], extents[-1]
    found: dict[int, Blocks] = {}
    for axis, extent in extents:
        even = is_real and axis == last
        if axis == first:  # it is convolved on the chip, where there is no Bluestein
            exact = has_butterflies(extent.size)
        else:  # a real axis can skip rows only where each is transformed by itself
            skips = any(blocks.period for blocks in found.values())
            exact = not (even and skips) or (extent.size % 2 == 0 and has_butterflies(extent.size))
        found[axis] = _exact(extent) if circular and exact else padded(extent, even)
    if not circular:
        found[first] = short_columns(found[first], extents[0][1], problem.correlates)
    return found


def _exact(extent: Extent) -> Blocks:
    return Blocks(extent.size, extent.size, extent.size)


def _in_blocks(view: View, axis: int, blocks: Blocks) -> View:
    return view._replace(
        shape=(*view.shape[:axis], blocks.blocks, *view.shape[axis:]),
        strides=(*view.strides[:axis], blocks.hop * view.strides[axis], *view.strides[axis:]),
        step=view.step and replace(view.step, rank=view.step.rank + 1),
    )
