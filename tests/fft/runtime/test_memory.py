"""The pool of results, and NumPy arrays on a device with memory of its own."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pyopencl as cl
import pytest
from random_pipelines import noise

import clbench
from clbench.fft import clear_cache, fft
from clbench.fft.runtime import host_pool, on_host, staging
from clbench.opencl.devices.device import with_room
from clbench.opencl.devices.pool import Pool

DATA = noise((37, 16), "c8")


@pytest.fixture
def own(device):
    return clbench.Device(device.queue)


@pytest.mark.parametrize("layout", ["interleaved", "planar"])
def test_a_result_takes_the_memory_of_one_that_is_gone_with_all_its_views(own, layout):
    x = clbench.to_device(own, DATA, layout)
    row = fft(x)[3]
    assert own.pool.nbytes == 0
    fft(clbench.to_device(own, 2 * DATA, layout)).get()
    assert own.pool.nbytes == DATA.nbytes
    again = fft(x)
    assert own.pool.nbytes == 0
    np.testing.assert_allclose(row.get(), np.fft.fft(DATA)[3], atol=1e-5)
    np.testing.assert_array_equal(again.get()[3], row.get())


@pytest.mark.parametrize(
    "use", [lambda y: y.buffers, lambda y: y[1:].as_pyopencl(), lambda y: y.release()]
)
def test_memory_that_was_handed_out_or_released_does_not_come_back(own, use):
    use(fft(clbench.to_device(own, DATA)))
    assert own.pool.nbytes == 0


def test_a_convolution_keeps_its_spectrum_out_of_the_pool(own):
    plan = clbench.fft.Convolution(own, DATA.shape, "c8", [1, 2], mode="circular")
    x, y = clbench.to_device(own, DATA), clbench.empty(own, DATA.shape, "c8")
    fft(x[0].copy())  # a result of the spectrum's size
    plan.execute(x, y)
    np.testing.assert_allclose(y.get(), DATA + 2 * np.roll(DATA, 1, 1), atol=1e-5)


def test_a_pool_is_bounded_and_drops_the_oldest():
    pool = Pool(100)
    for size in (30, 40, 101, 50):
        pool.give(size, f"of {size}")
    assert [pool.take(size) for size in (30, 40, 50, 101)] == [None, "of 40", "of 50", None]


def test_the_pool_gives_way_to_clear_cache_a_large_array_and_a_lack_of_memory(own):
    def allocate():
        if own.pool.nbytes:
            raise cl.MemoryError("full")

    x, own.pool.limit = clbench.to_device(own, DATA), 2**16
    for free in (clear_cache, lambda: clbench.empty(own, 2**15, "f4"), lambda: with_room(allocate)):
        fft(x)
        assert own.pool.nbytes
        free()
        assert not own.pool.nbytes


@pytest.mark.parametrize("keep", [lambda y: y[3], lambda y: y.T[:, 3], lambda y: y[3].data])
def test_a_numpy_result_takes_the_memory_of_one_that_is_gone_with_all_its_views(monkeypatch, keep):
    monkeypatch.setattr(host_pool, "_LEAST_BYTES", DATA.nbytes)
    clear_cache()
    row, other = keep(fft(DATA)), fft(2 * DATA)
    address = other.ctypes.data
    del other
    assert host_pool._pool().nbytes == DATA.nbytes
    assert fft(3 * DATA).ctypes.data == address
    np.testing.assert_allclose(np.asarray(row), np.fft.fft(DATA)[3], atol=1e-5)
    clear_cache()
    assert host_pool._pool().nbytes == 0


@pytest.fixture
def discrete(own, monkeypatch):
    """NumPy arrays go to a device that shares no memory with them, in tiny chunks."""
    own.info = replace(own.info, kind="gpu")
    monkeypatch.setattr(on_host, "default_device", lambda: own)
    monkeypatch.setattr(staging, "CHUNK_BYTES", 2**8)
    return own


def test_threads_copy_their_arrays_through_the_same_pinned_memory(discrete):
    inputs = [DATA[:3], *(k * DATA for k in range(1, 9))]  # the first is too small for that
    with ThreadPoolExecutor(4) as threads:
        for x, found in zip(inputs, threads.map(fft, inputs), strict=True):
            np.testing.assert_allclose(found, np.fft.fft(x), atol=1e-4)


def test_a_batch_that_is_too_large_for_the_device_goes_in_parts(discrete):
    data = noise((4096, 16), "c8")
    expected = np.fft.fft(data)
    discrete.info = replace(discrete.info, max_allocation=data.nbytes * 3 // 4)
    np.testing.assert_allclose(fft(data), expected, atol=1e-5)
    np.testing.assert_allclose(fft(data, out=data), expected, atol=1e-5)


@pytest.mark.gpu
def test_large_arrays_and_their_views_cross_the_bus_whole():
    data = noise((3001, 1024), "c8")
    for x in (data, data[::-1], data.T, data[1:, ::2], data.real):
        np.testing.assert_allclose(fft(x), np.fft.fft(x), atol=2e-3)
