"""A forked child has none of its driver's threads, so its first wait on OpenCL would never end."""

import contextlib
import os
import re
import sys

from clbench.base.errors import DeviceError

_DRIVERS = rb"lib(pocl|intelocl|igdrcl|amdocl|nvidia-opencl|MesaOpenCL|RusticlOpenCL)"

_started = False
_inherited = False


def note_opencl_start() -> None:
    global _started
    _started = True


def is_forked() -> bool:
    return _inherited


def check_not_forked() -> None:
    if _inherited:
        raise DeviceError(
            "OpenCL cannot be used in a process that was forked after it had started: use the "
            'spawn start method, as in multiprocessing.get_context("spawn"), and open the device '
            "in the child"
        )


def _has_driver_loaded() -> bool:
    """The caller's own pyopencl code may have started OpenCL."""
    if "pyopencl" in sys.modules:
        with contextlib.suppress(OSError), open("/proc/self/maps", "rb") as maps:  # noqa: PTH123
            return re.search(_DRIVERS, maps.read()) is not None
    return False


def _after_fork() -> None:
    global _inherited
    _inherited = _started or _has_driver_loaded()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_after_fork)
