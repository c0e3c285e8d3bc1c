"""The commands that measure: a sweep, its table and its exit status."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import clbench
from clbench.api.commands.run import BENCHMARKS, draw, on_ranks, prepare
from clbench.api.options.check import CheckOptions
from clbench.api.options.shared import RunOptions
from clbench.base.signals import exit_status, interruptible
from clbench.base.terminal import STANDARD_STREAM, command_line, print_bytes, printable, say
from clbench.base.units import format_bytes
from clbench.cli.flags import add_flags, read_flags
from clbench.results.record import FAILURES

if TYPE_CHECKING:
    from clbench.mpi.coordinator import Coordinator
    from clbench.sweep.sweep import Sweep

# Two interpreters, a driver with its compiler, and the references and staging of earlier cases.
_OWN_BYTES = 3 * 2**29


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, BENCHMARKS[parser.get_default("command")])


def run(args: argparse.Namespace) -> int:
    options = read_flags(BENCHMARKS[args.command], args)
    closing = partial(_print_check, options) if isinstance(options, CheckOptions) else print_table
    return on_ranks(options, lambda pool: run_sweep(options, args.argv, closing, pool)) or 0


def run_sweep(
    options: RunOptions,
    argv: Sequence[str],
    closing: Callable[[Path], None],
    pool: Coordinator | None = None,
    prepare: Callable[[Any, Coordinator | None], Sweep] = prepare,
) -> int:
    """Measure, print what `closing` makes of the result file, and give the exit status."""
    if str(options.output) == STANDARD_STREAM:  # the file is still kept, so that it can be resumed
        options, closing = replace(options, output=None), _print_file
        argv = _without_standard_output(argv)
    sweep = prepare(options, pool)
    if options.dry_run:
        _print_cases(sweep)
        return 0

    from clbench.api.commands.progress import measure
    from clbench.sweep.output import StoppedError

    stopped = None
    with sweep.open(), interruptible():
        try:
            measure(sweep)
        except KeyboardInterrupt as interrupt:
            stopped = "Interrupted", exit_status(interrupt)
        except StoppedError as error:
            stopped = f"clbench: {error}", 1
    try:
        if sweep.counts:
            closing(sweep.path)
            sys.stdout.flush()
    finally:  # standard output may be on the same full disk
        if stopped:
            say(f"{stopped[0]}. {_resume_advice(options, argv, sweep, pool)}")
        else:
            say(f"Results: {sweep.path}")
    if stopped:
        return stopped[1]
    draw(sweep, options.plot)
    return _verdict(sweep, options.allow_failures)


def _without_standard_output(argv: Sequence[str]) -> list[str]:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("-o", "--output")
    return parser.parse_known_args(argv)[1]


def _print_file(path: Path) -> None:
    print_bytes(path.read_bytes())


def print_table(path: Path) -> None:
    frame = clbench.load(path)
    if not frame.empty:
        clbench.show(frame)


def _print_check(options: CheckOptions, path: Path) -> None:
    from clbench.results import file

    print_table(path)
    found = file.read(path)
    commands = [
        options.repeat(record, index)
        for record in found.records
        if record.status in FAILURES
        and (index := found.run.devices[record.device].get("index")) is not None
    ]
    if commands:
        print("\nTo repeat a fault:", *map(printable, dict.fromkeys(commands)), sep="\n  ")


def _print_cases(sweep: Sweep) -> None:
    """Line by line, as there may be a million."""
    from clbench.api.commands.progress import case_text

    device, count, most = None, 0, 0
    for row in sweep.preview():
        if row["device"] != device:
            device = row["device"]
            print(
                f"{printable(device)}\n{'batch':>12}{'device memory':>15}{'host memory':>13}  case"
            )
        count += 1
        sizes = row["device_bytes"], row["host_bytes"]
        if not row["message"]:
            most = max(most, row["peak_bytes"])
        on_device, on_host = (format_bytes(size) if size else "-" for size in sizes)
        why = f" (unsupported: {row['message']})" if row["message"] else ""
        text = printable(case_text(row["case"]) + why)
        print(f"{row['batch']:12,}{on_device:>15}{on_host:>13}  {text}")
    cases = "1 case" if count == 1 else f"{count:,} cases"
    whole = format_bytes(most + _OWN_BYTES)
    print(f"{cases} to measure; the largest takes {format_bytes(most)}, and the run up to {whole}.")


def _resume_advice(
    options: RunOptions, argv: Sequence[str], sweep: Sweep, pool: Coordinator | None
) -> str:
    words = [word for word in argv if word.lower() not in ("--overwrite", "--resume")]
    named = [] if options.output else ["-o", str(sweep.path)]
    launcher = ["mpiexec", "-n", str(pool.size)] if pool else []
    command = command_line([*launcher, "clbench", options.command, *words, *named, "--resume"])
    kept = f"{sweep.counts.total():,} of {sweep.total:,} measurements are in {sweep.path}"
    return f"{kept}. To go on:\n  {command}"


def _verdict(sweep: Sweep, allow_failures: bool) -> int:
    failed = {status: count for status, count in sweep.counts.items() if status in FAILURES}
    if failed:
        kinds = ", ".join(f"{count:,} {status}" for status, count in failed.items())
        say(f"clbench: {sum(failed.values()):,} of {sweep.total:,} measurements failed ({kinds})")
        if not allow_failures:
            return 1
    if not sweep.counts["ok"]:
        say("clbench: nothing was measured: the table says why")
        return 1
    return 0
