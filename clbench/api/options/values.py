"""What an option's value may be. Each check takes a Python value or its text."""

import contextlib
import math
import operator
import os
import re
from collections.abc import Callable, Iterable
from numbers import Real
from typing import Any

from clbench.base.errors import InputError
from clbench.fft.model.kinds import TRANSFORMS, TRIGONOMETRIC
from clbench.sweep import sizes

Setting = tuple[str, str]  # a name and one of its values, like ("fftw.effort", "patient")

LAYOUTS = ("interleaved", "planar", "blocked")
PRECISIONS = ("single", "double")

# What people type -> what it means. One applies only where its meaning is among the choices.
_ALIASES = {
    **dict.fromkeys(("float", "float32", "fp32", "f32", "complex64"), "single"),
    **dict.fromkeys(("float64", "fp64", "f64", "complex128"), "double"),
    **dict.fromkeys(("float16", "fp16", "f16", "complex32"), "half"),
    **dict.fromkeys(("inplace", "in-place"), "in"),
    **dict.fromkeys(("outofplace", "out-of-place"), "out"),
    "backward": "inverse",
    "hanning": "hann",
    "split": "planar",
    "true": "on",
    "false": "off",
}
_MOST_SECONDS = 7 * 24 * 3600
_BYTES = re.compile(r"(\d{1,15}(?:\.\d{1,15})?) ?(?:([kmgt])(i?)(b?)|b?)", re.ASCII)


def is_list(value: object) -> bool:
    is_scalar = isinstance(value, str | bytes) or getattr(value, "ndim", 1) == 0
    return isinstance(value, Iterable) and not is_scalar


def listed(value: Any) -> list[Any]:
    return list(value) if is_list(value) else [value]


def named(value: Any) -> tuple[str, list[Any]]:
    """An item of a mapping from a name to one value or several."""
    if len(pair := listed(value)) != 2 or not isinstance(pair[0], str):
        raise InputError("give text, or a mapping from names to values")
    return pair[0], listed(pair[1])


def words(commas: str) -> list[str]:
    return [word.strip() for word in commas.split(",") if word.strip()]


def text(value: object) -> str:
    """A name, a file or a piece of arithmetic, which may be a bare number."""
    if is_list(value):
        raise InputError("give one value")
    return os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)


def choice(choices: Iterable[str]) -> Callable[[object], str]:
    """One of `choices`, in any letter case."""
    names = tuple(choices)

    def check(value: object) -> str:
        word = str(value).strip().lower()
        word = word if word in names else _ALIASES.get(word, word)
        if word not in names:
            raise InputError(f"choose from {', '.join(names)}")
        return word

    return check


def transforms(value: object) -> list[str]:
    """One transform, or those of a range like `dct1..dct4`."""
    first, is_range, last = (part.strip() for part in str(value).lower().partition(".."))
    if not is_range:
        return [choice(TRANSFORMS)(value)]
    if first not in TRIGONOMETRIC or last not in TRIGONOMETRIC or first > last:
        raise InputError("a range goes upwards among dct1..dct4 and dst1..dst4")
    return [name for name in TRIGONOMETRIC if first <= name <= last]


def size(value: Any) -> sizes.Size:
    """Text stays as it was typed, since a short range may stand for a million shapes."""
    return value if isinstance(value, str) else sizes.shape_of(listed(value))


def is_auto(value: object) -> bool:
    return value is None or (isinstance(value, str) and value.lower() == "auto")


def count(most: int | None = None, *, auto: bool = False) -> Callable[[Any], int | None]:
    """A whole number from 1 up, spelled like a size. With `auto`, that word gives None."""

    def check(value: Any) -> int | None:
        if auto and is_auto(value):
            return None
        with contextlib.suppress(InputError):
            if (number := sizes.length_of(value)) <= (most or number):
                return number
        raise InputError(f"give a whole number from 1 to {most or '2^40'}" + ", or auto" * auto)

    return check


def whole(least: int, most: int) -> Callable[[Any], int]:
    def check(value: Any) -> int:
        with contextlib.suppress(TypeError, ValueError):
            number = int(value) if isinstance(value, str) else operator.index(value)
            if least <= number <= most:
                return number
        raise InputError(f"give a whole number from {least} to {most}")

    return check


def positive(value: Any) -> float:
    with contextlib.suppress(TypeError, ValueError):
        if 0 < float(value) < math.inf:
            return float(value)
    raise InputError("give a number above 0")


def seconds(value: object) -> float:
    number = positive(value.strip().lower().removesuffix("s") if isinstance(value, str) else value)
    if number > _MOST_SECONDS:
        raise InputError(f"give at most {_MOST_SECONDS} seconds")
    return number


def byte_count(value: Any) -> int:
    """`64MiB` and `64M` are binary, and `64MB` is decimal."""
    if isinstance(value, str) and (match := _BYTES.fullmatch(value.strip().lower())):
        number, prefix, binary, byte = match.groups()
        value = float(number) * (1000 if byte and not binary else 1024) ** " kmgt".index(
            prefix or " "
        )
    if not (isinstance(value, Real) and 1 <= float(value) < math.inf):
        raise InputError("give a number of bytes above 0, like 64MiB or 2GiB")
    return int(float(value))


def byte_counts(value: Any) -> int | tuple[int, ...]:
    """One count, or several."""
    if isinstance(value, str):
        if re.match(r"\s*\d{1,3},\d{3}(?!\d)", value):
            raise InputError("commas separate the values of a list: write a number with no commas")
        value = words(value)
    counts = tuple(dict.fromkeys(map(byte_count, listed(value) or [0])))
    return counts if len(counts) > 1 else counts[0]
