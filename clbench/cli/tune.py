"""`clbench tune`."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from clbench.api.commands.tune import TuneOptions, tune_cases
from clbench.base.signals import interruptible
from clbench.base.terminal import printable, say
from clbench.base.units import format_seconds
from clbench.cli.flags import add_flags, read_flags
from clbench.results.record import FAILURES

if TYPE_CHECKING:
    from clbench.tuning.tuner import Tuned


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, TuneOptions)


def _text(result: Tuned) -> str:
    found = result.outcome
    if found is None:
        return f"{result.status}: {result.message}"
    if not found.tried:
        why = "was tried: raise --budget" if found.out_of_time else "exists on this device"
        return f"{format_seconds(found.default_s)}; no other plan {why}"
    tried = f"{found.tried} tried" + (f", {found.rejected} rejected" if found.rejected else "")
    if found.winner is None:
        return f"{format_seconds(found.default_s)}; the default plan stays ({tried})"
    return (
        f"{format_seconds(found.default_s)} -> {format_seconds(found.best_s)}, "
        f"{found.default_s / found.best_s:.2f}x with {result.changes} ({tried})"
    )


def run(args: argparse.Namespace) -> int:
    options = read_flags(TuneOptions, args)

    from clbench.api.commands.progress import case_text

    statuses = set()
    with interruptible():
        for result in tune_cases(options, say):
            statuses.add(result.status)
            print(printable(f"{case_text(result.case)}: {_text(result)}"), flush=True)
    return 0 if "ok" in statuses and not statuses & FAILURES else 1
