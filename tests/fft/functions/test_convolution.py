"""`Convolution` and `fftconvolve`."""

import inspect
import itertools
from dataclasses import replace
from random import Random

import numpy as np
import pyopencl.array
import pytest
import scipy.signal
from fft_checks import SHORT, as_large_images, planned_with
from random_pipelines import CONVOLUTION_BOUNDS, Convolved, Fused, check_convolution, noise

import clbench
from clbench import InputError
from clbench.fft import Convolution, fftconvolve
from clbench.fft.model.convolution import convolution_of
from clbench.fft.planning.cyclic import cyclic

MODES = "full", "same", "valid", "circular"


def slow(*case):
    return pytest.param(*case, marks=pytest.mark.slow)


def assert_close(found, expected):
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    assert np.linalg.norm(found - expected) <= CONVOLUTION_BOUNDS["single"] * np.linalg.norm(
        expected
    )


@pytest.mark.parametrize("family", ["cpu", "gpu"])
@pytest.mark.parametrize(
    ("case", "knobs"),
    [
        (Convolved((5, 24), (1, 24), (1,), "circular", layout="planar"), {}),
        slow(Convolved((3, 3000), (3, 9), (1,), "same", True, real=True), {}),
        slow(Convolved((3, 96), (3, 96), (0, 1), "circular", real=True), SHORT),
        slow(Convolved((3, 65536), (3, 65536), (0, 1), "circular", real=True), {}),
        slow(Convolved((2, 700), (1, 300), (1,), "full", precision="double"), SHORT),
        slow(Convolved((2, 37), (2, 37), (1,), "circular", True), {}),
        slow(Convolved((2, 20, 30), (1, 5, 7), (1, 2), "valid", real=True), {}),
        slow(Convolved((6, 5, 8), (3, 2, 4), (0, 1, 2), "full", layout="blocked"), {}),
        slow(Convolved((900, 3), (5, 1), (0,), fused=Fused(True, True, ("i2", 2), "f2")), {}),
    ],
    ids=str,
)
def test_a_plan_agrees_with_scipy(device, family, case, knobs):
    with planned_with(family=family, knobs=knobs):
        check_convolution(device, case)


@pytest.mark.parametrize("family", ["cpu", "gpu"])
@pytest.mark.parametrize(
    ("case", "passes"),
    [
        (Convolved((19, 12, 10), (1, 12, 10), (1, 2), "circular"), ["convolve12x10"]),
        slow(
            Convolved((33, 4, 6, 5), (33, 3, 6, 2), (1, 2, 3), "circular", True, layout="planar"),
            ["convolve4x6x5"],
        ),
        slow(
            Convolved((2, 90, 16, 18), (1, 90, 5, 18), (1, 2, 3), "circular", precision="double"),
            ["columns90", "convolve16x18", "columns90"],
        ),
    ],
    ids=str,
)
def test_a_small_image_is_convolved_in_one_pass(device, family, case, passes):
    with planned_with(family=family):
        kernels = check_convolution(device, case).launcher.blueprint.kernels
    assert [str(step) for kernel in kernels for step in kernel.fused.passes] == passes


@pytest.mark.parametrize("family", ["cpu", "gpu"])
@pytest.mark.parametrize(
    "case",
    [
        Convolved((2, 50, 12), (1, 4, 3), (1, 2), "same", real=True),
        slow(Convolved((3, 70, 41), (3, 5, 7), (1, 2), "full", True, real=True)),
        slow(Convolved((60, 2, 9), (6, 2, 3), (0, 2), "valid", True, layout="planar")),
        slow(Convolved((47, 6, 40, 3), (3, 2, 4, 1), (0, 1, 2), "full", real=True)),
        slow(Convolved((2, 45, 8), (1, 3, 3), (1, 2), fused=Fused(True, True, ("i2", 2), "f2"))),
    ],
    ids=str,
)
def test_a_long_first_axis_is_cut_into_blocks(device, family, case):
    with planned_with(family=family), as_large_images():
        plan = check_convolution(device, case)
        assert "overlap-save" in plan.describe()
        assert len(cyclic(plan.problem)[1]) == 2  # the filter's rows of zeros are skipped


@pytest.mark.parametrize(
    ("shape", "taps", "rows"),
    [((1080, 1920), 31, 256), ((3000, 4000), 101, 512), ((720, 1280), 9, 0), ((3000, 64), 900, 0)],
)
def test_only_a_tall_image_with_a_small_filter_is_cut(shape, taps, rows):
    problem = convolution_of(shape, (taps, taps), (0, 1), "full", np.dtype("f4"), "interleaved")
    first, _ = cyclic(problem)[0].blocks
    assert (first.length if first.hop else 0) == rows


def test_plans_that_share_an_arrangement_keep_their_own_filters(device):
    signal, filters = noise((1, 150), "c8"), noise((2, 90), "c8")
    source = clbench.to_device(device, signal)
    with planned_with(family="cpu"):  # which always rearranges the spectrum
        plans = [Convolution(device, signal.shape, "c8", taps) for taps in filters]
    for plan, taps in zip(plans, filters, strict=True):
        plan.execute(source, target := clbench.empty(device, plan.output_shape, "c8"))
        assert_close(target.get(), scipy.signal.fftconvolve(signal, taps[None]))


def by_blocks(blocks, signal, taps, correlates, sign):
    """What the kernels do, with direct sums. What wraps round is multiplied by `sign`."""
    positions, result = np.arange(blocks.length), np.full(blocks.count, np.nan)
    lags = (positions[:, None] - positions) * (-1 if correlates else 1)
    matrix = np.pad(taps, (0, blocks.length - len(taps)))[lags] * np.where(lags < 0, sign, 1)
    for start in np.arange(blocks.blocks) * blocks.hop:
        at = positions + start + blocks.shift
        block = sum(
            np.where((i >= 0) & (i < len(signal)), signal.take(i, mode="clip"), 0)
            for i in [at, at + blocks.period][: 1 + bool(blocks.period)]
        )
        kept = (matrix @ block)[blocks.skip :][: blocks.hop or None][: blocks.count - start]
        result[start : start + len(kept)] = kept
    return result


@pytest.mark.parametrize(
    ("mode", "correlates", "is_real"), [*itertools.product(MODES, *[[False, True]] * 2)]
)
def test_the_blocks_cover_every_result_exactly(mode, correlates, is_real):
    rng = Random(mode)
    for _ in range(25):
        size = rng.choice([rng.randint(1, 40), rng.randint(600, 900)])
        count = rng.randint(1, min(size, 40) if mode in ("valid", "circular") else 40)
        signal, taps = noise((size,), "i2").astype(float), noise((count,), "i2", 1).astype(float)
        dtype = np.dtype("f4" if is_real else "c8")
        problem = convolution_of((size,), (count,), (0,), mode, dtype, "interleaved")
        (blocks,) = cyclic(replace(problem, correlates=correlates))[0].blocks
        if mode == "circular":
            shifted = (np.roll(signal, -lag if correlates else lag) for lag in range(count))
            expected = sum(map(np.multiply, taps, shifted))
        else:
            flipped = taps[::-1] if correlates else taps
            expected = scipy.signal.convolve(signal, flipped, mode, "direct")
        found = by_blocks(blocks, signal, taps, correlates, -1 if is_real else 1)
        np.testing.assert_array_equal(found, expected)


@pytest.mark.slow
def test_a_short_filter_runs_by_overlap_save_in_one_kernel(device):
    signals, (first, second) = noise((2, 20000), "f4"), noise((2, 31), "f4")
    plan = Convolution(device, signals.shape, "f4", first, mode="same")
    assert "overlap-save" in plan.describe()
    assert "scratch 0" in plan.describe()
    source, target = clbench.to_device(device, signals), clbench.empty(device, (2, 20000), "f4")
    for taps in (first, second):
        assert len(plan.execute(source, target)) == 1
        assert_close(target.get(), scipy.signal.fftconvolve(signals, taps[None], "same"))
        plan.set_filter(clbench.to_device(device, second))
    with pytest.raises(InputError, match=r"the filter is \(30,\), and the plan needs \(31,\)"):
        plan.set_filter(first[1:])
    with pytest.raises(InputError, match="share memory"):
        plan.execute(source, source)


@pytest.mark.parametrize(
    ("taps", "options", "cause"),
    [
        (np.ones(21), {"mode": "valid"}, "21 taps and the signal 20 samples"),
        (np.ones(21), {"mode": "circular"}, "must not be the longer"),
        (np.ones((2, 5)), {"ndim": 1}, "3 signals and 2 filters"),
        (np.ones((1, 1, 5)), {}, "does not suit"),
        ([], {}, "does not suit"),
        ([1j], {}, "needs a complex dtype"),
        (["low pass"], {}, "no array of numbers"),
        ([1], {"mode": "wrap"}, "full, same, valid, circular"),
    ],
)
def test_a_filter_that_does_not_fit_is_refused_before_any_build(device, taps, options, cause):
    own = clbench.Device(device.queue)
    own.build = lambda *_: pytest.fail("built")
    with pytest.raises(InputError, match=cause):
        Convolution(own, (3, 20), "f4", taps, **options)


def test_the_arguments_are_scipys():
    ours, theirs = map(inspect.signature, (fftconvolve, scipy.signal.fftconvolve))
    assert [(p.name, p.default) for p in ours.parameters.values()] == [
        (p.name, p.default) for p in theirs.parameters.values()
    ]


@pytest.mark.parametrize(
    ("shapes", "dtypes", "options"),
    [
        ([(30,), (7,)], ["f4", "f4"], {}),
        slow([(7,), (30,)], ["f4", "c8"], {"mode": "same"}),
        slow([(7,), (30,)], ["i2", "?"], {"mode": "valid"}),
        slow([(9, 1), (4, 5)], ["c8", "f8"], {"mode": "valid"}),
        slow([(1, 12), (5, 4)], ["f2", "f4"], {"mode": "same", "axes": 1}),
        slow([(1, 12), (5, 4)], ["f4", "f4"], {"axes": [-1]}),
        slow([(), ()], ["f8", "f8"], {}),
        ([(0,), (3,)], ["f4", "f4"], {}),
    ],
    ids=str,
)
def test_the_function_gives_scipys_result(shapes, dtypes, options):
    arrays = [noise(shape, dtype) for shape, dtype in zip(shapes, dtypes, strict=True)]
    assert_close(fftconvolve(*arrays, **options), scipy.signal.fftconvolve(*arrays, **options))


@pytest.mark.parametrize(
    ("first", "second", "mode", "expected"),
    [
        ([[0.0, 1, 0]], np.arange(9.0).reshape(3, 3), "same", [[3, 4, 5]]),
        ([1, 2, 3, 4], [2], "full", [2, 4, 6, 8]),
        slow(np.ones((1, 128)), np.ones((128, 128)), "same", [128 - abs(np.arange(128) - 64)]),
    ],
)
def test_an_operand_that_is_one_sample_thick(first, second, mode, expected):
    np.testing.assert_allclose(fftconvolve(first, second, mode), expected, atol=1e-12)


@pytest.mark.slow
def test_one_tap_with_a_step(device):
    check_convolution(device, Convolved((3, 4), (1, 1), (1,), real=True, fused=Fused(load=True)))


@pytest.mark.slow
def test_the_function_reads_views_on_the_device(device):
    data, taps = noise((6, 50), "c8"), noise((1, 9), "c8")
    expected = scipy.signal.fftconvolve(data[::-2, 3:], taps, "same")
    ours = fftconvolve(clbench.to_device(device, data, "planar")[::-2, 3:], taps, "same")
    assert ours.layout == "planar"
    assert_close(ours.get(), expected)
    theirs = [pyopencl.array.to_device(device.queue, array) for array in (data, taps)]
    found = fftconvolve(theirs[0][::-2, 3:], theirs[1], "same")
    assert isinstance(found, pyopencl.array.Array)
    assert_close(found.get(), expected)


@pytest.mark.parametrize(
    ("shapes", "options", "cause"),
    [
        ([(5,), (2, 2)], {}, "same dimensionality"),
        ([(5,), (2,)], {"mode": "circular"}, "acceptable mode flags"),
        ([(5, 2), (2, 5)], {"mode": "valid"}, "at least as large"),
        ([(5, 2), (2, 3)], {"axes": 0}, "incompatible shapes"),
        ([(5, 2), (2, 3)], {"axes": []}, "cannot be empty"),
        ([(5, 2), (2, 3)], {"axes": [2]}, "axes"),
        ([(5, 2), (2, 3)], {"axes": [0, -2]}, "axes"),
    ],
)
def test_the_function_refuses_what_scipy_does(shapes, options, cause):
    for function in (scipy.signal.fftconvolve, fftconvolve):
        with pytest.raises(ValueError, match=cause):
            function(*map(np.ones, shapes), **options)
