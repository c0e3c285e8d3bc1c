"""`Spectrogram`, and the functions of `scipy.signal`."""

from dataclasses import replace

import numpy as np
import pyopencl.array
import pytest
import scipy.signal
from fft_checks import SHORT, planned_with, target_of
from random_frames import Framed, FramedCall, check_framed, check_framed_call
from random_pipelines import noise

import clbench
from clbench import DeviceError, InputError, UnsupportedError
from clbench.fft import Spectrogram, Step, istft, spectrogram, stft, welch
from clbench.fft.codegen.blueprint import design
from clbench.fft.functions.frames.arguments import frames_problem
from clbench.fft.model.frames import window_of
from clbench.fft.model.views import plain
from clbench.fft.planning.solvers import frames as solver
from clbench.fft.runtime import prepare
from clbench.fft.runtime.frames import averages, overlap_add
from clbench.opencl.devices import templates

slow = pytest.mark.slow
SIZE = 16
IQ = Framed(SIZE, 5, 700, signals=2, remove_mean=True, average=9, input=("i2", 2))


def algorithm(plan):
    return [kernel.name for kernel in plan.transforms.launcher(1).blueprint.kernels]


def test_welch_is_scipy_s_and_one_build_serves_any_length(monkeypatch):
    def agrees(shape, **keywords):
        x = noise(shape, "f4") + 3
        ours, theirs = (f(x, 48e3, nperseg=SIZE, **keywords) for f in (welch, scipy.signal.welch))
        for found, expected in zip(ours, theirs, strict=True):
            assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
            np.testing.assert_allclose(found, expected, 1e-5)

    agrees((1000,))
    monkeypatch.setattr(prepare, "Program", None)
    for shape, noverlap in [((SIZE,), None), ((3, 2, 77), 15), ((40_000,), -3)]:
        agrees(shape, noverlap=noverlap)


@pytest.mark.parametrize("held", [2**22, 40])
def test_istft_undoes_stft(monkeypatch, held):
    monkeypatch.setattr(overlap_add, "_HELD_POINTS", held)
    x = noise((2, 600), "f4")
    *_, spectra = stft(x, nperseg=SIZE, noverlap=12)
    np.testing.assert_allclose(
        spectra, scipy.signal.stft(x, nperseg=SIZE, noverlap=12)[2], atol=1e-6
    )
    np.testing.assert_allclose(istft(spectra, noverlap=12)[1], x, atol=2e-6)


@slow
def test_istft_keeps_frames_of_one_sample():
    x = noise((9,), "c8")
    *_, spectra = stft(x, window="boxcar", nperseg=1, return_onesided=False)
    np.testing.assert_allclose(istft(spectra, window="boxcar", input_onesided=False)[1], x, 1e-6)


def test_a_stream_gives_the_same_rows_however_it_is_cut(device):
    for cuts in [(1, 2, 15, 16, 17, 17, 400), range(0, 700, 7)]:
        plan = check_framed(device, replace(IQ, cuts=tuple(cuts)))
    assert algorithm(plan) == ["rows16"]


def test_blocks_of_any_kind_give_rows_of_their_kind(device):
    plan = check_framed(device, IQ)
    data = noise((2, 60, 2), "i2")
    assert plan.push(data[:, :55]) is None  # nine frames take 56 samples
    assert plan.push(data[:, :0]) is None
    rows = plan.push(data[:, 55:])
    assert rows.shape == (2, 1, SIZE)
    assert plan.finish() is None
    found = plan.push(pyopencl.array.to_device(device.queue, data))
    assert isinstance(found, pyopencl.array.Array)
    np.testing.assert_allclose(found.get(), rows, 1e-6)


@slow
@pytest.mark.parametrize("family", ["cpu", "gpu"])
def test_a_million_frames_keep_their_accuracy_and_their_sum(device, monkeypatch, family):
    monkeypatch.setattr(averages, "_SUMMED_POINTS", 2**12)  # so that the sum is carried many times
    x = clbench.to_device(device, np.tile(noise((SIZE,), "c8"), 2**20))
    plan = Spectrogram(device, np.ones(SIZE), SIZE, average="all", family=family)
    first, second = (plan.push(x) or plan.finish() for _ in range(2))
    assert np.array_equal(first.get(), second.get())
    np.testing.assert_allclose(first.get()[0], abs(np.fft.fft(x[:SIZE].get() + 0j)) ** 2, 2e-6)


@slow
@pytest.mark.parametrize("family", ["cpu", "gpu"])
@pytest.mark.parametrize(
    ("case", "knobs"),
    [
        (Framed(1000, 250, 9000, real=True, remove_mean=True, average="all"), {}),
        (Framed(24, 1, 90, 48, 3, layout="planar", power=False, load=True, store=True), {}),
        (Framed(64, 70, 999, real=True, input="i1", average=4, store=True, cuts=(66, 68)), {}),
        (Framed(37, 9, 400, signals=2, remove_mean=True, average=5, load=True, cuts=(99,)), {}),
        (Framed(45, 20, 300, real=True, remove_mean=True), {}),
        (Framed(512, 99, 2000, real=True, remove_mean=True, average="all"), SHORT),
        (Framed(20, 6, 300, 32, 2, real=True, average=7, cuts=(50, 101)), {}),
        (Framed(8, 3, 7, average="all"), {}),
    ],
    ids=str,
)
def test_a_plan_agrees_with_its_definition(device, family, case, knobs):
    with planned_with(family, knobs=knobs):
        check_framed(device, case)


@slow
@pytest.mark.parametrize(
    "case",
    [
        FramedCall("spectrogram", (90, 2), "c8", "planar", {"axis": 0, "mode": "magnitude"}),
        FramedCall("spectrogram", (2, 90), "f4", "pyopencl", {"detrend": "linear"}),
        FramedCall("welch", (2, 99), "i2", "interleaved", {"average": "median"}),
        FramedCall("stft", (90,), "f4", "numpy", {"boundary": "odd", "return_onesided": False}),
    ],
    ids=str,
)
def test_a_call_agrees_with_scipy(device, case):
    check_framed_call(device, replace(case, keywords=case.keywords | {"nperseg": SIZE}))


@slow
def test_the_self_check_sees_a_wrong_mean(device, monkeypatch):
    monkeypatch.setattr(solver.Mean, "of", lambda self, total: "ZERO")
    with planned_with(), pytest.raises(DeviceError, match="own check"):
        Spectrogram(device, np.ones(6), 2, remove_mean=True)


@slow
@pytest.mark.parametrize(
    ("module", "right", "call"),
    [
        (averages, "sum += parts", lambda: welch(X, nperseg=SIZE)),
        (overlap_add, "norm += window", lambda: istft(np.ones((9, 5), "c8"))),
    ],
)
def test_the_self_check_sees_wrong_sums(monkeypatch, module, right, call):
    def render(*arguments, **keywords):
        return templates.render(*arguments, **keywords).replace(right, right.replace("+", ""))

    def forget():
        clbench.fft.clear_cache()
        overlap_add._source.cache_clear()
        overlap_add._passed.clear()

    monkeypatch.setattr(module, "render", render)
    forget()
    with pytest.raises(DeviceError, match=r"own check found wrong (means|sums)"):
        call()
    forget()


@slow
@pytest.mark.parametrize("mode", ["angle", "phase"])
def test_the_angles_are_scipy_s(mode):
    x = noise((2, 200), "c16")
    ours, theirs = (
        function(x, nperseg=SIZE, return_onesided=False, mode=mode)[2]
        for function in (spectrogram, scipy.signal.spectrogram)
    )
    assert (abs(theirs).max() > np.pi) == (mode == "phase")
    np.testing.assert_allclose(ours, theirs, atol=1e-10)


def test_a_named_window_is_made_once_for_each_scale(monkeypatch):
    x = noise((100,), "f4")
    first = [welch(x, fs, nperseg=SIZE)[1] for fs in (1, 4)]
    monkeypatch.setattr(scipy.signal, "get_window", None)
    assert np.array_equal(first[0], welch(x, 1, nperseg=SIZE)[1])
    np.testing.assert_allclose(first[0], 4 * first[1], 1e-6)


def test_each_call_has_times_of_its_own():
    x = noise((100,), "f4")
    for fs in (1, 1, 4):
        times = spectrogram(x, fs, nperseg=SIZE)[1]
        assert np.array_equal(times, scipy.signal.spectrogram(x, fs, nperseg=SIZE)[1])
        times += 1


@pytest.mark.parametrize("family", ["cpu", "gpu"])
@pytest.mark.parametrize("dtype", ["f4", "c8"])
def test_a_frame_that_fits_is_weighted_on_the_chip(device, family, dtype):
    view, window = plain((1, 60), np.dtype(dtype)), window_of(np.ones(60))
    problem = frames_problem(view, window, 60, dtype == "f4", "single", "interleaved", True)
    (kernel,) = design(problem, replace(target_of(device), family=family, simd_width=1)).kernels
    assert kernel.fused.passes[0].src.has(solver.Weigh)


X = np.ones(64, "f4")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: welch(X, nperseg=8, noverlap=8), "noverlap is 8"),
        (lambda: welch(X, nperseg=8, nfft=7), "nfft is 7"),
        (lambda: welch(X, nperseg=0), "nperseg is 0"),
        (lambda: welch(X, 0, nperseg=8), "`fs` is 0"),
        (lambda: welch(X, window="hnan", nperseg=8), "bad window 'hnan'"),
        (lambda: welch(X, window=np.ones(65)), "65 weights"),
        (lambda: welch(X, window=[1, -1], scaling="spectrum"), "sums to zero"),
        (lambda: welch(X, nperseg=8, detrend="square"), "unknown detrend"),
        (lambda: welch(X, axis=1), "no axis 1"),
        (lambda: spectrogram(X, mode="power"), "unknown mode"),
        (lambda: stft(X, boundary="wrap"), "unknown boundary"),
        (lambda: istft(X), "needs frequencies and frames"),
        (lambda: istft(np.ones((5, 4)), window=np.ones(7)), "7 weights"),
    ],
)
def test_a_bad_argument_is_named_before_any_work(monkeypatch, call, cause):
    monkeypatch.setattr(prepare, "Program", None)
    with pytest.raises(InputError, match=cause):
        call()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"hop": 0}, "`hop` is 0"),
        ({"hop": 2.5}, "whole number"),
        ({"window": []}, "1-D and not empty"),
        ({"window": [1, np.nan]}, "not finite"),
        ({"window": [1j]}, "complex `window`"),
        ({"length": 3}, "at least 4"),
        ({"length": 2**40}, "longer than 2\\^28"),
        ({"average": "some"}, "unknown average"),
        ({"average": 2, "power": False}, "of powers"),
        ({"load": Step("z *= w[position];", w=np.ones(4))}, "position"),
    ],
)
def test_a_bad_plan_is_refused_before_any_build(device, monkeypatch, changes, cause):
    monkeypatch.setattr(prepare, "Program", None)
    with pytest.raises((InputError, UnsupportedError), match=cause):
        Spectrogram(device, **{"window": np.ones(4), "hop": 2} | changes)


def test_a_plan_names_what_is_wrong_with_its_arrays(device):
    plan = check_framed(device, IQ)
    src, dst = clbench.empty(device, (2, 56, 2), "i2"), clbench.empty(device, (2, 1, SIZE), "f4")
    for given, made, cause in [
        (src[0], dst, r"needs \(2, samples, 2\)"),
        (src[:, 1:], dst, "55 samples"),
        (clbench.empty(device, src.shape, "i1"), dst, "the input is int8"),
        (src, dst[0], r"must be \(2, 1, 16\)"),
    ]:
        with pytest.raises(InputError, match=cause):
            plan.execute(given, made)
