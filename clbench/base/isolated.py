"""Try foreign code in a fresh interpreter, where a crash or a hang costs only a message."""

import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from typing import Any

from clbench.base.errors import ClbenchError

TIMEOUT_S = 45.0

_START = (
    "import sys; sys.path[:] = sys.argv[1:]; from clbench.base.isolated import _serve; _serve()"
)
_RETURNED = "\nclbench outcome:"
_KEPT_CHARACTERS = 400


def interpreter() -> tuple[str, dict[str, str] | None]:
    """The program to start for a fresh interpreter, and its environment if that is not ours.

    In a Windows venv, `sys.executable` is a launcher, whose process id and memory are not the
    interpreter's. So the real one is started and told of the venv, as `multiprocessing` does.
    """
    real = getattr(sys, "_base_executable", sys.executable)
    if sys.platform == "win32" and real != sys.executable:
        return real, os.environ | {"__PYVENV_LAUNCHER__": sys.executable}
    return sys.executable, None


def failure_of(function: Callable[..., object], *arguments: Any) -> str:
    """How a call of a module-level function failed, or empty text if it returned."""
    python, environment = interpreter()
    try:
        # A pipe would stay open for as long as any process that the call left behind.
        with tempfile.TemporaryFile() as log:
            status = subprocess.run(
                [python, "-u", "-c", _START, *map(str, sys.path)],
                input=pickle.dumps((function, arguments)),
                stdout=log,
                stderr=log,
                timeout=TIMEOUT_S,
                env=environment,
            ).returncode
            log.seek(0)
            printed = log.read().decode(errors="replace")
    except subprocess.TimeoutExpired:
        return f"it hung for {TIMEOUT_S:g} s"
    _, returned, outcome = printed.rpartition(_RETURNED)
    if returned:
        return outcome.strip()
    last_line = printed.strip().rpartition("\n")[2][-_KEPT_CHARACTERS:]
    return f"it {describe_exit(status)}" + (f" after printing {last_line!r}" if last_line else "")


def describe_exit(code: int) -> str:
    if code > 0xFF:  # a Windows exception, such as 0xC0000005
        return f"died with code {code:#010x}"
    if code >= 0:
        return f"exited with status {code}"
    name = next((known.name for known in signal.Signals if known == -code), f"signal {-code}")
    meaning = "most often the system is out of memory" if name == "SIGKILL" else None
    return f"was killed by {name} ({meaning or signal.strsignal(-code)})"


def _serve() -> None:
    faulthandler.dump_traceback_later(2 * TIMEOUT_S, exit=True)  # in case the parent is killed
    outcome = ""
    try:
        function, arguments = pickle.load(sys.stdin.buffer)
        function(*arguments)
    except ClbenchError as error:
        outcome = str(error)
    except Exception as error:  # noqa: BLE001 - any failure is the answer
        outcome = f"{type(error).__name__}: {error}"
    os.write(2, (_RETURNED + outcome).encode(errors="replace"))
    os._exit(0)  # threads that the call started are not waited for
