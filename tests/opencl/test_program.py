"""Users' own kernels from Python."""

import re

import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest

import clbench
from clbench.base.user_source import labelled, relocated

SOURCE = """
__kernel void rotate_by(CPLX_OUT(out), CPLX_IN(x), cplx w)
{
    const size_t i = get_global_id(0);
    const cplx z = CPLX_LOAD(x, i);
    CPLX_STORE(out, i, (cplx)(z.x * w.x - z.y * w.y, z.x * w.y + z.y * w.x));
}

__kernel void gather(__global real *out, CPLX_IN(x), __global const int *from, uchar shift,
                     __local real *shared)
{
    shared[get_local_id(0)] = CPLX_LOAD(x, from[get_global_id(0)]).x;
    out[get_global_id(0)] = GAIN * shared[get_local_id(0)] + shift;
}
"""


@pytest.fixture(scope="module")
def program(device):
    return clbench.Program(device, SOURCE, layout="planar", defines={"GAIN": "(1 + 2)"})


@pytest.mark.parametrize(
    ("layout", "precision", "dtype"),
    [
        ("planar", "single", "c8"),
        pytest.param("blocked", "double", "c16", marks=pytest.mark.slow),
        pytest.param("interleaved", "double", "c16", marks=pytest.mark.slow),
    ],
)
def test_one_kernel_feeds_the_next(device, layout, precision, dtype):
    options = {"layout": layout, "precision": precision, "defines": {"GAIN": "(1 + 2)"}}
    program = clbench.Program(device, SOURCE, **options)
    assert program._program is clbench.Program(device, SOURCE, **options)._program
    assert set(program.names) == {"rotate_by", "gather"}
    x = (np.arange(70) * (1 + 2j)).astype(dtype)
    turned = clbench.empty(device, 70, dtype, layout)
    out = clbench.empty(device, 70, x.real.dtype)
    backward = pyopencl.array.to_device(device.queue, np.arange(70, dtype="i4")[::-1].copy())

    program.launch("rotate_by", turned, clbench.to_device(device, x, layout), 1j, global_size=70)
    scratch = cl.LocalMemory(80)
    program.launch("gather", out, turned, backward, 5, scratch, global_size=70, local_size=10)

    np.testing.assert_array_equal(out.get(), 3 * (1j * x).real[::-1] + 5)


def test_wrong_arguments_are_named(device, program):
    x, out = clbench.empty(device, 8, "c8", "planar"), clbench.empty(device, 8, "f4")
    indices = pyopencl.array.empty(device.queue, 8, "i4")
    right = [out, x, indices, 5, cl.LocalMemory(32)]
    for message, (at, value) in {
        r"takes 6 arguments, and 5 were given": (1, clbench.empty(device, 8, "c8")),
        r"argument 1 of gather is `.* out`: a buffer of type double": (
            0,
            clbench.empty(device, 8, "f8"),
        ),
        r"argument 4 of gather is `int\* from`: a buffer of type float": (2, out),
        "needs a buffer, and a scalar": (0, 1.0),
        "needs a scalar, and a buffer": (3, out),
        "needs a local buffer": (4, out),
        "a scalar of type long": (3, np.int64(5)),
        "256 does not fit the type uchar": (3, 256),
        "2.5 does not fit": (3, 2.5),
        "cannot take a ndarray": (0, np.zeros(8, "f4")),
        "whole and contiguous": (2, indices[1:]),
    }.items():
        with pytest.raises(clbench.InputError, match=message):
            program.launch("gather", *right[:at], value, *right[at + 1 :], global_size=8)
    with pytest.raises(clbench.InputError, match="no kernel 'scatter': choose from"):
        program.launch("scatter", global_size=8)
    with pytest.raises(clbench.UnsupportedError, match="no multiple of the local size 3"):
        program.launch("gather", *right, global_size=8, local_size=3)
    with pytest.raises(clbench.UnsupportedError, match="too large"):
        program.launch("gather", *right, global_size=2**20, local_size=2**20)
    with pytest.raises(clbench.UnsupportedError, match="local buffers take 1 GiB"):
        program.launch("gather", *right[:4], cl.LocalMemory(2**30), global_size=8)


def test_the_log_names_the_users_own_files_and_lines(device, tmp_path):
    folder = tmp_path / "my kernels"
    folder.mkdir()
    (folder / "twice.h").write_text("#pragma once\n\nint twice(int x) { return first_slip; }\n")
    (folder / "main.cl").write_bytes(
        b'\xef\xbb\xbf#include "twice.h"\r\n#if 0\r\n#include "twice.h"\r\n#endif\r\n'
        b"// caf\xe9\r\n__kernel void k(__global int *a) { *a = second_slip; }"
    )
    with pytest.raises(clbench.DeviceError) as caught:
        clbench.Program(device, folder / "main.cl", defines={"A": 1})
    log = str(caught.value)
    assert re.search(r"twice\.h\D{1,8}3\b.*first_slip", log)
    assert re.search(r"main\.cl\D{1,8}6\b.*second_slip", log)
    assert str(tmp_path) not in log


def test_a_log_that_counts_the_joined_text_is_turned_into_files_and_lines():
    source = labelled("a\nb", "one.cl") + labelled("c\nd", "two.h", 7)
    log = "<kernel>:3:1: error\n<kernel>:6:9: note"
    assert relocated(log, source) == "one.cl:2:1: error\ntwo.h:8:9: note"


def test_a_small_kernel_may_take_the_devices_largest_group(device):
    items = min(1024, device.info.max_work_group)
    out = clbench.empty(device, items, "f4")
    source = "__kernel void k(__global float *a) { a[get_local_id(0)] = get_local_size(0); }"
    clbench.Program(device, source).launch("k", out, global_size=items, local_size=items)
    assert set(out.get()) == {items}


def test_any_callable_can_be_timed(device, program):
    x = clbench.to_device(device, np.ones(70, "c8"), "planar")
    out = clbench.empty(device, 70, "c8", "planar")

    def work():
        program.launch("rotate_by", out, x, 2, global_size=70)

    timing = clbench.timeit(device, work, flops=420, time_budget=0.01)
    assert 0 < timing.time_lo_s <= timing.time_s <= timing.time_hi_s
    assert timing.gflops == pytest.approx(420e-9 / timing.time_s)
    assert "unverified" in timing.notes
    checked = clbench.timeit(device, work, check=lambda: (out.get() == 2).all(), time_budget=0.01)
    assert "unverified" not in checked.notes
    with pytest.raises(clbench.ClbenchError, match="check returned False"):
        clbench.timeit(device, work, check=lambda: (out.get() == 3).all())


def test_a_queue_without_profiling_is_timed_on_the_host(device):
    plain = clbench.Device(cl.CommandQueue(device.context))
    x = clbench.empty(plain, 64, "c8")
    assert clbench.timeit(plain, lambda: clbench.ops.copy(x), time_budget=0.01).timer == "host"


@pytest.mark.slow
def test_a_source_with_its_own_types_and_a_required_work_group(device):
    source = """
    typedef int real;
    __kernel void __attribute__((reqd_work_group_size(4, 1, 1))) k(__global real *out)
    { out[get_global_id(0)] = get_local_id(0); }"""
    with pytest.raises(clbench.DeviceError, match="--no-prelude"):
        clbench.Program(device, source)
    out = pyopencl.array.empty(device.queue, 8, "i4")
    clbench.Program(device, source, prelude=False).launch("k", out, global_size=8)
    assert out.get().tolist() == [0, 1, 2, 3] * 2


def test_a_timing_shows_and_loads_like_a_result_file(device, capsys):
    def rest():
        device.queue.finish()

    timing = clbench.timeit(device, rest, bytes=1000, time_budget=0.001)
    clbench.show(timing)
    assert "kernel: rest" in capsys.readouterr().out
    (row,) = clbench.load(timing).itertuples()
    assert (row.time_s, row.gbps) == pytest.approx((timing.time_s, timing.gbps))


def test_an_array_with_swapped_bytes_is_refused(device):
    program = clbench.Program(device, "__kernel void halve(__global float *x) { x[0] /= 2; }")
    swapped = pyopencl.array.to_device(device.queue, np.ones(1, ">f4"))
    with pytest.raises(clbench.InputError, match="swap its bytes"):
        program.launch("halve", swapped, global_size=1)
