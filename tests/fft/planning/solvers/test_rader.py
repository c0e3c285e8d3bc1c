import pytest
from fft_checks import check, problem_of, program_of, whole

from clbench.fft.planning.factors import generator_powers
from clbench.fft.planning.solvers.rader import RaderOrder

slow = pytest.mark.slow


@pytest.mark.parametrize("p", [37, 41, 61, 101, 191, 409, 1009])
def test_the_generator_reaches_every_number(p):
    assert sorted(generator_powers(p)) == list(range(1, p))


@pytest.mark.parametrize("family", ["gpu", "cpu"])
@pytest.mark.parametrize(
    ("problem", "knobs", "heights"),
    [
        (whole((61,), 37, inverse=True, scaled=True), {}, [1]),
        pytest.param(whole((606, 606), layout="planar", in_place=True), {}, [6, 6], marks=slow),
        pytest.param(
            problem_of((2, 185, 19), [1], "double", layout="blocked"), {}, [5], marks=slow
        ),
        pytest.param(whole((606,), 5, transform="c2r"), {}, [3], marks=slow),
        pytest.param(whole((61 * 64,), 3), {"longest": 64}, [1], marks=slow),
    ],
    ids=str,
)
def test_it_serves_a_prime_or_one_factor_of_a_length(device, family, problem, knobs, heights):
    knobs = knobs | {"largest_prime": 31}
    kernels = program_of(device, problem, family, knobs=knobs).blueprint.kernels
    passes = [step for kernel in kernels for step in kernel.fused.passes]
    assert [step.height for step in passes if step.src.has(RaderOrder)] == heights
    check(device, problem, family=family, knobs=knobs)
