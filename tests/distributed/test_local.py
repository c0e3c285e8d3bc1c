"""One rank's own work, with no MPI."""

from contextlib import nullcontext
from unittest import mock

import pytest

from clbench import DeviceError
from clbench.distributed import local
from clbench.distributed.memory import Memory
from clbench.distributed.transform import Transform, decomposition_of
from clbench.fft.model.problem import Problem
from clbench.measure.session import Session
from clbench.measure.settings import Settings


@pytest.mark.parametrize("failures", [1, 2])
def test_a_build_that_fails_once_is_made_again(device, monkeypatch, failures):
    answers = [*[DeviceError("the build failed")] * failures, (mock.Mock(nbytes=0), None)]
    monkeypatch.setattr(local, "prepare", prepare := mock.Mock(side_effect=answers))
    whole = Problem((4, 4), (0, 1))
    memory = Memory("opencl", whole, Session(device.info, Settings(), device))
    with pytest.raises(DeviceError) if failures > 1 else nullcontext():
        Transform(decomposition_of(whole, 1, "slab"), 0, local.Fused(whole), memory)
    assert prepare.call_count == 2
