"""A convolution's program, and the spectrum of a filter as that program wants it."""

import math
from dataclasses import replace

import numpy as np

from clbench.base.errors import UnsupportedError
from clbench.fft.functions.plan import prepare
from clbench.fft.model.problem import Problem, plain
from clbench.fft.planning.cyclic import Task
from clbench.fft.runtime import on_device, self_check
from clbench.fft.runtime.program import Program
from clbench.opencl.arrays.array import DeviceArray, empty, upload
from clbench.opencl.arrays.strides import c_strides, is_contiguous
from clbench.opencl.devices.device import Device

_MOST_POINTS = 2**31  # of one spectrum, whose entries are found with 32-bit numbers


def program_for(
    device: Device, task: Task, problem: Problem, family: str | None, verify: bool | None
) -> Program:
    if math.prod(problem.complex_shape[problem.axes[0] :]) >= _MOST_POINTS:
        raise UnsupportedError(f"a convolution of {problem.shape[1:]} points is over 2^31")
    program, _ = prepare(device, problem, family, tuned=False, verify=False)
    if self_check.is_wanted(program, verify):
        _check(program, task)
    return program


def kept_program(device: Device, task: Task, problem: Problem) -> Program:
    key = device, problem
    if not (program := on_device._programs.get(key)):
        if problem._ends.filtering:
            program = program_for(device, task, problem, None, None)
        else:  # a filter's, which the check of its convolution covers
            program, _ = prepare(device, problem, verify=False)
        on_device._programs.keep(key, program, program.blueprint.extra_bytes)
    return program


def spectrum_of(taps: DeviceArray, task: Task, program: Program) -> DeviceArray:
    device, taps = taps.device, with_shape(taps, task.filter_shape)
    start = on_device.start_of(taps, task.precision)
    problem = task.filter_problem(on_device.source_of(taps, task.precision), bool(start))
    natural = empty(device, problem.complex_shape, problem.complex_dtype)
    forward = kept_program(device, task, problem)
    forward.enqueue(taps.base_pointers, natural.pointers, starts=(start, 0))

    given = program.blueprint.tables.given
    assert given is not None
    counts, strides = zip(*given.digits, strict=True)
    tables = natural.size // (math.prod(counts) * given.rows)
    shape, strides = (tables, *counts, given.rows), (given.size, *strides, given.pitch)
    if is_contiguous(shape, strides) and natural.size == tables * given.size:
        return natural
    arranged = empty(device, tables * given.size, natural.dtype)
    arranged.strided_view(shape, strides, 0).assign(
        natural.strided_view(shape, c_strides(shape), 0)
    )
    return arranged


def with_shape(array: DeviceArray, shape: tuple[int, ...]) -> DeviceArray:
    """A view that is broadcast as in NumPy."""
    pairs = zip(array.shape, array.element_strides, strict=True)
    strides = (0,) * (len(shape) - array.ndim) + tuple(step * (n > 1) for n, step in pairs)
    return array.strided_view(shape, strides, array.element_offset)


def _check(program: Program, task: Task) -> None:
    device, checked = program.device, self_check.without_steps(program)
    problem = checked.blueprint.problem
    source = problem._ends.source or plain(task.shape, task.out_dtype, problem.layout)
    if task.has_blocks:
        axis = problem.axes[0] - 1
        source = replace(source, strides=source.strides[:axis] + source.strides[axis + 1 :])
    src, signals = self_check.random_input(device, source, task.shape)
    taps = self_check.noise(task.filter_shape, task.out_dtype)
    spectrum = spectrum_of(upload(device, taps), task, checked)
    expected = _reference(task, signals, taps)
    is_right = self_check.gives(checked, src, expected, spectrum.pointers[:1])
    self_check.conclude(program, is_right, f"convolution of {task.shape} with {taps.shape}")


def _reference(task: Task, signals: np.ndarray, taps: np.ndarray) -> np.ndarray:
    import scipy.fft  # slow to import

    axes, extents = zip(*task.extents, strict=True)
    if task.correlates:
        taps = np.flip(taps, axes).conj()
    lengths = [
        e.size if task.circular else scipy.fft.next_fast_len(e.size + e.taps) for e in extents
    ]
    a, b = (np.fft.fftn(x.astype(np.complex128), lengths, axes) for x in (signals, taps))
    result = np.fft.ifftn(a * b, axes=axes)
    for axis, extent in task.extents:
        result = result.take(np.arange(extent.results) + extent.start, axis, mode="wrap")
    return np.ascontiguousarray(result.real if task.is_real else result, task.out_dtype)
