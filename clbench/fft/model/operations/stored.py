"""An array with any strides and type of number, and zeros all around it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from clbench.fft.model.operations.formats import Format
from clbench.fft.model.operations.operation import Access, AccessSite
from clbench.fft.model.operations.step import StepCall


class Axis(NamedTuple):
    length: int
    stride: int
    stored: int  # zeros follow


def merged(axes: Sequence[Axis]) -> tuple[Axis, ...]:
    """As few axes as name the same elements, slowest first."""
    found: list[Axis] = []
    for axis in axes:
        last = found[-1] if found else None
        if last and axis.stored == axis.length and last.stride == axis.length * axis.stride:
            found[-1] = Axis(last.length * axis.length, axis.stride, last.stored * axis.length)
        elif axis.length > 1:
            found.append(axis)
    return tuple(found)


@dataclass(frozen=True)
class Stored(Access):
    """It comes first, and stands for memory: others may ask it for any position, even outside.

    It drops what is stored outside. A vector's lanes lie along the last axis.
    """

    signals: tuple[Axis, ...]
    positions: Axis
    inner: tuple[Axis, ...]
    dtype: np.dtype[Any]
    offset: int
    samples: bool  # if not, real numbers become points
    step: StepCall | None = None  # is done to each element that is there
    blocks: int = 1  # so many signals in a row are parts of one,
    hop: int = 0  # which start so many positions apart

    @property
    def of_samples(self) -> bool:
        return self.samples

    def holds_lanes(self, lanes: int) -> str:
        if len(self.inner) < 2:
            return "true"
        return f"(ucount)line.inner % {self.inner[-1].length} + {lanes} <= {self.inner[-1].length}"

    def load(self, site: AccessSite) -> str:
        zero, part = ("(part)(0)", ".x") if self.samples else ("ZERO", "")
        if not site.lanes:
            return f"{self._prefetch(site)}\nreturn {zero};"
        start = f"{self.place(site)}\nif (!inside)\n    return {zero};\n"
        form, stride = Format(self.dtype, site), self._last.stride

        def element(lane: str) -> str:
            return self._stepped(form.load(f"i + (long){lane} * {stride}"), lane)

        if site.lanes == 1:
            return f"{start}const cplx z = {element('0')};\nreturn POINT(z.x, z.y){part};"
        return f"""\
{start}if (low == 0 && high == LANES)
    return {self._all_stepped(form.load_vector(stride))}{part};
Lanes z = {{ZERO}};
for (int lane = low; lane < high; lane++)
    set_lane(&z, lane, {element("lane")});
return z.all{part};"""

    def store(self, site: AccessSite) -> str:
        """Along the last axis, the array must be contiguous."""
        if not site.lanes:
            return self._prefetch(site)
        form, z = Format(self.dtype, site), "POINT(z, 0)" if self.samples else "z"
        if site.lanes == 1:
            value = self._stepped(f"cplx(first_part({z}.x), first_part({z}.y))", "0")
            return f"{self.place(site)}\nif (inside)\n    {form.store('i', value)}"
        return f"""\
{self.place(site)}
if (inside && low == 0 && high == LANES) {{
    const point whole = {self._all_stepped(z)};
    {form.store_vector("whole")}
}} else if (inside) {{
    const Lanes spread = {{{z}}};
    for (int lane = low; lane < high; lane++)
        {form.store("i + lane", self._stepped("get_lane(&spread, lane)", "lane"))}
}}"""

    @property
    def _last(self) -> Axis:
        return self.inner[-1] if self.inner else self.positions

    def _stepped(self, z: str, lane: str) -> str:
        return self.step.of(z, f"i + {lane}") if self.step else z

    def _all_stepped(self, z: str) -> str:
        return self.step.of_vector(z, "i") if self.step else z

    def place(self, site: AccessSite) -> str:
        """Sets `i` and `inside`. Of a vector, lanes from `low` to before `high` are."""
        signals, inner = digits_of("signal", self.signals), digits_of("line.inner", self.inner)
        indices = [*signals, ("at", self.positions), *inner]
        terms = [f"(long)({index}) * {axis.stride}" for index, axis in indices]
        lines, tests = [f"const long i = {' + '.join(terms)} + {self.offset};"], ["true"]
        at = f"at + (count)((ucount)signal % {self.blocks}) * {self.hop}" if self.hop else "at"
        indices[len(signals)] = at, self.positions
        if site.lanes > 1:
            index, axis = indices.pop()
            lines.append(f"const count first = {index}, low = -least(first, 0);")
            lines.append(f"const count high = least(LANES, {axis.stored} - first);")
            tests = ["low < high"]
        tests += [
            f"(ucount)({index}) < {axis.stored}"
            for index, axis in indices
            if index == at or axis.stored < axis.length
        ]
        return "\n".join([*lines, f"const bool inside = {' && '.join(tests)};"])

    def _prefetch(self, site: AccessSite) -> str:
        places = Format(self.dtype, site).places
        return "\n".join([self.place(site), *(f"PREFETCH({place});" for place in places)])


@dataclass(frozen=True)
class NextSignal(Access):
    """Positions from `rows` on are those of the next signal, as they are in a plain array."""

    rows: int
    samples: bool

    @property
    def of_samples(self) -> bool:
        return self.samples

    def load(self, site: AccessSite) -> str:
        return f"return LOAD{self._arguments});"

    def store(self, site: AccessSite) -> str:
        return f"STORE{self._arguments}, z);"

    @property
    def _arguments(self) -> str:
        place = f"signal + (at >= {self.rows}), at >= {self.rows} ? at - {self.rows} : at"
        return f"_SAMPLE({place}" if self.samples else f"({place}, 0"


def digits_of(number: str, axes: Sequence[Axis]) -> list[tuple[str, Axis]]:
    """The digits of a number. The slowest has no bound, as it may count the batch."""
    found, index = [], f"(ucount){number}"
    for place, axis in reversed(list(enumerate(axes))):
        found.append((f"{index} % {axis.length}" if place else index, axis))
        index += f" / {axis.length}"
    return found[::-1]
