import ctypes
import uuid
from ctypes import c_size_t, c_uint, c_void_p
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyopencl as cl
import pytest

import clbench
from clbench.fft import Plan
from clbench.fft.runtime import opencl
from clbench.opencl.drivers.icd import device_uuid, eventless_launch

COUNT = "__kernel void count(__global float *x) { x[get_global_id(0)] += get_local_size(0); }"


def test_a_launch_without_an_event_runs_or_gives_the_error(device):
    kernel = cl.Kernel(device.build(COUNT), "count")
    launch = eventless_launch(device.queue, kernel, 6, 2)
    assert launch() == cl.status_code.INVALID_KERNEL_ARGS
    x = clbench.to_device(device, np.zeros(8, "f4"))
    kernel.set_arg(0, x.buffers[0])
    assert [launch(), launch()] == [0, 0]
    assert x.get().tolist() == [4] * 6 + [0] * 2


def test_a_plan_gives_events_unless_told_and_needs_no_table(device, monkeypatch):
    plans = [Plan(device, 8)]
    monkeypatch.setattr(opencl, "eventless_launch", lambda *_: lambda: -1)
    for plan in [*plans, Plan(device, 8)]:
        x, y, z = (clbench.to_device(device, np.ones(8, "c8")) for _ in range(3))
        (event,) = plan.execute(x, y)
        assert plan.execute(y, z, events=False) == []
        assert plan.execute(z, x, wait_for=[event], events=False) == []
        assert x.get().tolist() == [64] + [0] * 7


def test_an_object_of_icd_2_is_reached_though_its_table_holds_only_a_tag():
    loaders = Path(cl.__file__).parent.glob(".libs/libOpenCL*")
    if not any(b"clIcdSetPlatformDispatchDataKHR" in file.read_bytes() for file in loaders):
        pytest.skip("pyopencl's loader does not know cl_khr_icd 2.0")

    @ctypes.CFUNCTYPE(ctypes.c_int, c_void_p, c_uint, c_size_t, c_void_p, c_void_p)
    def get_info(device, query, size, value, _):
        ctypes.memmove(value, bytes(range(size)), size)
        return 0

    tagged, loaders_own = (c_void_p * 200)(int.from_bytes(b"OPENCL31")), (c_void_p * 200)()
    loaders_own[3] = ctypes.cast(get_info, c_void_p)  # clGetDeviceInfo
    handle = (c_void_p * 2)(*map(ctypes.addressof, (tagged, loaders_own)))
    device = SimpleNamespace(int_ptr=ctypes.addressof(handle), extensions="cl_khr_device_uuid")
    assert device_uuid(device) == str(uuid.UUID(bytes=bytes(range(16))))
