"""Joining an MPI job, and leaving it without a hang."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from clbench.mpi._library import mpi

if TYPE_CHECKING:
    from clbench.mpi._coordinator import Coordinator


@contextlib.contextmanager
def join(say: Callable[[str], None]) -> Iterator["Coordinator | None"]:
    """On rank 0, the crew of all ranks. The others serve it here, and then get None."""
    library = mpi()

    from clbench.mpi._coordinator import Coordinator
    from clbench.mpi._hand import Hand
    from clbench.mpi._pair import Pairs
    from clbench.mpi._post import Post

    world = library.COMM_WORLD
    # Copies, so that no message of ours meets one of the program that called us.
    post, pairs = Post(world.Dup()), Pairs(world.Dup())
    host, rank = library.Get_processor_name(), world.Get_rank()
    hosts = world.gather(host)
    hand = Hand(post, pairs, host, rank, say)
    if rank != 0:
        # Rank 0 gives the exit status. Another's would have the launcher kill it as it prints.
        with contextlib.suppress(KeyboardInterrupt):
            hand.serve()
        yield None
        return
    crew = Coordinator(post, hand, hosts)
    try:
        yield crew
    finally:
        if not crew.dismiss():
            say("clbench: a rank is stuck, so the job is aborted. The result file is whole")
            sys.stdout.flush()
            world.Abort(1)
