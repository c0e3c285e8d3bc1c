"""`clbench workload` through the real sweep."""

import sys
from pathlib import Path

import pytest
from sweeping import cli, finish, in_empty_folder, records, start  # noqa: F401

import clbench
from clbench.backends import registry
from clbench.backends.everyday.switches import DROP_INS, switch_lines

QUICK = ["--time-budget", "0.001", "--no-peaks", "--device", "cpu", "-o", "run.jsonl"]
JOBS = """
[[job]]
name = "in/out"
benchmark = "spectrum"
sizes = 64
batch = 4
rate = 1000
[[job]]
benchmark = "convolve"
sizes = 50
filter = 5
mode = "same"
[[job]]
sizes = "6x8"
axes = 0
transform = "r2c"
"""
PROGRAM = """
import numpy as np, scipy.fft
x = np.arange(1009.0)
assert np.allclose(np.fft.ifft(np.fft.fft(x)), x)
assert np.allclose(scipy.fft.hfft2(np.ones((2, 2))), [[4, 0], [0, 0]])
"""


@pytest.mark.slow
def test_the_result_file_alone_gives_the_verdict_and_is_one_like_any_other(cli):  # noqa: F811
    Path("work.toml").write_text(JOBS)
    words = "workload", "work.toml", "--backend", "scipy,numpy", *QUICK
    assert cli(*words).status == 0
    ran = cli(*words, "--resume", "--rounds", 2)
    assert "6 of 12 to measure" in ran.err and "It keeps up" in ran.out and "in/out" in ran.out
    assert (
        cli("workload", "--results", "run.jsonl").out == cli("workload", "run.jsonl").out == ran.out
    )
    assert "Speed-up over scipy" in cli("compare", "run.jsonl", "--baseline", "scipy").out
    Path("work.toml").write_text(JOBS.replace("1000", "2000"))
    assert "another workload" in cli(*words, "--resume").err


def test_a_traced_program_is_also_measured_as_it_is_and_as_a_switch_would_run_it():
    Path("work.toml").write_text(
        "[program]\nseconds = 1\n[job]\nsizes = 8\n"
        'traced = {function = "numpy.fft.fft", seconds = 1}'
    )
    cases = clbench.run("workload", "work.toml", dry_run=True, threads=3)
    drop_ins = cases[cases.params.str.contains("drop-in")]
    assert "numpy" in set(cases.backend) and {"builtin", "scipy"} <= set(drop_ins.backend)
    threads = drop_ins[drop_ins.backend == "scipy"].params.str.extract(r"threads=(\d)")[0]
    assert list(threads) == ["1", "3"]
    named = clbench.run("workload", "work.toml", dry_run=True, backend="builtin")
    assert set(named.backend) == {"builtin", "numpy"}


@pytest.mark.slow
@pytest.mark.parametrize("backend", DROP_INS)
def test_a_switch_is_measured_and_its_lines_work(cli, require, backend):  # noqa: F811
    require(not registry.get(backend).missing(), backend)
    Path("program.py").write_text("import scipy.fft; scipy.fft.irfft([[1, 2, 3]], 5)")
    assert cli("trace", "program.py").status == 0
    ran = cli("workload", "workload.toml", "--backend", backend, *QUICK)
    assert ran.status == 0 and "Leave the program as it is" in ran.out
    drop_ins = [one for one in records() if one.case.param(f"{backend}.call")]
    assert drop_ins and all(
        one.details["start_s"] and one.details["warm_plan_s"] for one in drop_ins
    )

    lines = "\n".join(switch_lines(backend, "cpu", 2, ["fft", "ifft"]))
    used = {
        "builtin": "cache._entries",
        "fftw": "pyfftw.interfaces.cache._fftw_cache._cache_dict",
        "scipy": "scipy.fft.get_workers() == 2",
    }
    check = f"from clbench.fft.runtime import cache\nassert {used[backend]}"
    ran = finish(start([sys.executable, "-c", f"{lines}{PROGRAM}{check}"]))
    assert ran.status == 0, ran.err
