"""The operations on views, and on pyopencl arrays. Small whole numbers keep every result exact."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
import pyopencl.tools
import pytest
from numpy.testing import assert_array_equal
from views import random_views

import clbench
from clbench import ops
from clbench.opencl.devices.device import device_of


@pytest.fixture(scope="module")
def queue(device):
    return device.queue


def small(shape, seed=0):
    rng = np.random.default_rng(seed)
    return (rng.integers(-4, 5, shape) + 1j * rng.integers(-4, 5, shape)).astype("c8")


@pytest.mark.parametrize("kind", ["interleaved", "pyopencl", "blocked", "planar"])
def test_views_as_inputs_and_as_the_output(queue, kind):
    rng = np.random.default_rng(1)
    for seed in range(60):
        data = small((4, 6, 5), seed)
        array = clbench.to_device(queue, data, "interleaved" if kind == "pyopencl" else kind)
        right, view = random_views(rng, data, array)
        right, view = right[..., None], view[..., None]
        x, y = view, view[::-1]
        if kind == "pyopencl":
            x, y = x.as_pyopencl(), y.as_pyopencl()
        result = ops.multiply(x, y)
        assert type(result) is type(x)
        assert_array_equal(result.get(), right * right[::-1], strict=True)
        assert ops.multiply(x, y, out=y) is y
        right[::-1] = right * right[::-1]
        assert ops.copy(y, out=x) is x
        right[...] = right[::-1].copy()
        assert_array_equal(view.get(), right)
        assert_array_equal(array.get(), data)


def test_every_operation_gives_pyopencl_arrays_back(queue):
    data = small((6, 8))
    pool = pyopencl.tools.MemoryPool(pyopencl.tools.ImmediateAllocator(queue))
    whole = cl_array.to_device(queue, data, allocator=pool)
    x, right = whole[1:, ::2], data[1:, ::2]
    for result, expected in (
        (ops.axpy(2j, x, x), 2j * right + right),
        (ops.abs2(x), (right * right.conj()).real),
        (ops.dot(x, x), (right * right).sum()),
        (ops.transpose(x), right.T),
        (ops.convert(x, "interleaved"), right),
        (ops.copy(whole), data),
    ):
        assert (type(result), result.queue, result.allocator) == (cl_array.Array, queue, pool)
        assert_array_equal(result.get(), expected)
    planar = ops.convert(x, "planar")
    assert planar.layout == "planar"
    ops.convert(planar[::-1], "interleaved", out=whole[:5, :4])
    assert_array_equal(whole.get()[:5, :4], right[::-1])


def test_results_go_into_parts_of_their_inputs(queue):
    data = small((2, 300, 300))
    array = clbench.to_device(queue, data)
    ops.transpose(array[0], out=array[1])
    data[1] = data[0].T
    ops.dot(array[0, 0], array[0, 0], out=array[1, 2, 3])
    data[1, 2, 3] = (data[0, 0] ** 2).sum()
    assert_array_equal(array.get(), data)
    flat = array.reshape(-1).as_pyopencl()
    power = ops.abs2(flat, out=flat.view(np.float32)[: flat.size])
    assert_array_equal(power.get(), (data * data.conj()).real.ravel())


def test_events_order_the_work_across_queues(queue):
    data, other = small(100), cl.CommandQueue(queue.context)
    x, out = cl_array.to_device(queue, 0 * data), cl_array.empty(other, 100, "c8")
    ops.multiply(x, x).finish()
    gate = cl.UserEvent(queue.context)
    x.add_event(cl.enqueue_copy(other, x.data, data, wait_for=[gate], is_blocking=False))
    try:
        ops.multiply(x, x, out=out)
        assert out.events[-1].command_execution_status != cl.command_execution_status.COMPLETE
    finally:
        gate.set_status(cl.command_execution_status.COMPLETE)
    other.flush()
    queue.flush()
    assert_array_equal(out.get(), data * data)


def test_bad_pyopencl_arrays_are_named(queue):
    x = cl_array.to_device(queue, small(8))
    context = cl.Context([queue.device])  # on Intel's runtime, a queue does not keep it alive
    elsewhere = cl_array.empty(cl.CommandQueue(context), 8, "c8")
    repeated = cl_array.Array(queue, 8, "c8", data=x.data, strides=(0,))
    astride = cl_array.Array(queue, 4, "c8", data=x.data, offset=4)
    beyond = cl_array.Array(queue, 8, "c8", data=x.data, offset=8)
    ours = clbench.empty(device_of(cl.CommandQueue(queue.context)), 8, "c8")
    for message, call in {
        "has no queue": lambda: ops.abs2(x.with_queue(None)),
        "different contexts": lambda: ops.multiply(x, elsewhere),
        "different queues": lambda: ops.multiply(x, ours),
        "stride of 0": lambda: ops.scale(2, x, out=repeated),
        "8-byte elements": lambda: ops.abs2(astride),
        "outside its buffer": lambda: ops.abs2(beyond),
        "is empty": lambda: ops.abs2(cl_array.empty(queue, 0, "c8")),
        "not int32": lambda: ops.abs2(cl_array.empty(queue, 8, "i4")),
        "conversion is to planar": lambda: ops.convert(x, "planar", out=x),
    }.items():
        with pytest.raises(clbench.InputError, match=message):
            call()
