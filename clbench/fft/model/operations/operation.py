"""The three kinds of operation, in the order in which a point meets them on its way from memory.

An `Access` finds the point, a `LineOperation` has the whole line on the chip, and `Arithmetic` has
a butterfly in registers. Their OpenCL serves both families, as it uses only the type `point` and
the functions of `kernels/fft/common/points.cl`. On a CPU a point is a vector, with one line in
each lane.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from numpy.typing import NDArray

from clbench.fft.model.tables import Tables

Column = tuple[int, str] | None  # a point of a line and its part, `x` or `y`; None for padding


class Operation:
    mirrors: ClassVar[bool] = False  # it touches position -k as well as k

    @property
    def spares(self) -> int:
        """The points of `spare`, which each line keeps on the chip beside its transform."""
        return 0


@dataclass(frozen=True)
class AccessSite:
    loads: bool
    layout: str
    stride: int  # positions from one point of a line to the next
    span: int  # SPAN: a vector's last lane lies this many positions after its first
    tables: Tables
    pointers: str  # the names of the array's two pointers
    lanes: int  # the elements that move at once; 0 if they are only prefetched


class Access(Operation):
    """The body of a function that wraps a load or a store.

    It is asked for point `nth + more` of `line`, which lies in `signal` at position
    `at = from + ahead`. `more` and `ahead` are constants, so that a butterfly's points share an
    address. It calls `LOAD(signal, from, ahead)` or `LOAD_SAMPLE(signal, at)`, or their `STORE`
    twins with a value, and reads tables with `ENTRY(table, from, ahead)`.

    One `of_samples` wraps `LOAD_SAMPLE` instead, and knows only `line`, `signal` and `at`.
    """

    rereads: ClassVar[bool] = False  # each stored point is loaded twice

    @property
    def of_samples(self) -> bool:
        return False

    def load(self, site: AccessSite) -> str:
        raise NotImplementedError

    def store(self, site: AccessSite) -> str:
        raise NotImplementedError

    def is_uniform(self, site: AccessSite) -> str:
        """Whether the code is right for all lanes, from `line` to `last`. Else each goes alone."""
        return "true"

    def planes(self, layout: str) -> int:
        """2 if the parts of a point lie apart, which halves the bytes in a run of points."""
        return 1 if layout == "interleaved" else 2

    def columns(self, points: int) -> list[Column]:
        """What each stored real number of a line is, if they are one run."""
        return []


@dataclass(frozen=True)
class LineOperation(Operation):
    points: int  # that the line has on its way to or from memory; a longer transform gets zeros


@dataclass(frozen=True)
class Reorder(LineOperation):
    def order(self) -> NDArray[Any]:
        """Each stored point's place in the transform. The places past its end are `spare`."""
        raise NotImplementedError


@dataclass(frozen=True)
class Mirror(LineOperation):
    """Statements that change `low` and `high`, which are points `pair` and `points - pair`.

    In memory, `low` is at position `pair`. `high` is at `points - pair`, or with a partner, at
    `pair` in the row that many positions further on. So memory has a second point for each that is
    its own mirror. A load takes both of those to be real.
    """

    partner: int = 0
    padded_pairs: int = 0  # a store may fill a row with any finite values, up to this length
    mirrors = True

    @property
    def pairs(self) -> int:
        return self.points // 2 + 1

    @property
    def doubles_middle(self) -> bool:
        """Whether the middle point, which like point 0 is its own mirror, lies in both rows."""
        return bool(self.partner) and self.points % 2 == 0

    def load(self, tables: Tables) -> str:
        raise NotImplementedError

    def store(self, tables: Tables) -> str:
        raise NotImplementedError


@dataclass(frozen=True)
class Factors:
    """A table with a row for each kind of line. The family lays it out."""

    key: Hashable
    rows: int
    width: int
    row: Literal["position", "frequency"]  # the coordinate of a line that picks its row
    values: Callable[[type[Any]], NDArray[Any]] = field(compare=False)  # in the given precision
    by_point: bool = True  # it has a column for each point of a line

    @property
    def varies(self) -> bool:
        return self.rows > 1


@dataclass(frozen=True)
class GivenFactors:
    """Such tables in the kernel's argument `filter`. The family says how they must lie there."""

    rows: int
    width: int
    number: str  # of the table for a `{line}`
    row: str
    varies: bool


@dataclass(frozen=True)
class ButterflySite:
    radix: int
    count: int
    factor: Callable[[str, str], str]  # the entry in column a + b, where b is a constant
    own_factor: str  # the entry for z[k], if the table has one for each point
    tables: Tables


class Arithmetic(Operation):
    """Statements that change `z[k]`, which is point `j + k * count` of a line, for k < radix."""

    def factors(self, radix: int, count: int) -> Factors | GivenFactors | None:
        return None

    def code(self, site: ButterflySite) -> str:
        raise NotImplementedError


class Map(Arithmetic):
    """The same for every point, and for each part by itself. So it can be done anywhere."""

    def of(self, z: str) -> str:
        raise NotImplementedError

    def code(self, site: ButterflySite) -> str:
        return f"FOR(k, {site.radix}) z[k] = {self.of('z[k]')};"
