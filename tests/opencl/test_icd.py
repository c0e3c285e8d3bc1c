import numpy as np
import pyopencl as cl

import clbench
from clbench.fft import Plan
from clbench.fft.runtime import program
from clbench.opencl.drivers.icd import eventless_launch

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
    monkeypatch.setattr(program, "eventless_launch", lambda *_: lambda: -1)
    for plan in [*plans, Plan(device, 8)]:
        x, y, z = (clbench.to_device(device, np.ones(8, "c8")) for _ in range(3))
        (event,) = plan.execute(x, y)
        assert plan.execute(y, z, events=False) == []
        assert plan.execute(z, x, wait_for=[event], events=False) == []
        assert x.get().tolist() == [64] + [0] * 7
