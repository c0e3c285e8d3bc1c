"""Cosine and sine transforms, by each solver that can serve their Fourier transform."""

import pytest
from fft_checks import SHORT, check, problem_of, program_of

from clbench.fft.model.kinds import TRIGONOMETRIC
from clbench.fft.model.operations import twiddle

FAMILIES = ["cpu", "gpu"]


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("transform", TRIGONOMETRIC)
def test_rows_and_columns_of_odd_and_even_length(device, family, transform):
    problem = problem_of((3, 35, 72), [1, 2], transform=transform, inverse=True, scaled=True)
    check(device, problem, family=family)


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(
    ("transform", "length"), [("dct2", 512), ("dct3", 315), ("dst2", 149), ("dst4", 74)]
)
def test_long_lengths_in_place(device, family, transform, length, monkeypatch):
    monkeypatch.setattr(twiddle, "_ONE_TABLE", 16)
    problem = problem_of((3, length), precision="double", transform=transform, in_place=True)
    check(device, problem, family=family, knobs=SHORT)


@pytest.mark.parametrize("transform", ["dct2", "dst3"])
def test_a_short_length_takes_one_pass_and_no_scratch(device, transform):
    problem = problem_of((19, 96), transform=transform)
    blueprint = program_of(device, problem).blueprint
    assert [len(kernel.fused.passes) for kernel in blueprint.kernels] == [1]
    assert not blueprint.scratch(8)
    check(device, problem)


@pytest.mark.exhaustive
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("transform", TRIGONOMETRIC)
@pytest.mark.parametrize("length", [1, 2, 3, 4, 5, 16, 17, 31, 32, 33, 37, 64, 65])
def test_short_lengths(device, family, transform, length):
    check(
        device,
        problem_of((21, max(length, 2 * (transform == "dct1"))), transform=transform),
        family=family,
    )
