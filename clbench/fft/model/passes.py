"""A pass: one trip over an array that transforms many short lines. Both families run these.

Seen from one axis, an array is (signal, position, inner). A line has a fixed signal and inner, and
its points lie a fixed stride apart along the axis. An axis that is short enough is one line. A
longer one holds many, which digits count.
"""

import math
import operator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, takewhile
from typing import Literal, TypeVar

from clbench.fft.model.operations.filter import Filter
from clbench.fft.model.operations.operation import Access, Arithmetic, LineOperation, Map, Operation

SCRATCH = ("work", "hold")  # for use within a solver, and for what one hands to another
End = Literal["src", "dst"]
ENDS: tuple[End, End] = ("src", "dst")
_Kind = TypeVar("_Kind")


@dataclass(frozen=True)
class Memory:
    """A buffer, as a pass along one axis sees it."""

    buffer: str  # `src`, `dst`, or one of SCRATCH
    layout: str  # `real` for a real array
    signals: int
    rows: int  # the stored extent of the axis


@dataclass(frozen=True)
class Side:
    """Where a pass loads or stores, and what happens to a point between there and the transform."""

    memory: Memory
    operations: tuple[Operation, ...] = ()  # from memory inwards, so a store does the last first
    stride: int = 1  # positions from one point of a line to the next

    def then(self, *operations: Operation) -> "Side":
        return replace(self, operations=self.operations + operations)

    def each(self, kind: type[_Kind]) -> list[_Kind]:
        return [operation for operation in self.operations if isinstance(operation, kind)]

    def has(self, *kinds: type) -> bool:
        return any(isinstance(operation, kinds) for operation in self.operations)

    def find(self, kind: type[_Kind]) -> _Kind | None:
        return next(iter(self.each(kind)), None)

    @property
    def maps(self) -> list[Map]:
        """The arithmetic that is done as a point moves."""
        others = (op for op in self.operations if not isinstance(op, Access))
        return self.each(Map)[: len([*takewhile(lambda op: isinstance(op, Map), others)])]

    @property
    def arithmetic(self) -> list[Arithmetic]:
        """The rest, which is done in the nearest butterfly."""
        return self.each(Arithmetic)[len(self.maps) :]

    @property
    def is_pointwise(self) -> bool:
        """Whether the operations still hold if a line's points are regrouped."""
        return not (self.has(LineOperation) or self.arithmetic)

    @property
    def rereads(self) -> bool:
        return any(access.rereads for access in self.each(Access))

    @property
    def planes(self) -> int:
        return (self.find(Access) or Access()).planes(self.memory.layout)


@dataclass(frozen=True)
class Digit:
    """A loop over lines, with what each turn adds to a line's coordinates."""

    count: int
    src: int = 0  # to the position of the first point loaded
    dst: int = 0  # to the position of the first point stored
    frequency: int = 0  # to the part of the output index that earlier passes have fixed
    signal: int = 0
    zigzag: bool = False  # turns go 0, n - 1, 1, n - 2, so that mirrors share a tile
    odd_pairs: bool = False  # each turn packs two of an odd number, so the last has no partner


@dataclass(frozen=True)
class Pass:
    """For each line: load, transform forward, store. Of any length, it is also a solver's problem.

    With operations `between`, these and a second transform follow the first. With a `height`, a
    line is a matrix of so many rows. The first transform is then two-dimensional and the second is
    of the rows alone, and after either, point (r, c) is number r + height x c. With a
    `shape`, a line is a whole image in C order, before and after, and every axis is transformed.
    """

    length: int
    outer: int  # equal shares of the signals, which the slowest loop counts
    inner: int
    src: Side
    dst: Side
    digits: tuple[Digit, ...] = ()  # slowest first
    between: tuple[Arithmetic, ...] = ()
    height: int = 1
    shape: tuple[int, ...] = ()
    transforms: bool = True  # if not, it only loads and stores, and its strides are 0
    summed: bool = False  # a line is a bundle of frames, and the sum of their powers is stored

    def side(self, end: End) -> Side:
        return self.src if end == "src" else self.dst

    @property
    def operations(self) -> tuple[Operation, ...]:
        return self.src.operations + self.between + self.dst.operations

    @property
    def spares(self) -> int:
        return max((operation.spares for operation in self.operations), default=0)

    @cached_property
    def lines(self) -> int:
        return self.outer * math.prod(digit.count for digit in self.digits) * self.inner

    @property
    def spans_axis(self) -> bool:
        return not any(digit.src for digit in self.digits)

    @property
    def convolves_prime(self) -> bool:
        """Whether each line goes through the whole of Rader's or Bluestein's algorithm."""
        return bool(self.between) and self.src.has(LineOperation)

    @property
    def can_split(self) -> bool:
        pointwise = self.src.is_pointwise and self.dst.is_pointwise
        return self.spans_axis and pointwise and not self.shape

    def axis_at(self, done: int, backwards: bool = False) -> tuple[int, int]:
        """After radices of product `done`: the points of the earlier axes, and of the later."""
        ends = [*accumulate(self.shape[:: -1 if backwards else 1] or [self.height], operator.mul)]
        before = max([1, *(end for end in ends if end <= done)])
        return before, self.length // min([self.length, *(end for end in ends if end > done)])

    @property
    def work(self) -> float:
        """Points times the binary stages that they go through."""
        transforms = self.transforms + bool(self.between)
        return self.lines * self.length * math.log2(self.length) * transforms

    def points(self, side: Side) -> int:
        """The points of a line that are loaded or stored, which leaves out its padding."""
        return operation.points if (operation := side.find(LineOperation)) else self.length

    def neighbours(self, end: End) -> int:
        """How many lines in a row lie side by side in memory. 1 if each is contiguous."""
        last = self.digits[-1] if self.digits else Digit(1)
        # Two neighbouring samples take the room of one point.
        stride = 2 if last.odd_pairs and self.inner == 1 else 1
        return last.count * self.inner if getattr(last, end) == stride else self.inner

    @property
    def is_columns(self) -> bool:
        return max(map(self.neighbours, ENDS)) > 1

    def extent(self, side: Side) -> int:
        """The elements of a buffer, as this pass sees it."""
        return side.memory.signals * side.memory.rows * self.inner

    def transposed(self) -> "Pass":
        """The same pass from the other end, as a transform's matrix is symmetric."""
        digits = tuple(replace(digit, src=digit.dst, dst=digit.src) for digit in self.digits)
        return replace(self, src=self.dst, dst=self.src, digits=digits)

    def __str__(self) -> str:
        if self.shape:
            return ("convolve" if self.between else "image") + "x".join(map(str, self.shape))
        kind = "convolve" if self.between else "columns" if self.is_columns else "rows"
        return f"{kind}{self.length}" if self.transforms else "pointwise"


@dataclass(frozen=True)
class ConvolvedAxis:
    """The problem of a transform along one axis, the product with a filter, and the inverse."""

    whole: Pass
    product: Filter


@dataclass(frozen=True)
class RealAxis:
    """The problem of the axis that a real transform halves."""

    length: int
    inner: int
    inverse: bool
    samples: Side  # in place, samples 2j and 2j + 1 are the parts of element j
    spectrum: Side
    rows: int  # so many neighbouring signals belong to one transform

    @property
    def signals(self) -> int:
        return self.spectrum.memory.signals

    def as_pass(self, length: int, samples: Side, spectrum: Side) -> Pass:
        forward = Pass(length, self.signals, self.inner, samples, spectrum)
        return forward.transposed() if self.inverse else forward
