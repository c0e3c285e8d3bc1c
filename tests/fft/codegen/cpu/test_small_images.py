"""Columns too narrow for a vector, which the CPU family takes with an image in each lane."""

import re

import pytest
from fft_checks import check, design, problem_of, whole

from clbench.fft.model.target import Target


def kernels_of(problem, width):
    return design(problem, Target("cpu", 2, 4096, 512 * 1024, width)).kernels


def takes_whole_images(problem, width):
    return any("image in each lane" in s for k in kernels_of(problem, width) for s in k.summary)


@pytest.mark.parametrize(
    ("problem", "width"),
    [
        (whole((16, 16), 37, transform="r2c"), 8),
        *(
            pytest.param(*case, marks=pytest.mark.slow)
            for case in [
                (problem_of((99, 2, 3), [1], inverse=True, scaled=True, layout="blocked"), 16),
                (whole((4, 4), 41, transform="r2c", layout="planar", in_place=True), 4),
                (whole((12, 9), 21, transform="c2r", scaled=True, precision="double"), 16),
                (problem_of((19, 60, 5), [1], inverse=True, layout="planar"), 8),
                (whole((10, 7, 6), 5, transform="r2c", layout="blocked"), 8),
                (problem_of((33, 1, 3), [1]), 8),
                # These are large enough to be fused in chunks, prefetched and streamed.
                (whole((28, 28), 1501, transform="r2c"), 16),
                (whole((10, 12, 14), 701, transform="c2r", layout="planar"), 16),
                (whole((12, 37), 1301, in_place=True), 16),
                (problem_of((9001, 24, 5), [1], inverse=True), 8),
                (problem_of((40001, 5, 3), [1]), 8),
            ]
        ),
    ],
    ids=str,
)
def test_each_lane_has_its_own_image(device, problem, width):
    assert takes_whole_images(problem, width)
    check(device, problem, family="cpu", limits={"vector_width": width})


@pytest.mark.parametrize(
    "problem",
    [whole((8, 5), 7), whole((8, 16), 64), whole((8, 63), 64), whole((2048, 5), 64)],
    ids=["few images", "whole vectors", "few idle lanes", "too large for a tile"],
)
def test_other_columns_lie_across_the_lanes(problem):
    assert not takes_whole_images(problem, 8)


def test_a_chunk_has_enough_images_for_every_lane():
    (kernel,) = kernels_of(whole((15, 37), 10_000), 16)
    lines = int(re.search(r"pass1\(ALL_BUFFERS, shared, vector, chunk \* (\d+)", kernel.source)[1])
    assert lines % (16 * 37) == 0


def test_a_volume_keeps_every_core_busy():
    kernels = design(whole((64, 64, 64), 1), Target("cpu", 16, 4096, 2**21, 16)).kernels
    assert min(kernel.launch(1).groups for kernel in kernels) >= 16
