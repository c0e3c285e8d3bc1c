"""Each step as one statement of OpenCL or CUDA, for a kernel of its own or a library's callback."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.benchmarks.pipelines.steps import Piece, Place
from clbench.fft.planning.windows import Window
from clbench.opencl.arrays.layout import precision_of

# The type of a real element and of a complex one. Half is read through a pointer to its bits.
_NARROW = {"b": ("signed char", "char2"), "h": ("short", "short2"), "e": ("ushort", "ushort2")}


@dataclass(frozen=True)
class Formula:
    """For each `i`, `if (kept) y[place] = value`, where `x` is the source and `y` the target."""

    source: Any
    target: Any
    value: str
    table: NDArray[Any] | None = None
    place: str = "i"
    kept: str = "true"

    @property
    def types(self) -> dict[str, Any]:
        """What `kernels/measure/elements.cl` needs."""
        narrow = _NARROW.get(self.source.dtype.char)
        return {
            "precision": precision_of(self.target.dtype),
            "given": narrow[_is_complex(self.target)] if narrow else _type_of(self.source),
            "result": _type_of(self.target),
            "factor": "real" if self.table is None else _type_of(self.table),
            "wide": max(self.source.size, self.target.size) >= 2**31,
        }


def zeros(target: Any) -> Formula:
    return Formula(target, target, _zero(target))


def copied(source: Any, target: Any, piece: Piece) -> Formula:
    given, place = (_index(piece.shape, end) for end in (piece.source, piece.target))
    return Formula(source, target, f"x[{given}]", place=place)


def product(source: Any, target: Any, table: NDArray[Any]) -> Formula:
    return Formula(source, target, f"cmul(x[i], table[i % {table.size}])", table)


def widened(source: Any, target: Any, window: NDArray[Any] | None) -> Formula:
    is_complex = _is_complex(target)
    value = f"HALF{1 + is_complex}(x + i)" if source.dtype == np.float16 else "x[i]"
    weight = "1" if window is None else f"table[i % {window.size}]"
    value = f"weighted({value}, {weight})" if is_complex else f"{value} * (real){weight}"
    return Formula(source, target, value, window)


def power(source: Any, target: Any) -> Formula:
    return Formula(source, target, "squared(x[i])")


def padded(source: Any, target: Any, windows: Sequence[Window]) -> Formula:
    """Every element of the padded array, zeros too."""
    samples = []
    for window, position in zip(windows, _positions(windows), strict=True):
        at = f"({position} + {window.shift})"
        samples.append(f"({at} < {window.size} ? {at} : {at} + {window.period})")
    index, inside = _element(windows, samples, [window.size for window in windows])
    return Formula(source, target, f"{inside} ? x[{index}] : {_zero(target)}")


def cropped(source: Any, target: Any, windows: Sequence[Window]) -> Formula:
    """From every element of the padded array."""
    results = [f"({at} - {w.skip})" for w, at in zip(windows, _positions(windows), strict=True)]
    index, inside = _element(windows, results, [window.count for window in windows])
    if windows[0].hop:  # a block's first results belong to the one before
        inside += f" && i % {windows[0].length} >= {windows[0].skip}"
    return Formula(source, target, "x[i]", place=index, kept=inside)


def _positions(windows: Sequence[Window]) -> list[str]:
    """Of element `i` of the padded array along each axis, from the start of the first block."""
    lengths = [window.length for window in windows]
    found = [f"i / {math.prod(lengths[axis + 1 :])} % {n}" for axis, n in enumerate(lengths)]
    found[0] += f" + i / {math.prod(lengths)} % {windows[0].blocks} * {windows[0].hop}"
    return found


def _element(windows: Sequence[Window], at: list[str], sizes: list[int]) -> tuple[str, str]:
    """Its index in the plain array, and whether it is there. Numbers below zero wrap round."""
    index = f"i / {windows[0].blocks * math.prod(window.length for window in windows)}"
    for position, size in zip(at, sizes, strict=True):
        index = f"({index}) * {size} + {position}"
    return index, " && ".join(f"{p} < {size}" for p, size in zip(at, sizes, strict=True))


def _index(shape: tuple[int, ...], place: Place) -> str:
    """Of element `i` of a block."""
    terms = [
        f"i / {math.prod(shape[axis + 1 :])} % {length} * {stride}"
        for axis, (length, stride) in enumerate(zip(shape, place.strides, strict=True))
        if length > 1
    ]
    return " + ".join([str(place.offset), *terms])


def _is_complex(array: Any) -> bool:
    return bool(array.dtype.kind == "c")


def _type_of(array: Any) -> str:
    return "cplx" if _is_complex(array) else "real"


def _zero(array: Any) -> str:
    return "PAIR(0, 0)" if _is_complex(array) else "0"
