from types import SimpleNamespace

import numpy as np
import pyopencl as cl
import pytest

import clbench
from clbench.opencl.drivers import nvidia, quirks


def card(platform, version):
    return SimpleNamespace(
        platform=SimpleNamespace(name=platform),
        type=cl.device_type.GPU,
        driver_version=version,
        extensions="cl_khr_fp64 cl_nv_device_attribute_query",
    )


def test_an_nvidia_card_under_pocl_is_not_on_nvidias_driver():
    own, pocl = card("NVIDIA CUDA", "580.95.05"), card("Portable Computing Language", "7.1")
    assert nvidia.is_nvidia(own) and not nvidia.is_nvidia(pocl)


@pytest.mark.gpu
def test_a_fill_of_more_than_two_gib_reaches_the_end():
    device, nbytes = clbench.open_device("gpu"), 2**31 + 2**20
    if nbytes > device.info.max_allocation:
        pytest.skip("the card cannot hold the buffer")
    buffer, found = device.allocate(nbytes), np.zeros(nbytes // 4, np.uint32)
    quirks.fill_buffer(device.queue, buffer, np.uint32(7), nbytes)
    cl.enqueue_copy(device.queue, found, buffer)
    assert (found == 7).all()
