"""An array with any strides and type of number, and zeros all around it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from clbench.fft.pointwise._operation import Access, AccessSite

_INTEGERS = {1: "char", 2: "short", 4: "int", 8: "long"}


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

    It stores only real numbers, and drops those outside. A vector's lanes lie along the last axis.
    """

    signals: tuple[Axis, ...]
    positions: Axis
    inner: tuple[Axis, ...]
    dtype: np.dtype[Any]
    offset: int
    samples: bool  # if not, real numbers become points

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
        start = f"{self._place(site)}\nif (!inside)\n    return {zero};\n"
        if site.lanes == 1:
            return (
                f"{start}const cplx z = {self._element(site, '0')};\nreturn POINT(z.x, z.y){part};"
            )
        return f"""\
{start}if (low == 0 && high == LANES)
    return {self._vector(site)}{part};
Lanes z = {{ZERO}};
for (int lane = low; lane < high; lane++)
    set_lane(&z, lane, {self._element(site, "lane")});
return z.all{part};"""

    def store(self, site: AccessSite) -> str:
        if not site.lanes:
            return self._prefetch(site)
        to = f"part_real({site.pointers}, i, 0)"
        if site.lanes == 1:
            return f"{self._place(site)}\nif (inside)\n    *{to} = first_part(z);"
        return f"""\
{self._place(site)}
if (inside && low == 0 && high == LANES) {{
    STORE_LANES({to}, z);
}} else if (inside) {{
    const Lanes spread = {{POINT(z, 0)}};
    for (int lane = low; lane < high; lane++)
        {to}[lane] = spread.parts[0][lane];
}}"""

    @property
    def _last(self) -> Axis:
        return self.inner[-1] if self.inner else self.positions

    def _place(self, site: AccessSite) -> str:
        """Sets `i` and `inside`. Of a vector, lanes from `low` to before `high` are."""
        indices = [
            *_indices("signal", self.signals),
            ("at", self.positions),
            *_indices("line.inner", self.inner),
        ]
        terms = [f"(long)({index}) * {axis.stride}" for index, axis in indices]
        lines, tests = [f"const long i = {' + '.join(terms)} + {self.offset};"], ["true"]
        if site.lanes > 1:
            index, axis = indices.pop()
            lines.append(f"const count first = {index}, low = -least(first, 0);")
            lines.append(f"const count high = least(LANES, {axis.stored} - first);")
            tests = ["low < high"]
        tests += [
            f"(ucount)({index}) < {axis.stored}"
            for index, axis in indices
            if index == "at" or axis.stored < axis.length
        ]
        return "\n".join([*lines, f"const bool inside = {' && '.join(tests)};"])

    def _prefetch(self, site: AccessSite) -> str:
        if self.dtype.kind == "c":
            places = self._parts(site)[: self.planes(site.layout)]
        else:
            places = [f"{self._numbers(site)} + i"]
        return "\n".join([self._place(site), *(f"PREFETCH({place});" for place in places)])

    def _numbers(self, site: AccessSite) -> str:
        kind, size = self.dtype.kind, self.dtype.itemsize
        if kind == "f":
            name = "half" if size == 2 else "real"
        else:
            name = "u" * (kind != "i") + _INTEGERS[size]
        return f"(__global const {name} *)part_real({site.pointers}, 0, 0)"

    def _element(self, site: AccessSite, lane: str) -> str:
        i = f"i + (long){lane} * {self._last.stride}"
        if self.dtype.kind == "c":
            return f"load_{site.layout}({site.pointers}, {i})"
        if self.dtype == np.float16:
            return f"(cplx)(vload_half(0, {self._numbers(site)} + {i}), 0)"
        return f"(cplx)((real)({self._numbers(site)})[{i}], 0)"

    def _vector(self, site: AccessSite) -> str:
        # `loadv_blocked` takes no index before its pointer, which a negative stride may give.
        if self._last.stride == 1 and self.dtype.kind == "c" and site.layout != "blocked":
            return f"loadv_{site.layout}({', '.join(self._parts(site))}, 0)"
        if self._last.stride == 1 and self.dtype in (np.float32, np.float64):
            return f"POINT(LOAD_LANES({self._numbers(site)} + i), 0)"
        lanes = [self._element(site, str(lane)) for lane in range(site.lanes)]
        x, y = (", ".join(f"({lane}).{part}" for lane in lanes) for part in "xy")
        return f"POINT((realv)({x}), (realv)({y}))"

    def _parts(self, site: AccessSite) -> list[str]:
        return [f"part_{site.layout}({site.pointers}, i, {part})" for part in (0, 1)]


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


def _indices(number: str, axes: Sequence[Axis]) -> list[tuple[str, Axis]]:
    """The digits of a number. The slowest has no bound, as it may count the batch."""
    found, index = [], f"(ucount){number}"
    for place, axis in reversed(list(enumerate(axes))):
        found.append((f"{index} % {axis.length}" if place else index, axis))
        index += f" / {axis.length}"
    return found[::-1]
