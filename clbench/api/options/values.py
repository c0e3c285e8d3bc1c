"""What an option's value may be. Each parser takes text, and raises `InputError` with the fix."""

import math
import re
from collections.abc import Callable, Iterable, Sequence

from clbench.base.errors import InputError
from clbench.sweep import sizes
from clbench.sweep.limits import MAX_SECONDS

LAYOUTS = ("interleaved", "planar", "blocked")
PRECISIONS = ("single", "double")
_TRIGONOMETRIC = ("dct1", "dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4")
TRANSFORMS = ("c2c", "r2c", "c2r", *_TRIGONOMETRIC)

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
_MOST_THREADS = 4096
_BYTES = re.compile(r"(\d{1,15}(?:\.\d{1,15})?) ?(?:([kmgt])(i?)(b?)|b?)", re.ASCII)


def choice(choices: Iterable[str]) -> Callable[[str], str]:
    """One of `choices`, in any letter case."""
    names = tuple(choices)

    def parse(text: str) -> str:
        word = text.strip().lower()
        word = word if word in names else _ALIASES.get(word, word)
        if word not in names:
            raise InputError(f"choose from {', '.join(names)}")
        return word

    return parse


def transform_range(text: str) -> Sequence[str]:
    """The names that a range like `dct1..dct4` stands for. Any other word stands for itself."""
    if ".." not in text:
        return [text]
    first, _, last = (part.strip() for part in text.lower().partition(".."))
    if first not in _TRIGONOMETRIC or last not in _TRIGONOMETRIC or first > last:
        raise InputError("a range goes upwards among dct1..dct4 and dst1..dst4")
    return [name for name in _TRIGONOMETRIC if first <= name <= last]


def count(most: int | None = None) -> Callable[[str], int]:
    """A whole number from 1 up."""

    def parse(text: str) -> int:
        try:
            value = sizes.parse_count(text)
        except InputError:
            value = 0
        if not 1 <= value <= (most or value):
            raise InputError(f"give a whole number from 1 to {most or '2^40'}")
        return value

    return parse


def batch(text: str) -> int | None:
    """A count, or None for `auto`."""
    return None if text.lower() == "auto" else count()(text)


def threads(text: str) -> int | None:
    """A count, or None for `auto`."""
    try:
        return None if text.lower() == "auto" else count(_MOST_THREADS)(text)
    except InputError as error:
        raise InputError(f"{error}, or auto") from None


def seed(text: str) -> int:
    if not re.fullmatch(r"\d{1,9}", text.strip(), re.ASCII):
        raise InputError("give a whole number from 0 to 999999999")
    return int(text)


def positive(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise InputError("give a number above 0")
    return value


def seconds(text: str) -> float:
    value = positive(text.strip().lower().removesuffix("s"))
    if value > MAX_SECONDS:
        raise InputError(f"give at most {MAX_SECONDS} seconds")
    return value


def byte_count(text: str) -> int:
    """`64MiB` and `64M` are binary, and `64MB` is decimal."""
    match = _BYTES.fullmatch(text.strip().lower())
    if match:
        number, prefix, binary, byte = match.groups()
        base = 1000 if byte and not binary else 1024
        value = int(float(number) * base ** " kmgt".index(prefix or " "))
        if value >= 1:
            return value
    raise InputError("give a number of bytes above 0, like 64MiB or 2GiB")


def byte_counts(text: str) -> int | tuple[int, ...]:
    """One count, or several that commas separate."""
    if re.match(r"\s*\d{1,3},\d{3}(?!\d)", text):
        raise InputError("commas separate the values of a list: write a number with no commas")
    words = [word for word in text.split(",") if word.strip()] or [text]
    counts = tuple(dict.fromkeys(map(byte_count, words)))
    return counts if len(counts) > 1 else counts[0]
