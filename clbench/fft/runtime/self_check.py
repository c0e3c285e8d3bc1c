"""One execution of a new plan against SciPy, for drivers whose compilers nobody has vouched for.

A compiler's fault can depend on any constant, so the check runs the very kernels of the plan. Each
transform of the batch gets its own multiple of one signal, so the host computes just one.
"""

import os
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

from clbench.base.errors import DeviceError
from clbench.fft.model.kinds import REAL_DIRECTIONS, TRIGONOMETRIC
from clbench.fft.model.problem import Problem, Source
from clbench.fft.runtime.program import Program
from clbench.opencl.arrays.array import DeviceArray, empty, to_device, upload
from clbench.opencl.arrays.layout import BLOCK, COMPLEX_DTYPES, REAL_DTYPES
from clbench.opencl.arrays.strides import span
from clbench.opencl.devices.device import Device
from clbench.opencl.drivers.quirks import is_tested

# Of any one value, against the mean size of all. Rounding stays ten times below.
_TOLERANCES = {"single": 1e-4, "double": 1e-12}
_passed: WeakKeyDictionary[Device, set[int]] = WeakKeyDictionary()


def is_wanted(program: Program, verify: bool | None) -> bool:
    if verify is not None:
        return verify
    device, setting = program.device, os.environ.get("CLBENCH_VERIFY")
    wanted = setting != "0" if setting else not is_tested(device.queue.device)
    return wanted and _sources(program) not in _passed.get(device, ())


def _sources(program: Program) -> int:
    return hash(tuple(kernel.source for kernel in program.blueprint.kernels))


def check(program: Program) -> None:
    """Raise `DeviceError` if the program is wrong."""
    problem = program.blueprint.problem
    try:
        checked = without_steps(program)
        is_right = gives(checked, *_example(checked))
    except (MemoryError, cl.MemoryError):
        warnings.warn(f"there is no memory to verify the {problem}", stacklevel=3)
        return
    conclude(program, is_right, str(problem))


def conclude(program: Program, is_right: bool, what: str) -> None:
    info = program.device.info
    if not is_right:
        raise DeviceError(
            f"the built-in FFT gives wrong results on {info.name} with the driver {info.platform} "
            f"{info.driver}, for the {what}: try another driver, or CLBENCH_PORTABLE=1"
        )
    _passed.setdefault(program.device, set()).add(_sources(program))


def without_steps(program: Program) -> Program:
    """A user's step has no reference, so the same kernels are checked with empty ones."""
    blueprint, ends = program.blueprint, program.blueprint.problem._ends
    if not ends.steps:
        return program
    source, target = (
        replace(end, step=replace(end.step, code="", parameters=())) if end and end.step else end
        for end in (ends.source, ends.target)
    )
    problem = replace(blueprint.problem, _ends=replace(ends, source=source, target=target))
    return Program(program.device, problem, blueprint.target, blueprint.knobs)


def _example(program: Program) -> tuple[DeviceArray, NDArray[Any]]:
    """An input and its output, as they are stored."""
    problem, rng = program.blueprint.problem, np.random.default_rng(0)
    is_real = problem.transform not in ("c2c", "c2r")
    shape = problem.shape if is_real else problem.complex_shape
    if source := problem._ends.source:  # its signals may overlap, so the host transforms them all
        lengths = tuple(m or n for n, m in zip(shape, source.stored, strict=True))
        array, values = random_input(program.device, source, lengths)
        padded = np.pad(values, [(0, n - m) for n, m in zip(shape, lengths, strict=True)])
        return array, _reference(problem, padded)
    one = [n if axis in problem.axes else 1 for axis, n in enumerate(shape)]
    batch = [1 if axis in problem.axes else n for axis, n in enumerate(shape)]
    given = noise(one, problem.real_dtype if is_real else problem.complex_dtype)
    ends = [given, _reference(problem, given)]
    if problem.in_place and problem.transform in REAL_DIRECTIONS:
        ends[problem.inverse] = packed_samples(ends[problem.inverse], problem)
    factors = 1 + rng.random(batch, problem.real_dtype)
    given, expected = (_times(end, factors, problem.precision) for end in ends)
    return to_device(program.device, given, problem.layout), expected


def random_input(
    device: Device, source: Source, shape: tuple[int, ...]
) -> tuple[DeviceArray, NDArray[Any]]:
    """Memory for such an input, and the values in it."""
    start, end = span(shape, source.strides, source.offset)
    before = -(start // BLOCK) * BLOCK
    flat = noise([before + end, *source.dtype.shape], source.dtype.base)
    values = flat[:, 0] + 1j * flat[:, 1].astype(np.float32) if source.dtype.shape else flat
    strides = [stride * values.itemsize for stride in source.strides]
    view = np.lib.stride_tricks.as_strided(values[before + source.offset :], shape, strides)
    is_real = source.layout == "real"
    array = upload(device, flat) if is_real else to_device(device, flat, source.layout)
    return array[before:], view


def noise(shape: Sequence[int], dtype: np.dtype[Any]) -> NDArray[Any]:
    rng = np.random.default_rng(0)
    if dtype.kind in "biu":
        return rng.integers(0, 2 if dtype.kind == "b" else 100, shape).astype(dtype)
    real, imag = rng.standard_normal((2, *shape), np.float32)
    return np.asarray(real + 1j * imag if dtype.kind == "c" else real, dtype)


def _reference(problem: Problem, given: NDArray[Any]) -> NDArray[Any]:
    import scipy.fft  # slow to import

    kind, ends, options = problem.transform, problem._ends, {}
    inverse = problem.inverse != ends.conjugated
    name = {"c2c": "fft", "r2c": "rfft", "c2r": "rfft"}.get(kind, kind[:3])
    if kind in TRIGONOMETRIC:
        options = {"type": int(kind[3]), "orthogonalize": ends.orthogonal}
    function = getattr(scipy.fft, "i" * inverse + ("hfft" if ends.conjugated else name) + "n")
    given = given.astype(problem.complex_dtype if given.dtype.kind == "c" else problem.real_dtype)
    unscaled = "forward" if inverse else "backward"
    with scipy.fft.set_backend("scipy", only=True):
        result = function(given, s=problem.lengths, axes=problem.axes, norm=unscaled, **options)
    return np.ascontiguousarray(result * problem._gain)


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


def gives(
    program: Program, src: DeviceArray, expected: NDArray[Any], given: Sequence[Any] = ()
) -> bool:
    """Whether the result is as expected, to within the rounding of the output's type."""
    problem, device = program.blueprint.problem, program.device
    dtype = problem._ends.target.dtype if problem._ends.target else expected.dtype
    if dtype.kind != "c" and not dtype.shape:
        expected = np.ascontiguousarray(expected.real)
    shape = (*expected.shape, *dtype.shape)
    dst = src if problem.in_place else empty(device, shape, dtype.base, problem.layout)
    before = (
        src.element_offset * src.dtype.itemsize // problem.real_dtype.itemsize // len(src._buffers)
    )
    program.enqueue(src.base_pointers, dst.base_pointers, starts=(before, 0), given=given)
    result, wanted = dst.get().reshape(-1), expected.reshape(-1).view(problem.real_dtype)
    found, ignored = result.view(result.real.dtype), np.isnan(wanted)
    limit = _TOLERANCES[problem.precision] * abs(wanted).mean(where=~ignored, dtype=np.float64)
    if found.dtype == np.float16:
        half = np.finfo(np.float16)
        ignored, limit = abs(wanted) > half.max / 2, limit + half.eps * (abs(wanted) + half.tiny)
    return bool(np.all(ignored | (abs(found - wanted) <= limit)))
