"""A library as a backend of `scipy.fft`: what a program gets from the lines of a switch.

Besides the call on host arrays, a switch costs its imports and its plans. The details have those.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import cache, partial
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from clbench.backends.everyday.call import everyday_call, in_place
from clbench.backends.everyday.switches import DROP_INS, set_up_lines, switch_lines
from clbench.backends.protocol import Backend, Planned
from clbench.backends.workspace import array_bytes
from clbench.base.errors import ClbenchError
from clbench.fft.model.problem import Problem

_LARGE_BLOCK_BYTES = 31 * 2**20
_PROBE = """
import json, time, numpy
def seconds(call, *arguments):
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start
tiny = numpy.ones(16, complex)
found = {{"scipy_import_s": seconds(exec, "import scipy.fft", globals())}}
found["start_s"] = seconds(exec, {lines!r}, globals()) + seconds(scipy.fft.fft, tiny)
found["least_call_s"] = sorted(seconds(scipy.fft.fft, tiny) for _ in range(51))[25]
x = numpy.ones({shape}, {dtype!r})
found["first_call_s"] = seconds(lambda: {call})
print(json.dumps(found))
"""


def drop_in_of(library: Backend, device: int) -> Backend:
    own = library.scratch or array_bytes
    return Backend(
        library.name,
        partial(_plan, library.name, str(device)),
        "host",
        computes_in=library.memory,
        unsupported=partial(in_place, library.name),
        scratch=lambda problem: own(problem) + 3 * array_bytes(problem),
        missing=library.missing,
        load=partial(_load, library, str(device)),
        versions=library.versions,
    )


def _load(library: Backend, device: str) -> None:
    # Whether a new array costs page faults depends on the heap's past, and the trace has the
    # program's own. Once glibc has freed a block this large, it keeps all smaller ones for reuse.
    np.empty(_LARGE_BLOCK_BYTES, np.uint8)
    library.load()
    _names(library.name, device)


@cache
def _names(name: str, device: str) -> dict[str, Any]:
    """Those of a program that has run the lines, but for the ones that make the defaults."""
    names: dict[str, Any] = {}
    exec("\n".join(set_up_lines(name, device)), names)
    exec(f"backend = {DROP_INS[name].scipy_backend}", names)
    return names


def _plan(name: str, device: str, problem: Problem, src: NDArray[Any], dst: Any) -> Planned:
    from scipy import fft

    names = _names(name, device)
    forget = partial(exec, "\n".join(DROP_INS[name].forget), names)
    forget()
    threads = 1 if DROP_INS[name].on_device else problem.threads
    call = everyday_call(fft, problem, src, np.ascontiguousarray, release=forget)
    chosen = fft.set_backend(names["backend"], only=True)

    def execute() -> Any:
        with chosen, fft.set_workers(threads):
            return call.execute()

    def one_time_costs() -> dict[str, float]:
        forget()
        start = time.perf_counter()
        execute()
        plan_s = time.perf_counter() - start
        lines = "\n".join(switch_lines(name, device, threads))
        costs = {"warm_plan_s": plan_s, **_start_up(lines)}
        if not DROP_INS[name].on_device:
            return costs
        # The driver's cache may hold these kernels by now, so they are built again without it.
        with tempfile.TemporaryDirectory(prefix="clbench-kernels-") as folder:
            empty = dict.fromkeys(("POCL_CACHE_DIR", "CUDA_CACHE_PATH"), folder)
            cold = _probed(lines, cast("partial[Any]", call.execute), empty)
        return costs | {
            "cold_start_s": max(0, cold["start_s"] - costs["start_s"]),
            "cold_build_s": max(0, cold["first_call_s"] - plan_s),
        }

    details = {} if DROP_INS[name].on_device else {"threads": threads}
    return replace(call, execute=execute, details=details, late_details=one_time_costs)


@cache
def _start_up(lines: str) -> dict[str, float]:
    """The quicker of two tries, as the first may fill a cache."""
    tries = [_probed(lines, None, {}) for _ in range(2)]
    return {key: min(one[key] for one in tries) for key in tries[0] if key != "first_call_s"}


def _probed(lines: str, call: "partial[Any] | None", variables: dict[str, str]) -> dict[str, float]:
    """What the lines cost in a fresh interpreter, and then the first such call."""
    x = call.args[0] if call else np.ones(1)
    text = call and f"scipy.fft.{call.func.__name__}(x, **{call.keywords!r})"
    code = _PROBE.format(lines=lines, shape=x.shape, dtype=str(x.dtype), call=text)
    environment = os.environ | variables | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-P", "-c", code]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise ClbenchError(f"the lines of its switch fail in a fresh interpreter: {cause}")
    found: dict[str, float] = json.loads(done.stdout.splitlines()[-1])
    return found
