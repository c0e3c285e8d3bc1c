import gc
from dataclasses import replace

import numpy as np
import pyopencl as cl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, basic_indices
from views import counting

import clbench
from clbench.opencl.arrays.region import region_of

layouts = pytest.mark.parametrize("layout", ["interleaved", "planar", "blocked"])


def awkward(shape, dtype):
    """Random bits, led by both zeros, an infinity, a denormal, and NaNs with payloads."""
    real = np.finfo(dtype).dtype
    count = int(np.prod(shape)) * np.dtype(dtype).itemsize
    words = np.frombuffer(np.random.default_rng(0).bytes(count), f"u{real.itemsize}").copy()
    sign, infinity, quiet = np.array([-0.0, np.inf, np.nan], real).view(words.dtype).tolist()
    special = [sign, infinity + 5, 0, infinity, 1, sign + quiet + 77]
    words[: len(special)] = special[: words.size]
    return words.view(dtype).reshape(shape)


@layouts
@pytest.mark.parametrize("dtype", ["c8", "c16", "f4", "f8"])
def test_round_trips_keep_every_bit(device, layout, dtype):
    for shape in ((), (1,), (31,), (32,), (33,), (3, 5, 67)):
        data = awkward(shape, dtype)
        back = clbench.to_device(device, data, layout).get()
        assert (back.shape, back.dtype, back.tobytes()) == (shape, data.dtype, data.tobytes())


@layouts
def test_planes_go_in_and_come_out(device, layout):
    data = awkward((7, 9), "c16")
    array = clbench.to_device(device, (data.real, data.imag), layout)
    assert array.get().tobytes() == data.tobytes()
    assert [plane.tobytes() for plane in array.get_planes()] == [
        data.real.tobytes(),
        data.imag.tobytes(),
    ]


def test_the_buffers_hold_the_documented_layouts(device):
    data = counting((40,))
    re, im = data.real.tolist(), data.imag.tolist()
    for layout, contents in {
        "interleaved": [data.view("f4").tolist()],
        "planar": [re, im],
        "blocked": [re[:32] + im[:32] + re[32:] + [0] * 24 + im[32:] + [0] * 24],
    }.items():
        buffers = clbench.to_device(device, data, layout).buffers
        for buffer, content in zip(buffers, contents, strict=True):
            host = np.empty(buffer.size // 4, "f4")
            cl.enqueue_copy(device.queue, host, buffer)
            assert host.tolist() == content


@layouts
def test_views_are_read_in_their_own_order(device, layout):
    data = counting((6, 10))
    for view in (data.T, data[::-2, 1::3], np.broadcast_to(data[0], (4, 10))):
        np.testing.assert_array_equal(clbench.to_device(device, view, layout).get(), view)


@layouts
def test_refills_that_do_not_block_keep_their_order(device, layout):
    array = clbench.empty(device, 1000, "c8", layout)
    events = [array.set(counting((1000,)) + step, blocking=False) for step in range(5)]
    events[-1].wait()
    np.testing.assert_array_equal(array.get(), counting((1000,)) + 4)


@layouts
@pytest.mark.parametrize("pinned", [True, False])
def test_staging_moves_data_both_ways(device, layout, pinned):
    data = awkward((5, 13), "c8")
    array = clbench.empty(device, data.shape, data.dtype, layout)
    staging = array.staging(pinned=pinned)
    staging.set(data)
    staging.upload()
    assert array.get().tobytes() == data.tobytes()
    array.set(counting(data.shape))
    staging.download(blocking=False).wait()
    np.testing.assert_array_equal(staging.get(), counting(data.shape))


def test_a_pinned_view_outlives_its_staging(device):
    array = clbench.to_device(device, counting((2**16,)), "planar")
    staging = array.staging()
    staging.download()
    _, imag = staging.view
    array.release()
    del array, staging
    gc.collect()
    np.testing.assert_array_equal(imag, counting((2**16,)).imag)


@layouts
def test_a_mapped_view_is_the_array_itself(layout):
    data = counting((4, 10))
    array = clbench.to_device(clbench.open_device("cpu"), data, layout)
    with array.mapped() as view:
        if layout == "interleaved":
            view[3, 5] += 1j
        elif layout == "planar":
            view[1][3, 5] += 1
        else:
            view[1, 1, 3] += 1
    data[3, 5] += 1j
    np.testing.assert_array_equal(array.get(), data)


def test_mapping_needs_unified_memory(device):
    discrete = clbench.Device(device.queue)
    discrete.info = replace(device.info, unified_memory=False)
    array = clbench.empty(discrete, 4, "c8")
    with pytest.raises(clbench.UnsupportedError, match="use staging"), array.mapped():
        pass


FACES = [np.s_[2], np.s_[:, -1], np.s_[..., 1:3], np.s_[1:4, 2:5, 3:30], np.s_[4, 5, 6]]
STRIDED = [np.s_[::-1, ::2, ::-3], np.s_[::2, 1::3, 7], np.s_[:, 3, ::5], np.s_[::2, 3]]


@pytest.mark.parametrize(
    ("layout", "dtype", "indices"),
    [
        ("interleaved", "c8", FACES),
        ("planar", "c16", FACES),
        ("blocked", "c8", FACES[:2]),
        ("blocked", "f4", FACES),
        ("planar", "c8", STRIDED[:1]),
        *(
            pytest.param(layout, dtype, FACES + STRIDED, marks=pytest.mark.slow)
            for layout, dtype in (("interleaved", "c16"), ("blocked", "c16"), ("planar", "f8"))
        ),
    ],
)
def test_regions_read_and_write_as_numpy_does(device, layout, dtype, indices):
    data = counting((5, 6, 37), dtype)
    array = clbench.to_device(device, data, layout)
    for index in indices:
        np.testing.assert_array_equal(array.get_region(index), data[index], strict=True)
        data[index] = 1 - data[index]
        array.set_region(index, np.array(data[index]))
        np.testing.assert_array_equal(array.get(), data)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.data(), array_shapes(max_dims=4, max_side=6))
def test_a_region_and_its_rectangle_name_numpys_elements(data, shape):
    index = data.draw(basic_indices(shape, allow_newaxis=True))
    right = np.arange(np.prod(shape)).reshape(shape)[index]
    if right.size == 0:
        with pytest.raises(clbench.InputError, match="selects nothing"):
            region_of(shape, index)
        return
    region = region_of(shape, index)
    assert region.shape == right.shape
    forms = [region.axes]
    if rectangle := region.rectangle():
        forms.append(tuple(zip(rectangle[0], (1, *rectangle[1]), strict=True)))
        assert rectangle[0][2] * rectangle[1][1] <= np.prod(shape)
    for axes in forms:
        elements = np.array(region.offset)
        for length, stride in reversed(axes):
            elements = elements[..., None] + stride * np.arange(length)
        assert elements.ravel().tolist() == right.ravel().tolist()


def test_bad_data_is_named_and_changes_nothing(device):
    data = counting((4, 4))
    array = clbench.to_device(device, data)
    for message, call in {
        "int64 is not supported": lambda: clbench.to_device(device, np.arange(4, dtype="i8")),
        "not list": lambda: clbench.to_device(device, [1j]),
        "at least 1": lambda: clbench.to_device(device, data[:0]),
        "whole numbers": lambda: clbench.empty(device, 2.5, "c8"),
        "unknown layout 'soa'": lambda: clbench.to_device(device, data, "soa"),
        "the planes are": lambda: array.set((data.real, data.imag[0])),
        "complex128, and the array": lambda: array.set(data.astype("c16")),
        "and the region is": lambda: array.set_region(0, data),
        "outside an axis": lambda: array.get_region(4),
        "does not suit": lambda: array.get_region((0, 0, 0)),
        "is no index": lambda: array.get_region([0, 1]),
        "has no planes": lambda: clbench.empty(device, 4, "f4").get_planes(),
    }.items():
        with pytest.raises(clbench.InputError, match=message):
            call()
    np.testing.assert_array_equal(array.get(), data)
    with pytest.raises(clbench.UnsupportedError, match="8 TiB is needed"):
        clbench.empty(device, 2**40, "c8")


@pytest.mark.parametrize("layout", ["interleaved", "planar", "blocked"])
def test_host_data_may_have_the_other_byte_order(device, layout):
    parts = np.arange(6, dtype=">f4"), np.ones(6, ">f4")
    expected = (parts[0] + 1j).astype("c8")
    for data in (parts, expected.astype(">c8")):
        np.testing.assert_array_equal(clbench.to_device(device, data, layout).get(), expected)
    assert clbench.to_device(device, parts[0], layout).get().tolist() == [0, 1, 2, 3, 4, 5]


def test_an_array_is_not_compared_or_tested_in_silence(device):
    array = clbench.to_device(device, np.zeros((), "f4"))
    for test in (lambda: array == array.copy(), lambda: array != 0, lambda: bool(array)):
        with pytest.raises(TypeError, match=r"get\(\)"):
            test()
    assert array in {array} and array not in [None]
