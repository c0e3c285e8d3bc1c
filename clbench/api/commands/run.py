"""`clbench.run`, and the way from any command's options to its result file."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, Unpack

import clbench
from clbench.api.options.check import CheckOptions
from clbench.api.options.fft import FftOptions
from clbench.api.options.kernel import KernelOptions
from clbench.api.options.pipelines import ConvolveOptions, SpectrumOptions
from clbench.api.options.shared import MpiOptions, RunOptions
from clbench.api.options.suite import OpsOptions, PeakOptions, TransferOptions
from clbench.api.options.workload.options import WorkloadOptions
from clbench.base.errors import InputError
from clbench.base.terminal import say
from clbench.report.output import PICTURES, check_output

if TYPE_CHECKING:
    import pandas as pd

    from clbench.api.options.keywords import File, RunKeywords
    from clbench.mpi.coordinator import Coordinator
    from clbench.sweep.request import SweepRequest
    from clbench.sweep.sweep import Sweep

T = TypeVar("T")

_CONTESTS = FftOptions, ConvolveOptions, SpectrumOptions, CheckOptions
_OF_FILES = KernelOptions, WorkloadOptions
BENCHMARKS: dict[str, type[MpiOptions]] = {
    kind.command: kind
    for kind in (*_CONTESTS, OpsOptions, TransferOptions, PeakOptions, *_OF_FILES)
}
# The variables in which launchers give a process the number of ranks, and its own.
_LAUNCHERS = (
    ("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"),
    ("PMI_SIZE", "PMI_RANK"),
    ("SLURM_STEP_NUM_TASKS", "SLURM_PROCID"),
)


def run(
    command: str, /, *files: File, progress: bool = True, **options: Unpack[RunKeywords]
) -> pd.DataFrame:
    """Run a command that measures, such as `fft` or `convolve`, and return its rows as `load` does.

    Each keyword is an option of the command, such as `sizes=[1024, (64, 64)]`, `working_set="8MiB"`
    or `resume=True`. `files` are those of `kernel` or `workload`. A failed case is a row, not an
    exception. `attrs["path"]` names the result file. Under `mpi=True` or `distributed=`, ranks
    other than 0 get an empty frame.
    """
    import pandas as pd

    if not isinstance(command, str) or command not in BENCHMARKS:
        raise InputError(f"cannot run {command!r}: choose from {', '.join(BENCHMARKS)}")
    if files and BENCHMARKS[command] not in _OF_FILES:
        raise InputError(f"give {files[0]!r} as a keyword, like sizes=1024 for --sizes 1024")
    checked = BENCHMARKS[command].from_keywords({"files": list(files) or None, **options})
    frame = on_ranks(checked, lambda pool: measured_frame(checked, progress, pool))
    return pd.DataFrame() if frame is None else frame


def on_ranks(options: MpiOptions, command: Callable[[Coordinator | None], T]) -> T | None:
    """What `command` returns, or None on a rank that only served. Without MPI it gets no pool."""
    size, rank = _launched()
    if options.uses_mpi:
        from clbench.mpi.job import on_rank_0

        return on_rank_0(command, size)
    if size > 1 and rank == 0:
        say(
            f"warning: {size} ranks were started without --mpi, so each runs its own sweep "
            "and they spoil each other's timing: add --mpi"
        )
    return command(None)


def _launched() -> tuple[int, int]:
    """The number of ranks and this one's, told without importing MPI."""
    for names in _LAUNCHERS:
        size, rank = (os.environ.get(name, "") for name in names)
        if size.isdecimal() and rank.isdecimal():
            return int(size), int(rank)
    return 1, 0


def prepare(
    options: RunOptions, pool: Coordinator | None = None, request: SweepRequest | None = None
) -> Sweep:
    """The sweep, with all its input checked but the result file. A rerun has its own request."""
    if options.resume and options.output is None:
        raise InputError("--resume needs the file to go on with: add -o FILE")
    if options.plot:
        check_output(options.plot, PICTURES)
    whole = request or options.request()

    from clbench.api.options.effects import check_effects
    from clbench.sweep.sweep import Sweep

    if not options.distributed:
        sweep = Sweep(whole, options, pool)
    elif pool:
        from clbench.mpi.team import Team

        team = Team(pool)
        sweep = Sweep(team.spread(whole), options, team)
    else:
        raise InputError("the run was distributed over ranks: add --mpi, under mpiexec")
    if request is None:  # a recorded option may have no effect on another machine
        check_effects(options, [case for cases in sweep.agenda.values() for case in cases])
    return sweep


def draw(sweep: Sweep, file: Path | None) -> None:
    """A check's faults are worth a picture even if no case was right."""
    if not file or (frame := clbench.load(sweep.path)).empty:
        return
    if sweep.counts["ok"] or (frame.benchmark == "check").all():
        clbench.plot(frame, output=file)
        say(f"Plot: {file}")


def measured_frame(
    options: RunOptions, progress: bool, pool: Coordinator | None = None
) -> pd.DataFrame:
    """Prepare, measure and draw, and give the rows."""
    import pandas as pd

    from clbench.api.commands.progress import measure

    sweep = prepare(options, pool)
    if options.dry_run:
        return pd.DataFrame(map(with_case_columns, sweep.preview()))
    with sweep.open():
        measure(sweep, quiet=not progress)
    draw(sweep, options.plot)
    frame = clbench.load(sweep.path)
    frame.attrs["path"] = str(sweep.path)
    return frame


def with_case_columns(row: dict[str, Any]) -> dict[str, Any]:
    case = row.pop("case")
    return {**vars(case), "shape": case.shape_text, "params": case.params_text, **row}
