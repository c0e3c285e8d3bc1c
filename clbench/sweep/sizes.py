"""The grammar of sizes: `1024`, `2^20`, `4k`, `1080x1920`, `64..4096`, `1000..1100+10`."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction

from clbench.base.errors import InputError
from clbench.base.integers import is_prime, is_smooth
from clbench.sweep.limits import MAX_AXES, MAX_ELEMENTS, check_case_count

Shape = tuple[int, ...]

STANDARD_SUITE = (
    "16 64 256 1024..65536 2^18 2^20 2^22 2^24 1000 2187 3003 1000000 127 1009 4099 65537 "
    "256x256 1024x1024 4096x4096 1080x1920 64x64x64 256x256x256"
)

_FORMS = "write sizes like 1024, 2^20, 4k, 1080x1920, 64..4096 or 1000..1100+10"
_POWER = re.compile(r"(\d+)\^(\d+)", re.ASCII)
_NUMBER = re.compile(r"(\d+(?:_\d{3})*(?:\.\d+)?)(?:e\+?(\d+)|([kmg])i?)?", re.ASCII)
_STEP = re.compile(r"(?<!e)\+")  # not the sign in 1e+06
_SUFFIXES = {"k": 2**10, "m": 2**20, "g": 2**30}
_LONGEST_NUMBER = 30  # characters; a longer one is too large, and may be slow to convert


def parse_sizes(text: str) -> list[Shape]:
    """The shapes in a list split by spaces or commas, in order and each once."""
    text = re.sub(r"\s([xX×*^+]|\*\*|\.\.)\s", r"\1", " ".join(text.split()))
    shapes = expand((word, "") for word in re.findall(r"[^\s,]+", text))
    if not shapes:
        raise InputError(f"no size was given: {_FORMS}")
    return shapes


def expand(items: Iterable[tuple[str, str]]) -> list[Shape]:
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


def parse_count(text: str) -> int:
    """One positive whole number, spelled like a size: `100`, `4k`, `2^10`."""
    return _length(_normal(text))


def shortened(text: str) -> str:
    return text if len(text) <= 60 else f"{text[:57]}..."


def _normal(word: str) -> str:
    return word.strip().lower().replace("**", "^").replace("×", "x").replace("*", "x")


def _item(word: str) -> tuple[int, Iterable[Shape]]:
    """How many shapes a word stands for, and the shapes, which are not yet built."""
    if ".." not in word:
        return 1, [_shape(word)]
    first, _, rest = word.partition("..")
    last, *step = _STEP.split(rest, maxsplit=1)
    start, stop = _shape(first), _shape(last)
    if len(start) != len(stop):
        raise InputError("both ends of a range need the same number of axes")
    if any(low > high for low, high in zip(start, stop, strict=True)):
        raise InputError(f"the range runs backward: write {last}..{first}")
    if not step:
        doubled = list(_doubling(start, stop))
        return len(doubled), doubled
    stride = _length(step[0])
    axes = [range(low, high + 1, stride) for low, high in zip(start, stop, strict=True)]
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
    shape = tuple(map(_side, word.split("x")))
    if len(shape) > MAX_AXES:
        raise InputError(
            f"it has {len(shape)} axes: use at most {MAX_AXES}, and --batch for many transforms"
        )
    if math.prod(shape) > MAX_ELEMENTS:
        raise _too_large()
    return shape


def _side(word: str) -> int:
    """People write 128^3 for a cube and 32^4 for a lattice, but 2^3 and 3^13 for a length."""
    if match := _POWER.fullmatch(word[:_LONGEST_NUMBER]):
        side, axes = map(int, match.groups())
        if side > 2 and 2 <= axes <= (4 if side > 10 else 3):
            shape = "x".join([str(side)] * axes)
            raise InputError(f"write {shape} for {axes} axes, or {side**axes} for one length")
    return _length(word)


def _length(word: str) -> int:
    if re.match(r"0\d", word):
        raise InputError("commas split a list, so write numbers with no commas and no leading 0")
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", word):  # 1.000 is one in England, a thousand in Italy
        raise InputError("write whole numbers with no separator, like 1000")
    value = _value(word.removeprefix("-"))
    if value < 1 or word.startswith("-"):
        raise InputError("it must be 1 or more")
    if value > MAX_ELEMENTS:
        raise _too_large()
    if value.denominator != 1:
        raise InputError("it must be a whole number")
    return int(value)


def _value(word: str) -> Fraction:
    match = _POWER.fullmatch(word) or _NUMBER.fullmatch(word)
    if not match:
        raise InputError(_FORMS if word else f"a number is missing: {_FORMS}")
    if len(word) > _LONGEST_NUMBER or int(match[2] or 0) > MAX_ELEMENTS.bit_length():
        raise _too_large()
    if match.re is _POWER:
        return Fraction(int(match[1])) ** int(match[2])
    scale: int = _SUFFIXES.get(match[3], 1) * 10 ** int(match[2] or 0)
    return Fraction(match[1]) * scale


def _too_large() -> InputError:
    return InputError(f"it is too large: stay at or below 2^{MAX_ELEMENTS.bit_length() - 1}")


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
