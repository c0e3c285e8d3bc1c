"""Every new program checks itself."""

import re

import numpy as np
import pytest

import clbench
from clbench import DeviceError
from clbench.fft import Convolution, Plan, Step
from clbench.fft.runtime import opencl, self_check


def slow(*case):
    return pytest.param(*case, marks=pytest.mark.slow)


@pytest.fixture
def altering(device, tmp_path, monkeypatch):
    """Makes a device whose compiler changes the source, and on which nothing has passed yet."""

    def make(old="R(0.9510", new="R(0.9520"):  # a constant of the radix-5 butterfly
        monkeypatch.setenv("CLBENCH_CACHE_DIR", str(tmp_path))
        faulty = clbench.Device(device.queue)
        faulty.build = lambda text, *more: device.build(text.replace(old, new), *more)
        return faulty

    return make


@pytest.fixture
def checks(monkeypatch, tmp_path):
    """The problem of each check that runs."""
    found, is_right = [], self_check._is_right
    monkeypatch.setattr(self_check, "_is_right", lambda *a: found.append(a[1]) or is_right(*a))
    monkeypatch.setenv("CLBENCH_CACHE_DIR", str(tmp_path))
    clbench.fft.clear_cache()
    return found


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((3, 10), {"ndim": 1, "direction": "inverse", "scaled": False, "layout": "planar"}),
        ((5, 3, 4), {"axes": [0], "transform": "r2c", "in_place": True}),
        ((3, 10), {"ndim": 1, "transform": "dct2", "direction": "inverse"}),
        ((3, 10), {"ndim": 1, "transform": "c2r", "in_place": True, "dtype": np.float64}),
        slow((3, 10), {"load": Step("z = 0;"), "input_dtype": "i2", "output_dtype": ("f2", 2)}),
        slow((5 * 2**20,), {"layout": "blocked"}),
        slow((100, 1000, 640), {"ndim": 2, "transform": "c2r"}),
        slow((10**6,), {"transform": "dst3", "dtype": np.float64}),
    ],
    ids=str,
)
def test_a_right_plan_passes_and_a_wrong_one_is_refused(device, altering, shape, options):
    Plan(device, shape, **options)
    with pytest.raises(DeviceError, match=f"{re.escape(device.info.driver)}.*in clbench or in"):
        Plan(altering(), shape, **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("length", "mode"), [(10, "circular"), (5 * 2**17, "circular"), (12, "full")]
)
def test_a_convolution_checks_itself(device, altering, length, mode):
    arguments = (3, length), "c8", np.ones(length - 3)
    Convolution(device, *arguments, mode=mode)
    with pytest.raises(DeviceError, match=r"wrong results.*convolution"):  # the filter's is right
        Convolution(altering("z[k] = conjugate(z[k])", "z[k] = z[k]"), *arguments, mode=mode)


@pytest.fixture
def shares(device, checks, monkeypatch):
    """The share of each kernel that each check in lots ran. Smaller signals count as huge."""
    if device.info.kind != "cpu":
        pytest.skip("only the CPU family's kernels have lots")
    found, needed = [], self_check.needed

    def noting(blueprint, *grids):
        masks = needed(blueprint, *grids)
        found.append([masks[i].mean() if i in masks else 1 for i in range(len(blueprint.kernels))])
        return masks

    monkeypatch.setattr(self_check, "needed", noting)
    monkeypatch.setattr(self_check, "_IN_LOTS", 2**19)
    monkeypatch.setattr(self_check, "_SPARSE", 16)
    monkeypatch.setattr(opencl, "_MANY_BYTES", 0)  # and small buffers start as zeros
    monkeypatch.setattr(opencl.Runtime, "allocate", opencl.Runtime.zeros)
    return found


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        slow((5 * 2**21,), {}),
        slow((5 * 2**22,), {"transform": "r2c", "in_place": True}),
        slow((5 * 3**13,), {"transform": "c2r"}),
        slow((5 * 2**22,), {"transform": "dct2"}),
        ((1280, 2048), {"transform": "c2r"}),
        slow((200, 100, 128), {"transform": "r2c", "layout": "planar"}),
    ],
    ids=str,
)
def test_lots_suffice_to_pass_a_huge_plan(device, checks, shares, altering, shape, options):
    with pytest.raises(DeviceError, match="wrong results"):
        Plan(altering(), shape, **options)
    checks.clear()
    Plan(device, shape, **options)
    assert len(checks) == 1 and max(shares[-1][0], shares[-1][-1]) < 0.5


@pytest.mark.slow
def test_wrong_lots_raise_no_false_alarm(device, checks, shares, monkeypatch):
    needed = self_check.needed
    monkeypatch.setattr(self_check, "needed", lambda *a: {0: 0 * needed(*a)[0]})
    Plan(device, 5 * 2**21)
    assert len(checks) == 2


def test_a_write_past_the_result_is_found(altering):
    store = "((__global cplx *)a)[i] = z;"
    with pytest.raises(DeviceError, match="wrong results"):
        Plan(altering(store, f"{store} a[2 * i + 10] = 1;"), 5, family="gpu")


@pytest.mark.parametrize(
    ("setting", "verify", "count"), [("", None, 1), ("0", None, 0), ("0", True, 1), ("1", False, 0)]
)
def test_only_the_caller_turns_it_off(device, checks, monkeypatch, setting, verify, count):
    monkeypatch.setenv("CLBENCH_VERIFY", setting)
    Plan(device, 2, verify=verify)
    assert len(checks) == count


def test_a_pass_serves_other_batches_and_other_processes(device, checks):
    Plan(device, (2, 10), ndim=1)
    clbench.fft.clear_cache()
    Plan(clbench.Device(device.queue), (3, 10), ndim=1)
    assert len(checks) == 1


def test_a_pass_is_kept_in_memory_where_the_disk_refuses(device, checks, tmp_path):
    (tmp_path / "checked").write_text("no folder")
    for _ in range(2):
        Plan(device, (2, 10), ndim=1)
    assert len(checks) == 1


def test_a_large_batch_is_checked_on_a_few_signals_with_no_build_of_its_own(device, checks):
    own, built = clbench.Device(device.queue), set()
    own.build = lambda text, *more: built.add(text) or device.build(text, *more)
    plan = Plan(own, (2**16, 1024), ndim=1, load=Step("z *= 2;"))
    assert checks[0].batch < 100
    assert [text for text in built if "KERNEL_ARGUMENTS" in text] == [plan.source]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "layout", "index", "arguments"),
    [
        ("fft", "blocked", np.s_[::-1, 3::2], {"n": 10, "norm": "ortho"}),
        ("hfft", "planar", np.s_[1:], {"n": 20}),
        ("idst", "planar", np.s_[:, :10], {"norm": "ortho", "type": 3}),
    ],
)
def test_the_functions_check_their_kernels_too(device, altering, name, layout, index, arguments):
    function, data = getattr(clbench.fft, name), np.ones((5, 16), "c8")
    function(clbench.to_device(device, data, layout)[index], **arguments)
    with pytest.raises(DeviceError, match="wrong results"):
        function(clbench.to_device(altering(), data, layout)[index], **arguments)


@pytest.mark.slow
def test_overlapping_frames_raise_no_false_alarm(device):
    samples = np.random.default_rng(0).standard_normal(2**19 + 2, np.float32)
    frames = np.lib.stride_tricks.sliding_window_view(samples, 2**19)
    np.testing.assert_allclose(clbench.fft.rfft(frames), np.fft.rfft(frames), atol=2e-3)
