"""A pass: one trip over an array that transforms many short lines. Both families run these.

Seen from one axis, an array is (outer, position, inner). A line has a fixed outer and inner, and
its points lie a fixed step apart along the axis. An axis that is short enough is one line. A longer
one holds many, which `digits` count.
"""

import math
from dataclasses import dataclass
from typing import Literal

# How a port turns what is stored into complex points. `kernels/fft/ports.cl` has each one.
Form = Literal[
    "complex",
    "even_samples",
    "even_spectrum",
    "odd_samples",
    "odd_spectrum",
    "odd_sizes",
    "lone_samples",
    "doubled",
    "mirrored",
]


@dataclass(frozen=True)
class Port:
    """Where a pass reads or writes."""

    buffer: str  # `src`, `dst`, or the scratch buffers `work`, `hold` and `levels`
    layout: str  # `real` for a real array
    signals: int  # the stored extent of outer
    rows: int  # the stored extent of the axis
    length: int  # points from this position on read as zero and are not written
    form: Form = "complex"
    # The odd forms pack two real sequences. They are neighbouring signals from a run of `kin`, or
    # else two lines of one signal, `partner` positions apart.
    kin: int = 0
    partner: int = 0
    levels: int = 0  # if set, signals are levelled, and a pair has this many rows in `levels`
    period: int = 0  # positions after which the frequencies of a real split's first pass repeat

    @property
    def is_spectrum(self) -> bool:
        return self.form.endswith("spectrum")

    @property
    def planes(self) -> int:
        """2 if the parts of a point lie apart, which halves the bytes in a run of points."""
        if self.form.endswith("samples"):
            return 1 if self.partner == 1 and self.layout in ("real", "interleaved") else 2
        return 1 if self.layout == "interleaved" else 2


@dataclass(frozen=True)
class Digit:
    """A loop over the lines within an axis, with what each turn adds to a line's coordinates."""

    count: int
    src: int  # to the position of the first point read
    dst: int  # to the position of the first point written
    frequency: int = 0  # to the output index that the passes before have settled
    # If set, the turns visit 0 to this - 1 as neighbouring pairs of v and `pivot` - v, modulo this,
    # and `count` is even. Values that are their own partners make up the first pair.
    folded: int = 0
    pivot: int = 0
    twins: bool = False  # each turn packs two of an odd number of lines, so the last has only one


@dataclass(frozen=True)
class Pass:
    """For each line: read, prepare, transform forward, finish, write."""

    length: int
    outer: int
    inner: int
    src: Port
    dst: Port
    digits: tuple[Digit, ...] = ()  # slowest first
    src_step: int = 1
    dst_step: int = 1
    # An inverse transform is a forward one between two conjugations.
    conjugate_in: bool = False
    conjugate_out: bool = False
    # The product of the earlier passes' lengths. Point p's twiddle is the (settled x length)-th
    # root of unity to the power p x frequency.
    settled: int = 1
    twiddle_in: bool = False
    twiddle_out: bool = False
    # Bluestein's algorithm: the length that it serves, and this pass's share of it.
    bluestein: int = 0
    reach: tuple[int, int] = (0, 0)  # the points that go in and come out, which may be fewer
    chirp_in: bool = False
    convolve: bool = False
    chirp_out: bool = False
    divisor: int = 1  # of the output
    # No transform: line k turns points k and -k of a packed real transform into spectrum.
    untangle_only: bool = False
    # No transform: a line's norms go to its first position, as levels if it has no digits.
    measure_only: bool = False

    @property
    def lines_per_signal(self) -> int:
        return math.prod(digit.count for digit in self.digits)

    @property
    def lines(self) -> int:
        return self.outer * self.lines_per_signal * self.inner

    @property
    def axis_length(self) -> int:
        return self.length * self.lines_per_signal

    @property
    def work(self) -> float:
        """Points times the binary stages that they go through."""
        transforms = 0 if self.measure_only else 1 + self.convolve
        return self.lines * self.length * math.log2(self.length) * transforms

    @property
    def folded(self) -> bool:
        return any(digit.folded for digit in self.digits)

    @property
    def measures(self) -> bool:
        """Whether the pass works out norms, to store or to level its own lines by."""
        return self.measure_only or (self.src.levels > 0 and not self.digits)

    def packed_length(self, port: Port) -> int:
        """The points of the packed transform at a port, if a line holds them all. Otherwise 0."""
        return self.length if port.partner else 0 if self.digits else port.length

    def neighbours(self, side: str) -> int:
        """How many lines in a row lie side by side in `src` or `dst`. 1 if each is contiguous."""
        if not self.digits or self.measure_only:
            return self.inner
        last = self.digits[-1]
        # Two neighbouring samples take the room of one point.
        stride = 2 if last.twins and self.inner == 1 else 1
        return last.count * self.inner if getattr(last, side) == stride else self.inner

    def is_dense(self, port: Port) -> bool:
        """Whether each line follows straight on the one before."""
        whole = port.rows == port.length == self.length
        return whole and self.inner == 1 and port.form == "complex"

    def extent(self, port: Port) -> int:
        """The elements of a buffer, as this pass sees it."""
        return port.signals * port.rows * self.inner

    def __str__(self) -> str:
        if self.untangle_only:
            return "untangle"
        if self.measure_only:
            return f"levels{self.length}"
        across = max(self.neighbours("src"), self.neighbours("dst")) > 1
        return f"{'convolve' if self.convolve else 'columns' if across else 'rows'}{self.length}"
