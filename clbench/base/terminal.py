"""The standard streams. Lines for people go to standard error."""

import contextlib
import io
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence

STANDARD_STREAM = "-"  # as the name of a file
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Text with its control characters spelled out, so that it cannot drive the terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def say(text: str) -> None:
    """A closed terminal or a full log must not stop a sweep, so a failure to print is ignored."""
    with contextlib.suppress(OSError):
        print(printable(text), file=sys.stderr, flush=True)


def print_bytes(content: bytes) -> None:
    """UTF-8 text, byte for byte where standard output is a file or a pipe."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.flush()
        sys.stdout.buffer.write(content)
    else:  # a notebook's
        sys.stdout.write(content.decode("utf-8-sig"))
    sys.stdout.flush()


def command_line(words: Sequence[str]) -> str:
    """A command that can be pasted into this system's shell."""
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
