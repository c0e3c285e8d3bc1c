"""A reusable transform."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import DTypeLike

from clbench.base.errors import InputError, UnsupportedError
from clbench.fft.functions.checks import check_choice, checked_transform, chosen_axes
from clbench.fft.functions.execution import Executable
from clbench.fft.functions.foreign import AnyDevice, takes_foreign_arrays
from clbench.fft.functions.steps import Step
from clbench.fft.model.kinds import DIRECTIONS, KINDS, REAL_DIRECTIONS
from clbench.fft.model.problem import Geometry
from clbench.fft.model.target import Knobs
from clbench.fft.model.transforms import Transform, TrigonometricProblem
from clbench.opencl.arrays.array import as_shape
from clbench.opencl.arrays.layout import check_layout, precision_of
from clbench.opencl.devices.device import as_device


class Plan(Executable[Transform]):
    """An FFT for arrays of one shape, precision and layout, built once and run often.

    `device` may also be a pyopencl queue, or the `device` of a CuPy array or a CUDA tensor.
    `shape` is the whole array's, and for a real transform the real array's.
    `dtype` gives the precision. `ndim` (the last so many) or `axes` says which
    axes are transformed; the others are the batch. `transform` is `c2c`, `r2c`, `c2r`, or one of
    `dct1` to `dct4` and `dst1` to `dst4`. `direction` is `forward` or `inverse`. An inverse is
    scaled to undo the forward transform, unless `scaled` is false. `family` forces the `gpu` or the
    `cpu` kernels. `tuned=False` ignores `clbench tune`. `verify=False` skips the check of new
    kernels.

    `load` and `store` are steps of your own, for each element of the input and the output.
    `input_dtype` and `output_dtype` say how those are stored, if in a narrower type.
    """

    @takes_foreign_arrays
    def __init__(
        self,
        device: AnyDevice,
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
        tuned: bool | Knobs = True,
        verify: bool | None = None,
    ) -> None:
        check_layout(layout)
        check_choice("transform", transform, KINDS)
        direction = REAL_DIRECTIONS.get(transform, "forward") if direction is None else direction
        check_choice("direction", direction, DIRECTIONS)
        if direction != REAL_DIRECTIONS.get(transform, direction):
            raise InputError("r2c is always forward and c2r always inverse: leave out `direction`")
        lengths = as_shape(shape)
        named, precision = chosen_axes(len(lengths), ndim, axes), precision_of(dtype)
        asked = Geometry(lengths, named, transform, direction, precision, layout, in_place)
        problem, scaled = checked_transform(asked), scaled and asked.inverse
        self._title = f"{asked}, {'scaled' if scaled else 'unscaled'}"
        problem = replace(problem, gain=1 / asked.round_trip_gain) if scaled else problem
        ends = (load, input_dtype), (store, output_dtype)
        super().__init__(as_device(device), problem, *ends, family, tuned, verify)

    def _heading(self) -> list[str]:
        return [self._title]

    def _check_views(self) -> None:
        problem = self.problem
        if problem.in_place and not problem.is_plain:
            if problem.transform in REAL_DIRECTIONS:
                raise UnsupportedError(
                    "a real transform with a step or narrow storage is out of place"
                )
            if {problem.src.dtype, problem.dst.dtype} != {problem.array("dst")[1]}:
                raise InputError("in place, the input and the output have the plan's own dtype")
        between = isinstance(problem, TrigonometricProblem) and len(problem.axes) > 1
        if between and problem.dst.dtype != problem.real_dtype:
            raise UnsupportedError(
                "a DCT or DST over several axes works in its output, so not in half"
            )
