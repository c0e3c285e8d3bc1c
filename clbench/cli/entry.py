"""The command table, and the one place where errors become exit statuses.

Command NAME lives in `cli/NAME.py`, which has `add_arguments(parser)` and `run(args) -> int`.
The benchmarks share `cli/run.py`, and the readers of result files `cli/reading.py`. Only the chosen
module is imported, and it imports heavy things inside `run`, so `--help` is quick.
"""

import argparse
import difflib
import io
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from clbench._version import __version__
from clbench.base.errors import ClbenchError, InputError
from clbench.base.signals import exit_status
from clbench.base.terminal import say
from clbench.cli.flags import Parser

COMMANDS = {
    "devices": "list the devices, and the backends that run on each",
    "fft": "benchmark FFTs",
    "convolve": "benchmark convolutions: FFT, multiply and inverse",
    "spectrum": "benchmark power spectra: integer samples, window, FFT and power",
    "ops": "benchmark complex-array operations",
    "transfer": "benchmark copies between host and device",
    "peak": "measure a device's copy bandwidth, arithmetic rate and launch latency",
    "kernel": "benchmark your own OpenCL kernel",
    "check": "verify FFT libraries, untimed; with no sizes, on a spread of every kind",
    "show": "print result files as a table",
    "export": "write result files as CSV, Parquet, Markdown, JSON or LaTeX",
    "plot": "draw result files",
    "report": "write result files as an HTML report, or a one-page summary",
    "compare": "tell a real change from noise",
    "history": "find the first commit of each lasting change in many runs",
    "rerun": "repeat the sweep of a result file",
    "advise": "find the fastest way to transform one shape",
    "trace": "run a Python program, and write its FFT calls as a workload",
    "workload": "measure a workload, and say which library and device should take it",
    "tune": "search for faster plans of the built-in FFT or convolution",
}
_BENCHMARKS = ("fft", "convolve", "spectrum", "ops", "transfer", "peak", "kernel", "check")
_MODULES = {
    **dict.fromkeys(_BENCHMARKS, "run"),
    **dict.fromkeys(("show", "export", "plot", "report", "compare", "history"), "reading"),
    **{name: f"program.{name}" for name in ("trace", "workload")},
}

EXIT_FAILED = 1
EXIT_USAGE = 2
_EXIT_BROKEN_PIPE = 141


def command_module(name: str) -> Any:
    return import_module(f"clbench.cli.{_MODULES.get(name, name)}")


def parse(command: str, arguments: Sequence[str]) -> argparse.Namespace:
    """The options of one command."""
    if command not in COMMANDS:
        close = difflib.get_close_matches(command, COMMANDS, 1)
        hint = f"did you mean {close[0]!r}? The commands are" if close else "choose from"
        raise InputError(f"unknown command {command!r}: {hint} {', '.join(COMMANDS)}")
    parser = Parser(command, COMMANDS[command])
    parser.set_defaults(command=command, argv=list(arguments))
    command_module(command).add_arguments(parser)
    # What follows a traced program's name is its own, and must reach it as it was typed.
    return parser.parse_args(arguments) if command == "trace" else parser.parse(arguments)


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
    return run(args)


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
        try:
            status = _dispatch(sys.argv[1:] if argv is None else argv)
        finally:  # argparse exits after a command's help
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
