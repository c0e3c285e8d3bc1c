"""A process that runs calls for its parent, which thus survives whatever a driver does.

It is a fresh interpreter: a `multiprocessing` child would import the user's script again.
"""

import contextlib
import math
import os
import pickle
import queue
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, TypeVar, cast

import psutil

from clbench.base.errors import ClbenchError, UnsupportedError
from clbench.base.isolated import describe_exit, interpreter
from clbench.results.record import Status
from clbench.sweep import guard

T = TypeVar("T")

_START = "import sys; sys.path[:] = sys.argv[1:]; from clbench.sweep.worker import serve; serve()"
# The parent skips all up to this line, since a user's start-up code may print before it.
_HANDSHAKE = b"clbench worker\n"
_TICK_S = 0.1  # between looks at a busy worker
_EXIT_S = 2.0  # for a worker to end by itself, or to die
_KEPT_LOG_BYTES = 400

# Ctrl-C must reach the parent alone.
_DETACHED: dict[str, Any]
if sys.platform == "win32":
    _DETACHED = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    _DETACHED = {"start_new_session": True}


class WorkerError(ClbenchError):
    """A call gave no value. `status` is what its row should say."""

    def __init__(self, status: Status, message: str) -> None:
        super().__init__(message)
        self.status = status


class Worker:
    """The first call makes the worker's state, which each later one gets as its first argument."""

    def __init__(self, log: Callable[[str], None] | None = None) -> None:
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        self._process = _python(["-u", "-c", _START, *map(str, sys.path)], pipe)
        try:
            self._guard = _python(["-I", "-S", guard.__file__, str(self._process.pid)], nowhere)
        except WorkerError:
            with self._process:  # closes its pipes and waits
                self.kill()
            raise
        self._busy = False
        self._last_words = ""
        self._replies: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        _in_background(self._read_replies, self._process.stdout)
        self._log_reader = _in_background(self._read_log, self._process.stderr, log)

    def call(self, function: Callable[..., T], *arguments: Any, timeout: float) -> T:
        """Run a module-level function in the worker, or raise `WorkerError`."""
        assert self._process.stdin
        self._busy, self._last_words = True, ""
        with contextlib.suppress(OSError):  # it has died, which the wait reports
            pickle.dump(pickle.dumps((function, arguments)), self._process.stdin)
            self._process.stdin.flush()
        reply = self._wait(timeout)
        self._busy = False
        status, value = pickle.loads(reply)
        if status != "ok":
            raise WorkerError(status, value)
        return cast(T, value)

    def memory(self) -> int:
        """Resident bytes."""
        try:
            return psutil.Process(self._process.pid).memory_info().rss
        except psutil.Error:
            return 0

    def kill(self) -> None:
        """Safe from any thread. A call in progress raises."""
        guard.kill_tree(self._process.pid)

    def close(self) -> None:
        assert self._process.stdin and self._guard.stdin
        try:
            with contextlib.suppress(OSError):
                self._process.stdin.close()
            if not self._busy:
                self._ended()
        finally:
            self.kill()
            self._ended()  # one stuck inside the system's kernel is left behind
            self._guard.kill()
            self._guard.wait()
            self._guard.stdin.close()

    def _wait(self, timeout: float) -> bytes:
        # Ticks are counted, so that the time spent suspended by Ctrl-Z is not.
        ticks = math.ceil(timeout / _TICK_S)
        for _ in range(ticks):
            try:
                reply = self._replies.get(timeout=timeout / ticks)
            except queue.Empty:
                if self._process.poll() is None:
                    continue
                reply = None  # a child of the dead worker holds the pipe open
            if reply is None:
                raise WorkerError("crashed", self._cause_of_death())
            return reply
        self.kill()
        raise WorkerError("timeout", f"no result within {timeout:g} s (--timeout)")

    def _ended(self) -> int | None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_S)
        return self._process.returncode

    def _cause_of_death(self) -> str:
        code = self._ended()
        cause = f"the worker {'stopped answering' if code is None else describe_exit(code)}"
        self.kill()
        self._log_reader.join(_EXIT_S)
        return f"{cause}; it last printed: {self._last_words}" if self._last_words else cause

    def _read_replies(self, stream: IO[bytes]) -> None:
        with stream, contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
            while stream.readline() not in (_HANDSHAKE, b""):
                pass
            while True:
                self._replies.put(pickle.load(stream))
        self._replies.put(None)

    def _read_log(self, stream: IO[bytes], log: Callable[[str], None] | None) -> None:
        with stream:
            while line := stream.readline(_KEPT_LOG_BYTES):
                text = line.decode(errors="replace").rstrip()
                self._last_words = text.strip() or self._last_words
                if log:
                    log(text)


def _python(arguments: list[str], output: int) -> subprocess.Popen[bytes]:
    python, environment = interpreter()
    try:
        return subprocess.Popen(
            [python, *arguments],
            env=environment,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            **_DETACHED,
        )
    except OSError as error:
        raise WorkerError("error", f"the system refused a process ({error.strerror})") from None


def _in_background(function: Callable[..., None], *arguments: Any) -> threading.Thread:
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


def serve() -> None:
    """The worker's side: take a call, run it, and send back the outcome."""
    # The pipes are kept for calls and replies. What libraries print, from C too, goes to the log.
    calls, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    with contextlib.suppress(OSError):  # out of memory, Linux should end this and not the sweep
        Path("/proc/self/oom_score_adj").write_text("1000")
    replies.write(b"\n" + _HANDSHAKE)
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
