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
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.backends.everyday.call import everyday_call, in_place
from clbench.backends.everyday.switches import DROP_INS, set_up_lines, switch_lines
from clbench.backends.protocol import Backend, Planned
from clbench.backends.workspace import array_bytes
from clbench.base.errors import ClbenchError
from clbench.fft.model.problem import Problem

_PROBE = """
import json, time, numpy
def seconds(call, *arguments):
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start
tiny, image = numpy.ones(16, complex), numpy.ones((240, 320), complex)
found = {{"scipy_import_s": seconds(exec, "import scipy.fft", globals())}}
found["start_s"] = seconds(exec, {lines!r}, globals()) + seconds(scipy.fft.fft, tiny)
found["least_call_s"] = sorted(seconds(scipy.fft.fft, tiny) for _ in range(51))[25]
found["build_s"] = seconds(scipy.fft.fft2, image)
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
        return {"warm_plan_s": time.perf_counter() - start, **_start_up(name, device, threads)}

    details = {} if DROP_INS[name].on_device else {"threads": threads}
    return replace(call, execute=execute, details=details, late_details=one_time_costs)


@cache
def _start_up(name: str, device: str, threads: int) -> dict[str, float]:
    """From a fresh interpreter. One that builds kernels runs twice, from an empty cache."""
    code = _PROBE.format(lines="\n".join(switch_lines(name, device, threads)))
    with tempfile.TemporaryDirectory(prefix="clbench-kernels-") as folder:
        caches = dict.fromkeys(("POCL_CACHE_DIR", "CUDA_CACHE_PATH"), folder)
        environment = os.environ | caches | {"PYTHONPATH": os.pathsep.join(sys.path)}
        cold = _probed(code, environment)
        warm = _probed(code, environment) if DROP_INS[name].on_device else cold
    extra = {f"cold_{key}": max(0, cold[key] - warm[key]) for key in ("start_s", "build_s")}
    return {key: seconds for key, seconds in warm.items() if key != "build_s"} | extra


def _probed(code: str, environment: dict[str, str]) -> dict[str, float]:
    command = [sys.executable, "-P", "-c", code]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise ClbenchError(f"the lines of its switch fail in a fresh interpreter: {cause}")
    found: dict[str, float] = json.loads(done.stdout.splitlines()[-1])
    return found
