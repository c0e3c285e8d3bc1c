"""Running a command under MPI: joining the job, and leaving it without a hang."""

import contextlib
import sys
from collections.abc import Callable
from typing import TypeVar

from clbench.base.errors import InputError
from clbench.base.mpi import mpi
from clbench.base.signals import interruptible
from clbench.base.terminal import say
from clbench.measure.host import affinity
from clbench.mpi.coordinator import Coordinator
from clbench.mpi.member import Member
from clbench.mpi.messages import Mailbox
from clbench.mpi.peer_transfers import PeerTransfers
from clbench.mpi.placement import Node
from clbench.mpi.server import RankServer

T = TypeVar("T")


@interruptible()
def on_rank_0(command: Callable[[Coordinator], T], launched: int) -> T | None:
    """Rank 0 runs `command` on the pool of all ranks. The others serve it, and then give None."""
    world, host = mpi().COMM_WORLD, mpi().Get_processor_name()
    if world.Get_size() == 1 < launched:
        raise InputError(
            f"{launched} ranks were started, but MPI sees one: "
            "use the mpiexec of the MPI library that mpi4py loads"
        )
    # Copies, so that no message of ours meets one of the program that called us.
    mailbox, transfers = Mailbox(world.Dup()), PeerTransfers(world.Dup())
    nodes = world.allgather(Node(host, tuple(affinity())))
    server = RankServer(mailbox, transfers, Member(world.Dup()), nodes)
    if mailbox.rank != 0:
        # Rank 0 gives the exit status. Another's would have the launcher kill it as it prints.
        with contextlib.suppress(KeyboardInterrupt):
            server.serve()
        return None
    pool = Coordinator(mailbox, server, [node.host for node in nodes])
    try:
        return command(pool)
    finally:
        if not pool.shut_down():
            say("clbench: a rank is stuck, so the job is aborted. The result file is whole")
            sys.stdout.flush()
            world.Abort(1)
