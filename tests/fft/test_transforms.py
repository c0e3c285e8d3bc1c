"""Results of both families, against a reference in higher precision."""

import math
from dataclasses import replace
from unittest import mock

import hypothesis
import numpy as np
import pytest
from fft_checks import (
    BOUNDS,
    SHORT,
    check,
    problem_of,
    program_of,
    random_input,
    reference,
    transformed,
    whole,
)
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import clbench
from clbench.fft import _cpu_traffic
from clbench.fft._planner import design
from clbench.fft._program import target_of
from clbench.opencl._layout import LAYOUTS
from clbench.sweep._sizes import STANDARD_SUITE, parse_sizes

both_families = pytest.mark.parametrize("family", ["gpu", "cpu"])
both_precisions = pytest.mark.parametrize("precision", BOUNDS)


@both_families
@pytest.mark.parametrize(
    ("problem", "knobs"),
    [
        (whole((12,), 301), {}),
        (whole((1000,), 5, inverse=True, scaled=True, layout="planar"), {}),
        (whole((127,), 9, precision="double"), {}),
        (whole((240,), 3, layout="blocked", in_place=True), SHORT),
        (whole((6, 35), 3, transform="r2c"), {}),
        (whole((40,), 9, transform="c2r", in_place=True, layout="planar"), {}),
    ],
    ids=str,
)
def test_each_part_once(device, family, problem, knobs):
    check(device, problem, family=family, knobs=knobs)


def test_a_work_group_of_one(device):
    problem, limits = whole((96,), 3), {"max_work_group": 1}
    assert {k.group_size for k in program_of(device, problem, "gpu", limits).blueprint.kernels} == {
        1
    }
    check(device, problem, family="gpu", limits=limits)


def test_cpu_workers_reuse_their_scratch(device):
    problem, limits = whole((256,), 1500, transform="r2c"), {"compute_units": 1}
    blueprint = program_of(device, problem, "cpu", limits, SHORT).blueprint
    assert len(blueprint.kernels) == 1
    assert blueprint.scratch["work"] < 1500 * 128 * 8 / 2
    check(device, problem, family="cpu", limits=limits, knobs=SHORT)


@pytest.mark.slow
@pytest.mark.parametrize("transform", ["c2c", "r2c", "c2r"])
@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((2,), {"layout": "planar"}),
        ((3,), {"layout": "blocked", "precision": "double"}),
        ((7,), {"scaled": True}),
        ((13,), {"layout": "planar", "in_place": True}),
        ((16,), {"layout": "planar"}),
        ((20,), {"layout": "blocked", "in_place": True}),
        ((40,), {"layout": "planar"}),
        ((35, 5), {}),
    ],
    ids=str,
)
def test_short_lines_in_a_batch_that_a_cpu_streams(device, transform, shape, options):
    batch = 2**21 // math.prod(shape) + 3
    problem = whole(shape, batch, transform=transform, **options)
    # Among so many short transforms, a few are near zero by chance.
    data = random_input(problem)
    result, expected = transformed(device, problem, data, family="cpu"), reference(problem, data)
    size = np.sqrt(np.mean(abs(expected) ** 2))
    assert np.linalg.norm(result - expected) <= BOUNDS[problem.precision] * np.linalg.norm(expected)
    assert abs(result - expected).max() <= 10 * BOUNDS[problem.precision] * size


@pytest.mark.slow
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("transform", ["c2c", "r2c", "c2r"])
def test_a_large_batch_builds_for_a_cpu_whatever_the_lines(device, transform, layout):
    """Lines of less than a vector, of a few vectors and of many each move in their own way."""
    for shape in [(5,), (20,), (21,), (96,), (6, 3), (24, 20)]:
        problem = whole(shape, 2**20, transform=transform, layout=layout)
        target = replace(target_of(device, "cpu"), vector_width=8)
        for kernel in design(problem, target).kernels:
            assert device._build(kernel.source).kernel_names == kernel.name


@st.composite
def problems(draw):
    rank = draw(st.integers(1, 3))
    lengths = st.integers(1, (600, 70, 20)[rank - 1]) | st.sampled_from([1, 2, 16, 37, 64])
    shape = (draw(st.integers(1, 19)), *(draw(lengths) for _ in range(rank)))
    axes = draw(st.permutations(range(1, rank + 1)))[: draw(st.integers(1, rank))]
    transform = draw(st.sampled_from(["c2c", "r2c", "c2r"]))
    return problem_of(
        shape,
        axes,
        draw(st.sampled_from(list(BOUNDS))),
        transform,
        inverse=draw(st.booleans()) if transform == "c2c" else transform == "c2r",
        layout=draw(st.sampled_from(LAYOUTS)),
        in_place=draw(st.booleans()),
        scaled=draw(st.booleans()),
    )


def check_random_problems(device, family, seed, examples):
    @hypothesis.seed(seed)
    @settings(max_examples=examples, deadline=None, database=None, phases=[Phase.generate])
    @given(
        problems(),
        st.sampled_from([{}, SHORT]),
        st.sampled_from(
            [{}, {"max_work_group": 1}, {"max_work_group": 24}, {"local_memory": 4096}]
            if family == "gpu"
            else [{}, {"vector_width": 4}, {"vector_width": 16}, {"local_memory": 16384}]
        ),
        st.sampled_from([0, _cpu_traffic._CACHED_BYTES]),
    )
    def run(problem, knobs, limits, cached):
        # With no cache to speak of, a small array is streamed and prefetched like a large one.
        with mock.patch.object(_cpu_traffic, "_CACHED_BYTES", cached):
            check(device, problem, family=family, knobs=knobs, limits=limits)

    run()


@both_families
def test_a_few_random_problems(device, family):
    check_random_problems(device, family, 0, 3)


@pytest.mark.slow
@both_families
def test_more_random_problems(device, family):
    check_random_problems(device, family, 1, 25)


@pytest.mark.exhaustive
@both_families
@pytest.mark.parametrize("seed", range(2, 18))
def test_many_random_problems(device, family, seed):
    check_random_problems(device, family, seed, 15)


@pytest.mark.slow
@both_families
@both_precisions
@pytest.mark.parametrize(
    ("shape", "options"),
    [
        *((shape, {}) for shape in parse_sizes("149 6140 55296 65537 3^15")),
        *((shape, {}) for shape in parse_sizes("606x606 25x25x25 168x134x40 1x2x2")),
        ((2988,), {"transform": "r2c"}),
        ((512, 510), {"transform": "c2r", "in_place": True}),
    ],
    ids=str,
)
def test_shapes_that_broke_other_libraries(device, family, precision, shape, options):
    check(device, whole(shape, precision=precision, **options), family=family)


@pytest.mark.exhaustive
@both_families
@both_precisions
@pytest.mark.parametrize("n", range(1, 513))
def test_every_short_length(device, family, precision, n):
    check(device, whole((n,), 9, precision=precision), family=family)


@pytest.mark.exhaustive
@both_families
@both_precisions
@pytest.mark.parametrize("bits", range(1, 25))
def test_every_power_of_two(device, family, precision, bits):
    options = {"layout": LAYOUTS[bits % 3], "inverse": bits % 2 == 1, "precision": precision}
    check(device, whole((2**bits,), max(1, 2 ** (12 - bits)), **options), family=family)


@pytest.mark.exhaustive
@both_families
@pytest.mark.parametrize("shape", parse_sizes(STANDARD_SUITE), ids=str)
def test_the_standard_suite(device, family, shape):
    check(device, whole(shape), family=family)


@pytest.mark.exhaustive
@pytest.mark.parametrize(("length", "layout"), [(64, "interleaved"), (2**16, "blocked")])
def test_more_than_two_to_the_31_scalars(device, length, layout):
    rows = 2**30 // length + 3
    if (rows + 1) * length * 8 > device._info.max_allocation:
        layout = "planar"
    if rows * length * 4 > device._info.max_allocation:
        pytest.skip("the device cannot hold the array")
    array = clbench.empty(device, (rows, length), np.complex64, layout)
    data = np.random.default_rng(0).standard_normal((4, length, 2), np.float32).view("c8")[..., 0]
    places = [np.s_[start : start + 4] for start in (0, rows // 2 - 2, rows - 4)]
    for place in places:
        array.set_region(place, data)
    clbench.fft.fftn(array, ndim=1, out=array)
    expected = np.fft.fft(data.astype(complex))
    for place in places:
        error = np.linalg.norm(array.get_region(place) - expected) / np.linalg.norm(expected)
        assert error <= BOUNDS["single"]


@pytest.mark.gpu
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
        whole((20011,), 301, transform="r2c", in_place=True),
        whole((20011,), 301, transform="c2r", layout="blocked"),
        whole((2 * 20011,), 301, transform="r2c"),
        whole((200, 120), 301, transform="c2r", precision="double"),
        whole((201, 256), 301, transform="c2r"),
        whole((2**23,), layout="blocked"),
        whole((2**23,), 2, in_place=True),
        whole((2**24,), transform="c2r", in_place=True, precision="double"),
    ],
    ids=str,
)
def test_arrays_larger_than_the_cache(problem):
    check(clbench.open_device("gpu"), problem)
