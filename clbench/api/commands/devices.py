"""`clbench.devices`."""

from typing import Any

from clbench.backends import registry
from clbench.measure.host import is_host
from clbench.opencl.devices.health import check_listing, problem_of
from clbench.sweep.devices import available


def devices() -> list[dict[str, Any]]:
    """What `clbench devices --json` prints: each device once, with the backends that run on it.

    `problem` is empty, or says why the device cannot build and run a kernel.
    """
    check_listing()
    rows = []
    for info in available():
        problem = "" if is_host(info) else problem_of(info, again=True)
        backends = [b.name for b in registry.available(info) if not problem or b.memory != "opencl"]
        rows.append({**info.shareable(), "backends": backends, "problem": problem})
    return rows
