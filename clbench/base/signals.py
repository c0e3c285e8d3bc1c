"""SIGTERM and a closed terminal end a sweep as tidily as Ctrl-C does."""

import contextlib
import signal
from collections.abc import Iterator


class Terminated(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.number = number


def exit_status(interrupt: KeyboardInterrupt) -> int:
    """The shell's convention: 130 for Ctrl-C and 143 for SIGTERM."""
    return 128 + (interrupt.number if isinstance(interrupt, Terminated) else signal.SIGINT)


@contextlib.contextmanager
def interruptible() -> Iterator[None]:
    def terminate(number: int, frame: object) -> None:
        raise Terminated(number)

    known = (getattr(signal, name, None) for name in ("SIGTERM", "SIGHUP", "SIGBREAK"))
    # One that is ignored, as under nohup, stays so.
    taken = [number for number in known if number and signal.getsignal(number) == signal.SIG_DFL]
    with contextlib.ExitStack() as stack:
        for number in taken:
            with contextlib.suppress(ValueError):  # only the main thread may
                stack.callback(signal.signal, number, signal.signal(number, terminate))
        yield
