"""Run a command alone or, with `--mpi`, on rank 0 while the other ranks serve it."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from clbench.api.options.shared import MpiOptions
from clbench.base.errors import InputError
from clbench.base.signals import interruptible
from clbench.base.terminal import say

if TYPE_CHECKING:
    from clbench.mpi.coordinator import Coordinator

T = TypeVar("T")

# The variables in which launchers give a process the number of ranks, and its own.
_LAUNCHERS = (
    ("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"),
    ("PMI_SIZE", "PMI_RANK"),
    ("SLURM_STEP_NUM_TASKS", "SLURM_PROCID"),
)


def on_rank_0(options: MpiOptions, command: Callable[[Coordinator | None], T]) -> T | None:
    """What `command` returns, or None on a rank that only served. Without MPI it is given None."""
    size, rank = _launched()
    if not options.uses_mpi:
        if size > 1 and rank == 0:
            say(
                f"warning: {size} ranks were started without --mpi, so each runs its own sweep "
                "and they spoil each other's timing: add --mpi"
            )
        return command(None)

    from clbench.mpi.job import join

    with interruptible(), join(say) as pool:
        if pool is None:
            return None
        if pool.size == 1 < size:
            raise InputError(
                f"{size} ranks were started, but MPI sees one: "
                "use the mpiexec of the MPI library that mpi4py loads"
            )
        return command(pool)


def _launched() -> tuple[int, int]:
    """The number of ranks and this one's, told without importing MPI."""
    for names in _LAUNCHERS:
        size, rank = (os.environ.get(name, "") for name in names)
        if size.isdecimal() and rank.isdecimal():
            return int(size), int(rank)
    return 1, 0
