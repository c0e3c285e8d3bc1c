"""Speaks for a rank that has died, and ends one that hangs. It runs as a script beside the rank.

It is a process of its own, because a rank that hangs in a library may run no thread of ours. It
imports nothing of clbench, so that it starts in milliseconds.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator


@contextlib.contextmanager
def watched(seconds: float, if_hung: str, if_dead: str = "") -> Iterator[None]:
    """This process is killed unless it leaves the block in time. The texts go to standard error."""
    words = __file__, str(os.getpid()), str(seconds), if_hung, if_dead
    # In a session of its own, it outlives the launcher's signal to the rank's group.
    with subprocess.Popen(
        [sys.executable, "-I", "-S", *words], stdin=subprocess.PIPE, start_new_session=True
    ) as watchdog:
        try:
            yield
        finally:
            watchdog.kill()


def _watch(pid: str, seconds: str, if_hung: str, if_dead: str) -> None:
    reader = threading.Thread(target=os.read, args=(0, 1), daemon=True)
    reader.start()
    reader.join(min(float(seconds), threading.TIMEOUT_MAX))  # it ends when the rank's pipe closes
    with contextlib.suppress(OSError):  # the launcher may be out of reach
        if text := if_hung if reader.is_alive() else if_dead:
            os.write(2, os.fsencode(f"clbench: {text}\n"))
    if reader.is_alive():
        os.kill(int(pid), getattr(signal, "SIGKILL", signal.SIGTERM))


if __name__ == "__main__":
    _watch(*sys.argv[1:])
