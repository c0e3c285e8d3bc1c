"""What all transfers share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.measure.session import Session
from clbench.measure.workload import Errors, TimerName, Workload, WrongResultError
from clbench.opencl.arrays.array import DeviceArray, empty
from clbench.opencl.arrays.layout import COMPLEX_DTYPES
from clbench.results.case import Case


class Transfer(Workload):
    timer: TimerName = "host"
    notes_launch_cost = False  # the latency of a small transfer is what is being measured

    def __init__(self, case: Case, session: Session) -> None:
        super().__init__()
        self.case, self.session = case, session
        self.rng = np.random.default_rng(session.settings.seed)
        self.phases.update(alloc=None, plan=None, upload=None)  # they would time making the data
        self._arrays: list[DeviceArray] = []

    def new_array(self, shape: Sequence[int]) -> DeviceArray:
        dtype = COMPLEX_DTYPES[self.case.precision]
        self._arrays.append(empty(self.session.device, shape, dtype, self.case.layout))
        return self._arrays[-1]

    def release(self) -> None:
        for array in self._arrays:
            array.release()


def check_arrived(arrived: Sequence[NDArray[Any]], sent: Sequence[NDArray[Any]]) -> Errors:
    """An error of 0 if every bit is the same. Anything else is wrong, whatever the tolerance."""
    for got, wanted in zip(arrived, sent, strict=True):
        differing = np.count_nonzero(got.view(np.uint32) != wanted.view(np.uint32))
        if differing:
            raise WrongResultError(
                f"{differing:,} of {wanted.nbytes // 4:,} 32-bit words differ from what was sent"
            )
    return Errors()
