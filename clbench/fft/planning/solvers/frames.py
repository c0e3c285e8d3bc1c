"""Frames: take off the mean, apply the window, transform, and square.

Where a frame is one pass of butterflies, all of that is done on the chip, and so is the sum over a
bundle. Any other frame is weighted as it is loaded, and then goes to the solvers of its length.
"""

from dataclasses import dataclass, replace
from functools import partial
from textwrap import indent
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.base.integers import ceil_div
from clbench.fft.model.frames import WINDOW_MARGIN, FramesProblem, Window
from clbench.fft.model.operations.frames import Framed, Mean
from clbench.fft.model.operations.operation import (
    Access,
    AccessSite,
    Arithmetic,
    ButterflySite,
    Factors,
)
from clbench.fft.model.operations.real_pairs import PackSamples
from clbench.fft.model.operations.step import StepCall
from clbench.fft.model.operations.stored import Axis, Stored
from clbench.fft.model.passes import Memory, Pass, RealAxis, Side
from clbench.fft.model.tables import Tables
from clbench.fft.planning.factors import has_butterflies
from clbench.fft.planning.planner import Offers, Planner
from clbench.fft.planning.solvers import arrays
from clbench.fft.planning.solvers.real_even import EvenSpectrum, packed_samples


def frames_on_chip(problem: FramesProblem, passes: int, planner: Planner) -> Offers:
    is_real, size = problem.transform == "r2c", problem.src.shape[1]
    n, odd = divmod(problem.points, 1 + is_real)
    if passes > 1 or odd or n < 2 or not has_butterflies(n) or problem.mean == "given":
        return
    src, dst, centres = _frames(problem), _results(problem), problem.mean == "found"
    if is_real:
        src, dst = _packed(problem, src, dst, planner), dst.then(EvenSpectrum(n))
    src = src.then(*[Mean(n, size, is_real)] * centres, Weigh(problem.window, is_real, centres))
    yield [Pass(n, problem.batch, 1, src, dst, summed=problem.summed)]


def frames_by_fourier(problem: FramesProblem, passes: int, planner: Planner) -> Offers:
    if passes > 1 or problem.summed or problem.mean == "found":
        return
    is_real, size = problem.transform == "r2c", problem.src.shape[1]
    src = _frames(problem).then(WeighLoads(problem.window, size, is_real, problem.mean == "given"))
    dst = _results(problem)
    yield planner.solve(
        _real_axis(problem, src, dst)
        if is_real
        else Pass(problem.points, problem.batch, 1, src, dst)
    )


def _packed(problem: FramesProblem, src: Side, dst: Side, planner: Planner) -> Side:
    """Only a GPU's items hold points. A CPU has its own way to move whole frames."""
    view, framed = problem.src, src.find(Framed)
    as_they_lie = view.dtype == problem.real_dtype and view.strides[1] == 1 and not view.step
    whole_pairs = view.shape[1] % 2 == 0 and not problem.overhangs
    if framed and planner.knobs.points and as_they_lie and whole_pairs:
        return src.then(PairsAtOnce(1, 2, framed=framed))
    return packed_samples(_real_axis(problem, src, dst))


def _real_axis(problem: FramesProblem, src: Side, dst: Side) -> RealAxis:
    return RealAxis(problem.points, 1, False, src, dst, 1)


def _frames(problem: FramesProblem) -> Side:
    view, n = problem.src, problem.points
    step = StepCall(view.step, 1) if view.step else None
    positions, is_real = Axis(n, view.strides[1], view.shape[1]), problem.transform == "r2c"
    framed = Framed((), positions, (), view.dtype, 0, is_real, step)
    framed = replace(framed, summed=problem.summed, overhangs=problem.overhangs)
    return Side(Memory("src", view.layout, problem.batch, n), (framed,))


def _results(problem: FramesProblem) -> Side:
    side, step = arrays.points(problem, "result", 1), problem.dst.step
    if step and (stored := side.find(Stored)):
        side = replace(side, operations=(replace(stored, step=_StepOfStream(step, 1)),))
    doubled = [Doubled(problem.points)] * problem.doubled
    return side.then(*doubled, *[Power()] * (problem.power and not problem.summed))


@dataclass(frozen=True)
class _StepOfStream(StepCall):
    """A store step sees the stream's number and the bin's, which no cut of the stream changes."""

    def _place(self, element: str) -> str:
        stream = "(long)((ucount)signal / (ucount)frames_lines)"
        return f"{stream}, {element} - (long)signal * {self.step.size}"


@dataclass(frozen=True, kw_only=True)
class PairsAtOnce(PackSamples):
    """A point's two samples take one load, unless this call's frames may start between two."""

    framed: Framed

    def load(self, site: AccessSite) -> str:
        if site.lanes != 1:
            return super().load(site)
        places = ["(ulong)numbers / sizeof(real)"]
        places += (f"frames_{name}" for name in ("first", "pitch", "start", "hop"))
        return f"""\
const count point_at = at;
{{
    const count at = 2 * point_at;
    {indent(self.framed.place(site), "    ").lstrip()}
    if (!inside)
        return ZERO;
    __global const real *numbers = part_real({site.pointers}, 0, 0), *pair = numbers + i;
    const bool is_odd = ({" | ".join(f"(int)({place})" for place in places)}) & 1;
    return (real)is_there * (is_odd ? POINT(pair[0], pair[1]) : *(__global const cplx *)pair);
}}"""


@dataclass(frozen=True)
class Weigh(Arithmetic):
    """The window, on the chip.

    An entry of its table has two weights: for the two samples that are packed in a point, or else
    for two points of a butterfly. Loading them is much of a GPU's work.
    """

    window: Window | None
    packed: bool
    centres: bool  # `Mean` comes before

    def factors(self, radix: int, count: int) -> Factors | None:
        if self.window is None:
            return None
        width, given = count * self._entries(radix), self.window.weights

        def values(real: type[Any]) -> NDArray[Any]:
            weights = np.pad(given, (0, 2 * width - given.size))
            pairs = weights if self.packed else weights.reshape(2, -1).ravel("F")
            return pairs.view(complex)[None]

        return Factors((self, width), 1, width, "position", values, by_point=False)

    def code(self, site: ButterflySite) -> str:
        rest, entries = "minus(z[k], mean)" if self.centres else "z[k]", self._entries(site.radix)
        own = f"k < {entries} ? both.x : both.y" if self.window else "both.x"
        x, y = ("both.x", "both.y") if self.packed else (own, own)
        return f"""\
const point mean = {"spare[0]" if self.centres else "ZERO"};
FOR(k, {site.radix}) {{
    const point both = {self._entry(site)}, rest = {rest};
    z[k] = POINT(rest.x * ({x}), rest.y * ({y}));
}}"""

    def _entry(self, site: ButterflySite) -> str:
        if self.window:
            return site.factor("j", f"k % {self._entries(site.radix)} * {site.count}")
        weights, at = f"(frames_window + {WINDOW_MARGIN})", f"[j + k * {site.count}]"
        pairs = f"((__global const cplx *){weights})"  # only the GPU family is given a window
        return pairs + at if self.packed else f"POINT({weights}{at}, 0)"

    def _entries(self, radix: int) -> int:
        """For one butterfly."""
        return radix if self.packed else ceil_div(radix, 2)


@dataclass(frozen=True)
class WeighLoads(Access):
    """The window, as a frame is loaded. Zeros lie on both sides of it."""

    window: Window | None
    size: int
    samples: bool
    centres: bool  # the kernel is given each frame's mean

    @property
    def of_samples(self) -> bool:
        return self.samples

    def load(self, site: AccessSite) -> str:
        found = "LOAD_SAMPLE(signal, at)" if self.samples else "LOAD(signal, from, ahead)"
        if not site.lanes:
            return f"return {found};"
        within = f"least(-least(at, {self.size}), {WINDOW_MARGIN})"
        place = f"{self._table(site.tables)} + {WINDOW_MARGIN} - {within}"
        weight = f"LOAD_LANES({place})" if site.lanes > 1 else f"(part)(*({place}))"
        mean = "frames_means[signal]" if self.centres else "cplx(0, 0)"
        rest = f"({found} - mean.x)" if self.samples else f"minus({found}, POINT(mean.x, mean.y))"
        product = f"{weight} * {rest}" if self.samples else f"scaled({weight}, {rest})"
        return f"const cplx mean = {mean};\nreturn {product};"

    def _table(self, tables: Tables) -> str:
        if self.window is None:
            return "frames_window"
        padded = partial(np.pad, self.window.weights, WINDOW_MARGIN)
        real = tables.dtype.type(0).real
        offset = tables.place(self.window, self.size + 2 * WINDOW_MARGIN, padded, real.dtype)
        return f"TABLE(real, {offset})"


@dataclass(frozen=True)
class Power(Access):
    def store(self, site: AccessSite) -> str:
        return "STORE(signal, from, ahead, POINT(z.x * z.x + z.y * z.y, 0));"


@dataclass(frozen=True)
class Doubled(Access):
    """The power of each bin of a half spectrum, with that of its mirror if it has one."""

    points: int

    def store(self, site: AccessSite) -> str:
        ends = [0, self.points // 2] if self.points % 2 == 0 else [0]
        is_alone = " | ".join(f"(lane_numbers(SPAN) == (real)({end} - at))" for end in ends)
        return f"STORE(signal, from, ahead, either({is_alone}, z, plus(z, z)));"
