"""Start the recorder in a fresh interpreter, and read its log once that has ended."""

import contextlib
import marshal
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from clbench.tracing import recorder

_GRACE_S = 0.5


class Entry(NamedTuple):
    data: tuple[Any, ...]  # what the recorder noted
    calls: int
    seconds: float


class Recording(NamedTuple):
    status: int  # as a shell gives it
    seconds: float
    entries: list[Entry]


def record(words: Sequence[str]) -> Recording:
    """Run `python WORDS`, with this process's streams."""
    with tempfile.TemporaryDirectory(prefix="clbench-trace-") as folder:
        log = Path(folder, "log")
        with log.open("wb") as stream:
            stream.truncate(recorder.LOG_BYTES)
        command = [sys.executable, recorder.__file__, str(log), *words]
        start = time.perf_counter()
        with subprocess.Popen(command, close_fds=False) as program, _passing_signals(program):
            status = program.wait()
        seconds = time.perf_counter() - start
        return Recording(status if status >= 0 else 128 - status, seconds, list(_entries(log)))


def _entries(log: Path) -> Iterator[Entry]:
    with log.open("rb") as stream:
        while True:
            length, calls, timed, seconds, first = recorder.HEAD.unpack(
                stream.read(recorder.HEAD.size)
            )
            if not length:
                return
            # The calls that were not timed took as long as the others. The first one also planned.
            later = seconds / timed * (calls - 1) if timed else 0
            yield Entry(marshal.loads(stream.read(int(length))), int(calls), first + later)


@contextlib.contextmanager
def _passing_signals(program: subprocess.Popen[bytes]) -> Iterator[None]:
    """A signal is the program's to handle. This process lives on, to write what was recorded."""

    def pass_on(number: int, frame: object) -> None:
        if number != signal.SIGINT or not _has_keyboard():
            # One that was sent to the whole group has reached the program too, which may be ending.
            time.sleep(_GRACE_S)
            program.send_signal(number)

    names = "SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2"
    with contextlib.ExitStack() as stack:
        for number in filter(None, (getattr(signal, name, None) for name in names)):
            stack.callback(signal.signal, number, signal.signal(number, pass_on))
        yield


def _has_keyboard() -> bool:
    """A terminal sends Ctrl-C to every process in its foreground."""
    if sys.platform == "win32":
        return True
    with contextlib.suppress(OSError), Path("/dev/tty").open("rb") as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False
