"""An array goes from one rank's device to another's and back. Half of that is one transfer.

The sender runs the usual measuring loop. The other rank answers it, so that the two need neither
a common clock nor an agreed number of samples.
"""

import math
import statistics
from dataclasses import replace
from time import perf_counter

import numpy as np

from clbench.benchmarks.transfer import face_of
from clbench.measure.harness import Errors, Harness, WrongResultError
from clbench.measure.loop import measure
from clbench.measure.session import Session
from clbench.mpi.arrays import StagedArray
from clbench.mpi.channel import Channel
from clbench.opencl.arrays.array import empty, to_device
from clbench.opencl.arrays.layout import COMPLEX_DTYPES, REAL_DTYPES
from clbench.results.case import Case
from clbench.results.record import KernelTime, Record

_WHOLE = ...


class Endpoint:
    """One rank's arrays. The sender has two, and the other rank returns the one that it got."""

    def __init__(self, case: Case, session: Session, *, sender: bool) -> None:
        device, dtype = session.device, COMPLEX_DTYPES[case.precision]
        device.require(case.precision)
        self._index = face_of(case) if case.param("face") else None
        self._array = empty(device, case.shape, dtype, case.layout)
        rng = np.random.default_rng(session.settings.seed)
        reals = rng.random(2 * math.prod(case.shape), REAL_DTYPES[case.precision])
        self._data = reals.view(dtype).reshape(case.shape)
        source = to_device(device, self._data, case.layout) if sender else self._array
        self.outbound, self.inbound = (
            StagedArray(source, self._index),
            StagedArray(self._array, self._index),
        )
        self.downloads: list[float] = []
        self.uploads: list[float] = []

    def download(self) -> None:
        start = perf_counter()
        self.outbound.download()
        self.downloads.append(perf_counter() - start)

    def upload(self) -> None:
        start = perf_counter()
        self.inbound.upload()
        self.uploads.append(perf_counter() - start)

    def poison(self) -> None:
        self._array.set(np.full_like(self._data, complex(math.nan, math.nan)))
        for staged in (self.outbound, self.inbound):
            for buffer in staged.staging.buffers:
                buffer.fill(math.nan)

    def fault(self) -> str:
        """Empty if exactly the data arrived, and nothing else was written."""
        got, index = self._array.get(), self._index or _WHOLE
        if wrong := np.count_nonzero(got[index] != self._data[index]):
            return f"{wrong:,} of {got[index].size:,} elements arrived changed, or not at all"
        if np.count_nonzero(~np.isnan(got)) != got[index].size:
            return "elements outside the face were written"
        return ""


class _RoundTrip(Harness):
    timer = "host"
    tolerance = 0.0
    notes_launch_cost = False

    def __init__(self, end: Endpoint, channel: Channel) -> None:
        super().__init__()
        self._end, self._channel = end, channel
        self.bytes = end.outbound.dense.nbytes
        self.details["peer"] = channel.peer
        self.durations: list[float] = []

    def poison(self) -> None:
        self._end.poison()
        self._channel.send_control("poison")
        self._channel.receive_control(sleeping=True)

    def execute(self) -> None:
        start = perf_counter()
        self._end.download()
        self._channel.send(self._end.outbound)
        self._channel.receive(self._end.inbound)
        self._end.upload()
        self.durations.append(perf_counter() - start)

    def error(self) -> Errors:
        self._channel.send_control("check")
        if fault := self._channel.receive_control(sleeping=True):
            raise WrongResultError(f"on rank {self._channel.peer}, {fault}")
        if fault := self._end.fault():
            raise WrongResultError(f"on the way back, {fault}")
        return Errors()


def ping(case: Case, session: Session, channel: Channel) -> Record:
    end = Endpoint(case, session, sender=True)
    trip = _RoundTrip(end, channel)
    record = measure(trip, case, 1, session)
    channel.send_control("end")
    downloads, uploads = channel.receive_control(sleeping=True)
    if record.status != "ok":
        return record
    down, up = np.add(end.downloads, downloads), np.add(end.uploads, uploads)
    legs = {"download": down, "mpi": trip.durations - down - up, "upload": up}
    return replace(
        record,
        samples=tuple(sample / 2 for sample in record.samples),
        kernels=tuple(
            KernelTime(name, float(statistics.median(times)) / 2, 0.0, record.bytes or 0.0)
            for name, times in legs.items()
        ),
    )


def pong(case: Case, session: Session, channel: Channel) -> None:
    end = Endpoint(case, session, sender=False)
    while (command := channel.receive_control()) != "end":
        if command == "poison":
            end.poison()
            channel.send_control("done")
        elif command == "check":
            channel.send_control(end.fault())
        else:
            channel.receive(end.inbound)
            end.upload()
            end.download()
            channel.send(end.outbound)
    channel.send_control((end.downloads, end.uploads))
