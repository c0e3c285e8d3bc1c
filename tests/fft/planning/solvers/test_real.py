"""The ways in which a real transform saves half the work."""

from unittest import mock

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
    worst_error,
)

from clbench.fft.planning.solvers import gridding
from clbench.opencl.arrays.layout import LAYOUTS

pytestmark = [
    pytest.mark.parametrize("family", ["gpu", "cpu"]),
    pytest.mark.parametrize("transform", ["r2c", "c2r"]),
]


def awkward_neighbours(problem):
    """Signals of which each even one would spoil the next, or be spoiled by it."""
    data = random_input(problem)
    finfo = np.finfo(data.dtype)
    tiny, huge = finfo.tiny * 2**30, finfo.max / 2**30
    for row, loudness in enumerate([1, 1e6, 1e6, 1, tiny, 1, 1, huge, tiny, huge, huge, tiny]):
        data[row] *= loudness
    # A spike has a small sum and norm for its height, and noise a large one.
    for row, place in ((12, 0), (15, -1), (16, 1)):
        data[row] = 0
        data[row, place] = 3
    data[18] = data[21] = 0
    data[22, 1], data[25, 0], data[26, -1] = -np.nan, np.inf, np.nan
    if problem.transform == "c2r":
        data.imag[23, 0] = np.nan  # which is ignored
    return data, [18, 21], [22, 25, 26]


@pytest.mark.parametrize(
    ("n", "precision", "knobs"),
    [
        (45, "single", {}),
        *(
            pytest.param(*case, marks=pytest.mark.slow)
            for case in [
                (15, "double", {}),
                (2187, "single", {}),
                (127, "double", {}),
                (5 * 67, "single", {}),
                (225, "single", SHORT),
                (149, "single", SHORT),
            ]
        ),
    ],
    ids=str,
)
def test_a_signal_is_unharmed_by_its_neighbour(device, family, transform, n, precision, knobs):
    problem = whole((n,), 29, transform=transform, precision=precision)
    data, silent, broken = awkward_neighbours(problem)
    result = transformed(device, problem, data, family=family, knobs=knobs)
    assert not result[silent].any()
    assert not np.isfinite(result[broken]).all(axis=1).any()
    data, result = (np.delete(array, silent + broken, 0) for array in (data, result))
    expected = reference(problem, np.nan_to_num(data))
    assert worst_error(problem, result, expected) <= BOUNDS[precision]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("shape", "axes", "knobs", "options"),
    [
        ((3, 5, 75), (1, 2), {}, {}),
        ((3, 5, 37), (1, 2), SHORT, {}),
        ((3, 1, 45), (1, 2), {}, {"layout": "planar"}),
        ((3, 45, 19), (1,), {}, {"scaled": True}),
        ((3, 46, 19), (1,), {}, {}),
        ((3, 37, 9), (1,), SHORT, {}),
        ((3, 945), (1,), SHORT, {"in_place": True}),
        ((3, 63 * 65), (1,), {"longest": 80}, {"layout": "blocked"}),
        ((1, 149), (1,), SHORT, {}),
        ((3, 2, 64), (1, 2), SHORT, {}),
        ((3, 7, 64), (1, 2), {"rows_first_from": 0}, {"scaled": True}),
        ((3, 8, 256), (1, 2), {}, {"layout": "planar"}),
        ((3, 37, 2), (1, 2), SHORT, {}),
        ((3, 8, 8), (1, 2), {}, {}),
        ((3, 512, 4), (1, 2), {}, {"precision": "double"}),
        ((3, 8192), (1,), SHORT, {"layout": "blocked"}),
    ],
    ids=str,
)
def test_each_way_of_packing(device, family, transform, shape, axes, knobs, options):
    loudness = np.reshape([1, 1e6, 1][: shape[0]], (-1, *[1] * (len(shape) - 1)))
    problem = problem_of(shape, axes, transform=transform, **options)
    check(device, problem, loudness=loudness, family=family, knobs=knobs)


@pytest.mark.slow
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("shape", "knobs"),
    [
        ((19, 75), {}),
        ((2, 31 * 29), SHORT),
        ((5, 518), SHORT),
        ((3, 45, 19), {}),
        ((2, 74, 17), SHORT),
    ],
    ids=str,
)
def test_samples_in_place(device, family, transform, layout, shape, knobs):
    problem = problem_of(shape, [1], transform=transform, layout=layout, in_place=True)
    check(device, problem, family=family, knobs=knobs)


@pytest.mark.parametrize("precision", ["single", pytest.param("double", marks=pytest.mark.slow)])
def test_a_grid_is_accurate_wherever_the_signal_lies(device, family, transform, precision):
    """The taper is largest in the middle of a signal, and the taps wrap round at the ends."""
    n, bursts = 4099, 9
    problem = whole((n,), 2 * bursts, transform=transform, precision=precision)
    data = random_input(problem)
    places = np.linspace(0, data.shape[1] - 1, bursts).round()[:, None]
    distance = abs(np.arange(data.shape[1]) - places)
    data *= np.r_[distance < 20, distance == 0]
    how = {"family": family, "knobs": {"longest": 128}}
    assert any("pointwise" in k.name for k in program_of(device, problem, **how).blueprint.kernels)
    result = transformed(device, problem, data, **how)
    assert worst_error(problem, result, reference(problem, data)) <= BOUNDS[precision]


@pytest.mark.exhaustive
@pytest.mark.parametrize("n", [*range(1, 513), 10007, 19683, 65537, 131074, 255255, 1000003, 3**15])
def test_every_short_length_and_some_long_ones(device, family, transform, n):
    options = {"layout": LAYOUTS[n % 3], "in_place": n % 5 < 2, "transform": transform}
    precision = "double" if n % 7 < 3 else "single"
    problem = whole((n,), 9 if n < 2**16 else 2, precision=precision, **options)
    check(device, problem, family=family)


@pytest.mark.slow
def test_a_grid_keeps_its_accuracy_where_long_double_is_double(device, family, transform):
    problem = whole((65537,), 2, transform=transform, precision="double")
    data = random_input(problem)
    with (
        mock.patch.object(np, "longdouble", np.float64),
        mock.patch.object(gridding, "TAU", np.float64(gridding.TAU)),
    ):
        result = transformed(device, problem, data, family=family)
    assert worst_error(problem, result, reference(problem, data)) <= BOUNDS["double"]
