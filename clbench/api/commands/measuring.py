"""The steps from a command's options to its result file: prepare, measure and draw."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import clbench
from clbench.api.options.shared import MpiOptions, RunOptions
from clbench.base.errors import InputError
from clbench.base.terminal import say
from clbench.report.output import PICTURES, check_output
from clbench.sweep.job import SweepOptions

if TYPE_CHECKING:
    import pandas as pd

    from clbench.sweep.pool import WorkerPool
    from clbench.sweep.sweep import Sweep

# These say where a run goes and what it prints, not what it measures.
_UNRECORDED = {"dry_run", "given", "label", "output", "overwrite", "plot", "resume"}


def prepare(options: RunOptions, pool: WorkerPool | None = None) -> Sweep:
    """The sweep, with all its input checked but the result file."""
    job = options.job()

    from clbench.api.options.effects import check_effects
    from clbench.sweep.pool import LocalPool
    from clbench.sweep.sweep import Sweep

    if options.resume and options.output is None:
        raise InputError("--resume needs the file to go on with: add -o FILE")
    if options.plot:
        check_output(options.plot, PICTURES)
    how = SweepOptions(
        name=options.command,
        device=options.selector,
        output=options.output,
        resume=options.resume,
        overwrite=options.overwrite,
        label=options.label,
        rounds=options.rounds,
        timeout=options.timeout,
        verbose=options.verbose,
        mpi_split=isinstance(options, MpiOptions) and options.mpi_split,
        recorded={
            name: value
            for name, value in vars(options).items()
            if value not in (None, False) and name not in _UNRECORDED
        },
    )
    sweep = Sweep(replace(job, peaks=job.peaks and not options.no_peaks), how, pool or LocalPool())
    check_effects(options, [case for cases in sweep.agenda.values() for case in cases])
    return sweep


def measure(sweep: Sweep, *, quiet: bool = False) -> None:
    """Run an opened sweep to its end."""
    from clbench.api.commands.progress import progress

    with progress(sweep, quiet) as watcher, contextlib.closing(sweep.records(watcher.say)) as rest:
        for record in rest:
            watcher.advance(record)


def draw(sweep: Sweep, file: Path | None) -> None:
    if file and sweep.counts["ok"] and not (frame := clbench.load(sweep.path)).empty:
        clbench.plot(frame, output=file)
        say(f"Plot: {file}")


def measured_frame(
    options: RunOptions, progress: bool, pool: WorkerPool | None = None
) -> pd.DataFrame:
    """All three steps, and the rows that they gave."""
    import pandas as pd

    sweep = prepare(options, pool)
    if options.dry_run:
        return pd.DataFrame(map(with_case_columns, dry_run_rows(sweep)))
    with sweep.open():
        measure(sweep, quiet=not progress)
    draw(sweep, options.plot)
    frame = clbench.load(sweep.path)
    frame.attrs["path"] = str(sweep.path)
    return frame


def with_case_columns(row: dict[str, Any]) -> dict[str, Any]:
    case = row.pop("case")
    return {**vars(case), "shape": case.shape_text, "params": case.params_text, **row}


def dry_run_rows(sweep: Sweep) -> Iterator[dict[str, Any]]:
    """The cases that would be measured, and their memory."""
    from clbench.benchmarks.registry import size_up

    sweep.preview()
    for label, cases in sweep.agenda.items():
        target = sweep.targets[label]
        for case in cases:
            if not sweep.is_missing(label, case):
                continue
            row = {
                "device": label,
                "case": case,
                "device_bytes": 0,
                "host_bytes": 0,
                "peak_bytes": 0,
            }
            if target.info is None:
                yield row | {"batch": 0, "message": target.problem}
                continue
            size = size_up(case, target.info, sweep.settings, sweep.recorded_batch(label, case))
            memory = {"device_bytes": size.footprint.device, "host_bytes": size.footprint.host}
            memory["peak_bytes"] = (sum if target.info.unified_memory else max)(memory.values())
            yield row | memory | {"batch": size.batch, "message": size.unsupported}
