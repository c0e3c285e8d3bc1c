"""The wheel's PoCL on CPUs that its LLVM does not know, or knows by a name that does not fit."""

import json
import shutil
import sys
from importlib.util import find_spec

import pytest
from sweeping import environment, finish, start

from clbench.opencl.devices.discover import cl_devices
from clbench.opencl.drivers.bundled_pocl import _suits, is_bundled

ZEN_5 = "EPYC-Milan,family=26"
# Each with the floats in its vectors, and an instruction that its code must have.
CPUS = [
    (ZEN_5, 8, "vfmadd"),
    (f"{ZEN_5},-avx2,-fma", 8, "vmulps"),
    ("Nehalem,family=19", 4, "\tmulps"),
    ("Skylake-Server", 8, "vfmadd"),  # qemu leaves out its AVX-512
]

OWN_QUEUE = """
import numpy as np, pyopencl as cl, pyopencl.array, clbench
(device,) = [d for platform in cl.get_platforms() for d in platform.get_devices()]
context = cl.Context([device])
queue = cl.CommandQueue(context)
given = np.exp(1j * np.arange(64 * 8).reshape(64, 8)).astype("c8")
"""


@pytest.fixture
def emulated(require, tmp_path):
    """`emulated(cpu, code)` runs Python on that CPU, its child processes too."""
    require(shutil.which("qemu-x86_64"), "qemu-user")
    require(any(map(is_bundled, cl_devices())), "pocl-binary-distribution")
    (vendors := tmp_path / "vendors").mkdir()
    variables = environment(OCL_ICD_VENDORS=str(vendors), POCL_CACHE_DIR=str(tmp_path / "pocl"))
    for name in ("CLBENCH_DEVICE", "PYOPENCL_CTX", "OCL_ICD_FILENAMES", "POCL_EXTRA_BUILD_FLAGS"):
        variables.pop(name, None)

    def run(cpu, code):
        python = tmp_path / "python"
        python.write_text(f'#!/bin/sh\nexec qemu-x86_64 -cpu {cpu} "{sys.executable}" "$@"\n')
        python.chmod(0o755)
        code = f"import sys; sys.executable = {str(python)!r}\n{code}"
        return finish(start([python, "-c", code], env=variables, cwd=tmp_path), 400)

    return run


@pytest.mark.parametrize(
    ("name", "width", "suits"),
    [
        (b"znver3", 8, True),
        (b"icelake-server", 16, True),
        (b"nehalem", 4, True),
        (b"generic", 4, False),
        (b"znver3", 16, False),  # Zen 4
        (b"goldmont", 8, False),  # what LLVM guesses for an unknown Intel CPU without AVX-512
        (b"skylake-avx512", 8, False),  # a hypervisor hides AVX-512
    ],
)
def test_only_a_name_that_does_not_fit_the_vectors_is_replaced(name, width, suits):
    assert _suits(name, width) == suits


@pytest.mark.slow
def test_on_zen_5_the_wheel_alone_builds_nothing_and_a_queue_of_your_own_works(emulated):
    ran = emulated(
        ZEN_5,
        f"""{OWN_QUEUE}
try:
    cl.Program(context, "kernel void nothing(void) {{}}").build()
except cl.Error as error:
    print(error)
array = pyopencl.array.to_device(queue, given)
assert np.allclose(clbench.fft.fftn(array, ndim=1).get(), np.fft.fft(given), atol=1e-4)
assert np.array_equal((array + array).get(), given + given)
""",
    )
    assert ran.status == 0, ran.err
    assert "unknown target CPU 'generic'" in ran.out


@pytest.mark.exhaustive
def test_on_zen_5_a_sweep_works_in_its_workers(emulated, require, tmp_path):
    require(find_spec("pyvkfft"), "pyvkfft")
    words = "fft --sizes 8 --batch 64 --backend builtin,vkfft --no-peaks -o run.jsonl"
    ran = emulated(ZEN_5, f"from clbench.cli import main; sys.exit(main({words.split()}))")
    assert ran.status == 0, ran.err
    lines = (tmp_path / "run.jsonl").read_text().splitlines()
    assert [json.loads(line)["status"] for line in lines[1:]] == ["ok", "ok"]


@pytest.mark.parametrize(
    "cpus",
    [
        pytest.param(CPUS[:1], marks=pytest.mark.slow, id="zen-5"),
        pytest.param(CPUS, marks=pytest.mark.exhaustive, id="all"),
    ],
)
def test_each_cpu_gets_its_own_vector_code_from_one_shared_cache(cpus, emulated, require, tmp_path):
    require(shutil.which("objdump"), "binutils")
    code = f"""{OWN_QUEUE}
source = "kernel void cube(global float8 *x) {{ x[0] = x[0] * x[0] + x[0]; }}"
x = pyopencl.array.to_device(queue, np.full(8, 3, "f4"))
clbench.Program(clbench.Device(queue), source).launch("cube", x, global_size=1)
assert (x.get() == 12).all()
print(device.native_vector_width_float)
"""
    seen = set()
    for cpu, width, instruction in cpus:
        ran = emulated(cpu, code)
        assert (ran.status, ran.out) == (0, f"{width}\n"), (cpu, ran.err)
        (binary,) = set(tmp_path.glob("pocl/**/cube.so")) - seen
        seen.add(binary)
        assembly = finish(start(["objdump", "-d", binary])).out
        assert instruction in assembly and ("%ymm" in assembly) == (width == 8), cpu
