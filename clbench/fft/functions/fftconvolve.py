"""SciPy's `fftconvolve`."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clbench.base.errors import InputError
from clbench.fft.functions.call import Numbers
from clbench.fft.functions.checks import as_numbers, chosen_axes, precision_for
from clbench.fft.functions.dispatch import ON_DEVICE
from clbench.fft.functions.foreign import takes_foreign_arrays
from clbench.fft.model.convolution import ConvolutionProblem, convolution_of
from clbench.fft.model.views import plain
from clbench.fft.runtime import on_host
from clbench.fft.runtime.host_pool import aligned_array
from clbench.fft.runtime.on_device import convolve
from clbench.opencl.arrays.array import DeviceArray, upload
from clbench.opencl.arrays.interop import Array, as_device_array, honouring_events, output_for
from clbench.opencl.arrays.layout import COMPLEX_DTYPES, REAL_DTYPES
from clbench.opencl.arrays.strides import Shape
from clbench.opencl.devices.device import Device

Mode = Literal["full", "same", "valid"]


@takes_foreign_arrays
def fftconvolve(
    in1: Array | ArrayLike, in2: Array | ArrayLike, mode: Mode = "full", axes: Numbers = None
) -> Any:
    """The convolution of two arrays over `axes`, as `scipy.signal.fftconvolve` gives it.

    If either is on a device, the first such gives the result its kind and its precision.
    """
    operands = as_operand(in1, "`in1`"), as_operand(in2, "`in2`")
    shapes = operands[0].shape, operands[1].shape
    if len(shapes[0]) != len(shapes[1]):
        raise InputError(f"in1 and in2 should have the same dimensionality, not {shapes}")
    if mode not in ("full", "same", "valid"):
        raise InputError(f"acceptable mode flags are 'valid', 'same', or 'full', not {mode!r}")
    placed: list[Any] = [x for x in operands if isinstance(x, ON_DEVICE)]
    if not (operands[0].size and operands[1].size):
        if placed:
            raise InputError(f"the shapes are {shapes}, and an array on a device cannot be empty")
        return np.array([])
    named = chosen_axes(len(shapes[0]), None, axes, may_be_empty=axes is None)
    dtypes = COMPLEX_DTYPES if any(x.dtype.kind == "c" for x in operands) else REAL_DTYPES
    precision = _precision(operands, placed)
    layout = getattr(placed[0], "layout", "interleaved") if placed else "interleaved"
    problem, picked, swaps = _problem(*shapes, mode, named, dtypes[precision], layout)
    shape = problem.dst.shape[: len(shapes[0])]
    second = operands[1][picked] if picked else operands[1]
    signals, taps = (second, operands[0]) if swaps else (operands[0], second)

    def run(src: DeviceArray, dst: DeviceArray) -> None:
        with on_device(dst.device, taps, precision, is_filter=True) as array:
            convolve(problem, src, array, dst)

    if placed:
        out, dst = output_for(placed[0], None, shape, problem.dtype)
        with honouring_events(dst.device, out), on_device(dst.device, signals, precision) as src:
            run(src, dst)
        return out
    result = aligned_array(shape, problem.dtype)
    on_host.run(run, _readable(signals, precision), result)
    return result[()]


def as_operand(x: Any, name: str) -> Any:
    return x if isinstance(x, ON_DEVICE) else as_numbers(x, name)


@contextmanager
def on_device(
    device: Device, x: Any, precision: str, is_filter: bool = False
) -> Iterator[DeviceArray]:
    """An operand as kernels of this precision can read it. One from the host is converted."""
    if not isinstance(x, ON_DEVICE):
        yield upload(device, _readable(x, precision))
        return
    array = as_device_array(x, device)
    if not _is_readable(array.dtype, precision):
        raise InputError(f"an array on the device is {x.dtype}, and the work is in {precision}")
    with honouring_events(device, x):
        yield array.copy() if is_filter and not array.is_plain else array


def _is_readable(dtype: np.dtype[Any], precision: str) -> bool:
    own = REAL_DTYPES[precision], COMPLEX_DTYPES[precision], np.float16
    return dtype.isnative and (dtype.kind in "biu" or dtype in own)


def _readable(x: NDArray[Any], precision: str) -> NDArray[Any]:
    dtypes = COMPLEX_DTYPES if x.dtype.kind == "c" else REAL_DTYPES
    return x if _is_readable(x.dtype, precision) else x.astype(dtypes[precision])


def _precision(operands: tuple[Any, Any], placed: list[Any]) -> str:
    """On a device, floating-point numbers decide: those that are there, or else the host's."""
    floats = ([x for x in group if x.dtype.kind in "fc"] for group in (placed, operands))
    deciding = next(filter(None, floats), operands) if placed else operands
    found = {precision_for(x.dtype, None) for x in deciding}
    return "double" if "double" in found else "single"


@lru_cache(maxsize=256)
def _problem(
    first: Shape, second: Shape, mode: str, named: Shape, dtype: np.dtype[Any], layout: str
) -> tuple[ConvolutionProblem, tuple[slice, ...], bool]:
    """The problem, the part of `in2` that counts, and whether `in1` is the filter."""
    first, second, named = first or (1,), second or (1,), named or (0,)
    others = [axis for axis in range(len(first)) if axis not in named]
    if any(first[a] != second[a] and 1 not in (first[a], second[a]) for a in others):
        raise InputError(f"incompatible shapes for in1 and in2: {first} and {second}")
    signs = {np.sign(first[a] - second[a]) for a in named if 1 not in (first[a], second[a])}
    if mode == "valid" and {-1, 1} <= signs:
        raise InputError(
            "for 'valid' mode, one must be at least as large as the other in every dimension, "
            f"and the shapes are {first} and {second}"
        )
    # SciPy crops to the shape of `in1` even along an axis where that is broadcast.
    middles = {
        a: (second[a] - 1) // 2
        for a, n in enumerate(first)
        if mode == "same" and n == 1 < second[a]
    }
    picked = tuple(
        slice(middles[a], middles[a] + 1) if a in middles else slice(None)
        for a in range(len(first) * bool(middles))
    )
    second = tuple(1 if axis in middles else n for axis, n in enumerate(second))
    same = plain(first, dtype, layout)
    if swaps := math.prod(second[a] for a in named) > math.prod(first[a] for a in named):
        first, second = second, first
    shape = tuple(max(n, second[axis]) if axis in others else n for axis, n in enumerate(first))
    problem = convolution_of(shape, second, named, mode, dtype, layout)
    return replace(problem, dst=same) if mode == "same" else problem, picked, swaps
