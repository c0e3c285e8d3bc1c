"""The functions take SciPy's arguments, and give its results and errors."""

import inspect
import pickle
import types
import weakref
from random import Random

import numpy as np
import pandas
import pyopencl as cl
import pyopencl.array
import pytest
import scipy.fft
import scipy.signal
from random_calls import FUNCTIONS, check_call, draw_call

import clbench
from clbench import InputError, UnsupportedError
from clbench.fft.planning.factors import prime_factors
from clbench.fft.runtime import cache, on_host
from clbench.fft.runtime.program import Launcher

DATA = np.random.default_rng(0).standard_normal((3, 5, 12), np.float32).view("c8")


@pytest.fixture
def runs(monkeypatch):
    """The launcher of each transform that reaches the device."""
    monkeypatch.setenv("CLBENCH_VERIFY", "0")
    found, enqueue = [], Launcher.enqueue
    monkeypatch.setattr(
        Launcher, "enqueue", lambda *given: found.append(given[0]) or enqueue(*given)
    )
    return found


def assert_close(found, expected):
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    assert np.linalg.norm(found - expected) <= 6e-7 * np.linalg.norm(expected)


@pytest.mark.parametrize("name", [*FUNCTIONS, "fftshift", "ifftshift", "fftfreq", "rfftfreq"])
def test_the_arguments_are_scipys(name):
    ours, theirs = (
        inspect.signature(getattr(m, name)).parameters for m in (clbench.fft, scipy.fft)
    )
    assert list(ours)[: len(theirs)] == list(theirs)
    assert all(ours[key].default == theirs[key].default for key in list(theirs)[1:])


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_has_its_name_and_help_and_can_be_sent_to_a_process(name):
    function = getattr(clbench.fft, name)
    assert function.__name__ == name and "`out`" in inspect.getdoc(function)
    assert pickle.loads(pickle.dumps(function)) is function


QUICK = [("fft", 0), ("irfft", 1), ("idct", 2)]
SLOW = [pytest.param(name, 3, marks=pytest.mark.slow) for name in FUNCTIONS]
MANY = [pytest.param(n, s, marks=pytest.mark.exhaustive) for n in FUNCTIONS for s in range(4, 14)]


@pytest.mark.parametrize(("name", "seed"), QUICK + SLOW + MANY)
def test_a_random_call_agrees_with_scipy(device, name, seed):
    rng = Random(f"{name} {seed}")
    shape = [rng.choice([rng.randint(2, 9), rng.randint(10, 70)]) for _ in range(rng.randint(1, 3))]
    check_call(device, draw_call(rng, shape, name, device.info.fp64))


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("fft", {"n": 0}, "number of data points"),
        ("fft", {"n": 6.5}, "whole number"),
        ("fft", {"axis": 3}, "no axis 3"),
        ("fft", {"norm": "o"}, "Invalid norm"),
        ("fft", {"workers": 0}, "zero"),
        ("fft", {"workers": -100000}, "out of range"),
        ("fft", {"plan": "mine"}, "own plans"),
        ("rfft", {}, "needs a real array"),
        ("fftn", {"s": [1.5]}, "integers"),
        ("fftn", {"s": [2] * 4}, "more axes"),
        ("fftn", {"s": [2], "axes": [0, 1]}, "same length"),
        ("fftn", {"axes": [2, -1]}, "unique"),
        ("fft2", {"axes": [0, 3]}, "exceeds"),
        ("irfftn", {"axes": []}, "at least 1 axis"),
        ("dct", {"type": 5}, "from 1 to 4"),
        ("dct", {"type": 1, "n": 1}, "at least 2 points"),
    ],
    ids=str,
)
def test_a_bad_argument_raises_what_scipy_does_before_any_work(
    device, runs, name, arguments, cause
):
    with pytest.raises(Exception) as theirs:
        getattr(scipy.fft, name)(DATA, **arguments)
    x, out = (clbench.to_device(device, DATA) for _ in range(2))
    for given, into in ((x, out), (DATA, copy := DATA.copy())):
        with pytest.raises(theirs.type, match=cause) as ours:
            getattr(clbench.fft, name)(given, **arguments, out=into)
        assert isinstance(ours.value, InputError)
    assert not runs
    assert np.array_equal(out.get(), DATA) and np.array_equal(copy, DATA)


def test_a_bad_array_names_its_fault(device, runs):
    x, frozen = clbench.to_device(device, DATA), DATA.copy()
    frozen.flags.writeable = False
    for given, out, cause in [
        (x, DATA, "on the input's device"),
        (DATA, x, "a NumPy array"),
        (x, x[1:], r"the result is \(3, 5, 6\)"),
        (DATA, DATA.astype(complex), "complex128"),
        (DATA, frozen, "read-only"),
        (["one"], None, "no array of numbers"),
    ]:
        with pytest.raises(InputError, match=cause):
            clbench.fft.fftn(given, out=out)
    assert not runs


def test_empty_arrays_need_no_device(runs):
    assert clbench.fft.rfft(np.ones((0, 8))).shape == (0, 5)
    assert np.array_equal(clbench.fft.fft([], n=4), np.zeros(4, complex))
    assert clbench.fft.fftn(DATA, axes=()) is DATA
    assert not runs


def test_padding_widening_and_scaling_take_no_trip_of_their_own(device, runs, monkeypatch):
    samples = np.arange(-600, 600, dtype=np.int16).reshape(20, 60)
    x, out = pyopencl.array.to_device(device.queue, samples), clbench.empty(device, (9, 33), "c8")
    clbench.fft.rfft(x[2::2, 7:], 64, norm="ortho", out=out)
    launches, launch = [], cl.enqueue_nd_range_kernel
    monkeypatch.setattr(cl, "enqueue_nd_range_kernel", lambda *a: launches.append(a) or launch(*a))
    clbench.fft.rfft(x[2::2, 7:], 64, norm="ortho", out=out)
    assert (launches, len(runs)) == ([], 2)  # no copy beside each call's one program
    assert [len(kernel.fused.passes) for kernel in runs[0].blueprint.kernels] == [1]
    assert_close(out.get(), scipy.fft.rfft(samples[2::2, 7:].astype("f4"), 64, norm="ortho"))


def test_a_repeated_call_follows_its_arrays_and_arguments(device, runs):
    x, y, z = (clbench.to_device(device, k * DATA) for k in (1, 2, 3))
    for _ in range(2):
        assert_close(clbench.fft.fft(x, out=z).get(), scipy.fft.fft(DATA))
        assert_close(clbench.fft.fft(y, out=z).get(), scipy.fft.fft(2 * DATA))
        assert_close(clbench.fft.ifft(z, out=z).get(), 2 * DATA)
        assert_close(clbench.fft.fft(x[::-1], out=z).get(), scipy.fft.fft(DATA[::-1]))
        assert_close(clbench.fft.fft(x, 8).get(), scipy.fft.fft(DATA, 8))
        clbench.fft.clear_cache()
        assert_close(clbench.fft.fft(x, 8).get(), scipy.fft.fft(DATA, 8))
    with pytest.raises(TypeError, match="whole number"):
        clbench.fft.fft(x, 8.0)
    z.release()
    with pytest.raises(clbench.InputError, match="released"):
        clbench.fft.fft(x, out=z)


def test_every_slice_of_a_stack_has_the_same_program(device, runs):
    x = clbench.to_device(device, DATA, "planar")
    for i in (1, 2):
        clbench.fft.fft(x[i], out=x[i])
    assert runs[0] is runs[1]
    assert_close(x.get(), np.r_[DATA[:1], scipy.fft.fft(DATA[1:])])


def test_an_output_may_overlap_the_input(device):
    x = clbench.to_device(device, DATA)
    clbench.fft.fft(x[:2], out=x[1:])
    assert_close(x.get(), np.r_[DATA[:1], scipy.fft.fft(DATA[:2])])


def test_fortran_order_is_a_plain_problem_and_stays(device, runs):
    assert_close(result := clbench.fft.fft(DATA.T, axis=0), scipy.fft.fft(DATA.T, axis=0))
    assert result.flags.f_contiguous
    assert runs[0].blueprint.problem.is_plain


def test_a_cpu_reads_a_numpy_array_where_it_lies(device):
    if device.info.kind != "cpu":
        pytest.skip("needs a CPU device")
    data = DATA.copy()
    lent = on_host._lent(device, data[1:, ::-2])
    data *= 2
    assert np.array_equal(lent.get(), data[1:, ::-2])


def test_numpy_arrays_as_files_give_them():
    unaligned = np.frombuffer(b"?" + DATA.tobytes(), "c8", offset=1).reshape(DATA.shape)
    for x in (unaligned, DATA.astype(">c8")):
        assert_close(clbench.fft.fft(x), scipy.fft.fft(DATA))


def test_any_byte_but_zero_is_true():
    mask = np.full(64, 255, "u1").view(bool)
    assert clbench.fft.fft(mask[:8])[0] == 8
    assert clbench.fft.rfft(mask)[0] == 64


def test_swapped_bytes_on_the_device_are_refused(device):
    swapped = pyopencl.array.to_device(device.queue, np.ones(8, ">i2"))
    for call in (clbench.fft.rfft, lambda x: clbench.fft.fftconvolve(x, [1.0])):
        with pytest.raises(InputError, match=">i2"):
            call(swapped)


def test_the_global_backend_leaves_the_rest_to_scipy():
    series, long = pandas.Series([1.0, 2, 4]), np.arange(1, 5, dtype=np.longdouble)
    calls = [
        lambda: scipy.fft.fft(long),
        lambda: scipy.fft.fht(long, 0.1, 0),
        lambda: scipy.fft.rfft(series),
        lambda: scipy.fft.dct(DATA, orthogonalize=True),
    ]
    expected = [call() for call in calls]
    scipy.fft.set_global_backend(clbench.fft.scipy_backend.forced)
    try:
        found = [call() for call in calls]
    finally:
        scipy.fft.set_global_backend("scipy", try_last=True)
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_array_equal(ours, theirs, strict=True)


def test_tables_and_checks_never_go_through_a_backend(device):
    class Broken:
        __ua_domain__ = "numpy.scipy.fft"
        __ua_function__ = staticmethod(lambda *_: pytest.fail("a backend was called"))

    with scipy.fft.set_backend(Broken):
        for length in (43, 47):  # Rader's and Bluestein's
            clbench.fft.Plan(device, length, verify=True)


def test_the_backend_gives_scipys_order():
    with scipy.fft.set_backend(clbench.fft.scipy_backend.forced):
        found = scipy.fft.fft(DATA.T, axis=0)
    assert found.strides == scipy.fft.fft(DATA.T, axis=0).strides


def test_scipy_code_runs_on_the_backend_and_the_rest_goes_back(runs):
    with scipy.fft.set_backend(clbench.fft.scipy_backend.forced):
        found = scipy.signal.hilbert(DATA.real)
        assert len(runs) == 2
        assert scipy.fft.fft(np.ones(4, np.longdouble)).dtype == np.clongdouble
        assert scipy.fft.fht(np.ones(4, np.longdouble), 0.1, 0).shape == (4,)
        assert len(runs) == 2
        assert scipy.fft.irfftn(DATA, 7).shape == (3, 5, 7)
        assert runs[-1].blueprint.problem.lengths == (7,)
    assert_close(found, scipy.signal.hilbert(DATA.real))
    with pytest.raises(UnsupportedError, match="float128"):
        clbench.fft.fft(np.ones(4, np.longdouble))


def test_the_functions_keep_their_plans_until_they_are_too_large_or_cleared(runs):
    for batch in (2, 3, 2):
        clbench.fft.fft(DATA[:batch])
    assert runs[0] is runs[2] is not runs[1]
    kept = weakref.ref(runs[0])
    runs.clear()
    cache.keep("huge", types.SimpleNamespace(nbytes=2**40))
    assert kept() is None
    clbench.fft.clear_cache()
    assert cache.find("huge") is None


@pytest.mark.parametrize("real", [False, True])
def test_a_fast_length_is_near_smooth_and_its_own(real):
    for target in [*range(3, 200), 1021, 65537, 10**9 + 7]:
        length = clbench.fft.next_fast_len(target, real)
        assert target <= length <= 1.35 * target + 1
        assert max(prime_factors(length)) <= 13 and not (real and length % 2)
        assert clbench.fft.next_fast_len(length, real) == length
    for bad in (-1, 2**41, 1.5):
        with pytest.raises(InputError):
            clbench.fft.next_fast_len(bad, real)
