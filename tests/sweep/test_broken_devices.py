"""Devices whose driver cannot build, crashes or hangs."""

import json
import sys
from pathlib import Path

import pytest
from sweeping import CLBENCH, environment, fft, finish, outcomes, records, start

from clbench.opencl.devices.discover import cl_devices
from clbench.opencl.drivers.bundled_pocl import is_bundled

pytestmark = pytest.mark.slow

# Every Python process imports this, so the fault strikes wherever the driver is called.
FAULTY = """
import ctypes, os, time, pyopencl as cl
import clbench.base.isolated
clbench.base.isolated.TIMEOUT_S = 15
real = cl.Program.build
def build(self, options, devices):
    if devices[0].name.startswith("basic"):
        {fault}
    return real(self, options, devices)
cl.Program.build = build
"""
SWEEP = ["fft", "--sizes", "8", "16", "--batch", "2", "--no-peaks", "-o", "run.jsonl"]


@pytest.fixture
def run(require):
    """Runs a command on a machine that has only the wheel's PoCL."""
    require(any(map(is_bundled, cl_devices())), "pocl-binary-distribution")
    Path("vendors").mkdir()

    def command(*words, startup="", **more):
        Path("sitecustomize.py").write_text(startup)
        variables = environment(OCL_ICD_VENDORS=str(Path("vendors").absolute()), **more)
        variables["PYTHONPATH"] += f":{Path.cwd()}"
        for name in ("CLBENCH_DEVICE", "PYOPENCL_CTX", "OCL_ICD_FILENAMES"):
            variables.pop(name, None)
        return finish(start(words, env=variables))

    return command


def first_of_two(fault):
    return {"startup": FAULTY.format(fault=fault), "POCL_DEVICES": "basic pthread"}


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("options = [*options, '-Dfloat=nonsense']", "unknown type name 'nonsense'"),
        ("self._get_prg(); self._prg = cl._cl._Program(self._context, WRONG)", "was wrong"),
        ("ctypes.string_at(8)", "killed by SIGSEGV"),
        ("os._exit(0)", "exited with status 0"),
        ("time.sleep(600)", "hung for 15 s"),
    ],
)
def test_devices_says_which_one_fails_and_how(run, fault, cause):
    fault = fault.replace("WRONG", "'kernel void square(global float *x) {}'")
    ran = run(*CLBENCH, "devices", "--json", **first_of_two(fault))
    bad, good = json.loads(ran.out)
    assert ran.status == 0 and good["problem"] == "" and "builtin" in good["backends"]
    assert cause in bad["problem"] and "Install a newer driver" in bad["problem"]
    assert "builtin" not in bad["backends"] and "scipy" in bad["backends"]


@pytest.mark.parametrize("more", [[], ["--device", "all"]])
def test_the_default_and_all_pass_over_a_broken_device_with_a_warning(run, more):
    ran = run(*CLBENCH, *SWEEP, "--backend", "builtin", *more, **first_of_two("os.abort()"))
    assert ran.status == 0 and ran.err.count("cannot build and run") == 1
    assert {(record.device[:7], record.status) for record in records()} == {("pthread", "ok")}


def test_the_library_opens_a_device_that_works(run):
    code = "import clbench; print(clbench.open_device().name)"
    ran = run(sys.executable, "-c", code, **first_of_two("os.abort()"))
    assert ran.out.startswith("pthread") and "device 0 (basic" in ran.err


@pytest.mark.parametrize("words", [SWEEP, ["peak", "--device", "0"], ["tune", "--sizes", "8"]])
def test_a_sweep_that_cannot_build_stops_once_and_writes_nothing(run, words):
    ran = run(*CLBENCH, *words, POCL_EXTRA_BUILD_FLAGS="-Dfloat=nonsense")
    assert (ran.status, ran.out, len(ran.err.splitlines())) == (1, "", 1)
    assert "cannot build and run a small kernel" in ran.err
    assert not list(Path().glob("**/*.jsonl"))


def test_without_a_linker_the_fix_is_named_and_host_backends_still_run(run):
    bare = {"PATH": "/absent", "POCL_CACHE_DIR": "empty"}
    ran = run(*CLBENCH, "devices", **bare)
    assert ran.status == 1 and "apt-get install binutils" in ran.out
    assert run(*CLBENCH, *fft("8", backend="scipy"), **bare).status == 0
    assert outcomes() == [(8, "ok")]


def test_devices_survives_a_driver_that_crashes_as_it_loads(run):
    startup = "import os, pyopencl; pyopencl.get_platforms = os.abort"
    ran = run(*CLBENCH, "devices", startup=startup)
    assert ran.status == 1 and "SIGABRT" in ran.err and "OCL_ICD_VENDORS" in ran.err
