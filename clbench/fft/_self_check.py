"""One execution of a new plan against SciPy, for drivers whose compilers nobody has vouched for.

A compiler's fault can depend on any constant, so the check runs the very kernels of the plan. Every
transform of the batch gets its own multiple of one signal, so the host computes just one.
"""

import os
import warnings
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

from clbench._errors import DeviceError
from clbench.fft._problem import Problem
from clbench.fft._program import Program
from clbench.opencl._array import empty, to_device
from clbench.opencl._device import Device
from clbench.opencl._layout import COMPLEX_DTYPES, REAL_DTYPES
from clbench.opencl._quirks import is_tested

# Of any one value, against the mean size of all. Rounding stays ten times below.
_TOLERANCES = {"single": 1e-4, "double": 1e-12}


def is_wanted(device: Device, verify: bool | None) -> bool:
    if verify is not None:
        return verify
    setting = os.environ.get("CLBENCH_VERIFY")
    return setting != "0" if setting else not is_tested(device.queue.device)


def check(program: Program) -> None:
    """Raise `DeviceError` if the program is wrong."""
    problem, info = program.blueprint.problem, program.device._info
    try:
        given, expected = _example(problem)
        result = _execute(program, given)
    except (MemoryError, cl.MemoryError):
        warnings.warn(f"there is no memory to verify the {problem}", stacklevel=3)
        return
    if not _agrees(result, expected, problem.precision):
        raise DeviceError(
            f"the built-in FFT gives wrong results on {info.name} with the driver {info.platform} "
            f"{info.driver}, for the {problem}: try another driver, or CLBENCH_PORTABLE=1"
        )


def _example(problem: Problem) -> tuple[NDArray[Any], NDArray[Any]]:
    """An input and its output, as they are stored."""
    import scipy.fft  # slow to import

    rng, real = np.random.default_rng(0), REAL_DTYPES[problem.precision]
    one = [n if axis in problem.axes else 1 for axis, n in enumerate(problem.shape)]
    batch = [1 if axis in problem.axes else n for axis, n in enumerate(problem.shape)]
    signal: Any = rng.standard_normal(one, real)
    if problem.transform == "c2c":
        signal = signal + 1j * rng.standard_normal(one, real)
        spectrum = scipy.fft.fftn(signal, axes=problem.axes)
    else:
        spectrum = scipy.fft.rfftn(signal, axes=problem.axes)
    if problem.inverse and not problem.scaled:
        signal = signal * real.type(problem.points)
    if problem.in_place and problem.transform != "c2c":
        signal = packed_samples(signal, problem)
    factors = 1 + rng.random(batch, real)
    ends = (spectrum, signal) if problem.inverse else (signal, spectrum)
    given, expected = (_times(end, factors, problem.precision) for end in ends)
    return given, expected


def packed_samples(samples: NDArray[Any], problem: Problem) -> NDArray[Any]:
    """Real samples as they lie in the complex array of an in-place transform, padded with NaN."""
    rows = np.moveaxis(samples, problem.axes[-1], -1)
    padding = [(0, 0)] * (rows.ndim - 1) + [(0, 2 - rows.shape[-1] % 2)]
    rows = np.ascontiguousarray(np.pad(rows, padding, constant_values=np.nan))
    return np.moveaxis(rows.view(COMPLEX_DTYPES[problem.precision]), -1, problem.axes[-1])


def _times(values: NDArray[Any], factors: NDArray[Any], precision: str) -> NDArray[Any]:
    """Part by part, so that the NaN of padding spares the sample beside it."""
    parts = np.ascontiguousarray(values)[..., None].view(REAL_DTYPES[precision])
    return np.ascontiguousarray(parts * factors[..., None]).view(values.dtype)[..., 0]


def _execute(program: Program, given: NDArray[Any]) -> NDArray[Any]:
    problem, device = program.blueprint.problem, program.device
    src = to_device(device, given, problem.layout)
    dst = src if problem.in_place else empty(device, *problem.array("dst"), problem.layout)
    program.enqueue(src._pointers, dst._pointers)
    return dst.get()


def _agrees(result: NDArray[Any], expected: NDArray[Any], precision: str) -> bool:
    found, wanted = (a.reshape(-1).view(REAL_DTYPES[precision]) for a in (result, expected))
    padding = np.isnan(wanted)
    limit = _TOLERANCES[precision] * abs(wanted).mean(where=~padding, dtype=np.float64)
    return bool(np.all(padding | (abs(found - wanted) <= limit)))
