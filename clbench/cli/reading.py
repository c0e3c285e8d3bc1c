"""Options shared by the commands that read result files."""

import argparse
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from clbench.api.options.option import checked
from clbench.api.options.values import choice
from clbench.base.errors import InputError
from clbench.base.terminal import STANDARD_STREAM, say
from clbench.cli.entry import EXIT_FAILED

_Result = TypeVar("_Result")


def add_choice(parser: argparse.ArgumentParser, flag: str, names: Sequence[str], text: str) -> None:
    def read(word: str) -> object:
        try:
            return checked(choice(names), word)
        except InputError as error:  # argparse would replace its message with its own
            raise argparse.ArgumentTypeError(str(error)) from None

    metavar = "|".join(names) if len(names) < 5 else flag[2:].upper()
    parser.add_argument(flag, type=read, metavar=metavar, help=text)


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
    text = "a file, or - for standard output"
    parser.add_argument("-o", "--output", required=required, metavar=metavar, help=text)


def add_format(parser: argparse.ArgumentParser, *formats: str, default: str = "") -> None:
    text = f"for -o -, which has no suffix to tell it; default: {default or formats[0]}"
    add_choice(parser, "--format", formats, text)


def add_comparison(parser: argparse.ArgumentParser) -> None:
    add_choice(parser, "--by", ("run", "backend", "layout", "device"), "what to compare")
    parser.add_argument("--baseline", metavar="NAME", help="the one to compare the others with")
    add_metric(parser)


def add_metric(parser: argparse.ArgumentParser) -> None:
    text = "total includes upload and download, from --end-to-end; energy is from --sustain"
    add_choice(parser, "--metric", ("time", "total", "energy"), f"{text}; default: time")


def call(function: Callable[..., _Result], args: argparse.Namespace) -> _Result:
    """Each option that was given is the keyword of the same name."""
    options = {name: value for name, value in vars(args).items() if value is not None}
    del options["command"], options["argv"]
    return function(*options.pop("files"), **options)


def judge(function: Callable[..., Any], args: argparse.Namespace) -> int:
    """Print a verdict that has a gate."""
    verdict = call(function, args)
    if args.output != STANDARD_STREAM:
        print(verdict)
    return 0 if verdict.passed else EXIT_FAILED


def write(function: Callable[..., object], args: argparse.Namespace) -> int:
    call(function, args)
    if args.output != STANDARD_STREAM:
        say(f"Wrote {args.output}")
    return 0
