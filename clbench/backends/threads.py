"""Keep the user's shell from choosing a host library's threads. `--threads` alone does that."""

import contextlib
import os
import re
from collections.abc import Iterator

from clbench.measure.host import usable_cores

# What limits the threads of OpenMP, MKL or ducc, or pins them. Pinning also catches the thread
# that loads the library, and so every other library in the process.
_LIMITS = re.compile(
    r"OMP_(NUM_THREADS|THREAD_LIMIT|DYNAMIC|MAX_ACTIVE_LEVELS|PROC_BIND|PLACES|WAIT_POLICY)(_ALL)?"
    r"|GOMP_(CPU_AFFINITY|SPINCOUNT)"
    r"|KMP_(AFFINITY|HW_SUBSET|LIBRARY|BLOCKTIME|(ALL|MAX)_THREADS|DEVICE_THREAD_LIMIT)"
    r"|MKL_(NUM_THREADS|DOMAIN_NUM_THREADS|DYNAMIC|THREADING_LAYER)"
    r"|DUCC0_(NUM_THREADS|PIN_DISTANCE|PIN_OFFSET)"
)


def thread_limits() -> dict[str, str]:
    return {name: os.environ[name] for name in sorted(os.environ) if _LIMITS.fullmatch(name)}


@contextlib.contextmanager
def without_thread_limits() -> Iterator[None]:
    """Start a library in here, as each reads them only once. Plug-ins still see them."""
    hidden = thread_limits()
    for name in hidden:
        del os.environ[name]
    try:
        yield
    finally:
        os.environ.update(hidden)


def thread_notes(threads: int, sees_limits: bool) -> Iterator[str]:
    """What may slow a host library, for its row."""
    if threads > (cores := usable_cores()):
        yield f"more threads than cores: {threads} on {cores}"
    if sees_limits and (limits := thread_limits()):
        yield "thread settings: " + " ".join(f"{name}={value}" for name, value in limits.items())
