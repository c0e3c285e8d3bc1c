"""A reusable transform."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyopencl as cl
import pyopencl.array
from numpy.typing import DTypeLike

from clbench.base.errors import InputError, UnsupportedError
from clbench.fft.codegen.blueprint import FAMILIES
from clbench.fft.functions.execution import Executable, Form, form_of
from clbench.fft.functions.steps import BoundSteps, Step
from clbench.fft.model.kinds import DIRECTIONS, REAL_DIRECTIONS, TRANSFORMS, TRIGONOMETRIC
from clbench.fft.model.problem import Ends, Problem, Source, check_choice, chosen_axes, plain
from clbench.fft.model.storage_types import storage_type
from clbench.fft.runtime import self_check
from clbench.fft.runtime import tuned as tuned_module
from clbench.fft.runtime.program import Program, target_of
from clbench.opencl.arrays.array import as_shape
from clbench.opencl.arrays.layout import check_layout, precision_of
from clbench.opencl.devices.device import Device, as_device


class Plan(Executable):
    """An FFT for arrays of one shape, precision and layout, built once and run often.

    `device` may also be a pyopencl queue. `shape` is the whole array's, and for a real transform
    the real array's. `dtype` gives the precision. `ndim` (the last so many) or `axes` says which
    axes are transformed; the others are the batch. `transform` is `c2c`, `r2c`, `c2r`, or one of
    `dct1` to `dct4` and `dst1` to `dst4`. `direction` is `forward` or `inverse`. An inverse is
    scaled to undo the forward transform, unless `scaled` is false. `family` forces the `gpu` or the
    `cpu` kernels. `tuned=False` ignores `clbench tune`. `verify` checks the new plan's result once;
    the default is to do so on untested drivers.

    `load` and `store` are steps of your own, for each element of the input and the output.
    `input_dtype` and `output_dtype` say how those are stored, if in a narrower type.
    """

    _overlap_message = "the input and the output share memory: plan with in_place=True"

    def __init__(
        self,
        device: Device | cl.CommandQueue,
        shape: int | Sequence[int],
        dtype: DTypeLike = np.complex64,
        *,
        ndim: int | None = None,
        axes: Sequence[int] | None = None,
        transform: str = "c2c",
        direction: str | None = None,
        layout: str = "interleaved",
        in_place: bool = False,
        scaled: bool = True,
        load: Step | None = None,
        store: Step | None = None,
        input_dtype: DTypeLike | None = None,
        output_dtype: DTypeLike | None = None,
        family: str | None = None,
        tuned: bool = True,
        verify: bool | None = None,
    ) -> None:
        device = as_device(device)
        check_layout(layout)
        check_choice("transform", transform, TRANSFORMS)
        direction = REAL_DIRECTIONS.get(transform, "forward") if direction is None else direction
        check_choice("direction", direction, DIRECTIONS)
        if direction != REAL_DIRECTIONS.get(transform, direction):
            raise InputError("r2c is always forward and c2r always inverse: leave out `direction`")
        if family is not None:
            check_choice("family", family, tuple(FAMILIES))
        lengths = as_shape(shape)
        problem = Problem(
            lengths,
            chosen_axes(len(lengths), ndim, axes),
            transform,
            direction,
            precision_of(dtype),
            layout,
            in_place,
            scaled=scaled,
        )
        if transform == "dct1" and 1 in problem.lengths:
            raise InputError("a DCT of type 1 needs at least 2 points along each axis")
        steps = BoundSteps(device, problem.precision)
        src, source = _end(problem, "src", steps, load, input_dtype)
        dst, target = _end(problem, "dst", steps, store, output_dtype)
        _check_ends(problem, src, dst, bool(source or target))
        self._problem = replace(problem, _ends=Ends(source=source, target=target))
        with steps.blamed():
            program, self._tuning = prepare(device, self._problem, family, tuned, verify)
        super().__init__(program, src, dst, steps)

    def describe(self) -> str:
        """The problem, the kernels and their passes, and the memory that the plan holds."""
        how = "tuned" if self._tuning.knobs else "default"
        if self._tuning.ignored:
            how = f"tuning ignored ({self._tuning.ignored}), so default"
        family = self._program.blueprint.target.family
        lines = [str(self._problem), f"{family} family, {how} parameters"]
        return "\n".join([*lines, *self._kernel_lines()])

    def __repr__(self) -> str:
        return f"<clbench.fft.Plan {self._problem}>"


def _end(
    problem: Problem, buffer: str, steps: BoundSteps, step: Step | None, given: DTypeLike | None
) -> tuple[Form, Source | None]:
    """The user's array, and how the kernels see it if it is not the problem's own."""
    name, role = ("load", "input") if buffer == "src" else ("store", "output")
    (shape, own), first = problem.array(buffer), min(problem.axes)
    is_real = own.kind == "f"
    dtype = storage_type(f"{role}_dtype", given, problem.precision, is_real)
    code = steps.add(name, step, shape, first, is_real, name == "load" or dtype.kind in "cV")
    seen = replace(plain(shape, dtype, problem.layout), step=code)
    return form_of(role, shape, dtype, problem.layout), seen if code or dtype != own else None


def _check_ends(problem: Problem, src: Form, dst: Form, is_fused: bool) -> None:
    if problem.in_place and is_fused:
        if problem.transform in REAL_DIRECTIONS:
            raise UnsupportedError("a real transform with a step or narrow storage is out of place")
        if {src.dtype, dst.dtype} != {problem.array("dst")[1]}:
            raise InputError("in place, the input and the output have the plan's own dtype")
    between = problem.transform in TRIGONOMETRIC and len(problem.axes) > 1
    if between and dst.dtype != problem.real_dtype:
        raise UnsupportedError("a DCT or DST over several axes works in its output, so not in half")


def prepare(
    device: Device,
    problem: Problem,
    family: str | None = None,
    tuned: bool = True,
    verify: bool | None = None,
) -> tuple[Program, tuned_module.Tuning]:
    device.require(problem.precision)
    target = target_of(device, family)
    tuning = tuned_module.look_up(device, problem, target) if tuned else tuned_module.UNTUNED
    program = Program(device, problem, target, tuning.knobs)
    if self_check.is_wanted(program, verify):
        self_check.check(program)
    return program, tuning
