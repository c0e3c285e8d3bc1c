"""Verified, fairly timed FFT and complex-array benchmarks for OpenCL.

The public interface is the names in `__all__` here and in the subpackages that it lists.
Everything else is private and may change.
"""

from typing import TYPE_CHECKING

from clbench import _fork  # noqa: F401 - it watches for forks from now on
from clbench._errors import ClbenchError, DeviceError, InputError, UnsupportedError
from clbench._lazy import lazy_names
from clbench._version import __version__

if TYPE_CHECKING:
    from clbench import fft, ops
    from clbench.api._advise import advise
    from clbench.api._devices import devices
    from clbench.api._run import run
    from clbench.api._tune import tune
    from clbench.benchmarks._kernel_timing import timeit
    from clbench.mpi._arrays import mpi_recv, mpi_send
    from clbench.opencl._array import DeviceArray, empty, to_device
    from clbench.opencl._device import Device
    from clbench.opencl._program import Program
    from clbench.opencl._select import open_device
    from clbench.report._compare import Comparison, compare
    from clbench.report._export import export
    from clbench.report._report import write_report
    from clbench.report._show import show
    from clbench.report.plots._plot import plot
    from clbench.results._load import load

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
        "Comparison": "clbench.report._compare",
        "Device": "clbench.opencl._device",
        "DeviceArray": "clbench.opencl._array",
        "Program": "clbench.opencl._program",
        "advise": "clbench.api._advise",
        "compare": "clbench.report._compare",
        "devices": "clbench.api._devices",
        "empty": "clbench.opencl._array",
        "export": "clbench.report._export",
        "fft": "clbench.fft",
        "load": "clbench.results._load",
        "mpi_recv": "clbench.mpi._arrays",
        "mpi_send": "clbench.mpi._arrays",
        "open_device": "clbench.opencl._select",
        "ops": "clbench.ops",
        "plot": "clbench.report.plots._plot",
        "run": "clbench.api._run",
        "show": "clbench.report._show",
        "timeit": "clbench.benchmarks._kernel_timing",
        "to_device": "clbench.opencl._array",
        "tune": "clbench.api._tune",
        "write_report": "clbench.report._report",
    },
)
