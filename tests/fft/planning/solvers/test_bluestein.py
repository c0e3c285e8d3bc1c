import pytest
from fft_checks import SHORT, check, program_of, whole

from clbench.fft.planning.solvers.bluestein import Chirp


@pytest.mark.parametrize("family", ["gpu", "cpu"])
@pytest.mark.parametrize(
    ("n", "knobs", "served"),
    [
        (83, {}, [83]),
        pytest.param(149, SHORT, [149], marks=pytest.mark.slow),
        pytest.param(83 * 60, {"longest": 200}, [83], marks=pytest.mark.slow),
        pytest.param(83 * 107, {"longest": 256}, [83, 107], marks=pytest.mark.slow),
    ],
    ids=str,
)
def test_it_serves_a_length_or_its_factors(device, family, n, knobs, served):
    problem = whole((n,), 3, inverse=True)
    kernels = program_of(device, problem, family, knobs=knobs).blueprint.kernels
    chirps = (step.src.find(Chirp) for kernel in kernels for step in kernel.fused.passes)
    assert sorted(chirp.n for chirp in chirps if chirp) == served
    check(device, problem, family=family, knobs=knobs)
