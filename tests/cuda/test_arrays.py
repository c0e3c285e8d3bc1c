"""CuPy's and PyTorch's arrays in the functions and the plans."""

import gc
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from unittest import mock

import numpy as np
import pytest
import random_problems
import scipy.fft
import scipy.signal
from random_pipelines import noise

import clbench
from clbench import InputError
from clbench import fft as F
from clbench.cuda.arrays import lent
from clbench.fft.functions.frames import signal
from clbench.fft.runtime.frames import card_window

X = noise((6, 20), "c8")
ROWS = noise((3, 200), "f4")
LONG = noise((2, 40009), "c8")  # several kernels, with scratch


def close(found, expected, error=2e-6):
    assert found.shape == expected.shape
    assert np.linalg.norm(found - expected) <= error * np.linalg.norm(expected)


def test_a_result_is_of_the_input_s_kind(user):
    x = user.put(X)
    for _ in range(2):
        assert type(F.fft(lent(x))) is clbench.DeviceArray
        y = F.fft(x)
        assert type(y) is type(x) and y.dtype == x.dtype
        close(user.get(y), scipy.fft.fft(X))
    assert F.fft(x, out=x) is x
    close(user.get(x), scipy.fft.fft(X))
    assert F.fftn(x, axes=()) is x
    assert user.get(F.fft(x[:0], 8)).shape == (0, 8)


@pytest.mark.parametrize("index", [np.s_[1:], np.s_[:, 1:], np.s_[::2, 3::4]])
def test_views_are_read_where_they_lie(user, index):
    data = noise((5, 21), "f4")
    close(user.get(F.rfft(user.put(data)[index])), scipy.fft.rfft(data[index]))


def test_an_output_may_overlap_the_input(user):
    x = user.put(X)
    F.fft(x[:-1], out=x[1:])
    close(user.get(x), np.r_[X[:1], scipy.fft.fft(X[:-1])])


def test_planar_data_is_a_pair_of_real_arrays(user):
    pair, x = (user.put(X.real), user.put(X.imag)), user.put(X)
    found = F.fft(pair)
    assert isinstance(found, tuple)
    close(user.get(found), scipy.fft.fft(X))
    close(user.get(F.fft((x.real, pair[1]))), scipy.fft.fft(X))  # with different strides
    F.Plan(x.device, X.shape, ndim=1, layout="planar").execute(pair, found)
    close(user.get(found), scipy.fft.fft(X))
    F.fft(pair, out=pair[::-1])
    close(user.get(pair[::-1]), scipy.fft.fft(X))
    with pytest.raises(InputError, match="one shape"):
        F.fft((pair[0], pair[1][1:]))


def test_a_plan_takes_arrays_and_views(user):
    x, y = user.put(X), user.put(np.zeros((6, 40), "c8"))
    plan = F.Plan(x.device, x.shape, x.dtype, ndim=1)
    assert plan.execute(x, y[:, ::2]) == []
    close(user.get(y)[:, ::2], scipy.fft.fft(X))
    assert not user.get(y)[:, 1::2].any()
    plan.execute(y[:, ::2], x)
    close(user.get(x), scipy.fft.fft(scipy.fft.fft(X)))
    in_place = F.Plan(x.device, x.shape, x.dtype, ndim=1, direction="inverse", in_place=True)
    in_place.execute(y[:, ::2])
    close(user.get(y)[:, ::2], X)
    in_place.execute(x)
    close(user.get(x), scipy.fft.fft(X))
    for arrays, cause in [((x, x), "share memory"), ((x, y), "needs"), ((X, x), "expected")]:
        with pytest.raises(InputError, match=cause):
            plan.execute(*arrays)
    with pytest.raises(InputError, match="give one array"):
        in_place.execute(x, user.put(X))
    plan.release()
    with pytest.raises(InputError, match="released"):
        plan.execute(x, user.put(X))


def test_runtimes_do_not_mix(user, device):
    x, ours = user.put(X), clbench.to_device(device, X)
    for call in (
        lambda: F.fft(x, out=X.copy()),
        lambda: F.fft(ours, out=x),
        lambda: F.fftconvolve(x, ours),
        lambda: F.Plan(device, X.shape, ndim=1).execute(x, user.put(X)),
        lambda: F.Plan(x.device, X.shape, ndim=1).execute(ours, x),
        lambda: F.Plan(x.device, X.shape, family="cpu"),
    ):
        with pytest.raises(InputError):
            call()


def test_convolutions_and_shifts(user):
    x, taps = user.put(ROWS), noise((1, 9), "f4")
    expected = scipy.signal.fftconvolve(ROWS, taps, "same")
    for given in (taps, user.put(taps)):
        found = F.fftconvolve(x, given, "same")
        assert type(found) is type(x)
        close(user.get(found), expected)
    plan = F.Convolution(x.device, x.shape, x.dtype, user.put(taps)[0], mode="same")
    plan.set_filter(user.put(2 * taps[0]))
    plan.execute(x, found)
    close(user.get(found), 2 * expected)
    assert np.array_equal(user.get(F.fftshift(x)), scipy.fft.fftshift(ROWS))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("welch", {}),
        ("stft", {}),
        ("welch", {"average": "median", "detrend": "linear"}),
        ("stft", {"boundary": "odd", "detrend": lambda frames: 2 * frames}),
        ("spectrogram", {"mode": "magnitude"}),
        ("spectrogram", {"mode": "phase", "return_onesided": False, "detrend": False, "nfft": 33}),
    ],
)
def test_frames(user, name, options):
    data = noise(ROWS.shape, "c16") if options.get("mode") == "phase" else ROWS
    *_, expected = getattr(scipy.signal, name)(data, nperseg=32, **options)
    *_, found = getattr(F, name)(x := user.put(data), nperseg=32, **options)
    assert type(found) is type(x)
    close(user.get(found), expected)
    if name == "stft" and not options:
        close(user.get(F.istft(found, nperseg=32)[1])[:, :200], ROWS)


@pytest.mark.parametrize(
    ("name", "dtype", "weights", "options"),
    [
        ("stft", "f4", "f4", {"nfft": 48, "scaling": "psd", "fs": 3}),
        pytest.param("welch", "c8", "f2", {}, marks=pytest.mark.slow),
        pytest.param("welch", "f8", "f8", {"nfft": 47}, marks=pytest.mark.slow),
        pytest.param("stft", "c16", "i2", {"nfft": 2**16}, marks=pytest.mark.slow),
        pytest.param("spectrogram", "f4", "?", {"nfft": 33}, marks=pytest.mark.slow),
    ],
)
def test_a_window_on_the_card_is_read_by_each_run_of_a_graph(user, name, dtype, weights, options):
    data, first, second = noise(ROWS.shape, dtype), *(3 * noise((2, 62), "f8") - 4).astype(weights)
    x, whole = user.put(data), user.put(first)
    options = options | {"nperseg": 31, "return_onesided": data.dtype.kind == "f"}

    def work(module, x, window):
        spectra = getattr(module, name)(x, window=window, **options)[-1]
        back = dict(options, input_onesided=options["return_onesided"], window=window)
        del back["return_onesided"]
        return spectra, *(module.istft(spectra, **back)[1:] if name == "stft" else ())

    work(F, x, whole[1::2])
    replay, results = user.captured(lambda: work(F, x, whole[1::2]))
    whole[...] = user.put(second)
    replay()
    expected = work(scipy.signal, data, second[1::2].astype(float))
    for found, right in zip(results, expected, strict=True):
        close(user.get(found), right.astype(user.get(found).dtype))


@pytest.mark.parametrize("is_captured", [False, True])
def test_a_repeated_call_over_frames_reads_its_own_signal_and_window(user, is_captured):
    how = {"nfft": 48, "scaling": "psd", "fs": 3, "nperseg": 31}
    F.stft(user.put(ROWS), window=user.put(np.ones(31, "f4")), **how)
    data, weights = ROWS[::-1].copy(), np.hamming(31).astype("f4")
    x, window = user.put(data), user.put(weights)
    with mock.patch.object(signal, "checked", side_effect=AssertionError("checked again")):
        work = partial(F.stft, x, window=window, **how)
        replay, found = user.captured(work) if is_captured else (int, work())
        replay()
    assert type(found[2]) is type(x)
    close(user.get(found[2]), scipy.signal.stft(data, window=weights, **how)[2])


def test_the_self_check_sees_a_wrong_window(user, monkeypatch):
    def render(*arguments, right=card_window.render, **keywords):
        return right(*arguments, **keywords).replace("sums[item] +=", "sums[item] =")

    monkeypatch.setattr(card_window, "render", render)
    with pytest.raises(clbench.DeviceError, match="own check found wrong weights"):
        F.welch(user.put(ROWS), window=user.put(np.ones(32, "u1")))


def test_a_stream_is_taken_block_by_block(user):
    x, window = user.put(ROWS), np.hanning(32)
    plan = F.Spectrogram(x.device, window, 8, x.dtype, average="all", signals=3)
    assert plan.push(x[:, :77]) is None and plan.push(x[:, 77:]) is None
    frames = np.lib.stride_tricks.sliding_window_view(ROWS, 32, 1)[:, ::8] * window
    expected = (abs(scipy.fft.rfft(frames)) ** 2).mean(1, keepdims=True)
    close(user.get(found := plan.finish()), expected)
    plan.execute(2 * x, found)
    close(user.get(found), 4 * expected)


STEP = """
    const cplx turn = cplx(cospi(0.25f), sinpi(0.25f));
    real cosine, sine = sincos((real)(M_PI_F * position / 20), &cosine);
    z = cmul(z, h[position]) * clamp(gain, R(0.0), R(2.0)) + cconj(turn) / 2;
    z = mad(z, z.x > 0 ? 1 : -1, mix(cplx(sine, cosine), normalize(turn), R(0.5)));
    z.x += sign(z.y) * length(z) - dot(z, turn) + native_sqrt(4.0f) + counts[index[0]];
    z = -max(z, R(-3.0));
"""


def test_a_step_means_the_same_in_both_dialects(user, device):
    h, counts = noise((20,), "c8", 1), np.arange(-3, 3, dtype="i1")
    step = F.Step(STEP, h=h, gain=3.0, counts=counts)
    F.Plan(device, X.shape, ndim=1, load=step).execute(
        clbench.to_device(device, X), expected := clbench.empty(device, X.shape, "c8")
    )
    x, y, table = user.put(X), user.put(X), user.put(0 * h)
    step = F.Step(STEP, h=table, gain=0.0, counts=counts)
    plan = F.Plan(x.device, X.shape, ndim=1, load=step)
    table += user.put(h)
    plan.execute(x, y, arguments={"gain": 3.0})
    close(user.get(y), expected.get())


@pytest.mark.parametrize(
    "line", ["z = (cplx)(z.y, z.x);", "z += (float2)(1, 0);", "z = z.yx;", "z += C(2, 1);"]
)
def test_a_step_that_cuda_would_read_otherwise_is_refused_with_its_line(user, line):
    step = F.Step(f"#define C (cplx)\n{line}")
    with pytest.raises(InputError, match=r"(?s)line 2: z .*write cplx\(x, y\)"):
        F.Plan(user.put(X).device, X.shape, load=step)


def test_the_scipy_backend_takes_them(user):
    if not user.is_real:
        pytest.skip("SciPy takes the stand-in's arrays for NumPy's")
    with scipy.fft.set_backend(F.scipy_backend):
        found = scipy.fft.fft(x := user.put(X))
    assert type(found) is type(x)
    close(user.get(found), scipy.fft.fft(X))


def test_another_thread_may_call(user):
    x = user.put(X)
    F.fft(x)
    with ThreadPoolExecutor(1) as thread:
        close(user.get(thread.submit(F.fft, x).result()), scipy.fft.fft(X))


def test_a_graph_replays_calls_whose_plans_are_gone(user):
    x, rows, taps = user.put(LONG), user.put(ROWS), noise((1, 9), "f4")

    def work():
        return F.fft(x), F.fftconvolve(rows, taps), F.welch(rows, nperseg=32)[1]

    work()
    replay, results = user.captured(work)
    F.clear_cache()
    gc.collect()
    for gain in (2, 6):
        x *= gain if gain == 2 else 3
        rows *= gain if gain == 2 else 3
        others = [user.put(np.ones(2**n, "f4")) for n in range(8, 21)]
        replay()
        close(user.get(results[0]), gain * scipy.fft.fft(LONG))
        close(user.get(results[1]), gain * scipy.signal.fftconvolve(ROWS, taps))
        close(user.get(results[2]), gain**2 * scipy.signal.welch(ROWS, nperseg=32)[1])
        assert all(user.get(other).all() for other in others)


def test_a_graph_keeps_the_arrays_of_a_plan_s_steps(user):
    x, y, gains = user.put(ROWS[0]), user.put(np.zeros((1, 5), "f4")), np.arange(5.0)
    store = F.Step("z *= gains[position];", gains=gains)
    plans = [F.Spectrogram(x.device, np.ones(8), 8, x.dtype, average="all", store=store)]
    plans[0].execute(x, y)
    replay, _ = user.captured(lambda: plans.pop().execute(x, y))
    F.clear_cache()
    gc.collect()
    others = [user.put(np.ones(5, "f4")) for _ in range(20)]
    y *= 0
    replay()
    close(user.get(y)[0], gains * (abs(scipy.fft.rfft(ROWS[0].reshape(-1, 8))) ** 2).mean(0))
    assert all(user.get(other).all() for other in others)


def test_a_first_call_cannot_be_captured(user, monkeypatch, tmp_path):
    monkeypatch.setenv("CLBENCH_CACHE_DIR", str(tmp_path))
    x = user.put(noise((3, 18), "c8"))
    with pytest.raises(InputError, match="once before the capture"):
        user.captured(lambda: (x * 2, F.fft(x)))


def test_work_that_is_pending_on_a_second_stream_comes_first(user):
    if not user.is_real:
        pytest.skip("the stand-in runs all work at once")
    x, other, rows, window = map(user.put, (LONG, LONG, ROWS, np.hamming(32)))

    def work():
        F.istft(F.stft(rows, window=window, nperseg=32)[2], window=window)
        F.stft(rows, nperseg=32, boundary="odd")
        F.spectrogram(rows, nperseg=32, mode="phase")
        return F.fft(x), F.welch(rows, nperseg=32, average="median", detrend="linear")[1]

    with user.on(stream := user.stream()):
        for _ in range(2):  # the first round loads every kernel, and fills the allocator's pool
            stream.synchronize()
            user.keep_busy()
            x *= 2
            found = work()
        assert not user.is_idle(stream), "a call waited on the host"
    meanwhile = F.fft(other)  # the same plan, on the default stream
    stream.synchronize()
    close(user.get(found[0]), 4 * scipy.fft.fft(LONG))
    close(user.get(meanwhile), scipy.fft.fft(LONG))


def test_each_stream_has_scratch_of_its_own(user):
    x = user.put(LONG)
    plan = F.Plan(x.device, x.shape, ndim=1)
    streams, results = [user.stream() for _ in range(6)], [user.put(LONG) for _ in range(6)]
    for stream, y in [*zip(streams, results, strict=True)] * 3:
        with user.on(stream):
            plan.execute(x, y)
    for stream, y in zip(streams, results, strict=True):
        stream.synchronize()
        close(user.get(y), scipy.fft.fft(LONG))
    scratch = [int(bound.buffers[0]) for bound in plan.launcher._bound.values()]
    assert len(set(scratch)) == 4


@pytest.mark.slow
@pytest.mark.parametrize("number", range(48))
def test_small_random_problems(user, number):
    device = lent(user.put(X).device)
    random_problems.run(device, *random_problems.draw(5, number, 0))


def test_without_their_arrays_nothing_of_cuda_is_imported():
    code = (
        "import sys, numpy, clbench.fft as F; F.fftconvolve(F.fft(numpy.ones(4)), [1]);"
        "sys.exit(bool({'cuda', 'cupy', 'torch'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
