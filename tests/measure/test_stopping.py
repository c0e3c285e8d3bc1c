import numpy as np
import pytest
from scipy import fft

from clbench.measure.stopping import MAX_REPEATS, MAX_SAMPLES, enough, finite_repeats, repeats_for


@pytest.mark.parametrize("execution", [5e-6, 3.5e-4, 1e-3, 0.5])
@pytest.mark.parametrize("bracket", [0.0, 13e-6, 2e-4])
def test_the_bracket_is_at_most_one_percent_of_a_sample(execution, bracket):
    repeats = repeats_for(execution, bracket)
    assert bracket <= 0.01 * repeats * execution * (1 + 1e-9)
    assert (repeats - 1) * execution <= max(100 * bracket, 2e-3)


def test_finite_data_outranks_the_one_percent_rule():
    assert repeats_for(1e-6, 13e-6, cap=18) == 18


def test_a_clock_too_coarse_to_see_an_execution_gets_the_most_repeats():
    assert repeats_for(0.0, 0.0) == MAX_REPEATS


def test_six_samples_are_taken_whatever_the_budget():
    assert not enough([1.0] * 5, elapsed_s=100, budget_s=1)
    assert enough([1.0] * 6, elapsed_s=0, budget_s=1)


def test_scattered_samples_stop_only_at_the_budget_or_the_most():
    scattered = [1.0, 1.2] * 10
    assert not enough(scattered, elapsed_s=0.9, budget_s=1)
    assert enough(scattered, elapsed_s=1.0, budget_s=1)
    assert enough([1.0, 1.2] * (MAX_SAMPLES // 2), elapsed_s=0, budget_s=1)


def test_one_outlier_stops_mattering_with_more_samples():
    assert not enough([9.0] + [1.0] * 7, elapsed_s=0, budget_s=1)
    assert enough([9.0] + [1.0] * 8, elapsed_s=0, budget_s=1)


@pytest.mark.parametrize("points", [2, 127, 1024, 65536])
def test_the_cap_keeps_the_largest_input_finite(points):
    data = np.full(points, 8 + 8j, np.complex64)
    for _ in range(finite_repeats(points, 8, float(np.finfo(np.float32).max))):
        data = fft.fft(data)
    assert data.dtype == np.complex64
    assert np.isfinite(data).all()


def test_the_cap_that_the_manual_gives():
    assert finite_repeats(1024, 1, float(np.finfo(np.float32).max)) == 20
