"""What a sweep asks of a worker. The imports are inside, so that the parent never pays for them."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from clbench.benchmarks._bench import Bench
    from clbench.measure._settings import Settings
    from clbench.opencl._info import DeviceInfo
    from clbench.results._case import Case
    from clbench.results._record import Peaks, Record


def open_bench(info: DeviceInfo, settings: Settings) -> Bench:
    from clbench.benchmarks._bench import Bench

    return Bench(info, settings)


def measure(bench: Bench, case: Case, batch: int | None) -> Record:
    return bench.run(case, batch)


def check(bench: Bench) -> None:
    """Raise unless the device still takes a command and gives its result."""
    import numpy as np

    from clbench._errors import DeviceError
    from clbench.opencl._array import to_device

    if device := vars(bench.session).get("device"):  # host backends never open it
        sent = np.arange(4, dtype=np.float32)
        probe = to_device(device, sent)
        if not np.array_equal(probe.get(), sent):
            raise DeviceError("a copy to the device and back changed the data")
        probe.release()


def measure_peaks(bench: Bench) -> Peaks:
    from clbench.benchmarks._peak import measure_peaks

    return measure_peaks(bench)
