"""Results of both families, against a reference in higher precision."""

import math
from dataclasses import replace

import numpy as np
import pytest
from fft_checks import (
    BOUNDS,
    SHORT,
    check,
    design,
    program_of,
    random_input,
    reference,
    target_of,
    transformed,
    whole,
)
from random_problems import draw, run

import clbench
from clbench.opencl.arrays.layout import LAYOUTS
from clbench.sweep.sizes import parse_sizes
from clbench.sweep.suites import STANDARD_SUITE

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
    assert 0 < sum(blueprint.scratch(1500).values()) < 1500 * 128 * 8 / 2
    check(device, problem, family="cpu", limits=limits, knobs=SHORT)


@pytest.mark.slow
@pytest.mark.parametrize("transform", ["c2c", "r2c", "c2r"])
@pytest.mark.parametrize(
    ("shape", "options", "streams"),
    [
        ((2,), {"layout": "planar"}, "c2c r2c c2r"),
        ((3,), {"layout": "blocked", "precision": "double"}, "c2r"),
        ((7,), {"scaled": True}, "c2c r2c c2r"),
        ((13,), {"layout": "planar", "in_place": True}, ""),
        ((16,), {"layout": "planar"}, "c2c r2c c2r"),
        ((20,), {"layout": "blocked", "in_place": True}, ""),
        ((40,), {"layout": "planar"}, "c2c r2c c2r"),
        ((35, 5), {}, "c2r"),
    ],
    ids=str,
)
def test_a_cpu_streams_short_lines_it_does_not_read(device, transform, shape, options, streams):
    batch = 2**21 // math.prod(shape) + 3
    problem = whole(shape, batch, transform=transform, **options)
    how = {"family": "cpu", "limits": {"vector_width": 16}, "knobs": {"streaming": True}}
    last = program_of(device, problem, **how).blueprint.kernels[-1]
    assert ("streamed" in last.summary[-1]) == (transform in streams)
    # Among so many short transforms, a few are near zero by chance.
    data = random_input(problem)
    result, expected = transformed(device, problem, data, **how), reference(problem, data)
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
            assert device.build(kernel.source).kernel_names == kernel.name


@pytest.mark.parametrize(
    "number", [*range(6), *(pytest.param(n, marks=pytest.mark.slow) for n in range(6, 30))]
)
def test_random_problems(device, number):
    run(device, *draw(0, number, 2**13))


@pytest.mark.slow
@pytest.mark.parametrize("local_memory", [2**15, 2**16])
@pytest.mark.parametrize("lanes", [8, 16, 32, 64])
def test_other_gpus(device, lanes, local_memory):
    limits = {"simd_width": lanes, "local_memory": local_memory, "max_work_group": 256}
    for problem in (whole((8192,), 3), whole((30, 127), 2, transform="r2c")):
        kernels = program_of(device, problem, "gpu", limits).blueprint.kernels
        assert all(kernel.group_size % lanes == 0 for kernel in kernels)
        check(device, problem, family="gpu", limits=limits)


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
    if (rows + 1) * length * 8 > device.info.max_allocation:
        layout = "planar"
    if rows * length * 4 > device.info.max_allocation:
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


@pytest.mark.parametrize(
    ("length", "options"),
    [
        (64, {}),
        pytest.param(48, {"inverse": True, "scaled": True}, marks=pytest.mark.slow),
        pytest.param(136, {"precision": "double"}, marks=pytest.mark.slow),
        pytest.param(256, {"transform": "c2r"}, marks=pytest.mark.slow),
    ],
)
def test_a_cpu_streams_rows_while_it_transforms_the_next(device, length, options):
    problem = whole((length,), 2**21 // length + 3, **options)
    how = {"family": "cpu", "limits": {"vector_width": 8}, "knobs": {"streaming": True}}
    assert "outbox" in program_of(device, problem, **how).blueprint.kernels[0].summary[0]
    check(device, problem, **how)
