"""All the passes over little data in one launch, whose workers wait for each other."""

import os
import subprocess
import sys
from dataclasses import replace

import pytest
from fft_checks import SHORT, check, design, program_of, target_of, whole

from clbench.fft.model.target import Target
from clbench.opencl.drivers import quirks

XEON = Target("cpu", 16, 4096, 2**21, 16, clang_builtins=True, system_calls=True)
# The inputs take turns, so a pass that starts early finds the other one's numbers.
CROWDED = """
import numpy as np
import clbench

device = clbench.open_device("cpu")
assert device.info.compute_units == 9
plan = clbench.fft.Plan(device, (400, 360), ndim=2)
assert "hand-over" in plan.describe()
inputs = np.random.default_rng(0).standard_normal((2, 400, 720), np.float32).view(np.complex64)
wanted, out = np.fft.fft2(inputs), clbench.empty(device, (400, 360), np.complex64)
inputs = [clbench.to_device(device, x) for x in inputs]
for turn in range(300):
    plan.execute(inputs[turn % 2], out)
    assert abs(out.get() - wanted[turn % 2]).max() < 2e-3
"""


@pytest.fixture
def pocl(device):
    if not quirks.may_call_linux(device.queue.device):
        pytest.skip("only PoCL on x86-64 Linux hands over")
    assert target_of(device).system_calls
    return device


@pytest.mark.parametrize(
    ("shape", "target", "workers"),
    [
        ((64, 64, 64), XEON, [16]),
        ((128, 128), XEON, [2]),
        ((2048, 2048), XEON, [128, 128]),
        ((64, 64, 64), replace(XEON, system_calls=False), [32, 32]),
    ],
)
def test_little_data_takes_one_launch_with_at_most_a_worker_for_each_core(shape, target, workers):
    assert [kernel.launch(1).groups for kernel in design(whole(shape), target).kernels] == workers


def test_a_kernel_of_many_passes_has_a_name_that_a_file_can_have():
    problem = whole((2,) * 17, transform="dct1")
    (kernel,) = design(problem, XEON).kernels
    assert len("_".join(map(str, kernel.fused.passes))) > 120 >= len(kernel.name)


@pytest.mark.parametrize(
    ("problem", "cores", "knobs"),
    [
        (whole((50, 36, 60), in_place=True), 7, {}),
        *(
            pytest.param(*case, marks=pytest.mark.slow)
            for case in [
                (whole((2, 3)), 16, {"largest_image": 0}),
                (whole((2**18,), inverse=True, layout="planar"), 3, {}),
                (whole((100003,)), 16, {}),
                (whole((40, 53, 62), transform="c2r"), 5, {}),
                # Its fused passes give each worker scratch of its own.
                (whole((60, 74, 37), 3, transform="r2c", precision="double"), 16, SHORT),
                (whole((200, 120), 7, transform="dct2"), 64, {}),
            ]
        ),
    ],
    ids=str,
)
def test_any_number_of_workers_does_all_the_work_once(pocl, problem, cores, knobs):
    how = {"family": "cpu", "limits": {"compute_units": cores}, "knobs": knobs}
    (kernel,) = program_of(pocl, problem, **how).blueprint.kernels
    assert kernel.launch(1).progress_bytes
    check(pocl, problem, **how)


def test_no_pass_starts_early_when_threads_compete_for_cores(pocl):
    threads = dict.fromkeys(("POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"), "9")
    done = subprocess.run(
        [sys.executable, "-c", CROWDED], env=os.environ | threads, capture_output=True, timeout=120
    )
    assert done.returncode == 0, done.stderr.decode()
