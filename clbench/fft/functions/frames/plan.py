"""A reusable plan for the spectra of a stream's frames, which takes the stream block by block."""

import math
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from clbench.base.errors import InputError
from clbench.cuda.arrays import lent
from clbench.cuda.libraries import library_of
from clbench.fft.codegen.blueprint import FAMILIES
from clbench.fft.functions.checks import check_choice, storage_type
from clbench.fft.functions.fftconvolve import as_operand
from clbench.fft.functions.foreign import AnyDevice, plain_output, takes_foreign_arrays
from clbench.fft.functions.frames.arguments import at_least, frames_problem, weights_of
from clbench.fft.functions.steps import BoundSteps, Step
from clbench.fft.model.frames import window_of
from clbench.fft.model.views import View, plain
from clbench.fft.runtime.frames.averages import Averages, OpenGroup
from clbench.fft.runtime.frames.transforms import Streams, Transforms
from clbench.opencl.arrays.array import DeviceArray, pooled, to_device
from clbench.opencl.arrays.interop import Array, as_device_array, honouring_events
from clbench.opencl.arrays.layout import check_layout, precision_of
from clbench.opencl.arrays.strides import is_contiguous
from clbench.opencl.devices.device import as_device

_LONGEST_STREAM = 2**40  # samples, as far as the check of a step's indices goes


class Spectrogram:
    """The power, or the spectrum, of overlapping frames of streams of any length.

    `window` has a weight for each sample of a frame, and frames start `hop` samples apart. `dtype`
    gives the precision, and a real one gives half spectra. `length` pads the frames with zeros.
    `remove_mean` comes before the window. With `power=False` the result is complex. `average` takes
    the mean power of so many frames at a time, or of `"all"`. `signals` is the number of streams.

    The `load` step changes a sample, whose `position` counts from the start of its stream. The
    `store` step changes a result, after any average, and its `position` is the bin. In both,
    `signal` is the number of the stream. The rest is as for `Plan`. `transforms` is for the
    package's own use.
    """

    _tail: DeviceArray | None  # the samples so far that later frames need
    _start: int  # of the next frame, and
    _origin: int  # of the tail, as in `Streams`
    _state: OpenGroup | None

    @takes_foreign_arrays
    def __init__(
        self,
        device: AnyDevice,
        window: ArrayLike,
        hop: int,
        dtype: DTypeLike = np.complex64,
        *,
        length: int | None = None,
        remove_mean: bool = False,
        power: bool = True,
        average: int | Literal["all"] | None = None,
        signals: int = 1,
        layout: str = "interleaved",
        load: Step | None = None,
        store: Step | None = None,
        input_dtype: DTypeLike | None = None,
        output_dtype: DTypeLike | None = None,
        family: str | None = None,
        verify: bool | None = None,
    ) -> None:
        self._device, weights = as_device(device), weights_of(window)
        self._size, self._hop = weights.size, at_least(1, "hop", hop)
        self._signals, self._layout = at_least(1, "signals", signals), layout
        self._group = _group_of(average, power)
        points = self._size if length is None else at_least(self._size, "length", length)
        check_layout(layout)
        if family is not None:
            check_choice("family", family, FAMILIES)
        precision, is_real = precision_of(dtype), np.dtype(dtype).kind != "c"
        read = storage_type("input_dtype", input_dtype, precision, is_real)
        written = storage_type("output_dtype", output_dtype, precision, is_real=bool(power))
        self._src = plain((1, self._size), read, layout)
        kind = points, is_real, precision, layout, power
        problem = frames_problem(self._src, window_of(weights), *kind)
        self._dst = plain(problem.dst.shape, written, layout)
        self._steps = BoundSteps(self._device, precision)
        loads = self._bound("load", load, _LONGEST_STREAM, read, is_real)
        stores = self._bound("store", store, self._dst.shape[1], written, bool(power))
        problem = replace(
            problem,
            src=self._src._replace(step=loads),
            dst=problem.dst if average else self._dst._replace(step=stores),
            mean="found" if remove_mean else "kept",
            summed=bool(average),
        )
        values = [argument.value for argument in self._steps.arguments(None)]
        own = sum(len(step.parameters) for step in problem.steps)
        with self._steps.blamed():
            self.transforms = Transforms(self._device, problem, family, verify, values[:own])
            ending = written == np.float16, stores, values[own:]
            self._averages = Averages(self.transforms, *ending) if average else None
        self.reset()

    def output_shape(self, samples: int) -> tuple[int, ...]:
        """Of one stream's result for so many samples: its rows, and their bins."""
        frames = self._frames(samples)
        rows = min(1, frames) if self._group == math.inf else frames // int(self._group)
        return rows, *self._row

    def execute(self, src: Array | Any, dst: Array | Any) -> None:
        """Enqueue the work for whole streams. It leaves alone the streams that `push` follows."""
        if library_of(dst):
            with plain_output(dst, self._device) as made:
                return self.execute(lent(src), made)
        read, written = (as_device_array(array, self._device) for array in (src, dst))
        samples = read.shape[len(leading := self._leading(read.shape))]
        if not (rows := self.output_shape(samples)[0]):
            raise InputError(f"the input has {samples} samples, which are too few for one row")
        _check_elements("output", written.dtype, written.layout, self._dst)
        if written.shape != (shape := (*leading, rows, *self._row)) or not written.is_plain:
            raise InputError(f"the output is {written.shape}, and must be {shape}, and no view")
        if any(map(written.may_overlap, (read, *map(as_device_array, self._step_arrays)))):
            raise InputError("the output shares memory with the input, or with a step's array")
        group = self._frames(samples) if self._group == math.inf else int(self._group)
        with honouring_events(self._device, src, dst, *self._step_arrays):
            self._enqueue(Streams(self._streams(read)), rows * group, group, self._open(), written)
        return None

    @takes_foreign_arrays
    def push(self, block: Array | ArrayLike) -> Any:
        """Take the next samples, and give the rows that they complete, or None if there are none.

        The rows are in an array of the block's kind, which may be NumPy's.
        """
        given = as_operand(block, "the block")
        self._like = type(given), self._leading(given.shape)
        if not given.size:
            return None
        given = self._uploaded(given) if isinstance(given, np.ndarray) else given
        with honouring_events(self._device, given, *self._step_arrays):
            array = self._joined(self._streams(as_device_array(given, self._device)))
            streams, length = Streams(array, self._start, self._origin), array.shape[1]
            frames = self._frames(length - self._start)
            out = self._empty(
                int((frames + (self._state.frames if self._state else 0)) // self._group)
            )
            self._enqueue(streams, frames, self._group, self._state, out)
            done = min(length, start := self._start + frames * self._hop)
            self._tail = array[:, done:].copy() if done < length else None
            self._start, self._origin = start - done, self._origin + done
        return self._as_given(out)

    @takes_foreign_arrays
    def finish(self) -> Any:
        """End the streams. Gives the mean of the frames that are in no row yet, or None."""
        out = self._empty(int(bool(self._state and self._state.frames)))
        if self._averages and self._state and out is not None:
            with honouring_events(self._device, *self._step_arrays):
                self._averages.close(self._state, out)
        self.reset()
        return self._as_given(out)

    def reset(self) -> None:
        """Forget the streams so far."""
        self._tail, self._start, self._origin, self._state = None, 0, 0, self._open()

    def __repr__(self) -> str:
        return f"<clbench.fft.Spectrogram {self.transforms.problem}, hop {self._hop}>"

    def _enqueue(
        self, streams: Streams, frames: int, group: float, state: Any, out: DeviceArray | None
    ) -> None:
        if self._averages:
            self._averages.add(streams, self._hop, frames, group, state, out)
        elif out is not None:
            self.transforms.enqueue(streams, streams.framing(self._hop, frames), out)

    def _bound(self, name: str, step: Step | None, size: int, dtype: Any, is_real: bool) -> Any:
        code = self._steps.add(name, step, plain((self._signals, size), dtype), 1, is_real)
        return code and replace(code, indices=("signal", "position") * bool(code.indices))

    def _frames(self, samples: int) -> int:
        return max(0, (samples - self._size) // self._hop + 1)

    def _open(self) -> OpenGroup | None:
        return self._averages.open(self._signals) if self._averages else None

    @property
    def _row(self) -> tuple[int, ...]:
        return self._dst.shape[1], *self._dst.dtype.shape

    @property
    def _step_arrays(self) -> list[Array]:
        return [one.array for one in self._steps.arguments(None) if one.array is not None]

    def _leading(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        """The axis of the streams, which a single one may lack."""
        parts = self._src.dtype.shape
        for leading in [(self._signals,), ()][: 1 + (self._signals == 1)]:
            if len(shape) > len(leading) and shape == (*leading, shape[len(leading)], *parts):
                return leading
        wanted = ", ".join(map(str, [self._signals] * (self._signals > 1) + ["samples", *parts]))
        raise InputError(f"the input's shape is {shape}, and the plan needs ({wanted})")

    def _uploaded(self, block: NDArray[Any]) -> DeviceArray:
        dtype = self._src.dtype.base
        converts = dtype.kind in "fc" and np.can_cast(block.dtype, dtype, "same_kind")
        _check_elements("input", dtype if converts else block.dtype, self._layout, self._src)
        return to_device(self._device, block.astype(dtype, copy=False), self._layout)

    def _streams(self, array: DeviceArray) -> DeviceArray:
        """With an axis of streams, and each stream dense, as the kernels were built for."""
        _check_elements("input", array.dtype, array.layout, self._src)
        array = array if self._leading(array.shape) else array[None]
        parts, (pitch, *strides) = array.ndim - 1, array.element_strides
        is_dense = is_contiguous(array.shape[1:], tuple(strides))
        return (
            array
            if is_dense and math.gcd(pitch, array.element_offset) % parts == 0
            else array.copy()
        )

    def _joined(self, block: DeviceArray) -> DeviceArray:
        if self._tail is None:
            return block
        signals, kept, *parts = self._tail.shape
        shape = signals, kept + block.shape[1], *parts
        both = pooled(self._device, shape, block.dtype, block.layout)
        both[:, :kept].assign(self._tail)
        both[:, kept:].assign(block)
        return both

    def _empty(self, rows: int) -> DeviceArray | None:
        if not rows:
            return None
        shape = *self._like[1], rows, *self._row
        return pooled(self._device, shape, self._dst.dtype.base, self._layout)

    def _as_given(self, out: DeviceArray | None) -> Any:
        if out is None or issubclass(self._like[0], DeviceArray):
            return out
        return out.get() if issubclass(self._like[0], np.ndarray) else out.as_pyopencl()


def _check_elements(role: str, dtype: np.dtype[Any], layout: str, view: View) -> None:
    if dtype != view.dtype.base:
        raise InputError(f"the {role} is {dtype}, and the plan needs {view.dtype.base}")
    if view.layout not in ("real", layout):
        raise InputError(f"the {role} is {layout}, and the plan is {view.layout}")


def _group_of(average: Any, power: bool) -> float:
    """The frames in a row."""
    if average is not None and not power:
        raise InputError("`average` is of powers: leave out `power=False`")
    if isinstance(average, str):
        check_choice("average", average, ["all"])
        return math.inf
    return 1 if average is None else at_least(1, "average", average)
