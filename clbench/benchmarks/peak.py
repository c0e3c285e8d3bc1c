"""The `peak` benchmark: a device's copy bandwidth, arithmetic rate and launch latency."""

import statistics
from dataclasses import replace
from typing import Any

import numpy as np
import pyopencl as cl

from clbench.benchmarks.ops import pattern
from clbench.benchmarks.registry import Bench, CaseHarness, Footprint, default_working_set
from clbench.measure.harness import Errors, Harness
from clbench.measure.session import Session
from clbench.measure.settings import Settings
from clbench.measure.spaces.tiles import errors_of
from clbench.opencl.arrays.layout import REAL_DTYPES
from clbench.opencl.devices.info import DeviceInfo
from clbench.opencl.devices.launch import Launch, fitted_kernel
from clbench.opencl.devices.templates import render
from clbench.ops.geometry import geometry, streams
from clbench.results.case import Case
from clbench.results.record import Peaks, Record

_COPY_UNIT = 2**17  # complex numbers in single precision: the batch counts MiB
_CHAIN_LENGTH = 4096  # dependent multiply-adds; the batch counts these chains
_INCREMENT = 0.25  # with whole starting values, every sum is exact in single precision
_PERIOD = 251

COPY = Case("peak", "copy", "builtin", (_COPY_UNIT,), precision="single")
FMA = {p: Case("peak", "fma", "builtin", (_CHAIN_LENGTH,), precision=p) for p in REAL_DTYPES}
LAUNCH = Case("peak", "launch", "builtin", (1,), batch=1)


def footprint(case: Case, batch: int, info: DeviceInfo, settings: Settings) -> Footprint:
    if case.operation == "copy":
        nbytes = batch * _COPY_UNIT * 8
        return Footprint(nbytes, device=2 * nbytes, largest=nbytes)
    if case.operation == "launch":
        return Footprint(4, device=4, largest=4)
    chains, lanes, _ = _fma_geometry(info, case.precision)
    items = info.compute_units * (512 if info.kind == "cpu" else 16384)  # milliseconds of work
    sums = batch * REAL_DTYPES[case.precision].itemsize // chains + 1
    return Footprint(0, sums, sums, host=sums, automatic_batch=items * chains * lanes)


def harness(case: Case, batch: int, session: Session) -> Harness:
    return _WORKLOADS[case.operation](case, batch, session)


def measure_peaks(bench: Bench) -> Peaks:
    """The limits that tables compare with, whatever the run's own working set."""
    session = bench.session
    working_set = default_working_set(session.info)
    settings = replace(session.settings, working_set=working_set, sustain=0.0, cold_cache=False)
    own = Bench(session.info, settings, session.device)
    copy, single, double = (own.run(case) for case in (COPY, *FMA.values()))
    return Peaks(
        "", _rate(copy, copy.bytes), _rate(single, single.flops), _rate(double, double.flops)
    )


def _rate(record: Record, amount: float | None) -> float | None:
    if record.status != "ok" or amount is None:
        return None
    return amount / statistics.median(record.samples) / 1e9


class _Peak(CaseHarness):
    """Its first array is the output."""

    tolerance = 0.0
    _launch: Launch

    def poison(self) -> None:
        pattern.poison(self.arrays[0])

    def execute(self) -> object:
        return self._launch()


class _Copy(_Peak):
    def allocate(self) -> None:
        for _ in range(2):
            self.new_array([self.batch * _COPY_UNIT], np.complex64)
        self.bytes = self.resident_bytes = 2 * self.arrays[0].nbytes

    def plan(self) -> None:
        info, floats = self.session.info, 2 * self.arrays[0].size
        lanes, group, steps = 4, 256, 1  # one 16-byte access for each work-item
        if info.kind == "cpu":
            lanes, group, steps = 16, 1, 2048  # whole cache lines, in runs of 128 KiB
        values = {"lanes": lanes, "steps": steps, "stream": streams(info, 8 * floats)}
        kernel, group = fitted_kernel(
            self.session.device,
            "copy",
            lambda size: render("peak/copy.cl", group=size, **values),
            group,
        )
        buffers = [array.buffers[0] for array in self.arrays]
        self._launch = Launch(
            self.session.device, kernel, buffers, (floats // lanes // steps,), (group,)
        )

    def upload(self) -> None:
        self._pattern = pattern.random_values(self.rng, [pattern.period_for(())], "c8")
        pattern.fill(self.arrays[1], self._pattern)
        self.phases["upload"] = None  # the input is made on the device

    def error(self) -> Errors:
        return pattern.device_error(self.arrays[0], self._pattern)


def _fma_geometry(info: DeviceInfo, precision: str) -> tuple[int, int, int]:
    """Chains for each work-item, lanes in each, and the work-group size.

    A CPU needs its latency times its pipes in flight, which is 8 to 10, and may have 16 registers.
    """
    shape = geometry(info, precision)
    return (12 if info.kind == "cpu" else 8), shape.lanes, shape.group


class _MultiplyAdd(_Peak):
    def plan(self) -> None:
        real = REAL_DTYPES[self.case.precision]
        chains, lanes, group = _fma_geometry(self.session.info, self.case.precision)
        source = render(
            "peak/fma.cl",
            precision=self.case.precision,
            lanes=lanes,
            chains=chains,
            length=_CHAIN_LENGTH,
            period=_PERIOD,
        )
        kernel, group = fitted_kernel(self.session.device, "multiply_add", lambda _: source, group)
        items = max(1, self.batch // (chains * lanes * group)) * group
        starts = np.arange(1, 1 + chains * lanes, dtype=real).reshape(chains, lanes)
        self.new_array((items, lanes), real)
        self.new_array(starts.shape, real).set(starts)
        arguments = [
            *(array.buffers[0] for array in self.arrays),
            real.type(1),
            real.type(_INCREMENT),
        ]
        self._launch = Launch(self.session.device, kernel, arguments, (items,), (group,))
        self.flops = 2.0 * _CHAIN_LENGTH * items * chains * lanes
        ends = np.arange(items)[:, None] % _PERIOD + _CHAIN_LENGTH * _INCREMENT
        self._right = starts.sum(axis=0) + chains * ends

    def error(self) -> Errors:
        return errors_of(self.arrays[0].get(), self._right)


class _Launch(_Peak):
    """From the call that enqueues a trivial kernel until the host knows that it has ended."""

    timer = "host"
    notes_launch_cost = False
    _MARK: Any = np.float32(1.5)

    def plan(self) -> None:
        out = self.new_array([1], np.float32)
        kernel = cl.Kernel(self.session.device.build(render("peak/launch.cl")), "mark")
        self._launch = Launch(self.session.device, kernel, [out.buffers[0], self._MARK], (1,), (1,))

    def execute(self) -> None:
        self._launch().wait()

    def error(self) -> Errors:
        return errors_of(self.arrays[0].get(), np.array([self._MARK]))


_WORKLOADS: dict[str, type[_Peak]] = {
    "copy": _Copy,
    "fma": _MultiplyAdd,
    "launch": _Launch,
}
