"""What all measuring commands share: their options, and running a `Job` to its exit status.

A measuring command has `job(args)` beside `add_arguments` and `run`, which `clbench.run` calls.
"""

from __future__ import annotations

import argparse
import contextlib
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clbench._errors import InputError
from clbench.cli import _options
from clbench.cli._signals import exit_status, interruptible
from clbench.cli._terminal import command_line, say
from clbench.measure._settings import TOLERANCES, Settings
from clbench.sweep._job import DEFAULT_TIMEOUT_S, Job, Options
from clbench.sweep._limits import MAX_ROUNDS

if TYPE_CHECKING:
    from clbench.sweep._sweep import Sweep

_SAMPLING = ("working_set", "tolerance", "time_budget", "seed")
# These say where a run goes and what it prints, not what it measures.
_UNRECORDED = {"argv", "crew", "dry_run", "label", "output", "overwrite", "plot", "resume"}


def add_device(options: _options.Options) -> None:
    _options.add_list(
        options,
        "--device",
        str,
        metavar="SELECTOR,...",
        help="an index from `clbench devices`, a part of a name, gpu, cpu or all",
    )


def add_arguments(parser: argparse.ArgumentParser, *, mpi: bool = True) -> None:
    group = parser.add_argument_group("the run")
    add_device(group)
    group.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="default: a new file in results/"
    )
    existing = group.add_mutually_exclusive_group()
    existing.add_argument("--resume", action="store_true", help="measure only what FILE lacks")
    existing.add_argument("--overwrite", action="store_true", help="replace FILE")
    group.add_argument("--label", default="", metavar="TEXT", help="the run's name in tables")
    _options.add_value(
        group,
        "--rounds",
        _options.count(MAX_ROUNDS),
        default=1,
        metavar="N",
        help="repeat the sweep in fresh workers and a new order; default: %(default)s",
    )
    _options.add_value(
        group,
        "--timeout",
        _options.seconds,
        default=DEFAULT_TIMEOUT_S,
        metavar="S",
        help="for one case; default: %(default)g",
    )
    group.add_argument("--plot", type=Path, metavar="FILE", help="also draw the results")
    flags = {
        "--dry-run": "list the cases and their memory, and measure nothing",
        "--allow-failures": "exit with 0 even if some cases failed",
        "--no-peaks": "do not measure the device's copy bandwidth first",
        "--verbose": "pass on what libraries print, and their tracebacks",
    }
    if mpi:
        flags["--mpi"] = "under mpiexec: every rank runs the sweep on its own device"
        flags["--mpi-split"] = "under mpiexec: deal the cases out to ranks with identical devices"
    for flag, text in flags.items():
        group.add_argument(flag, action="store_true", help=text)


def add_sampling(parser: argparse.ArgumentParser, *, working_set: bool = True) -> None:
    group = parser.add_argument_group("the method")
    if working_set:
        _options.add_value(
            group,
            "--working-set",
            _options.byte_count,
            metavar="BYTES",
            help="the input of an automatic batch; default: 512MiB on a discrete GPU, "
            "128MiB on an integrated one, 64MiB on a CPU",
        )
    _options.add_value(
        group,
        "--tolerance",
        _options.positive,
        metavar="ERROR",
        help="the largest relative L2 error that is right; default: "
        + ", ".join(f"{value:g} in {name}" for name, value in TOLERANCES.items()),
    )
    _options.add_value(
        group,
        "--time-budget",
        _options.seconds,
        metavar="S",
        help=f"for the samples of one case; default: {Settings.time_budget:g}",
    )
    _options.add_value(
        group, "--seed", _options.seed, metavar="N", help=f"of the input; default: {Settings.seed}"
    )


def settings(args: argparse.Namespace, **more: Any) -> Settings:
    """The options of `add_sampling`, and `more`."""
    given = {name: getattr(args, name, None) for name in _SAMPLING}
    return Settings(**{k: value for k, value in (given | more).items() if value is not None})


def selector(args: argparse.Namespace) -> str | None:
    return ",".join(args.device) if args.device else None


def prepare(args: argparse.Namespace, job: Job) -> Sweep:
    """The sweep, with all its input checked but the result file."""
    from clbench.sweep._crew import LocalCrew
    from clbench.sweep._sweep import Sweep

    if args.resume and args.output is None:
        raise InputError("--resume needs the file to go on with: add -o FILE")
    if args.plot:
        from clbench.cli._plot import check_target

        check_target(args.plot)
    options = Options(
        name=args.command,
        device=selector(args),
        output=args.output,
        resume=args.resume,
        overwrite=args.overwrite,
        label=args.label,
        rounds=args.rounds,
        timeout=args.timeout,
        verbose=args.verbose,
        mpi_split=getattr(args, "mpi_split", False),
        recorded={
            name: value
            for name, value in vars(args).items()
            if value not in (None, False) and name not in _UNRECORDED and name[0] != "_"
        },
    )
    job = replace(job, peaks=job.peaks and not args.no_peaks)
    return Sweep(job, options, getattr(args, "crew", None) or LocalCrew())


def measure(sweep: Sweep, *, quiet: bool = False) -> None:
    """Run an opened sweep to its end."""
    from clbench.cli._progress import progress

    with progress(sweep, quiet) as watcher, contextlib.closing(sweep.records(watcher.say)) as rest:
        for record in rest:
            watcher.advance(record)


def draw(args: argparse.Namespace, path: Path) -> None:
    if args.plot:
        from clbench.cli._plot import draw_closing

        draw_closing(path, args.plot)


def _print_table(path: Path) -> None:
    from clbench.cli._show import print_closing

    print_closing(path)


def run(args: argparse.Namespace, job: Job, closing: Callable[[Path], None] = _print_table) -> int:
    """Measure, print what `closing` makes of the result file, and give the exit status."""
    from clbench.sweep._output import WriteError

    sweep = prepare(args, job)
    if args.dry_run:
        from clbench.cli._dry_run import print_cases

        print_cases(sweep)
        return 0
    stopped = None
    with sweep.open(), interruptible():
        try:
            measure(sweep)
        except KeyboardInterrupt as interrupt:
            stopped = "Interrupted", exit_status(interrupt)
        except WriteError as error:
            stopped = f"clbench: {error}", 1
    try:
        if sweep.counts:
            closing(sweep.path)
            sys.stdout.flush()
    finally:  # standard output may be on the same full disk
        say(_resume_advice(stopped[0], args, sweep) if stopped else f"Results: {sweep.path}")
    if stopped:
        return stopped[1]
    if sweep.counts["ok"]:
        draw(args, sweep.path)
    return _verdict(sweep, args.allow_failures)


def _resume_advice(cause: str, args: argparse.Namespace, sweep: Sweep) -> str:
    words = [word for word in args.argv if word.lower() not in ("--overwrite", "--resume")]
    named = [] if args.output else ["-o", str(sweep.path)]
    launcher = ["mpiexec", "-n", str(args.crew.size)] if getattr(args, "crew", None) else []
    command = command_line([*launcher, "clbench", args.command, *words, *named, "--resume"])
    kept = f"{sweep.counts.total():,} of {sweep.total:,} measurements are in {sweep.path}"
    return f"{cause}. {kept}. To go on:\n  {command}"


def _verdict(sweep: Sweep, allow_failures: bool) -> int:
    from clbench.results._record import FAILURES

    failed = {status: count for status, count in sweep.counts.items() if status in FAILURES}
    if failed:
        kinds = ", ".join(f"{count:,} {status}" for status, count in failed.items())
        say(f"clbench: {sum(failed.values()):,} of {sweep.total:,} measurements failed ({kinds})")
    if not sweep.counts["ok"]:
        say("clbench: nothing was measured: the table says why")
        return 1
    return 1 if failed and not allow_failures else 0
