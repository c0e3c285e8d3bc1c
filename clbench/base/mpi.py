"""mpi4py, which starts MPI when it is imported, so that is done only on demand."""

import os
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

from clbench.base.errors import InputError

# Timed waits spin, as MPI's own do, but let a CPU device's threads and other ranks run.
yield_cpu: Callable[[], object] = getattr(os, "sched_yield", lambda: None)


def mpi() -> Any:
    """The module `mpi4py.MPI`."""
    library = "impi_rt" if sys.platform == "win32" else "mpich"
    try:
        return import_module("mpi4py.MPI")
    except (ImportError, RuntimeError) as error:
        if isinstance(error, ModuleNotFoundError):
            raise InputError(
                f"MPI needs mpi4py: run `pip install mpi4py`, and `pip install {library}` "
                "if this machine has no MPI library"
            ) from None
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"mpi4py finds no MPI library ({cause}): load your cluster's MPI module, "
            f"or run `pip install {library}`"
        ) from None


def wait_for(requests: list[Any]) -> None:
    while not all(request.Test() for request in requests):
        yield_cpu()
