"""Verified, fairly timed FFT and complex-array benchmarks for OpenCL.

The public interface is the names in `__all__` here and in the subpackages that it lists.
Everything else is private and may change.
"""

from typing import TYPE_CHECKING

from clbench._version import __version__
from clbench.base import fork  # noqa: F401 - it watches for forks from now on
from clbench.base.errors import ClbenchError, DeviceError, InputError, UnsupportedError
from clbench.base.lazy import lazy_names

if TYPE_CHECKING:
    from clbench import fft, ops
    from clbench.api.commands.advise import advise
    from clbench.api.commands.devices import devices
    from clbench.api.commands.run import run
    from clbench.api.commands.tune import tune
    from clbench.benchmarks.kernel.timing import timeit
    from clbench.mpi.arrays import mpi_recv, mpi_send
    from clbench.opencl.arrays.array import DeviceArray, empty, to_device
    from clbench.opencl.devices.device import Device
    from clbench.opencl.devices.select import open_device
    from clbench.opencl.program import Program
    from clbench.report.compare import Comparison, compare
    from clbench.report.export import export
    from clbench.report.plot import plot
    from clbench.report.report import write_report
    from clbench.report.show import show
    from clbench.results.load import load

__all__ = [
    "ClbenchError",
    "Comparison",
    "Device",
    "DeviceArray",
    "DeviceError",
    "InputError",
    "Program",
    "UnsupportedError",
    "__version__",
    "advise",
    "compare",
    "devices",
    "empty",
    "export",
    "fft",
    "load",
    "mpi_recv",
    "mpi_send",
    "open_device",
    "ops",
    "plot",
    "run",
    "show",
    "timeit",
    "to_device",
    "tune",
    "write_report",
]

__getattr__ = lazy_names(
    __name__,
    {
        "Comparison": "clbench.report.compare",
        "Device": "clbench.opencl.devices.device",
        "DeviceArray": "clbench.opencl.arrays.array",
        "Program": "clbench.opencl.program",
        "advise": "clbench.api.commands.advise",
        "compare": "clbench.report.compare",
        "devices": "clbench.api.commands.devices",
        "empty": "clbench.opencl.arrays.array",
        "export": "clbench.report.export",
        "fft": "clbench.fft",
        "load": "clbench.results.load",
        "mpi_recv": "clbench.mpi.arrays",
        "mpi_send": "clbench.mpi.arrays",
        "open_device": "clbench.opencl.devices.select",
        "ops": "clbench.ops",
        "plot": "clbench.report.plot",
        "run": "clbench.api.commands.run",
        "show": "clbench.report.show",
        "timeit": "clbench.benchmarks.kernel.timing",
        "to_device": "clbench.opencl.arrays.array",
        "tune": "clbench.api.commands.tune",
        "write_report": "clbench.report.report",
    },
)
