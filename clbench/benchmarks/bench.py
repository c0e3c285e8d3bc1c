"""A worker's whole job: turn a case into a record."""

from clbench.base.errors import UnsupportedError
from clbench.benchmarks.registry import benchmark, size_up
from clbench.measure.loop import measure
from clbench.measure.session import Session
from clbench.measure.settings import Settings
from clbench.opencl.devices.device import Device
from clbench.opencl.devices.info import DeviceInfo
from clbench.results.case import Case
from clbench.results.record import Record


class Bench:
    """Measures cases on one device, which is opened when a case first needs it."""

    def __init__(self, info: DeviceInfo, settings: Settings, device: Device | None = None) -> None:
        self.session = Session(info, settings, device)

    def run(self, case: Case, batch: int | None = None) -> Record:
        """A record that is `ok`, `wrong` or `unsupported`. Every other failure is raised."""
        session = self.session
        sizing = size_up(case, session.info, session.settings, batch)
        try:
            if sizing.unsupported:
                raise UnsupportedError(sizing.unsupported)
            workload = benchmark(case.benchmark).workload(case, sizing.batch, session)
            return measure(workload, case, sizing.batch, session)
        except UnsupportedError as reason:
            return Record(case, "unsupported", message=str(reason))

    def check(self) -> None:
        """Raises if a case has left a context unusable."""
        for check in self.session.checks.values():
            check()
