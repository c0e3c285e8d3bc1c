"""A backend that really crashes, hangs and leaks, at the lengths that MISHAPS names."""

import ctypes
import json
import os
import re
import signal
import time
from pathlib import Path

import numpy as np

memory = "host"
_leaked = []
_spoiled = False


def plan(problem, source, target):
    kind = json.loads(os.environ.get("MISHAPS", "{}")).get(str(problem.shape[-1]), "")
    if _spoiled:
        raise RuntimeError("an earlier case spoiled this process")
    if kind:
        globals()[kind]()
    if megabytes := os.environ.get("LEAK_MB"):
        _leaked.append(np.ones(int(megabytes) * 2**20, np.uint8))
    delay = float(os.environ.get("DELAY_S", 0))
    span = [time.time(), 0.0]

    class Plan:
        details = {"pid": os.getpid(), "span": span}  # noqa: RUF012

        def execute(self):
            target[...] = np.fft.fftn(source, axes=problem.axes)
            if delay:
                time.sleep(delay)
            span[1] = time.time()

    return Plan()


def segfault():
    os.write(2, b"about to read address 8\n")
    ctypes.memmove(8, b"x", 1)


def hang():
    """Inside C and holding the interpreter's lock, as a driver may."""
    Path("hung").touch()
    re.match(r"(a*)*b", "a" * 80)


def oom_kill():
    os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))


def exhaust():
    np.ones(2**60, np.uint8)


def leave():
    os._exit(3)


def spoil():
    global _spoiled
    _spoiled = True
    raise RuntimeError("OUT_OF_RESOURCES")


def chatter():
    print("chatter from Python")
    os.write(1, b"chatter from C\n" * 10_000)
