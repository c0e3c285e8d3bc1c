"""Run a command alone or, with `--mpi`, on rank 0 while the other ranks serve it."""

import argparse
import os
from collections.abc import Callable
from typing import TypeVar

from clbench._errors import InputError
from clbench.cli._signals import interruptible
from clbench.cli._terminal import say

T = TypeVar("T")

# The variables in which launchers give a process the number of ranks, and its own.
_LAUNCHERS = (
    ("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"),
    ("PMI_SIZE", "PMI_RANK"),
    ("SLURM_STEP_NUM_TASKS", "SLURM_PROCID"),
)


def with_crew(args: argparse.Namespace, command: Callable[[argparse.Namespace], T]) -> T | None:
    """What `command` returns, or None on a rank that only served. It finds `args.crew` set."""
    args.crew = None
    if not hasattr(args, "mpi"):
        return command(args)
    size, rank = _launched()
    if not (args.mpi or args.mpi_split):
        if size > 1 and rank == 0:
            say(
                f"warning: {size} ranks were started without --mpi, so each runs its own sweep "
                "and they spoil each other's timing: add --mpi"
            )
        return command(args)

    from clbench.mpi._job import join

    with interruptible(), join(say) as crew:
        if crew is None:
            return None
        if crew.size == 1 < size:
            raise InputError(
                f"{size} ranks were started, but MPI sees one: "
                "use the mpiexec of the MPI library that mpi4py loads"
            )
        args.crew = crew
        return command(args)


def _launched() -> tuple[int, int]:
    """The number of ranks and this one's, told without importing MPI."""
    for names in _LAUNCHERS:
        size, rank = (os.environ.get(name, "") for name in names)
        if size.isdecimal() and rank.isdecimal():
            return int(size), int(rank)
    return 1, 0
