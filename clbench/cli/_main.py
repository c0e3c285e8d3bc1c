"""The command table, and the one place where errors become exit statuses.

Command NAME lives in `cli/_NAME.py`, which has `add_arguments(parser)` and `run(args) -> int`.
Only the chosen one is imported, and it imports heavy things inside `run`, so `--help` is quick.
"""

import argparse
import difflib
import io
import os
import re
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from clbench._errors import ClbenchError, InputError
from clbench._version import __version__
from clbench.cli._ranks import with_crew
from clbench.cli._signals import exit_status
from clbench.cli._terminal import say

COMMANDS = {
    "devices": "list the devices, and the backends that run on each",
    "fft": "benchmark FFTs",
    "ops": "benchmark complex-array operations",
    "transfer": "benchmark copies between host and device",
    "peak": "measure a device's copy bandwidth, arithmetic rate and launch latency",
    "kernel": "benchmark your own OpenCL kernel",
    "show": "print result files as a table",
    "export": "write result files as CSV, Parquet, Markdown or JSON",
    "plot": "draw result files",
    "report": "write result files as one HTML page",
    "compare": "tell a real change from noise",
    "advise": "find the fastest way to transform one shape",
    "tune": "search for faster plans of the built-in FFT",
}

EXIT_FAILED = 1
EXIT_USAGE = 2
_EXIT_BROKEN_PIPE = 141


class Parser(argparse.ArgumentParser):
    """Raises `InputError` where argparse would print its usage and exit."""

    def __init__(self, **options: Any) -> None:
        # An abbreviation in someone's script would break when a flag is added.
        super().__init__(allow_abbrev=False, **options)
        # `--sizes -4..8` is a bad size, which deserves a better message than a bad flag's.
        self._negative_number_matcher = re.compile(r"^-\d")

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see `{self.prog} --help`)")


def command_module(name: str) -> Any:
    return import_module(f"clbench.cli._{name}")


def parse(command: str, arguments: Sequence[str]) -> argparse.Namespace:
    """The options of one command."""
    if command not in COMMANDS:
        close = difflib.get_close_matches(command, COMMANDS, 1)
        hint = f"did you mean {close[0]!r}? The commands are" if close else "choose from"
        raise InputError(f"unknown command {command!r}: {hint} {', '.join(COMMANDS)}")
    parser = Parser(prog=f"clbench {command}", description=COMMANDS[command])
    command_module(command).add_arguments(parser)
    args = parser.parse_intermixed_args(_as_meant(arguments))
    args.command, args.argv = command, list(arguments)
    return args


def _as_meant(arguments: Sequence[str]) -> list[str]:
    """Flags in any letter case, and lists that the shell split at a space after a comma."""
    words: list[str] = []
    for word in arguments:
        if word.startswith("--"):
            flag, equals, value = word.partition("=")
            words.append(flag.lower() + equals + value)
        elif words and (words[-1].endswith(",") or word == ",") and not re.match(r"-\D", word):
            words[-1] += word
        else:
            words.append(word)
    return words


def _help() -> str:
    commands = "\n".join(f"  {name:10}{summary}" for name, summary in COMMANDS.items())
    return (
        "usage: clbench COMMAND [options]\n\n"
        "Verified, fairly timed FFT and complex-array benchmarks for OpenCL.\n\n"
        f"commands:\n{commands}\n\n"
        "`clbench COMMAND --help` lists a command's options, and `clbench --version` the version.\n"
        "To start: clbench fft --sizes 256..4096"
    )


def _dispatch(argv: Sequence[str]) -> int:
    if not argv:
        print(_help(), file=sys.stderr)
        return EXIT_USAGE
    if argv[0] in ("-h", "--help", "--version"):
        print(f"clbench {__version__}" if argv[0] == "--version" else _help())
        return 0
    args = parse(argv[0].lower(), argv[1:])
    run: Callable[[argparse.Namespace], int] = command_module(args.command).run
    return with_crew(args, run) or 0


def _flush_or_discard() -> None:
    """Python flushes standard output at exit, and would complain again if it takes no more."""
    try:
        sys.stdout.flush()
    except OSError:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), sys.stdout.fileno())


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows code page may lack `µ`
            stream.reconfigure(errors="replace")
    try:
        status = _dispatch(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except ClbenchError as error:
        say(f"clbench: {error}")
        return EXIT_USAGE if isinstance(error, InputError) else EXIT_FAILED
    except KeyboardInterrupt as interrupt:
        return exit_status(interrupt)
    except OSError as error:
        _flush_or_discard()
        if isinstance(error, BrokenPipeError):  # as in `clbench show FILE | head`
            return _EXIT_BROKEN_PIPE
        say(f"clbench: {error}")
        return EXIT_FAILED
    return status
