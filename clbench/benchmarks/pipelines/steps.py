"""The element-wise steps between a library's transforms, and the links of a pipeline.

Each step is one statement of OpenCL or CUDA, for a kernel of its own or a library's callback, and
a call of NumPy for the host. It makes one pass through memory.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clbench.base.integers import ceil_div
from clbench.benchmarks.pipelines.host_steps import Call, HostSteps
from clbench.benchmarks.pipelines.padding import Piece, Place
from clbench.fft.model.frames import MOST_TERMS
from clbench.fft.model.problem import Problem
from clbench.opencl.arrays.array import DeviceArray, upload
from clbench.opencl.arrays.layout import precision_of
from clbench.opencl.devices.launch import Launch, fitted_kernel
from clbench.opencl.devices.templates import render

# The type of a real element and of a complex one. Half is read through a pointer to its bits.
_NARROW = {"b": ("signed char", "char2"), "h": ("short", "short2"), "e": ("ushort", "ushort2")}
_GROUP = 256
_TURNS = 4  # elements for each work-item, so that enough loads are in flight


class Step(NamedTuple):
    """For each `i`, `if (kept) y[place] = value`, where `x` is `src` and `y` is `dst`."""

    src: Any
    dst: Any
    value: str
    on_host: Callable[[HostSteps], Call] | None = None
    table: NDArray[Any] | None = None  # repeated along the array
    place: str = "i"
    kept: str = "true"
    items: int = 0  # the values of `i`, if not as many as `dst` has elements
    term: str = ""  # what `sum_of` adds up, of the row `x` and the number `bin`

    @property
    def types(self) -> dict[str, Any]:
        """What `kernels/measure/elements.cl` needs."""
        narrow = _NARROW.get(self.src.dtype.char)
        return {
            "precision": precision_of(self.dst.dtype),
            "given": narrow[_is_complex(self.dst)] if narrow else _type_of(self.src),
            "result": _type_of(self.dst),
            "factor": "real" if self.table is None else _type_of(self.table),
            "wide": max(self.src.size, self.dst.size) >= 2**31,
        }


class Link(NamedTuple):
    """A step or a transform, ready to run."""

    name: str
    calls: Sequence[Call]  # together they write `dst`
    dst: Any
    step: Step | None = None
    transform: tuple[Problem, Any] | None = None  # with its input
    allocates: bool = False  # whether its call returns a new array, and leaves `dst` alone


def run(links: Sequence[Link], given: Any) -> Any:
    for link in links:
        for call in link.calls:
            made = call(given)
        is_new = isinstance(made, np.ndarray) and not np.may_share_memory(made, link.dst)
        given = made if link.allocates else np.ascontiguousarray(made) if is_new else link.dst
    return given


def names_of(links: Sequence[Link]) -> str:
    return " ".join(link.name for link in links)


def launch_of(step: Step) -> Callable[..., object]:
    """The step as a kernel of its own. Under CUDA, a launch may name another `src`."""
    src, dst, table, count = step.src, step.dst, step.table, step.items or step.dst.size
    text = partial(render, "measure/step.cl", step=step, count=count, turns=_TURNS, **step.types)
    if not isinstance(dst, DeviceArray):
        import cupy

        each = cupy.RawKernel(text(group=_GROUP, cuda=True), "each")
        grid = (ceil_div(count, _GROUP * _TURNS),)
        factors = src if table is None else cupy.asarray(table)
        return lambda given=src: each(grid, (_GROUP,), (given, dst, factors))
    kernel, group = fitted_kernel(dst.device, "each", lambda n: text(group=n, cuda=False), _GROUP)
    arrays = src, dst, src if table is None else upload(dst.device, table)
    items = ceil_div(count, group * _TURNS) * group
    return Launch(dst.device, kernel, [array.buffers[0] for array in arrays], (items,), (group,))


def zeros(dst: Any) -> Step:
    return Step(dst, dst, _zero(dst), lambda host: host.clear(dst))


def product(array: Any, table: NDArray[Any]) -> Step:
    value = f"cmul(x[i], table[i % {table.size}])"
    return Step(array, array, value, lambda host: host.multiply(array, table), table)


def widened(src: Any, dst: Any, window: NDArray[Any] | None = None, at: str = "i") -> Step:
    """Sample `at` times the window. Narrow complex samples have a last axis of two parts."""
    is_complex = _is_complex(dst)
    value = f"HALF{1 + is_complex}(x + {at})" if src.dtype == np.float16 else f"x[{at}]"
    weight = "1" if window is None else f"table[i % {window.size}]"
    value = f"weighted({value}, {weight})" if is_complex else f"{value} * (real){weight}"
    return Step(src, dst, value, lambda host: host.widen(src, dst, window), window)


def power(src: Any, dst: Any) -> Step:
    return Step(src, dst, "squared(x[i])", lambda host: host.power(dst))


def summed(src: Any, dst: Any, terms: int, term: str, scale: float) -> Step:
    """Of each `terms` rows, each `MOST_TERMS` make one."""
    bins, most, pieces = dst.shape[1], MOST_TERMS, ceil_div(terms, MOST_TERMS)
    done = f"i / {bins} % {pieces} * {most}"
    first = f"x + (i / {bins} / {pieces} * {terms} + {done}) * {bins}"
    count = f"{terms} - {done} < {most} ? {terms} - {done} : {most}"
    return Step(src, dst, f"sum_of({first}, i % {bins}, {bins}, {count}) * {scale:.9e}f", term=term)


def windowed_power(taps: Mapping[int, float], size: int, is_half: bool) -> str:
    """A term: the power of a bin under the window whose spectrum is `taps`."""
    real, imag = [], []
    for shift, weight in taps.items():
        at, sign = f"(bin < {shift} ? bin + {size - shift} : bin - {shift})", ""
        if is_half and shift:  # a bin of the other half is the conjugate of its mirror
            beyond = f"{at} > {size // 2}"
            at, sign = f"{beyond} ? {size} - {at} : {at}", f"({beyond} ? -1.0f : 1.0f) * "
        real.append(f"{weight:.9e}f * x[{at}].x")
        imag.append(f"{sign}{weight:.9e}f * x[{at}].y")
    return f"squared(PAIR({' + '.join(real)}, {' + '.join(imag)}))"


def copied(src: Any, dst: Any, shape: tuple[int, ...], start: Place, end: Place) -> Step:
    at = [f"i / {math.prod(shape[axis + 1 :])} % {n}" for axis, n in enumerate(shape)]
    step = Step(src, dst, f"x[{_index(start, at)}]", lambda host: host.copy(dst, shape, start, end))
    return step._replace(place=_index(end, at), items=math.prod(shape))


def padded(src: Any, dst: Any, pieces: Sequence[Piece]) -> Step:
    """All the copies at once, for each element of the padded array. A callback needs this form."""
    inside, index = _located(pieces)
    return Step(src, dst, f"{inside} ? x[{index}] : {_zero(dst)}")


def cropped(src: Any, dst: Any, pieces: Sequence[Piece]) -> Step:
    """The reverse of `padded`."""
    inside, index = _located(pieces)
    return Step(src, dst, "x[i]", place=index, kept=inside, items=src.size)


def _located(pieces: Sequence[Piece]) -> tuple[str, str]:
    """Whether element `i` of the padded array is in a piece, and its index in the plain one."""
    tests, index = [], ""
    for shape, plain, (start, strides) in pieces:
        # `i` is unsigned, so a position before the piece wraps round to one far beyond it.
        at = [f"(i % {wide} / {unit} - {start % wide // unit})" for wide, unit in pairwise(strides)]
        tests.append(" & ".join(f"({p} < {n})" for p, n in zip(at, shape[1:], strict=True)))
        own = _index(plain, [f"i / {strides[0]}", *at])
        index = f"{tests[-1]} ? {own} : {index}" if index else own
    return f"({' | '.join(tests)})", index


def _index(place: Place, at: Sequence[str]) -> str:
    terms = (f"{position} * {stride}" for position, stride in zip(at, place.strides, strict=True))
    return " + ".join([str(place.offset), *terms])


def _is_complex(array: Any) -> bool:
    return bool(array.dtype.kind == "c")


def _type_of(array: Any) -> str:
    return "cplx" if _is_complex(array) else "real"


def _zero(array: Any) -> str:
    return "PAIR(0, 0)" if _is_complex(array) else "0"
