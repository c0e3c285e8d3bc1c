"""A pass: one trip over an array that transforms many short lines. Both families run these.

Seen from one axis, an array is (outer, position, inner). A line has a fixed outer and inner, and
its points lie a fixed step apart along the axis. An axis that is short enough is one line. A longer
one holds many, which `digits` count.
"""

import math
from dataclasses import dataclass
from typing import Literal

# How a port turns what is stored into complex points, as `kernels/fft/ports.cl` has it.
Form = Literal[
    "complex",
    "even_samples",
    "even_spectrum",
    "odd_samples",
    "odd_spectrum",
    "mirrored",
    "tapered_samples",
    "from_grid",
    "onto_grid",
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
    # The odd forms pack two real sequences. They are neighbouring signals from a run of `kin`, or
    # else two lines of one signal, `partner` positions apart.
    kin: int = 0
    partner: int = 0
    levelled: bool = False  # two signals may differ in size, so each is scaled by its norm
    period: int = 0  # positions after which the frequencies of a real split's first pass repeat
    height: int = 0  # of an image whose rows these are, if row j has its mirror in row -j
    gridded: int = 0  # the samples of a signal that goes through a grid

    @property
    def is_spectrum(self) -> bool:
        return self.form.endswith("spectrum")

    @property
    def resamples(self) -> bool:
        return self.form.endswith("grid")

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
    zigzag: bool = False  # the turns come from both ends, so that mirrors follow each other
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
    chirp_in: bool = False
    convolve: bool = False
    chirp_out: bool = False
    siblings: int = 1  # the neighbouring signals that a line of a resampling pass stands for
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
    def work(self) -> float:
        """Points times the binary stages that they go through."""
        return self.lines * self.length * math.log2(self.length) * (1 + self.convolve)

    @property
    def is_pointwise(self) -> bool:
        """Whether the pass only combines a few points into each of its own."""
        return self.untangle_only or self.src.resamples

    @property
    def zigzag(self) -> bool:
        """Whether lines are rows of an image, and come from both its ends in turn."""
        return self.src.height > 0 and not self.digits

    @property
    def levelled(self) -> bool:
        return self.src.levelled

    def packed_length(self, port: Port) -> int:
        """The points of the packed transform at a port, if a line holds them all. Otherwise 0."""
        return self.length if port.partner else 0 if self.digits or port.height else port.length

    def neighbours(self, side: str) -> int:
        """How many lines in a row lie side by side in `src` or `dst`. 1 if each is contiguous."""
        if not self.digits:
            return self.inner
        last = self.digits[-1]
        # Two neighbouring samples take the room of one point.
        stride = 2 if last.twins and self.inner == 1 else 1
        return last.count * self.inner if getattr(last, side) == stride else self.inner

    def is_dense(self, port: Port) -> bool:
        """Whether each line follows straight on the one before."""
        whole = port.rows == port.length == self.length
        return whole and self.inner == 1 and port.form == "complex" and not self.zigzag

    def extent(self, port: Port) -> int:
        """The elements of a buffer, as this pass sees it."""
        return port.signals * port.rows * self.inner

    def __str__(self) -> str:
        if self.untangle_only:
            return "untangle"
        if self.src.resamples:
            return "resample"
        across = max(self.neighbours("src"), self.neighbours("dst")) > 1
        return f"{'convolve' if self.convolve else 'columns' if across else 'rows'}{self.length}"
