"""The planner and its parts, with no device."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest
from fft_checks import default_knobs, design, problem_of
from hypothesis import given, settings
from hypothesis import strategies as st

from clbench import UnsupportedError
from clbench.fft.codegen import blueprint
from clbench.fft.codegen.cpu.stages import transposition
from clbench.fft.model.convolution import convolution_of
from clbench.fft.model.tables import precise_roots
from clbench.fft.model.target import Target
from clbench.fft.planning.butterfly import butterfly

LARGE_GPU = Target("gpu", 132, 1024, 226 * 1024, 1, 32, 65536, 50 * 2**20, ptx=True)
SMALL_GPU = Target("gpu", 8, 256, 32 * 1024, 1)
CPU = Target("cpu", 2, 4096, 512 * 1024, 8)


def lengths_of(found):
    return [[step.length for step in kernel.fused.passes] for kernel in found.kernels]


def work_of(problem, target):
    kernels = [kernel.fused for kernel in design(problem, target).kernels]
    return sum(step.work / fused.batch for fused in kernels for step in fused.passes)


@pytest.mark.parametrize("radix", [*range(2, 33), 37, 41, 43])
def test_a_butterfly_is_a_dft(radix):
    x, y = np.random.default_rng(radix).standard_normal((2, radix))
    names = {"R": float} | {f"x{k}": x[k] for k in range(radix)}
    names |= {f"y{k}": y[k] for k in range(radix)}
    exec("\n".join(butterfly(radix).statements), names)
    result = [complex(eval(a, names), eval(b, names)) for a, b in butterfly(radix).outputs]
    np.testing.assert_allclose(result, np.fft.fft(x + 1j * y), atol=1e-14 * radix)


def test_butterflies_take_the_fewest_known_multiply_adds():
    assert [len(butterfly(radix).statements) for radix in (2, 3, 4, 5, 8)] == [4, 12, 16, 32, 52]


def test_roots_are_exact_on_the_axes_and_right_for_huge_exponents():
    assert list(precise_roots(np.arange(4), 4)) == [1, -1j, -1, 1j]
    assert precise_roots(np.array(2**60 + 2**28), 2**30) == -1j


@pytest.mark.parametrize("real_bytes", [4, 8])
@pytest.mark.parametrize("lanes", [2, 4, 8, 16])
def test_the_shuffles_transpose(lanes, real_bytes):
    rows = square = np.arange(lanes * lanes).reshape(lanes, lanes)
    for shuffles in transposition(lanes, real_bytes):
        rows = [np.concatenate([rows[a], rows[b]])[picks] for a, b, picks in shuffles]
    assert np.array_equal(rows, square.T)


def test_large_local_memory_saves_a_trip():
    problem = problem_of((4096, 16384))
    assert lengths_of(design(problem, LARGE_GPU)) == [[16384]]
    assert lengths_of(design(problem, SMALL_GPU)) == [[128], [128]]


def test_passes_share_a_kernel_where_the_cache_is_outgrown_or_the_launch_is_the_limit():
    assert lengths_of(design(problem_of((1024, 65536)), LARGE_GPU)) == [[256, 256]]
    assert lengths_of(design(problem_of((32, 65536)), LARGE_GPU)) == [[256], [256]]
    assert lengths_of(design(problem_of((2, 65536)), LARGE_GPU)) == [[256, 256]]
    assert lengths_of(design(problem_of((2, 65536)), SMALL_GPU)) == [[256], [256]]
    assert "asm" not in design(problem_of((1024, 65536)), SMALL_GPU).kernels[0].source


def test_one_long_line_is_spread_over_the_card():
    (kernel,) = design(problem_of((1, 16384)), LARGE_GPU).kernels
    assert kernel.launch(1).groups >= 16


@pytest.mark.parametrize("target", [LARGE_GPU, SMALL_GPU, CPU])
def test_a_long_transform_out_of_place_needs_no_scratch(target):
    assert "work" not in design(problem_of((2, 2**24)), target).scratch(2)


@pytest.mark.parametrize("n", [1009, 65537, 1000003, 2**31 - 1])
def test_a_prime_costs_n_log_n(n):
    assert work_of(problem_of((1, n)), LARGE_GPU) < 6 * n * math.log2(n)


@pytest.mark.parametrize("target", [LARGE_GPU, CPU])
@pytest.mark.parametrize("transform", ["r2c", "c2r"])
@pytest.mark.parametrize(
    "shape",
    [(64, 107), (64, 2187), (64, 65537), (1, 59049), (1, 3**15), (1, 10007), (1, 1234577)],
)
def test_an_odd_real_transform_does_about_half_the_work(target, transform, shape):
    """Of Bluestein's algorithm, for these primes: Rader's does not serve odd real lengths."""
    real, complex_ = (work_of(problem_of(shape, transform=t), target) for t in (transform, "c2c"))
    assert real <= 0.56 * complex_


@pytest.mark.parametrize("target", [LARGE_GPU, SMALL_GPU, CPU])
def test_the_inverse_of_an_image_needs_no_scratch(target):
    problem = problem_of((8, 1080, 1920), [1, 2], transform="c2r")
    assert "hold" not in design(problem, target).scratch(8)


@pytest.mark.parametrize(
    ("image", "layout", "copies"),
    [((8, 8), "interleaved", False), ((8, 8), "planar", True), ((30, 30), "interleaved", True)],
)
def test_a_gpu_starts_a_narrow_image_with_its_rows_only_where_that_is_quick(image, layout, copies):
    problem = problem_of((8, *image), [1, 2], transform="c2r", layout=layout)
    assert ("hold" in design(problem, LARGE_GPU).scratch(8)) == copies


@pytest.mark.parametrize("transform", ["r2c", "c2r"])
def test_a_gpu_launches_a_lone_short_signal_once(transform):
    assert len(design(problem_of((1, 4099), transform=transform), LARGE_GPU).kernels) == 1


def test_counts_widen_past_32_bits():
    def count_type(shape):
        return re.search(r"typedef (\w+) count;", design(problem_of(shape), CPU).kernels[0].source)[
            1
        ]

    assert [count_type(s) for s in ((2**20, 64), (2**31, 2), (1, 2**31))] == ["int", "long", "long"]


def test_pairs_of_an_odd_number_of_signals_are_not_cut_into_blocks():
    # 32 pairs and 63 x 32 rows have a common divisor, but its blocks hold different signals.
    problem = problem_of((63, 63, 512), [2, 1], transform="r2c")
    assert lengths_of(design(problem, CPU)) == [[63], [512]]


def test_a_prime_factor_may_exceed_the_longest_pass():
    problem = problem_of((3, 57, 5), [1])
    knobs = replace(default_knobs(problem, CPU), longest=16, longest_column=16)
    assert lengths_of(design(problem, CPU, knobs)) == [[19], [3]]
    problem = problem_of((3, 286), transform="r2c")
    knobs = replace(default_knobs(problem, SMALL_GPU), longest=16, longest_column=16)
    assert lengths_of(design(problem, SMALL_GPU, knobs)) in ([[11], [26]], [[13], [22]])


def test_too_little_local_memory_is_unsupported():
    with pytest.raises(UnsupportedError, match="local memory"):
        design(problem_of((4, 31)), Target("cpu", 1, 1, 64, 8))


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    shape=st.lists(
        st.sampled_from([1, 2, 15, 26, 50625, 64, 1000, 4096, 55296]), min_size=1, max_size=2
    ),
    transform=st.sampled_from(["c2c", "r2c", "c2r"]),
    precision=st.sampled_from(["single", "double"]),
    in_place=st.booleans(),
    group=st.sampled_from([1, 7, 64, 1024]),
    local=st.sampled_from([2**12, 2**15, 2**17]),
)
def test_plans_keep_to_the_limits(shape, transform, precision, in_place, group, local):
    axes = range(1, len(shape) + 1)
    problem = problem_of((4, *shape), axes, precision, transform, in_place=in_place)
    found = design(problem, Target("gpu", 8, group, local, 1))
    for kernel in found.kernels:
        points = int(re.search(r"LOCAL_ARRAY\(cplx, shared, (\d+)\)", kernel.source)[1])
        assert kernel.group_size <= group
        assert points * problem.element_bytes <= local
    array_bytes = math.prod(problem.complex_shape) * problem.element_bytes
    assert sum(found.scratch(4).values()) <= 2 * array_bytes


def test_the_passes_of_an_images_convolution_share_a_kernel():
    image = 512, 512
    problem = convolution_of(
        (256, *image), (1, *image), (1, 2), "circular", np.dtype("c8"), "interleaved"
    )
    assert lengths_of(blueprint.design(problem, LARGE_GPU)) == [[512, 512, 512]]
