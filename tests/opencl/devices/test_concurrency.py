"""Threads and forks."""

import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import numpy as np
import pyopencl as cl
import pytest
from cachetools import LRUCache
from sweeping import finish, start

import clbench
from clbench import ops
from clbench.fft.runtime import cache
from clbench.opencl.devices import device as device_module

FORKED = """
import multiprocessing, numpy as np, pyopencl as cl, pyopencl.array, clbench
{setup}
def attempt(call):
    try:
        eval(call)
    except clbench.DeviceError as error:
        return str(error)
with multiprocessing.get_context("fork").Pool(1) as pool:
    for call in {calls}:
        print(pool.apply_async(attempt, [call]).get(30))
"""
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="there is no fork")


@pytest.fixture
def in_threads():
    """`in_threads(work)` calls `work(0)` to `work(3)` at once, switching as often as it can."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    with ThreadPoolExecutor(4) as pool:
        yield lambda work: list(pool.map(work, range(4)))
    sys.setswitchinterval(interval)


def noise(shape, seed):
    return np.random.default_rng(seed).standard_normal((*shape, 2), "f4").view("c8")[..., 0]


def test_threads_share_a_program_cache_that_keeps_evicting(device, in_threads, monkeypatch):
    monkeypatch.setattr(device_module, "_CACHED_PROGRAMS", 1)
    shared, filters = clbench.Device(device.queue), list(warnings.filters)

    def work(_):
        for name in "abab":
            program = shared.build(f"kernel void {name}(global int *x) {{ *x = 1; }}")
            assert program.get_info(cl.program_info.KERNEL_NAMES) == name

    in_threads(work)
    assert warnings.filters == filters


@pytest.mark.parametrize("own_queues", [False, True])
def test_threads_run_operations(device, in_threads, own_queues):
    def work(number):
        mine = clbench.Device(cl.CommandQueue(device.context)) if own_queues else device
        data = np.arange(16 * (number + 1), dtype="c8").reshape(4, -1)
        x = clbench.to_device(mine, data)
        for step in range(20):
            y = ops.transpose(ops.axpy(step, x, x))
            assert np.array_equal(y.get(), (step + 1) * data.T)
            assert ops.dot(x, x).get() == (data * data).sum()

    in_threads(work)


@pytest.mark.slow
def test_threads_mix_transforms_and_operations(device, in_threads, monkeypatch):
    """Their 20 plans overflow the cache of `fftn`, so it evicts while others look up."""

    class Slow(LRUCache):
        def popitem(self):
            time.sleep(0.001)  # lets another thread in while the cache is changed
            return super().popitem()

    monkeypatch.setattr(cache, "_entries", Slow(16))

    def work(number):
        mine = clbench.Device(cl.CommandQueue(device.context))
        inputs = [noise((batch, 8), number) for batch in range(1, 6)]
        for data in inputs * 4:
            spectrum = clbench.fft.fftn(clbench.to_device(mine, data), ndim=1)
            assert np.allclose(ops.scale(2, spectrum).get(), 2 * np.fft.fft(data), atol=1e-4)

    in_threads(work)


def test_threads_share_one_plan_and_its_scratch(device, in_threads, monkeypatch):
    shape = (2, 2**17)
    enqueue = cl.enqueue_nd_range_kernel

    def enqueue_late(*arguments):
        time.sleep(0.001)  # lets another thread in between a plan's kernels
        return enqueue(*arguments)

    monkeypatch.setattr(cl, "enqueue_nd_range_kernel", enqueue_late)
    plan = clbench.fft.Plan(device, shape, ndim=1, in_place=True)
    assert plan.launcher.scratch

    def work(number):
        data = noise(shape, number)
        arrays = [clbench.to_device(device, data) for _ in range(20)]
        for x in arrays:
            plan.execute(x)
        expected = np.fft.fft(data)
        assert all(np.allclose(x.get(), expected, atol=0.01) for x in arrays)

    in_threads(work)


def test_threads_launch_one_kernel_with_their_own_arguments(device, in_threads):
    program = clbench.Program(device, "kernel void add(global float *x, float a) { *x += a; }")

    def work(number):
        x = clbench.to_device(device, np.zeros(1, "f4"))
        for _ in range(300):
            program.launch("add", x, number, global_size=1)
        return x.get()[0]

    assert in_threads(work) == [0, 300, 600, 900]


def forked(setup, calls):
    ran = finish(start([sys.executable, "-c", FORKED.format(setup=setup, calls=calls)]))
    assert ran.status == 0, ran.err
    return ran.out.splitlines()


@posix_only
@pytest.mark.slow
def test_every_entry_point_of_a_forked_child_says_to_use_spawn():
    setup = """
device = clbench.open_device()
x, y = (clbench.to_device(device, np.ones((4, 8), "c8")) for _ in "xy")
theirs, staging = pyopencl.array.to_device(device.queue, x.get()), x.staging()
plan = clbench.fft.Plan(device, x.shape)
program = clbench.Program(device, "kernel void k(global float *x) {}")
clbench.fft.fftn(x, out=y), clbench.fft.fftn(theirs).get()
"""
    calls = [
        "clbench.open_device()",
        "clbench.Device(theirs.queue)",
        "clbench.devices()",
        "clbench.run('peak')",
        "clbench.empty(device, 4, 'c8')",
        "x.get()",
        "x.set(staging.get())",
        "x.get_region(0)",
        "x.release()",
        "staging.upload()",
        "clbench.ops.copy(x, out=y)",
        "clbench.ops.scale(2, x, out=y)",
        "clbench.fft.fftn(x, out=y)",
        "clbench.fft.fftn(theirs)",
        "clbench.fft.Plan(device, 8)",
        "plan.execute(x, y)",
        "program.launch('k', x, global_size=1)",
    ]
    answers = dict(zip(calls, forked(setup, calls), strict=True))
    assert [call for call, answer in answers.items() if "spawn" not in answer] == []


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_the_callers_own_start_of_opencl_counts():
    (answer,) = forked("cl.get_platforms()", ["clbench.open_device()"])
    assert "spawn" in answer


@posix_only
@pytest.mark.slow
def test_a_child_that_was_forked_before_the_start_works():
    call = "clbench.to_device(clbench.open_device(), np.ones(4)).get()"
    assert forked("import clbench.fft, clbench.ops", [call]) == ["None"]


@posix_only
@pytest.mark.slow
def test_scipy_code_in_a_forked_child_goes_back_to_scipy():
    call = "np.testing.assert_allclose(scipy.fft.fft([1.0, 2.0, 3.0])[0], 6)"
    setup = f"""
import scipy.fft
scipy.fft.set_backend(clbench.fft.scipy_backend.forced).__enter__()
{call}
"""
    assert forked(setup, [call]) == ["None"]


@pytest.mark.parametrize(("log", "builds"), [("", 2), ("1:1: error: unknown type", 1)])
def test_a_build_that_fails_for_no_named_cause_is_made_once_more(device, monkeypatch, log, builds):
    failing = mock.Mock(side_effect=clbench.DeviceError(f"the build failed: {log}"))
    monkeypatch.setattr("clbench.opencl.devices.device._compile_once", failing)
    with pytest.raises(clbench.DeviceError):
        device.build("// never built")
    assert failing.call_count == builds
