"""`clbench trace`."""

import argparse
from pathlib import Path

from clbench.base.errors import InputError
from clbench.base.terminal import command_line, say

_DEFAULT_FILE = "workload.toml"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "clbench trace [-o WORK.toml] [--overwrite] (SCRIPT | -m MODULE) [ARGUMENTS...]"
    text = f"the workload file to write; default: {_DEFAULT_FILE}"
    parser.add_argument("-o", "--output", default=_DEFAULT_FILE, metavar="WORK.toml", help=text)
    parser.add_argument("--overwrite", action="store_true", help="replace that file")
    text = "run a module, as `python -m` does; all that follows is its own"
    parser.add_argument("-m", dest="module", nargs=argparse.REMAINDER, help=text)
    text = "a Python script; all that follows is its own"
    parser.add_argument("script", nargs=argparse.REMAINDER, metavar="SCRIPT", help=text)


def run(args: argparse.Namespace) -> int:
    from clbench.report.text.trace import trace_text
    from clbench.tracing.process import record
    from clbench.tracing.trace import trace_of, workload_text

    words, path = _program(args), Path(args.output).absolute()
    _check_output(path, args.output, args.overwrite)
    recording = record(words)
    trace = trace_of(words[1] if words[0] == "-m" else Path(words[0]).absolute().name, recording)
    say(f"\n{trace_text(trace)}")
    if trace.jobs:
        path.write_text(workload_text(trace), encoding="utf-8", errors="replace")
        say(f"To measure it: {command_line(['clbench', 'workload', args.output])}")
    else:
        say(f"There is no job to measure, so {args.output} was not written.")
    return recording.status


def _program(args: argparse.Namespace) -> list[str]:
    if args.module:
        return ["-m", *args.module, *args.script]  # argparse parts them at a `--`
    words: list[str] = args.script[args.script[:1] == ["--"] :]
    if not words:
        raise InputError("name the program: clbench trace -o WORK.toml SCRIPT, or -m MODULE")
    if Path(words[0]).name.startswith("python") and not words[0].endswith(".py"):
        raise InputError(f"leave out {words[0]!r}: the program runs in clbench's own Python")
    if not Path(words[0]).exists():
        raise InputError(f"there is no script {words[0]!r}: name a Python file, or -m MODULE")
    return words


def _check_output(path: Path, name: str, overwrite: bool) -> None:
    """Before the program runs, which may take hours."""
    if path.suffix.lower() != ".toml":
        raise InputError(f"-o {name!r} names the workload file: end it in .toml")
    existed = path.exists()
    if existed and not overwrite and path.stat().st_size:
        raise InputError(f"{name!r} exists: add --overwrite to replace it, or choose another -o")
    try:
        path.open("a").close()
    except OSError as error:
        raise InputError(
            f"cannot write to {name!r} ({error.strerror}): choose another -o"
        ) from None
    if not existed:
        path.unlink()
