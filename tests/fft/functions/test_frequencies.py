import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
import pytest
import scipy.fft
from numpy.testing import assert_array_equal
from views import counting, random_views

import clbench
from clbench.fft import fftfreq, fftshift, ifftshift, rfftfreq

SHIFTS = ((fftshift, scipy.fft.fftshift), (ifftshift, scipy.fft.ifftshift))


def random_axes(rng, ndim):
    """They may be negative, repeated or none at all."""
    axes = rng.integers(-ndim, ndim, rng.integers(4)).tolist()
    return (None, int(rng.integers(ndim)), axes)[rng.integers(3)]


@pytest.mark.parametrize(
    ("layout", "dtype"),
    [("interleaved", "c8"), ("planar", "c8"), ("blocked", "c16"), ("planar", "f4")],
)
def test_shifts_of_views_agree_with_scipy(device, layout, dtype):
    rng = np.random.default_rng(2)
    data = counting((3, 4, 5, 6), dtype)
    array = clbench.to_device(device, data, layout)
    for _ in range(60):
        right, view = random_views(rng, data, array)
        right, view = right[None], view[None]
        axes = random_axes(rng, right.ndim)
        for ours, scipys in SHIFTS:
            result = ours(view, axes)
            assert result.layout == layout
            assert_array_equal(result.get(), scipys(right, axes), strict=True)
            assert_array_equal(ours(right, axes), scipys(right, axes), strict=True)


@pytest.mark.parametrize("dtype", ["?", "i2", "i8", "c16", "f4,f4,i4"])
def test_pyopencl_arrays_of_any_dtype(device, dtype):
    data = (np.arange(210).reshape(5, 6, 7) % 11).astype(dtype)
    array = cl_array.to_device(device.queue, data)
    for index, axes in ((np.s_[:], 1), (np.s_[1:, ::-2], None), (np.s_[2, :, 1::3], -1)):
        result = fftshift(array[index], axes)
        assert (type(result), result.queue) == (cl_array.Array, device.queue)
        assert_array_equal(result.get(), scipy.fft.fftshift(data[index], axes), strict=True)
    assert fftshift(cl_array.empty(device.queue, (0, 3), dtype)).shape == (0, 3)


def test_out_may_be_a_view_another_layout_or_the_input(device):
    data = counting((5, 2051))
    right = scipy.fft.fftshift(data)
    array = clbench.to_device(device, data)
    planar = clbench.empty(device, data.shape[::-1], "c8", "planar").T
    for x, out in ((array, planar), (array, array)):
        assert fftshift(x, out=out) is out
        assert_array_equal(out.get(), right)
    assert fftshift(data, out=data) is data
    assert_array_equal(data, right)


def test_a_shift_is_one_launch(device, monkeypatch):
    array, launches = clbench.empty(device, (5, 6, 7), "c8"), []
    monkeypatch.setattr(cl, "enqueue_nd_range_kernel", lambda *call: launches.append(call))
    monkeypatch.delattr(cl, "enqueue_copy")
    fftshift(array.T[::-1])
    assert len(launches) == 1


def test_lists_are_shifted_on_the_host():
    assert_array_equal(ifftshift([[1, 2, 3]]), np.array([[2, 3, 1]]), strict=True)


@pytest.mark.parametrize("ours", [fftfreq, rfftfreq])
def test_frequencies_are_scipys(ours):
    scipys = getattr(scipy.fft, ours.__name__)
    for arguments in ((1,), (8,), (np.int64(9), 0.25)):
        assert_array_equal(ours(*arguments), scipys(*arguments), strict=True)
    assert_array_equal(ours(5, d=2, xp=np), scipys(5, d=2), strict=True)


def test_bad_arguments_raise_what_scipy_does(device):
    host = counting((4, 4))
    array = clbench.to_device(device, host)
    for kind, message, call in (
        (clbench.InputError, "integer", lambda: fftfreq(4.0)),
        (clbench.InputError, "negative", lambda: fftfreq(-1)),
        (clbench.InputError, "device", lambda: rfftfreq(4, device="gpu")),
        (ZeroDivisionError, "zero", lambda: rfftfreq(0)),
        (IndexError, "no axis 2", lambda: fftshift(host, 2)),
        (clbench.InputError, "no axis -3", lambda: fftshift(array, (0, -3))),
        (TypeError, "integer", lambda: fftshift(array, 1.0)),
        (clbench.InputError, "no axis to shift", lambda: fftshift(array[0, 0])),
        (clbench.InputError, "no array", lambda: fftshift([[1], [2, 3]])),
        (clbench.InputError, "the result is", lambda: fftshift(array, out=array[0])),
        (clbench.InputError, "not ndarray", lambda: fftshift(array, out=host)),
        (clbench.InputError, "like the input", lambda: fftshift(host, out=array)),
    ):
        with pytest.raises(kind, match=message):
            call()
