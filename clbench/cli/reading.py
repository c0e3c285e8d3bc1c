"""Options shared by the commands that read result files."""

import argparse
from collections.abc import Callable
from typing import Any

from clbench.api.options.option import checked
from clbench.api.options.values import choice
from clbench.base.errors import InputError
from clbench.base.terminal import STANDARD_STREAM, say


def add_value(
    parser: argparse.ArgumentParser, flag: str, parse: Callable[[str], object], **keywords: Any
) -> None:
    """An option with one value."""

    def read(text: str) -> object:
        try:
            return checked(parse, text)
        except InputError as error:  # argparse would replace its message with its own
            raise argparse.ArgumentTypeError(str(error)) from None

    parser.add_argument(flag, type=read, **keywords)


def add_sources(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="result files, exported tables, gearshifft CSV or pyvkfft-benchmark SQLite; "
        "- is standard input",
    )
    add_where(parser)


def add_where(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--where",
        action="append",
        metavar="COLUMN=VALUE",
        help="keep only these cases, like precision=double, backend=builtin,vkfft, "
        "points>=2^20 or device~h100; may be repeated",
    )


def add_output(parser: argparse.ArgumentParser, metavar: str, required: bool = True) -> None:
    parser.add_argument(
        "-o",
        "--output",
        required=required,
        metavar=metavar,
        help="a file, or - for standard output",
    )


def add_format(parser: argparse.ArgumentParser, *formats: str) -> None:
    text = f"for -o -, which has no suffix to tell it; default: {formats[0]}"
    add_value(parser, "--format", choice(formats), metavar="|".join(formats), help=text)


def say_written(output: str) -> None:
    if output != STANDARD_STREAM:
        say(f"Wrote {output}")


def add_comparison(parser: argparse.ArgumentParser) -> None:
    sides = ("run", "backend", "layout", "device")
    add_value(parser, "--by", choice(sides), metavar="|".join(sides), help="what to compare")
    parser.add_argument("--baseline", metavar="NAME", help="the one to compare the others with")
    add_value(
        parser,
        "--metric",
        choice(("time", "total", "energy")),
        default="time",
        metavar="time|total|energy",
        help="total includes upload and download, from --end-to-end; energy is from --sustain; "
        "default: time",
    )
