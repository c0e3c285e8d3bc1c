"""The grammar of sizes: `1024`, `2^20`, `4k`, `1080x1920`, `64..4096`, `1000..1100+10`."""

import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from numbers import Real
from pathlib import Path
from typing import Any

from clbench.base.decoding import read_text
from clbench.base.errors import InputError
from clbench.base.integers import is_prime, is_smooth
from clbench.sweep.request import check_case_count

Shape = tuple[int, ...]
Size = str | Shape  # text may hold several sizes and ranges

_MOST_ELEMENTS = 2**40  # in one shape, and in one batch
_MOST_AXES = 16
_MOST_FILE_MIB = 32
_FORMS = "write sizes like 1024, 2^20, 4k, 1080x1920, 64..4096 or 1000..1100+10"
_TOO_LARGE = "it is too large: stay at or below 2^40"
_POWER = re.compile(r"(\d+)\^(\d+)", re.ASCII)
_NUMBER = re.compile(r"(\d+(?:_\d{3})*(?:\.\d+)?)(?:e\+?(\d+)|([kmg])i?)?", re.ASCII)
_STEP = re.compile(r"(?<!e)\+")  # not the sign in 1e+06
_SUFFIXES = {"k": 2**10, "m": 2**20, "g": 2**30}
_LONGEST_NUMBER = 30  # characters; a longer one is too large, and may be slow to convert
# A spreadsheet saves columns with commas, semicolons or tabs, and pads short rows with them.
_BETWEEN_AXES = re.compile(r" ?[,;\t] ?")
_SPREADSHEET_ERROR = re.compile(r"#(DIV/0!|N/A\b|NAME\?|NULL!|NUM!|REF!|VALUE!)")
_AROUND_SIGNS = re.compile(r" ?([xX×*^+]|\.\.) ?")


def parse_sizes(*sizes: Size) -> list[Shape]:
    """The shapes, in order and each once. Spaces and commas split text, but `8 x 8` is one size."""
    shapes: list[Shape] = []
    group: Any
    for is_text, group in itertools.groupby(sizes, lambda size: isinstance(size, str)):
        if is_text:
            text = re.sub(r"\s+([xX×*^+]|\*\*|\.\.)\s+", r"\1", " ".join(" ".join(group).split()))
            group = _expanded((word, "") for word in re.findall(r"[^\s,]+", text))
        shapes += group
    if not shapes:
        raise InputError(f"no size was given: {_FORMS}")
    return list(dict.fromkeys(shapes))


def shape_text(shape: Shape) -> str:
    return "x".join(map(str, shape))


def read_sizes(path: Path) -> list[Shape]:
    """One shape a line, with `#` comments. A comma splits axes, as in gearshifft's files."""
    name, fix = repr(str(path)), "name a file with one shape a line, like 1080x1920"
    text = read_text(path, _MOST_FILE_MIB, fix).replace("\0", "")  # of UTF-16 without a BOM
    if not (shapes := _expanded(_lines(text, name))):
        raise InputError(f"{name} holds no size: {fix}")
    return shapes


def _lines(text: str, name: str) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        where = f"line {number} of {name}: "
        if error := _SPREADSHEET_ERROR.search(line):  # it would pass for a comment
            raise InputError(f"{where}{error[0]!r} is a spreadsheet's error: correct that cell")
        bare = re.sub(r"[^\S\t]+", " ", line.partition("#")[0].replace('"', ""))
        bare = bare.strip(" \t\ufeff\x1a").rstrip(r" \d,;")
        word = _AROUND_SIGNS.sub(r"\1", _BETWEEN_AXES.sub("x", bare))
        if re.search(r"\d \d", word):
            raise InputError(
                f"{where}{shortened(bare)!r} is not one shape: write one a line, "
                "with x or a comma between its axes"
            )
        if word:
            yield word, where


def _expanded(items: Iterable[tuple[str, str]]) -> list[Shape]:
    """The shapes for each pair of a size or range and where it stood, such as `line 3: `."""
    parts: list[Iterable[Shape]] = []
    total = 0
    for word, where in items:
        try:
            count, shapes = _item(_normal(word))
        except InputError as error:
            raise InputError(f"{where}bad size {shortened(word)!r}: {error}") from None
        total += count
        check_case_count(total, f"{where}{shortened(word)!r}")
        parts.append(shapes)
    return list(dict.fromkeys(shape for part in parts for shape in part))


def shortened(text: str) -> str:
    return text if len(text) <= 60 else f"{text[:57]}..."


def _normal(word: str) -> str:
    return word.strip().lower().replace("**", "^").replace("×", "x").replace("*", "x")


def _item(word: str) -> tuple[int, Iterable[Shape]]:
    """How many shapes a word stands for, and the shapes, which are not yet built."""
    if ".." not in word:
        return 1, [_shape(word)]
    first, _, rest = word.partition("..")
    last, *steps = _STEP.split(rest, maxsplit=1)
    start, stop = _shape(first), _shape(last)
    if len(start) != len(stop):
        raise InputError("both ends of a range need the same number of axes")
    if any(low > high for low, high in zip(start, stop, strict=True)):
        raise InputError(f"the range runs backward: write {last}..{first}")
    if not steps:
        doubled = list(_doubling(start, stop))
        return len(doubled), doubled
    step = length_of(steps[0])
    axes = [range(low, high + 1, step) for low, high in zip(start, stop, strict=True)]
    count = max(map(len, axes))
    return count, (tuple(axis[min(i, len(axis) - 1)] for axis in axes) for i in range(count))


def _doubling(shape: Shape, stop: Shape) -> Iterator[Shape]:
    """Each axis doubles until it would pass its end."""
    previous = None
    while shape != previous:
        yield shape
        previous = shape
        shape = tuple(n * 2 if n * 2 <= end else n for n, end in zip(shape, stop, strict=True))


def _shape(word: str) -> Shape:
    return shape_of(word.split("x"))


def shape_of(lengths: Iterable[Any]) -> Shape:
    shape = tuple(map(_side, lengths))
    if not 1 <= len(shape) <= _MOST_AXES:
        raise InputError(
            f"it has {len(shape)} axes: use at most {_MOST_AXES}, and --batch for many transforms"
        )
    if math.prod(shape) > _MOST_ELEMENTS:
        raise InputError(_TOO_LARGE)
    return shape


def _side(length: Any) -> int:
    """People write 128^3 for a cube and 32^4 for a lattice, but 2^3 and 3^13 for a length."""
    if isinstance(length, str) and (match := _POWER.fullmatch(length[:_LONGEST_NUMBER])):
        side, axes = map(int, match.groups())
        if side > 2 and 2 <= axes <= (4 if side > 10 else 3):
            cube = shape_text((side,) * axes)
            raise InputError(f"write {cube} for {axes} axes, or {side**axes} for one length")
    return length_of(length)


def length_of(value: Any) -> int:
    """A whole number from 1 up, or its text: `100`, `4k`, `2^10`."""
    number: Any = _value(_normal(value)) if isinstance(value, str) else value
    if not issubclass(type(number), Real) or number is True or not number >= 1:
        raise InputError("it must be a number, and 1 or more")
    if number > _MOST_ELEMENTS:
        raise InputError(_TOO_LARGE)
    if number % 1:
        raise InputError("it must be a whole number")
    return int(number)


def _value(word: str) -> Fraction:
    if re.match(r"0\d", word):
        raise InputError("commas split a list, so write numbers with no commas and no leading 0")
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", word):  # 1.000 is one in England, a thousand in Italy
        raise InputError("write whole numbers with no separator, like 1000")
    if word.startswith("-"):
        raise InputError("it must be 1 or more")
    match = _POWER.fullmatch(word) or _NUMBER.fullmatch(word)
    if not match:
        raise InputError(_FORMS if word else f"a number is missing: {_FORMS}")
    if len(word) > _LONGEST_NUMBER or int(match[2] or 0) > _MOST_ELEMENTS.bit_length():
        raise InputError(_TOO_LARGE)
    if match.re is _POWER:
        return Fraction(int(match[1])) ** int(match[2])
    scale: int = _SUFFIXES.get(match[3], 1) * 10 ** int(match[2] or 0)
    return Fraction(match[1]) * scale


FILTERS: dict[str, Callable[[int], bool]] = {
    "pow2": lambda length: length & (length - 1) == 0,
    "smooth": is_smooth,
    "prime": is_prime,
}


def only(shapes: Iterable[Shape], kind: str) -> list[Shape]:
    """The shapes whose every axis is of the given kind."""
    kept = [shape for shape in shapes if all(map(FILTERS[kind], shape))]
    if not kept:
        raise InputError(f"--only {kind} leaves no size: widen the sizes, as in 1000..1100+1")
    return kept
