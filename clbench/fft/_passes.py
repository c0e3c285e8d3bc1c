"""A pass: one trip over an array that transforms many short lines. Both families run these.

Seen from one axis, an array is (outer, position, inner). A line has a fixed outer and inner, and
its points lie a fixed step apart along the axis. An axis that is short enough is one line. A longer
one holds many, which `digits` count.
"""

import math
from dataclasses import dataclass
from typing import Literal

# How a port turns what is stored into complex points. See `_real.py` for all but the first.
Form = Literal[
    "complex",
    "even_samples",
    "even_spectrum",
    "odd_samples",
    "odd_spectrum",
    "lone_samples",
    "doubled",
]


@dataclass(frozen=True)
class Port:
    """Where a pass reads or writes."""

    buffer: str  # `src`, `dst`, or the scratch buffers `work` and `hold`
    layout: str  # `real` for a real array
    signals: int  # the stored extent of outer
    rows: int  # the stored extent of the axis
    length: int  # points from this position on read as zero and are not written
    form: Form = "complex"
    kin: int = 0  # the odd forms pair signals only within runs of this many

    @property
    def is_spectrum(self) -> bool:
        return self.form.endswith("spectrum")

    @property
    def planes(self) -> int:
        """2 if the parts of a point lie apart, which halves the bytes in a run of points."""
        return 1 if self.layout == "interleaved" and not self.form.endswith("samples") else 2


@dataclass(frozen=True)
class Digit:
    """A loop over the lines within an axis, with what each turn adds to a line's coordinates."""

    count: int
    src: int  # to the position of the first point read
    dst: int  # to the position of the first point written
    frequency: int = 0  # to the output index that the passes before have settled
    # If set, the turns visit 0 to this - 1 as neighbouring pairs of v and -v, and `count` is even.
    # The first pair is the two values that are their own negatives, or 0 twice.
    folded: int = 0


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
    def folded(self) -> bool:
        return any(digit.folded for digit in self.digits)

    def neighbours(self, side: str) -> int:
        """How many lines in a row lie side by side in `src` or `dst`. 1 if each is contiguous."""
        if self.digits and getattr(self.digits[-1], side) == 1:
            return self.digits[-1].count * self.inner
        return self.inner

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
        across = max(self.neighbours("src"), self.neighbours("dst")) > 1
        return f"{'convolve' if self.convolve else 'columns' if across else 'rows'}{self.length}"
