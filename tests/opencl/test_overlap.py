"""Memory that two arrays share through a sub-buffer or a host pointer counts as a view's does."""

import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest

import clbench
from clbench import InputError, ops
from clbench.fft import Plan, Step
from clbench.opencl.arrays.interop import as_device_array

SHAPE = (48, 64)  # a row is longer than any device's alignment


@pytest.fixture(params=["sub-buffer", "host pointer"])
def shifted(request, device):
    """Data, an array that holds it, and another that starts eight rows later."""
    data = np.random.default_rng(0).standard_normal((56, 128), np.float32).view("c8")
    if request.param == "sub-buffer":
        whole = pyopencl.array.to_device(device.queue, data).base_data
        buffers = whole, whole[data[:8].nbytes :]
    else:
        memory = data.copy()
        how = cl.mem_flags.USE_HOST_PTR
        buffers = (cl.Buffer(device.context, how, hostbuf=part) for part in (memory, memory[8:]))
    return data[:48], *(pyopencl.array.Array(device.queue, SHAPE, "c8", data=b) for b in buffers)


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (clbench.fft.fft, np.fft.fft),
        (clbench.fft.fftshift, np.fft.fftshift),
        (ops.copy, np.copy),
        (lambda x, out: ops.scale(2, x, out=out), lambda x: 2 * x),
        (lambda x, out: ops.transpose(x, out=out.reshape(64, 48)), np.transpose),
    ],
)
def test_the_output_may_overlap_the_input(shifted, call, expected):
    data, x, out = shifted
    np.testing.assert_allclose(call(x, out=out).get(), expected(data), atol=1e-4)


def test_a_plan_refuses_it(device, shifted):
    _, x, out = shifted
    with pytest.raises(InputError, match="the input and the output share memory"):
        Plan(device, SHAPE, ndim=1).execute(x, out)
    plan = Plan(device, SHAPE, ndim=1, load=Step("z += more[position];", more=x))
    with pytest.raises(InputError, match="`more` and the output share memory"):
        plan.execute(clbench.empty(device, SHAPE, "c8"), out)


def test_the_second_plane_counts_too(device):
    planar = clbench.empty(device, 64, "c8", "planar")
    plane = pyopencl.array.Array(device.queue, 32, "c8", data=planar.buffers[1])
    assert as_device_array(plane).may_overlap(planar) and planar.may_overlap(as_device_array(plane))
