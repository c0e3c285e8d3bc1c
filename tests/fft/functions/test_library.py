"""The public functions and plans."""

import time
import weakref
from dataclasses import replace

import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest

import clbench
from clbench import InputError, UnsupportedError
from clbench.fft import Plan, fftn, ifftn, irfftn, rfftn
from clbench.opencl.arrays.interop import as_device_array
from clbench.opencl.devices import probes

SHAPE = (3, 5, 6)


@pytest.fixture(scope="module")
def data():
    return np.random.default_rng(0).standard_normal((*SHAPE, 2), np.float32).view("c8")[..., 0]


@pytest.fixture(scope="module")
def plan(device):
    return Plan(device, SHAPE, ndim=1)


def assert_close(result, expected):
    assert result.shape == expected.shape
    assert np.linalg.norm(result.get() - expected) <= 6e-7 * np.linalg.norm(expected)


def test_complex_transforms_scale_as_numpy_does(device, data):
    array = clbench.to_device(device, data, "planar")
    spectrum = fftn(array, ndim=2)
    assert spectrum.layout == "planar"
    assert_close(spectrum, np.fft.fft2(data.astype(complex)))
    assert ifftn(array, axes=[0], out=array) is array
    assert_close(array, np.fft.ifft(data.astype(complex), axis=0))


def test_real_transforms_halve_the_last_named_axis(device, data):
    spectrum = rfftn(clbench.to_device(device, data.real), axes=[1])
    assert_close(spectrum, np.fft.rfft(data.real.astype(float), axis=1))
    assert_close(irfftn(spectrum, [5], axes=[1]), data.real)
    assert irfftn(spectrum, axes=[1]).shape == (3, 4, 6)


@pytest.mark.slow
def test_the_names_and_lengths_that_scipy_lacks(device, data):
    spectrum = rfftn(clbench.to_device(device, data.real[..., :5]), ndim=2)
    assert_close(irfftn(spectrum, [5], ndim=2), data.real[..., :5])
    assert_close(
        irfftn(spectrum, ndim=2, out=clbench.empty(device, (3, 5, 5), "f4")), data.real[..., :5]
    )


def test_a_bare_length_means_the_last_axis_in_both_directions(device, data):
    assert_close(irfftn(rfftn(clbench.to_device(device, data.real), s=6), s=6), data.real)


def test_a_repeated_plan_still_waits_for_another_queue(device, data):
    x, out = (pyopencl.array.to_device(device.queue, 0 * data) for _ in range(2))
    plan, other = Plan(device, SHAPE, ndim=1), cl.CommandQueue(device.context)
    plan.execute(x, out)[-1].wait()
    gate = cl.UserEvent(device.context)
    x.add_event(cl.enqueue_copy(other, x.data, data, wait_for=[gate], is_blocking=False))
    try:
        last = plan.execute(x, out)[-1]
        device.queue.flush()
        time.sleep(0.05)
        assert last.command_execution_status != cl.command_execution_status.COMPLETE
    finally:
        gate.set_status(cl.command_execution_status.COMPLETE)
    other.flush()
    np.testing.assert_allclose(out.get(), np.fft.fft(data), atol=1e-5)


def test_the_view_of_a_pyopencl_array_follows_it_and_does_not_outlive_it(device, data):
    x, other = (pyopencl.array.to_device(device.queue, n * data) for n in (1, 2))
    fftn(x, ndim=1)
    x.base_data = other.base_data
    np.testing.assert_allclose(fftn(x, ndim=1).get(), 2 * np.fft.fft(data), atol=1e-5)
    view = weakref.ref(as_device_array(x))
    del x
    assert view() is None


def test_pyopencl_arrays_stay_on_their_own_queue(device, data):
    queue = cl.CommandQueue(cl.Context([device.queue.device]))
    result = fftn(pyopencl.array.to_device(queue, data), ndim=1)
    assert isinstance(result, pyopencl.array.Array)
    assert result.queue == queue
    assert result.events[-1].command_queue == queue
    assert_close(result, np.fft.fft(data.astype(complex)))


@pytest.mark.parametrize("view", [np.s_[1:, :, :6], np.s_[:3, :, ::2], np.s_[:3, :, :6]])
def test_a_plan_refuses_views(device, plan, view):
    wider = np.zeros((4, 5, 12), "c8")
    for array in (pyopencl.array.to_device(device.queue, wider), clbench.to_device(device, wider)):
        with pytest.raises(InputError, match="view"):
            plan.execute(array[view], clbench.empty(device, SHAPE, "c8"))


def test_a_plan_returns_events_and_can_run_again(device, data, plan):
    target = clbench.empty(device, SHAPE, np.complex64)
    for factor in (1, 2j):
        (event,) = plan.execute(clbench.to_device(device, data * factor), target)
        event.wait()
        assert event.profile.end > event.profile.start
        assert_close(target, np.fft.fft(data.astype(complex) * factor))


def test_a_plan_describes_itself(plan):
    assert "c2c forward of (3, 5, 6) over axes (2,)" in plan.describe()
    assert "  rows6: radices" in plan.describe()
    assert "void rows6(" in plan.source


def test_a_plan_refuses_arrays_that_it_was_not_made_for(device, data, plan):
    array = clbench.to_device(device, data)
    elsewhere = clbench.open_device(device.info.index)
    for target, cause in [
        (None, "give an output"),
        (array, "share memory"),
        (data, "not ndarray"),
        (clbench.empty(device, (3, 30), "c8"), r"\(3, 30\)"),
        (clbench.empty(device, SHAPE, "c16"), "complex128"),
        (clbench.empty(device, SHAPE, "c8", "blocked"), "blocked"),
        (clbench.empty(elsewhere, SHAPE, "c8"), "different queues"),
        (
            clbench.empty(clbench.Device(cl.CommandQueue(device.context)), SHAPE, "c8"),
            "different queues",
        ),
    ]:
        with pytest.raises(InputError, match=cause):
            plan.execute(array, target)


def test_a_released_plan_says_so(device, data):
    plan = Plan(device, SHAPE, ndim=1)
    plan.release()
    with pytest.raises(InputError, match="released"):
        plan.execute(clbench.to_device(device, data), clbench.empty(device, SHAPE, "c8"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"ndim": 4}, "has 3"),
        ({"ndim": 0}, "0 axes"),
        ({"axes": []}, "cannot be empty"),
        ({"axes": [3]}, "exceeds"),
        ({"axes": [2, -1]}, "twice"),
        ({"axes": [1], "ndim": 1}, "not both"),
        ({"axes": 1.5}, "integers"),
        ({"layout": "tiled"}, "interleaved, planar, blocked"),
        ({"transform": "dct"}, "c2c, r2c, c2r"),
        ({"transform": "r2c", "direction": "inverse"}, "always forward"),
        ({"direction": "back"}, "forward, inverse"),
        ({"family": "fpga"}, "gpu, cpu"),
        ({"dtype": np.int32}, "int32"),
        ({"transform": "dct1", "shape": (4, 1)}, "at least 2 points"),
    ],
)
def test_bad_options_name_their_cause(device, options, cause):
    with pytest.raises(InputError, match=cause):
        Plan(device, **{"shape": SHAPE} | options)


def test_too_large_gives_the_bytes_needed_and_available(device):
    with pytest.raises(UnsupportedError, match=r"needs 16 TiB in all, and .* has \d"):
        Plan(device, (2**30, 2**10), ndim=1)


def test_double_needs_a_device_that_has_it(device):
    limited = clbench.Device(device.queue)
    limited.info = replace(limited.info, fp64=False)
    with pytest.raises(UnsupportedError, match="no double precision"):
        Plan(limited, 8, np.complex128)


def test_a_kernel_that_allows_a_smaller_group_is_planned_again(device, data, monkeypatch):
    monkeypatch.setattr(probes, "kernel_limits", lambda kernel, device: (2, 0))
    plan = Plan(device, SHAPE, ndim=1, family="gpu")
    assert "work-groups of 2\n" in plan.describe()
    target = clbench.empty(device, SHAPE, np.complex64)
    plan.execute(clbench.to_device(device, data), target)
    assert_close(target, np.fft.fft(data.astype(complex)))


def test_a_probe_fails_for_what_the_device_lacks(device):
    assert probes.works(device)
    lacking = {"ptx": True} if device.info.kind == "cpu" else {"local_bytes": 2**24}
    assert not probes.works(device, **lacking)


def test_vendor_paths_can_be_turned_off(device, monkeypatch):
    monkeypatch.setenv("CLBENCH_PORTABLE", "1")
    source = Plan(device, (2**10, 2**14), ndim=1).source
    assert "asm" not in source
    assert "__builtin" not in source
