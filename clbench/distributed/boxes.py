"""Which rank holds which box of a distributed array, and what it sends to whom. No MPI is needed.

The ranks form a grid of one dimension for slabs, or of two for pencils. An axis is transformed
while each rank has it whole. An exchange along one dimension of the grid then scatters that axis,
and gathers the next one.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

from clbench.base.errors import UnsupportedError

DECOMPOSITIONS = ("slab", "pencil")
Shape = tuple[int, ...]
Region = tuple[slice, ...]

# A parcel should stay in a CPU's cache, but each is a collective call with a message for each peer.
_PARCEL_BYTES = 2**22
_LEAST_MESSAGE_BYTES = 2**16
_MOST_PARCELS = 64


def part(whole: range, parts: int, at: int) -> range:
    """One of parts that differ by at most 1 in length. The longer ones come first."""
    length, longer = divmod(len(whole), parts)
    return whole[at * length + min(at, longer) :][: length + (at < longer)]


@dataclass(frozen=True)
class Portion:
    """A box of the whole array, as it lies in one rank's memory."""

    box: tuple[range, ...]  # along each axis of the whole array
    order: Shape  # those axes in memory, the slowest first

    @property
    def shape(self) -> Shape:
        """Of the array in memory."""
        return tuple(len(self.box[axis]) for axis in self.order)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def places(self, axes: Shape) -> Shape:
        """Which axes of the array in memory these axes of the whole array are."""
        return tuple(map(self.order.index, axes))

    def cut(self, axis: int, parts: int, at: int) -> Self:
        box = *self.box[:axis], part(self.box[axis], parts, at), *self.box[axis + 1 :]
        return replace(self, box=box)

    def region(self, other: "Portion") -> Region:
        """Where the elements that both have lie in this portion's array."""
        pairs = ((self.box[axis], other.box[axis]) for axis in self.order)
        return tuple(
            slice(max(theirs.start - own.start, 0), min(own.stop, theirs.stop) - own.start)
            for own, theirs in pairs
        )


class Stint(NamedTuple):
    """A rank's transform of some axes, and the exchange that follows it if any does."""

    transform: str
    axes: Shape
    src: Portion
    dst: Portion
    peers: range = range(0)  # the ranks of the exchange, this one included
    gathered: int = 0  # the axis that the exchange makes whole

    def parcel(self, parcels: int, at: int) -> "Stint":
        """A part that can be computed and sent by itself."""
        src, dst = (portion.cut(self.gathered, parcels, at) for portion in (self.src, self.dst))
        return self._replace(src=src, dst=dst)

    def ordered(self, order: Shape) -> "Stint":
        """With both ends in this order."""
        return self._replace(src=Portion(self.src.box, order), dst=Portion(self.dst.box, order))

    def by_rows(self) -> list["Stint"]:
        """The same work as one transform of contiguous rows for each axis."""
        *others, last = self.axes
        spectrum = self.src if self.transform == "c2r" else self.dst
        parts = [Stint("c2c", (axis,), spectrum, spectrum) for axis in others]
        parts.insert(len(parts) * (self.transform == "c2r"), self._replace(axes=(last,)))
        natural = range(len(spectrum.box))
        return [one.ordered(tuple(sorted(natural, key=one.axes.count))) for one in parts]


@dataclass(frozen=True)
class Decomposition:
    """The signal is cut along its first axes, and the spectrum along its second and third.

    The spectrum has its first two axes swapped in memory, as FFTW's transposed order does.
    """

    shape: Shape  # for a real transform, of the real array
    transform: str  # `c2c`, `r2c` or `c2r`
    inverse: bool
    ranks: int
    kind: str

    @property
    def complex_shape(self) -> Shape:
        *others, last = self.shape
        return *others, last if self.transform == "c2c" else last // 2 + 1

    @cached_property
    def grid(self) -> Shape:
        """The squarest that leaves no rank empty. One rank needs no dimension at all."""
        if len(self.shape) not in (2, 3):
            raise UnsupportedError("a distributed transform has 2 or 3 axes")
        first, second, *third = self.complex_shape
        most_rows = min(first, second)
        most_columns = min(second, *third) if third and self.kind == "pencil" else 1
        grids = [
            (self.ranks // columns, columns)
            for columns in range(1, min(most_columns, self.ranks) + 1)
            if self.ranks % columns == 0 and self.ranks // columns <= most_rows
        ]
        if not grids and most_columns > 1:
            raise UnsupportedError(
                f"{self.ranks} ranks fit no grid of pencils within {most_rows}x{most_columns}"
            )
        if not grids:
            advice = ": try pencils" * (bool(third) and min(second, *third) > 1)
            raise UnsupportedError(
                f"{self.ranks} ranks are too many for slabs, which allow {most_rows}{advice}"
            )
        rows, columns = min(grids, key=sum)
        return (rows, columns)[: 2 if columns > 1 else 1 if rows > 1 else 0]

    @property
    def grid_text(self) -> str:
        return "x".join(map(str, self.grid)) or "1"

    def stints(self, rank: int) -> list[Stint]:
        """Each stores its output with the scattered axis slowest, so that a message is one run."""
        natural, depth = tuple(range(len(self.shape))), len(self.grid)
        ends = [natural, (1, 0, *natural[2:])]
        wholes = [*range(depth, -1, -1)]  # the first axis of each stint
        if self.inverse:
            ends, wholes = ends[::-1], wholes[::-1]
        stints: list[Stint] = []
        for axis, following in zip(wholes, [*wholes[1:], None], strict=True):
            transform = self.transform if axis == depth else "c2c"
            given = self._box(self.shape if transform == "r2c" else self.complex_shape, rank, axis)
            made = self._box(self.shape if transform == "c2r" else self.complex_shape, rank, axis)
            src = Portion(given, stints[-1].dst.order if stints else ends[0])
            axes = natural[axis:] if axis == depth else (axis,)
            if following is None:
                stints.append(Stint(transform, axes, src, Portion(made, ends[1])))
            else:
                order = axis, following, *(one for one in natural if one not in (axis, following))
                peers = self._line(rank, min(axis, following))
                stints.append(Stint(transform, axes, src, Portion(made, order), peers, following))
        return stints

    def parcels(self, number: int, element_bytes: int) -> int:
        """Into how many an exchange is best cut. All ranks find the same count."""
        largest, smallest = (self.stints(rank)[number] for rank in (0, self.ranks - 1))
        wanted = max(_PARCEL_BYTES, len(largest.peers) * _LEAST_MESSAGE_BYTES)
        most = min(_MOST_PARCELS, len(smallest.dst.box[smallest.gathered]))
        return max(1, min(largest.dst.size * element_bytes // wanted, most))

    def messages(self, rank: int, number: int, parcels: int) -> list[list[tuple[Region, Region]]]:
        """For each parcel of a stint and each peer: what is sent, and where what comes is put.

        The first is a region of the parcel, and the second of the next stint's input.
        """
        own, following = self.stints(rank)[number:][:2]
        peers = [self.stints(peer)[number:][:2] for peer in own.peers]

        def between(giver: Stint, taker: Stint, at: int) -> tuple[Region, Region]:
            given, taken = own.parcel(parcels, at).dst, giver.parcel(parcels, at).dst
            return given.region(taker.src), following.src.region(taken)

        return [[between(giver, taker, at) for giver, taker in peers] for at in range(parcels)]

    def sent(self, rank: int) -> int:
        """The complex elements that leave a rank in one transform."""
        return sum(
            own.dst.size - math.prod(one.stop - one.start for one in own.dst.region(following.src))
            for own, following in pairwise(self.stints(rank))
        )

    def _box(self, shape: Shape, rank: int, whole: int) -> tuple[range, ...]:
        """The grid's dimensions cut the first axes, but pass over the one that is whole."""
        box = list(map(range, shape))
        for dimension, parts in enumerate(self.grid):
            axis = dimension + (dimension >= whole)
            box[axis] = part(box[axis], parts, self._line(rank, dimension).index(rank))
        return tuple(box)

    def _line(self, rank: int, dimension: int) -> range:
        """The ranks that differ from this one only along that dimension of the grid."""
        count, stride = self.grid[dimension], math.prod(self.grid[dimension + 1 :])
        first = rank - rank // stride % count * stride
        return range(first, first + count * stride, stride)
