"""Kernels of several passes, whose work-groups wait for each other, on a real card."""

import math
import os
import re
import subprocess
import sys
from dataclasses import replace

import pytest
from fft_checks import check, program_of, target_of, whole
from random_pipelines import Convolved, check_convolution

import clbench

pytestmark = pytest.mark.gpu

NEVER_ANNOUNCES = """
import clbench
from fft_checks import check, whole

device = clbench.open_device("gpu")
build = device.build
device.build = lambda text, *more: build(text.replace("atomic_inc(counter);", ""), *more)
check(device, whole((2**16,), 301))
"""


@pytest.fixture(scope="module")
def gpu():
    device = clbench.open_device("gpu")
    if not target_of(device).shared_cache:
        pytest.skip("passes are not fused on this card")
    return device


def scale_of(gpu):
    """The batches here outgrow a cache of 50 MiB."""
    return math.ceil(target_of(gpu).shared_cache / (50 * 2**20))


@pytest.mark.parametrize(
    "problem",
    [
        whole((2**15,), 301),
        whole((2**15,), 301, in_place=True, layout="planar"),
        whole((50625,), 301, transform="r2c"),
        whole((50625,), 301, transform="c2r", in_place=True),
        whole((3**14,), 3, transform="r2c", layout="planar"),
        whole((3**14,), 3, transform="c2r"),
        whole((2**16,), 301, transform="r2c", in_place=True, layout="planar"),
        whole((2**24,), 2, transform="r2c"),
        whole((20011,), 301, inverse=True),
        whole((20011,), 401, transform="r2c", in_place=True),
        whole((20011,), 401, transform="c2r", layout="blocked"),
        whole((2 * 20011,), 301, transform="r2c"),
        whole((200, 120), 301, transform="c2r", precision="double"),
        whole((225, 256), 301, transform="c2r"),
        whole((2**23,), layout="blocked"),
        whole((2**23,), 2, in_place=True),
        whole((2**24,), transform="c2r", in_place=True, precision="double"),
    ],
    ids=str,
)
def test_fused_passes_over_arrays_larger_than_the_cache(gpu, problem):
    batch, *shape = problem.shape
    problem = replace(problem, shape=(batch * scale_of(gpu), *shape))
    assert any(
        kernel.launch(1).progress_bytes for kernel in program_of(gpu, problem).blueprint.kernels
    )
    check(gpu, problem)


@pytest.mark.parametrize(
    ("shape", "taps", "mode", "real"),
    [
        ((65536,), (65536,), "circular", False),
        ((256, 256), (256, 256), "circular", False),
        ((300, 400), (21, 31), "same", True),
    ],
)
def test_fused_passes_of_a_convolution(gpu, shape, taps, mode, real):
    axes = tuple(range(1, len(shape) + 1))
    case = Convolved((131 * scale_of(gpu), *shape), (1, *taps), axes, mode, real=real)
    kernels = check_convolution(gpu, case).launcher.blueprint.kernels
    assert any(kernel.launch(1).progress_bytes for kernel in kernels)


@pytest.mark.parametrize(
    "problem",
    [
        whole((16384,)),
        whole((2**15,), 7, in_place=True, layout="planar"),
        whole((65537,), inverse=True),
        whole((256, 128), 3, precision="double", layout="blocked"),
        whole((177, 106), 5),
        whole((41, 19, 37), 3, transform="r2c"),
        whole((200, 120), 9, transform="c2r"),
        whole((20011,), transform="r2c"),
        whole((200, 120), transform="dct2"),
    ],
    ids=str,
)
def test_little_data_takes_one_launch(gpu, problem):
    (kernel,) = program_of(gpu, problem).blueprint.kernels
    assert kernel.launch(1).progress_bytes
    check(gpu, problem)


def test_a_hand_over_that_never_comes_is_an_error(gpu):
    done = subprocess.run(
        [sys.executable, "-c", NEVER_ANNOUNCES],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode != 0
    assert re.search(r"clEnqueue\w+ failed", done.stderr)
    check(gpu, whole((2**16,), 301))
