"""Small images and volumes, whose last axes share one pass."""

import pytest
from fft_checks import check, design, problem_of, program_of, whole

from clbench.fft.model.target import Target

slow = pytest.mark.slow
CPU = Target("cpu", 2, 4096, 512 * 1024, 8)


def shapes_of(blueprint):
    return [step.shape for kernel in blueprint.kernels for step in kernel.fused.passes]


@pytest.mark.parametrize("family", ["gpu", "cpu"])
@pytest.mark.parametrize(
    ("problem", "shapes"),
    [
        (whole((6, 40), 19, inverse=True, scaled=True), [(6, 40)]),
        pytest.param(whole((4, 1, 7, 9), 37, layout="planar"), [(4, 7, 9)], marks=slow),
        pytest.param(whole((48, 4), 17, in_place=True, precision="double"), [(48, 4)], marks=slow),
        pytest.param(whole((37, 2, 3), 2, layout="blocked"), [(2, 3), ()], marks=slow),
        pytest.param(problem_of((3, 17, 5, 4), [3, 0, 2]), [(5, 4), ()], marks=slow),
    ],
    ids=str,
)
def test_the_last_axes_share_a_pass(device, family, problem, shapes):
    assert shapes_of(program_of(device, problem, family).blueprint) == shapes
    check(device, problem, family=family)


@pytest.mark.parametrize(
    "problem",
    [
        whole((8, 8)),  # one image would fill one lane
        whole((8, 37), 64),
        whole((128, 128), 64),
        problem_of((64, 8, 8, 3), [1, 2]),
        problem_of((64, 8, 3, 8), [1, 3]),
    ],
    ids=str,
)
def test_other_axes_keep_a_pass_each(problem):
    assert shapes_of(design(problem, CPU)) == [(), ()]
