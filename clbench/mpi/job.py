"""Joining an MPI job, and leaving it without a hang."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from clbench.mpi.library import mpi

if TYPE_CHECKING:
    from clbench.mpi.coordinator import Coordinator


@contextlib.contextmanager
def join(say: Callable[[str], None]) -> Iterator["Coordinator | None"]:
    """On rank 0, the pool of all ranks. The others serve it here, and then get None."""
    library = mpi()

    from clbench.mpi.coordinator import Coordinator
    from clbench.mpi.messages import Mailbox
    from clbench.mpi.peer_transfers import PeerTransfers
    from clbench.mpi.server import RankServer

    world = library.COMM_WORLD
    # Copies, so that no message of ours meets one of the program that called us.
    mailbox, transfers = Mailbox(world.Dup()), PeerTransfers(world.Dup())
    host, rank = library.Get_processor_name(), world.Get_rank()
    hosts = world.gather(host)
    server = RankServer(mailbox, transfers, host, rank, say)
    if rank != 0:
        # Rank 0 gives the exit status. Another's would have the launcher kill it as it prints.
        with contextlib.suppress(KeyboardInterrupt):
            server.serve()
        yield None
        return
    pool = Coordinator(mailbox, server, hosts)
    try:
        yield pool
    finally:
        if not pool.shut_down():
            say("clbench: a rank is stuck, so the job is aborted. The result file is whole")
            sys.stdout.flush()
            world.Abort(1)
