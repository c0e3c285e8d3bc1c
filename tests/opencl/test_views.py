from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from views import counting, random_views

import clbench
from clbench.mpi.arrays import StagedArray
from clbench.opencl.arrays import strided_copy

STORAGES = [("interleaved", "c8"), ("planar", "c8"), ("blocked", "c8"), ("blocked", "f8")]
storages = pytest.mark.parametrize(("layout", "dtype"), STORAGES)


@storages
def test_chains_of_views_read_and_write_as_numpy_does(device, layout, dtype):
    rng = np.random.default_rng(0)
    for _ in range(150):
        data = counting((4, 3, 6, 5), dtype)
        array = clbench.to_device(device, data, layout)
        right, view = random_views(rng, data, array)
        assert view.ndim == right.ndim
        assert_array_equal(view.get(), right, strict=True)
        assert_array_equal(view.copy().get(), right, strict=True)
        # The array changes only if the chain made no copy, so this also tests when reshape does.
        right[...] = -1 - right
        view.set(right, blocking=bool(rng.integers(2))).wait()
        assert_array_equal(array.get(), data)


@storages
def test_the_first_rows_are_not_taken_for_the_whole(device, layout, dtype):
    data = counting((5, 3), dtype)
    array = clbench.to_device(device, data, layout)
    data[:2] = 7
    array[:2].set(data[:2])
    data[0] = data[4]
    array[0].assign(array[4].copy())
    assert_array_equal(array.get(), data)


@storages
def test_regions_and_messages_of_a_view(device, layout, dtype):
    data = counting((6, 7), dtype)
    array = clbench.to_device(device, data, layout)
    assert_array_equal(array.T.get_region(np.s_[2:, 1]), data.T[2:, 1])
    data[::-1][0] = 0
    array[::-1].set_region(0, data[-1])
    sent, received = StagedArray(array[:2]), StagedArray(array.T, np.s_[:2, 1:3])
    sent.download()
    assert_array_equal(sent.staging.get(), data[:2])
    data.T[:2, 1:3] = counting((2, 2), dtype)
    received.staging.set(counting((2, 2), dtype))
    received.upload()
    assert_array_equal(array.get(), data)


@pytest.mark.parametrize("layout", ["interleaved", "planar"])
def test_a_view_is_mapped_and_split_into_planes(layout):
    data = counting((4, 10))
    array = clbench.to_device(clbench.open_device("cpu"), data, layout)
    with array[1:, ::-3].T.mapped() as view:
        (view[1] if layout == "planar" else view.imag)[1] = 9
    data[1:, ::-3].T.imag[1] = 9
    assert_array_equal(array.get(), data)
    assert_array_equal(array[1:3].get_planes(), (data[1:3].real, data[1:3].imag))


@pytest.mark.parametrize("kind", ["cpu", "gpu"])
def test_long_lines_and_many_axes(device, kind, monkeypatch):
    monkeypatch.setattr(strided_copy, "_FILLS_A_GPU", 1000)
    other = clbench.Device(device.queue)
    other.info = replace(device.info, kind=kind, fp64=False)
    for shape in ((2501, 3), (2, 3, 2, 2, 3, 2)):
        data = counting(shape, "f8")
        assert_array_equal(clbench.to_device(other, data).T.copy().get(), data.T)


@pytest.mark.parametrize(("layout", "dtype"), [("interleaved", "c8"), ("planar", "f8")])
def test_a_pyopencl_array_shares_the_memory_and_outlives_a_release(device, layout, dtype):
    data = counting((4, 6), dtype)
    array = clbench.to_device(device.queue, data, layout)
    strided, row = array[::-1, 1::2].T.as_pyopencl(), array[2].as_pyopencl()
    right = data[::-1, 1::2].T
    assert (strided.strides, strided.offset) == (right.strides, 19 * data.itemsize)
    data[2] = 5
    row.set(data[2])
    assert_array_equal(array.get(), data)
    array.release()
    assert_array_equal(row.get(), data[2])


def test_a_release_reaches_every_view(device):
    array = clbench.empty(device, (4, 4), "c8")
    row, column = array[1], array[::-1, 0]
    array.T.release()
    row.release()
    for view in (array, row, column):
        data = counting(view.shape)
        for call in (view.get, view.copy, view.staging, view.as_pyopencl):
            with pytest.raises(clbench.InputError, match="released"):
                call()
        with pytest.raises(clbench.InputError, match="released"):
            view.set(data)


def test_what_needs_whole_buffers_refuses_a_view(device):
    array = clbench.empty(clbench.open_device("cpu"), (4, 4), "c8", "blocked")
    program = clbench.Program(array.device, "__kernel void k(__global real *a) { }")
    for view in (array[0], array[1], array.T):
        for call in (
            lambda view: view.buffers,
            lambda view: view.staging(),
            lambda view: view.mapped().__enter__(),
            lambda view: program.launch("k", view, global_size=1),
        ):
            with pytest.raises(clbench.InputError, match=r"this is a view: copy\(\) it"):
                call(view)
    assert array.reshape(2, -1)[None].buffers == array.buffers


def test_a_kernel_that_ignores_strides_gets_no_pointers_to_a_view(device):
    array = clbench.empty(device, (4, 4), "c8", "planar")
    assert array[:2].pointers == array.T.base_pointers == array.buffers
    for view in (array[1], array[:, :2], array.T):
        with pytest.raises(clbench.InputError, match="view with an offset or strides"):
            _ = view.pointers


def test_bad_views_are_named(device):
    array = clbench.empty(device, (4, 6), "c8", "planar")
    for message, call in [
        ("outside an axis", lambda: array[0, -7]),
        ("selects nothing", lambda: array[2:2]),
        ("does not suit", lambda: array[..., 0, ...]),
        ("is no index", lambda: array[np.arange(2)]),
        ("is no index", lambda: array[True]),
        ("is no index", lambda: array[1.0]),
        ("is no index", lambda: array[::0]),
        ("is no index", lambda: array[array]),
        ("sizes differ", lambda: array.reshape(5, -1)),
        ("at most one -1", lambda: array.reshape(-1, -1)),
        ("at least 1", lambda: array.reshape(0, -1)),
        ("whole numbers", lambda: array.reshape(2.0, 12)),
        ("axes once", lambda: array.transpose(0, -2)),
        ("axes once", lambda: array.transpose(0, 3)),
        ("ops.convert", array.as_pyopencl),
        ("release that array", array[0].release),
        ("or a pyopencl queue, not Context", lambda: clbench.empty(device.context, 1, "c8")),
    ]:
        with pytest.raises(clbench.InputError, match=message):
            call()
    for message, call in [("use get", np.asarray), ("not iterable", list)]:
        with pytest.raises(TypeError, match=message):
            call(array)
