"""Ends a worker when its parent dies, even by `kill -9`. Run as a script, with the worker's id.

It is a process of its own, because a worker that hangs in a driver can run no thread of ours.
It imports nothing of clbench, so that it starts in milliseconds.
"""

import contextlib
import os
import signal
import sys


def kill_tree(pid: int) -> None:
    """Kill a worker and, where there are process groups, the compilers that it started."""
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            os.kill(pid, signal.SIGTERM)
        else:
            os.killpg(pid, signal.SIGKILL)


if __name__ == "__main__":
    sys.stdin.buffer.read()  # returns when the system closes the parent's end
    kill_tree(int(sys.argv[1]))
