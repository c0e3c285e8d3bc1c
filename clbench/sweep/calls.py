"""What a sweep asks of a worker. The imports are inside, so that the parent never pays for them."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from clbench.benchmarks.bench import Bench
    from clbench.measure.settings import Settings
    from clbench.opencl.devices.info import DeviceInfo
    from clbench.results.case import Case
    from clbench.results.record import Peaks, Record


def open_bench(info: DeviceInfo, settings: Settings) -> Bench:
    from clbench.benchmarks.bench import Bench

    return Bench(info, settings)


def measure(bench: Bench, case: Case, batch: int | None) -> Record:
    return bench.run(case, batch)


def check(bench: Bench) -> None:
    bench.check()


def measure_peaks(bench: Bench) -> Peaks:
    from clbench.benchmarks.peak import measure_peaks

    return measure_peaks(bench)
