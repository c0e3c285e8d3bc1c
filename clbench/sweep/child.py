"""The worker's side: take a call, run it on this worker's `Bench`, and send back the outcome."""

import contextlib
import os
import pickle
import traceback
from pathlib import Path
from typing import BinaryIO

from clbench.base.errors import ClbenchError, UnsupportedError
from clbench.results.record import Status

# Ends whatever Python's start-up printed, and begins the replies.
HANDSHAKE = b"clbench worker\n"


def main() -> None:
    calls, replies = _take_standard_streams()
    _volunteer_for_oom_killer()
    replies.write(b"\n" + HANDSHAKE)
    replies.flush()
    bench = None
    while True:
        try:
            call = pickle.load(calls)
        except EOFError:
            return
        try:
            function, arguments = pickle.loads(call)
            if bench is None:  # the first call makes it
                bench, value = function(*arguments), None
            else:
                value = function(bench, *arguments)
            reply = pickle.dumps(("ok", value))
        except Exception as error:  # noqa: BLE001 - here any failure becomes a record
            traceback.print_exc()
            reply = pickle.dumps(outcome_of(error))
        pickle.dump(reply, replies)
        replies.flush()


def outcome_of(error: Exception) -> tuple[Status, str]:
    """The status and the message of the row that an exception becomes."""
    if isinstance(error, MemoryError):
        return "error", f"out of memory: {error}".removesuffix(": ")
    if isinstance(error, ClbenchError):
        return "unsupported" if isinstance(error, UnsupportedError) else "error", str(error)
    return "error", f"{type(error).__name__}: {error}"


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keep the pipes for ourselves. What libraries print, from C too, goes to the log."""
    calls, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return calls, replies


def _volunteer_for_oom_killer() -> None:
    """When Linux runs out of memory, it should end this process and not the sweep."""
    with contextlib.suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
