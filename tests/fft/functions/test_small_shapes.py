"""Tiny and degenerate shapes. `make test-driver SMALL=1` runs more of them, on any driver."""

import math
import os

import pytest
import random_problems
from small_problems import COUNT, NAMES, SHAPES, guarded

import clbench


def test_the_numbers_give_every_function_every_shape():
    assert math.gcd(len(NAMES) * 37, len(SHAPES)) == 1
    public = {name for name in clbench.fft.__all__ if "fft" in name or name[-3:] in ("dct", "dst")}
    assert public - {*NAMES} == {"fftfreq", "rfftfreq"}  # NumPy computes these two


def test_a_guard_band_notices_a_write(device):
    stray = "__kernel void stray(__global float *x) { x[4] = 0; }"
    with pytest.raises(AssertionError, match="guard band"), guarded(device):
        clbench.Program(device, stray).launch(
            "stray", clbench.empty(device, 4, "f4"), global_size=1
        )


@pytest.mark.slow
@pytest.mark.parametrize("number", range(2 * len(NAMES)))
def test_a_tiny_call_agrees_with_scipy(device, number):
    random_problems.run(device, *random_problems.draw(0, number, 0))


@pytest.mark.exhaustive
def test_every_function_on_every_shape():
    cases = [(number, random_problems.draw(0, number, 0)) for number in range(COUNT)]
    assert random_problems.failures(None, cases, os.cpu_count()) == []
