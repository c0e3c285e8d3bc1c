"""The description of a chart. It holds no pixels, so paper and the page show the same thing."""

from collections.abc import Sequence
from math import nan
from typing import NamedTuple

from clbench.report.names import Series
from clbench.results.frame.row import Row


class Point(NamedTuple):
    case: Row
    series: Series
    y: float  # NaN if the case has no figure
    lo: float = nan  # the 95% interval, or the foot of a bar
    hi: float = nan
    x: float = nan
    text: str = ""  # on a bar

    @property
    def mark(self) -> str:
        """What stands on the foot of the panel, for a point that no logarithmic axis could show."""
        if self.y > 0 or (self.case.status == "ok" and self.y != 0):
            return ""
        return {"ok": "exact", "unsupported": "unsupported"}.get(self.case.status, "failed")


class Curve(NamedTuple):
    series: Series
    points: Sequence[Point]
    form: str  # `line`, `marks`, `bars`, or `guide` for a limit, which is a line without marks


class Axis(NamedTuple):
    """The horizontal one. A tick such as `2^10` is typeset as a power."""

    label: str
    low: float
    high: float
    log: bool
    ticks: dict[str, float]
    regular: bool  # so every other tick may go where there is no room


class Scale(NamedTuple):
    """The vertical axis."""

    label: str
    unit: str = ""  # `s`, `J`, `x` or `%`
    log: bool = False
    better: int = 0  # 1 if more is better, -1 if less is, and 0 if a ratio of two means nothing
    low: float = nan  # the least and the greatest value to show
    high: float = nan


class Panel(NamedTuple):
    x: Axis
    y: Scale
    curves: Sequence[Curve]
    title: str = ""
    events: Sequence[tuple[float, str]] = ()  # upright lines, each with its place and its label

    @property
    def points(self) -> list[Point]:
        return [point for curve in self.curves if curve.form != "guide" for point in curve.points]


class Chart(NamedTuple):
    title: str
    subtitle: str
    panels: Sequence[Panel]
    remarks: Sequence[str] = ()
    together: bool = False  # whether like panels share one scale

    def fullest(self, most: int) -> "Chart":
        """At most so many panels. Every series gets one before any gets a second."""
        if len(self.panels) <= most:
            return self
        order = sorted(range(len(self.panels)), key=lambda at: -len(self.panels[at].points))
        firsts = {curve.series: at for at in order[::-1] for curve in self.panels[at].curves}
        kept = sorted(sorted(order, key=lambda at: at not in firsts.values())[:most])
        remark = f"This shows {most} of {len(order)} panels, the fullest: choose with --where."
        panels = [self.panels[at] for at in kept]
        return self._replace(panels=panels, remarks=[*self.remarks, remark])
