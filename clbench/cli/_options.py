"""Building blocks for options: lists, choices, counts, sizes and bytes.

A parser is a function from text to a value that raises `InputError` with the fix.
"""

import argparse
import math
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from clbench._errors import InputError
from clbench.measure._settings import Settings
from clbench.sweep import _sizes
from clbench.sweep._limits import MAX_SECONDS
from clbench.sweep._random_sizes import SUITE_SHAPES, random_suite
from clbench.sweep._size_file import read_sizes

Parse = Callable[[str], Any]
Options = argparse._ActionsContainer  # a parser, or a group of its options

LAYOUTS = ("interleaved", "planar", "blocked")
PRECISIONS = ("single", "double")

# What people type -> what it means. One applies only where its meaning is among the choices.
_ALIASES = {
    **dict.fromkeys(("float", "float32", "fp32", "f32", "complex64"), "single"),
    **dict.fromkeys(("float64", "fp64", "f64", "complex128"), "double"),
    **dict.fromkeys(("inplace", "in-place"), "in"),
    **dict.fromkeys(("outofplace", "out-of-place"), "out"),
    "backward": "inverse",
    "split": "planar",
}
_BYTES = re.compile(r"(\d{1,15}(?:\.\d{1,15})?) ?(?:([kmgt])(i?)(b?)|b?)", re.ASCII)


def add_value(options: Options, flag: str, parse: Parse, **keywords: Any) -> None:
    """An option with one value."""
    options.add_argument(flag, type=_reporting(parse), **keywords)


def add_list(options: Options, flag: str, parse: Parse, **keywords: Any) -> None:
    """An option with values split by commas, or repeated. It gives a tuple with each value once."""

    def parse_all(text: str) -> list[Any]:
        words = [word.strip() for word in text.split(",") if word.strip()]
        if not words:
            raise argparse.ArgumentTypeError("the list is empty: give at least one value")
        return list(map(_reporting(parse), words))

    options.add_argument(flag, type=parse_all, action=_Extend, **keywords)


def add_choices(
    options: Options, flag: str, choices: Sequence[str], default: Sequence[str] | None = None
) -> None:
    """A list out of `choices`. Unless told, the default is the first."""
    default = tuple(default or choices[:1])
    add_list(
        options,
        flag,
        choice(choices),
        default=default,
        metavar=",".join(choices),
        help=f"default: {','.join(default)}",
    )


class _Extend(argparse.Action):
    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        before = getattr(namespace, self.dest)
        kept = () if before is self.default else before
        setattr(namespace, self.dest, tuple(dict.fromkeys((*kept, *values))))


def _reporting(parse: Parse) -> Parse:
    """argparse would replace the message of an `InputError` with its own."""

    def checked(text: str) -> Any:
        try:
            return parse(text)
        except InputError as error:
            raise argparse.ArgumentTypeError(
                f"bad value {_sizes.shortened(text)!r}: {error}"
            ) from None

    return checked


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


def count(most: int | None = None) -> Callable[[str], int]:
    """A whole number from 1 up."""

    def parse(text: str) -> int:
        try:
            value = _sizes.parse_count(text)
        except InputError:
            value = 0
        if not 1 <= value <= (most or value):
            raise InputError(f"give a whole number from 1 to {most or '2^40'}")
        return value

    return parse


def batch(text: str) -> int | None:
    """A count, or None for `auto`."""
    return None if text.lower() == "auto" else count()(text)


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


def add_sizes(options: Options, default: str | None = None) -> None:
    """`--sizes`, `--sizes-from` and `--only`. With no default, also `--suite`."""
    source = options.add_mutually_exclusive_group()
    source.add_argument(
        "--sizes",
        nargs="+",
        action="extend",
        help="like 1024, 2^20, 4k, 1080x1920, 64..4096 (doubling) or 1000..1100+10 (stepping)"
        + (f"; default: {default}" if default else ""),
    )
    source.add_argument("--sizes-from", type=Path, metavar="FILE", help="one shape a line")
    if default is None:
        add_value(
            source,
            "--suite",
            choice(("standard", "random")),
            metavar="standard|random",
            help=f"28 fixed shapes, or {SUITE_SHAPES} of every kind that --seed draws",
        )
    add_value(
        options,
        "--only",
        choice(_sizes.FILTERS),
        metavar="|".join(_sizes.FILTERS),
        help="keep only the sizes of this kind",
    )
    options.set_defaults(_default_sizes=default)


def shapes(args: argparse.Namespace) -> list[_sizes.Shape]:
    """The shapes that the options of `add_sizes` ask for."""
    suite = getattr(args, "suite", None)
    if args.sizes_from is not None:
        found = read_sizes(args.sizes_from)
    elif args.sizes is not None:
        found = _sizes.parse_sizes(" ".join(args.sizes))
    elif suite == "random":
        found = random_suite(Settings.seed if args.seed is None else args.seed)
    elif text := _sizes.STANDARD_SUITE if suite else args._default_sizes:
        found = _sizes.parse_sizes(text)
    else:
        raise InputError(
            "no sizes were given: add --sizes 256..4096, --sizes-from FILE or --suite standard"
        )
    return _sizes.only(found, args.only) if args.only else found
