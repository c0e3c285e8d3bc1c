"""A new plan checks itself on a driver that nobody has tested."""

import re

import numpy as np
import pytest

import clbench
from clbench import DeviceError
from clbench.fft import Convolution, Plan, Step
from clbench.fft.runtime import self_check


@pytest.fixture
def miscompiling(device):
    """A device whose compiler gets one constant of the radix-5 butterfly a little wrong."""
    faulty = clbench.Device(device.queue)
    faulty.build = lambda text, *more: device.build(text.replace("R(0.9510", "R(0.9520"), *more)
    return faulty


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((3, 10), {"ndim": 1, "direction": "inverse", "scaled": False, "layout": "planar"}),
        ((5, 3, 4), {"axes": [0], "transform": "r2c", "in_place": True}),
        ((3, 10), {"ndim": 1, "transform": "dct2", "direction": "inverse"}),
        ((3, 10), {"ndim": 1, "transform": "c2r", "in_place": True, "dtype": np.float64}),
        pytest.param(
            (3, 10),
            {"ndim": 1, "load": Step("z = 0;"), "input_dtype": "i2", "output_dtype": ("f2", 2)},
            marks=pytest.mark.slow,
        ),
    ],
    ids=str,
)
def test_a_right_plan_passes_and_a_wrong_one_names_the_driver(device, miscompiling, shape, options):
    Plan(device, shape, verify=True, **options)
    with pytest.raises(DeviceError, match=re.escape(device.info.driver)):
        Plan(miscompiling, shape, verify=True, **options)


@pytest.mark.slow
def test_a_convolution_checks_itself(device, miscompiling):
    arguments = (3, 10), "c8", np.ones(10)
    Convolution(device, *arguments, mode="circular", verify=True)
    with pytest.raises(DeviceError, match=r"wrong results.*convolution"):
        Convolution(miscompiling, *arguments, mode="circular", verify=True)


@pytest.mark.parametrize(
    ("tested", "setting", "verify", "checks"),
    [
        (False, "", None, True),
        (True, "", None, False),
        (True, "1", None, True),
        (False, "0", None, False),
        (False, "1", False, False),
    ],
)
def test_who_decides_on_the_check(device, monkeypatch, tested, setting, verify, checks):
    checked = []
    monkeypatch.setattr(self_check, "is_tested", lambda device: tested)
    monkeypatch.setattr(self_check, "check", checked.append)
    monkeypatch.setenv("CLBENCH_VERIFY", setting)
    Plan(device, 2, verify=verify)
    assert bool(checked) == checks


def test_a_new_batch_of_checked_kernels_is_not_checked_again(device, monkeypatch):
    monkeypatch.setenv("CLBENCH_VERIFY", "1")
    own = clbench.Device(device.queue)
    Plan(own, (2, 10), ndim=1)
    monkeypatch.setattr(self_check, "check", lambda program: pytest.fail("checked again"))
    Plan(own, (3, 10), ndim=1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "layout", "index", "arguments"),
    [
        ("fft", "blocked", np.s_[::-1, 3::2], {"n": 10, "norm": "ortho"}),
        ("hfft", "planar", np.s_[1:], {"n": 20}),
        ("idst", "planar", np.s_[:, :10], {"norm": "ortho", "type": 3}),
    ],
)
def test_the_functions_check_their_kernels_too(
    device, miscompiling, monkeypatch, name, layout, index, arguments
):
    monkeypatch.setenv("CLBENCH_VERIFY", "1")
    function, data = getattr(clbench.fft, name), np.ones((5, 16), "c8")
    function(clbench.to_device(clbench.Device(device.queue), data, layout)[index], **arguments)
    with pytest.raises(DeviceError, match="wrong results"):
        function(clbench.to_device(miscompiling, data, layout)[index], **arguments)
