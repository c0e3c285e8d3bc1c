"""What the peers take besides their arrays."""

import json
import subprocess
import sys

import pytest
from fft_cases import fft_case
from sweeping import environment

from clbench.backends import registry
from clbench.benchmarks.registry import size_up
from clbench.fft.model.problem import Problem
from clbench.measure.host import host_info
from clbench.measure.settings import Settings

HOST = ["fftw", "mkl", "ducc", "scipy"]
PRIME = 2**18 + 3
# Prints the estimate, and the resident memory that planning and one execution add at their peak.
GROWTH = """
import json, re, sys
from pathlib import Path
import numpy as np
from clbench.backends import registry
from clbench.fft.model.problem import Problem

def status(name):
    return 1024 * int(re.search(name + r":\\s+(\\d+)", Path("/proc/self/status").read_text())[1])

backend = registry.get(sys.argv[1])
backend.load()
options = {"threads": int(sys.argv[4]), "params": {"fftw.effort": "estimate"}}
for length in (1031, int(sys.argv[3])):  # the first one brings the library's code into memory
    problem = Problem((4, length), (1,), sys.argv[2], **options)
    arrays = [np.ones(*problem.array(side)) for side in ("src", "dst")]
    before = status("VmRSS")
    backend.plan(problem, *arrays).execute()
print(json.dumps([backend.scratch(problem), status("VmHWM") - before]))
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
@pytest.mark.parametrize("transform", ["c2c", "r2c"])
@pytest.mark.parametrize("name", HOST)
def test_an_estimate_covers_what_the_library_takes(bench_for, name, transform):
    bench_for(name)
    command = [sys.executable, "-c", GROWTH, name, transform, str(PRIME)]
    variables = environment(MALLOC_MMAP_THRESHOLD_="65536")  # freed memory leaves at once
    (estimate, taken), (estimate_for_two, taken_by_two) = (
        json.loads(subprocess.check_output([*command, threads], env=variables)) for threads in "12"
    )
    assert taken <= estimate <= 3 * taken
    # Two threads reach their peak only if the scheduler happens to run them at the same moment.
    assert taken_by_two <= estimate_for_two <= 2 * estimate


@pytest.mark.parametrize("name", HOST)
def test_a_row_and_the_memory_check_count_the_workspace(bench_for, name):
    length = 10007
    case = fft_case(name, (length,), 1, **{"fftw.effort": "estimate"})
    details = bench_for(name).run(case).details
    assert details["scratch_bytes"] > 4 * 8 * length
    assert details.get("scratch_estimated", False) == (name != "mkl")  # which counts its own
    smooth, rough = (
        size_up(fft_case(name, (n,), 1), host_info(), Settings()).footprint.host
        for n in (PRIME - 3, PRIME)
    )
    assert rough - smooth > 4 * 8 * PRIME


@pytest.mark.parametrize(("name", "arrays"), [("vkfft", 2.67), ("cufft", 4.22)])
def test_bluestein_on_a_device_counts_what_an_h100_reported(name, arrays):
    scratch = registry.get(name).scratch
    assert scratch(Problem((1000, 6140), (1,))) > arrays * 8 * 1000 * 6140
    assert scratch(Problem((1000, 6144), (1,))) == 8 * 1000 * 6144
