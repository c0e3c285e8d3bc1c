"""`stft`, `spectrogram` and `welch`, with the arguments and the results of `scipy.signal`'s."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
import pyopencl.array
from numpy.typing import NDArray

from clbench.base.errors import InputError
from clbench.cuda.arrays import lent, returned
from clbench.cuda.device import CudaDevice
from clbench.fft.functions.checks import AxisError, check_choice, precision_for
from clbench.fft.functions.fftconvolve import as_operand
from clbench.fft.functions.foreign import takes_foreign_arrays
from clbench.fft.functions.frames import unfused
from clbench.fft.functions.frames.arguments import (
    check_rate,
    checked_hop,
    computed,
    frames_problem,
    named_window,
    on_card,
    scaled_window,
    weights_of,
)
from clbench.fft.model.frames import Window
from clbench.fft.model.operations.step import StepCode
from clbench.fft.model.views import plain
from clbench.fft.runtime import cache
from clbench.fft.runtime.frames.averages import Averages
from clbench.fft.runtime.frames.card_window import CardWindow
from clbench.fft.runtime.frames.transforms import Streams, Transforms
from clbench.fft.runtime.host_pool import aligned_array
from clbench.opencl.arrays.array import DeviceArray, pooled, to_device
from clbench.opencl.arrays.interop import as_device_array, honouring_events
from clbench.opencl.arrays.layout import COMPLEX_DTYPES, REAL_DTYPES

_Axis = NDArray[np.float64]
_USUAL_SIZE = 256
_OF_A_BIN = {"magnitude": "z.x = hypot(z.x, z.y);", "angle": "z.x = atan2(z.y, z.x);"}


@takes_foreign_arrays
def stft(
    x: Any,
    fs: float = 1.0,
    window: Any = "hann",
    nperseg: int | None = _USUAL_SIZE,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Any = False,
    return_onesided: bool = True,
    boundary: str | None = "zeros",
    padded: bool = True,
    axis: int = -1,
    scaling: str = "spectrum",
) -> tuple[_Axis, _Axis, Any]:
    """The frequencies, the times and the short-time spectra, as `scipy.signal.stft` gives them."""
    check_choice("scaling", scaling, ("spectrum", "psd"))
    if boundary is not None:
        check_choice("boundary", boundary, ("zeros", *unfused.EXTENSIONS))
    if not (x := as_operand(x, "`x`")).size:
        return np.empty(x.shape), np.empty(x.shape), np.empty(x.shape)
    asked = _asked(x, fs, window, nperseg, noverlap, 2, nfft, detrend, axis, scaling != "spectrum")
    asked = replace(asked, halves=_halves(x, return_onesided), boundary=boundary, padded=padded)
    spectra = _result(x, asked, "complex")  # a device works while the host makes the times
    return asked.frequencies, asked.times, spectra


@takes_foreign_arrays
def spectrogram(
    x: Any,
    fs: float = 1.0,
    window: Any = ("tukey", 0.25),
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Any = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
    mode: str = "psd",
) -> tuple[_Axis, _Axis, Any]:
    """The frequencies, the times and the spectrogram, as `scipy.signal.spectrogram` gives them."""
    check_choice("mode", mode, ("psd", "complex", "magnitude", "angle", "phase"))
    check_choice("scaling", scaling, ("density", "spectrum"))
    if not (x := as_operand(x, "`x`")).size:
        return np.empty(x.shape), np.empty(x.shape), np.empty(x.shape)
    asked = _asked(x, fs, window, nperseg, noverlap, 8, nfft, detrend, axis, scaling == "density")
    asked = replace(asked, halves=_halves(x, return_onesided))
    result = _result(x, asked, mode)
    return asked.frequencies, asked.times, result


@takes_foreign_arrays
def welch(
    x: Any,
    fs: float = 1.0,
    window: Any = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Any = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
    average: str = "mean",
) -> tuple[_Axis, Any]:
    """The frequencies and the averaged power spectrum, as `scipy.signal.welch` gives them."""
    check_choice("scaling", scaling, ("density", "spectrum"))
    check_choice("average", average, ("mean", "median"))
    if not (x := as_operand(x, "`x`")).size:
        return np.empty(x.shape), np.empty(x.shape)
    asked = _asked(x, fs, window, nperseg, noverlap, 2, nfft, detrend, axis, scaling == "density")
    asked = replace(asked, halves=return_onesided and x.dtype.kind != "c")
    return asked.frequencies, _result(x, asked, average)


@dataclass(frozen=True)
class _Asked:
    """The checked arguments."""

    samples: int
    axis: int
    fs: float
    window: Window | CardWindow  # it carries the scaling
    hop: int
    points: int
    detrend: Any
    precision: str
    halves: bool = False  # only the frequencies from 0 up
    boundary: str | None = None
    padded: bool = False

    @property
    def size(self) -> int:
        return self.window.size

    @property
    def bins(self) -> int:
        return self.points // 2 + 1 if self.halves else self.points

    @property
    def fuses(self) -> bool:
        """Whether the transform's own pass can make the frames."""
        is_simple = not self.detrend or self.detrend == "constant"
        return is_simple and self.boundary not in unfused.EXTENSIONS

    @property
    def lead(self) -> int:
        """The samples that the boundary adds at each end."""
        return self.size // 2 if self.boundary else 0

    @property
    def length(self) -> int:
        """With the boundary and the padding."""
        length, size = self.samples + 2 * self.lead, self.size
        return length + bool(self.padded) * ((size - length) % self.hop % size)

    @property
    def frames(self) -> int:
        return (self.length - self.size) // self.hop + 1

    @property
    def frequencies(self) -> Any:
        return (np.fft.rfftfreq if self.halves else np.fft.fftfreq)(self.points, 1 / self.fs)

    @property
    def times(self) -> Any:
        middle = 0 if self.boundary else self.size / 2
        # Working out a million times takes the host far longer than their frames take a card.
        if (made := cache.find(key := ("times", middle, self.hop, self.frames, self.fs))) is None:
            made = cache.keep(key, (middle + self.hop * np.arange(self.frames)) / self.fs)
        (times := aligned_array(made.shape, made.dtype))[:] = made
        return times


def _asked(
    x: Any,
    fs: float,
    window: Any,
    nperseg: Any,
    noverlap: Any,
    overlaps: int,
    nfft: Any,
    detrend: Any,
    axis: int,
    is_density: bool,
) -> _Asked:
    """By default, frames share one part in `overlaps`."""
    if not -len(x.shape) <= (axis := int(axis)) < len(x.shape):
        raise AxisError(f"there is no axis {axis} in an array of shape {x.shape}")
    check_rate(fs)
    if detrend and not callable(detrend):
        check_choice("detrend", detrend, ("constant", "linear", "c", "l"))
    rate = float(fs) * is_density
    own = _window(window, None if nperseg is None else int(nperseg), x, axis, rate)
    size = own.size
    points = size if nfft is None else int(nfft)
    hop = checked_hop(size, points, noverlap, overlaps)
    dtype = np.result_type(x.dtype, np.float32) if x.dtype.isnative else x.dtype
    precision, detrend = precision_for(dtype, None), "constant" if detrend == "c" else detrend
    return _Asked(
        x.shape[axis], axis % len(x.shape), float(fs), own, hop, points, detrend, precision
    )


def _window(window: Any, size: int | None, x: Any, axis: int, fs: float) -> Window | CardWindow:
    samples = x.shape[axis]
    if size is not None and size < 1:
        raise InputError(f"nperseg is {size}, and must be positive")
    if isinstance(window, str | tuple):
        if (size := size or _USUAL_SIZE) > samples:
            text = f"nperseg = {size} is greater than the signal's length, so {samples} is used"
            warnings.warn(text, stacklevel=5)
        return named_window(window, min(size, samples), fs)
    own = on_card(window, x, fs) or scaled_window(weights_of(window), fs)
    if own.size > samples:
        raise InputError(f"the window has {own.size} weights, and the signal only {samples}")
    if size not in (None, own.size):
        raise InputError(f"nperseg is {size}, and the window has {own.size} weights")
    return own


def _halves(x: Any, return_onesided: bool) -> bool:
    if return_onesided and x.dtype.kind == "c":
        warnings.warn("Input data is complex, so both sides are returned", stacklevel=4)
    return bool(return_onesided) and x.dtype.kind != "c"


def _result(x: Any, asked: _Asked, what: str) -> Any:
    """`what` is a mode of `spectrogram` or an average of `welch`."""
    if asked.fuses and what not in ("median", "phase"):
        return _fused(x, asked, what)
    if isinstance(x, np.ndarray):
        return _in_steps(x, asked, what)
    if isinstance(x, DeviceArray) and isinstance(x.device, CudaDevice):
        (whole := pooled(x.device, x.shape, x.dtype, "interleaved")).assign(x)
        found = _in_steps(returned(whole), asked, what)
        is_planar = x.layout == "planar" and what == "complex"
        return (found.real, found.imag) if is_planar else found
    array = as_device_array(x)  # pyopencl cannot download every view
    with honouring_events(array.device, x):
        result = np.ascontiguousarray(_in_steps(array.get(), asked, what))
    if isinstance(x, DeviceArray):
        return to_device(x.device, result, x.layout)
    return pyopencl.array.to_device(x.queue, result, x.allocator)


def _in_steps(x: Any, asked: _Asked, what: str) -> Any:
    """For the arguments that no pass can take. The array is NumPy's, CuPy's or PyTorch's."""
    if what == "phase":
        return unfused.unwrapped(_in_steps(x, asked, "angle"), asked.axis)
    if what == "median":
        return unfused.median(_in_steps(x, asked, "psd"))
    if not asked.fuses:
        dtype = (COMPLEX_DTYPES if lent(x.dtype).kind == "c" else REAL_DTYPES)[asked.precision]
        xp = unfused.module_of(x)
        x = xp.moveaxis(unfused.converted(x, dtype), asked.axis, -1)
        x = unfused.extended(x, asked.boundary, asked.lead, asked.length)
        if asked.detrend and asked.detrend != "constant":
            frames = _detrended(unfused.frames_of(x, asked.size, asked.hop), asked)
            x = unfused.converted(frames, dtype).reshape(*x.shape[:-1], -1)
            asked = replace(asked, hop=asked.size, detrend=False)
        asked = replace(asked, samples=x.shape[-1], boundary=None, padded=False)
        x = xp.moveaxis(x, -1, asked.axis)
    return returned(_fused(lent(x), asked, what))


def _detrended(frames: Any, asked: _Asked) -> Any:
    """A user's function finds each frame along the axis that the signal had."""
    if not callable(asked.detrend):
        return unfused.without_trend(frames)
    xp, axis = unfused.module_of(frames), asked.axis if asked.axis < frames.ndim - 2 else -1
    return xp.moveaxis(asked.detrend(xp.moveaxis(frames, -1, axis)), axis, -1)


def _fused(x: Any, asked: _Asked, what: str) -> Any:
    others = [axis for axis in range(len(x.shape)) if axis != asked.axis]

    def work(src: DeviceArray, dst: DeviceArray) -> None:
        array = src.transpose(*others, asked.axis).reshape(-1, asked.samples)
        stride = array.element_strides[1] if asked.samples > 1 else 1
        kernels, streams = _kernels(src, stride, asked, what), Streams(array, -asked.lead)
        if isinstance(asked.window, CardWindow):
            streams = streams._replace(window=asked.window.scaled(asked.points, asked.precision))
        if isinstance(kernels, Averages):
            state = kernels.open(array.shape[0])
            kernels.add(streams, asked.hop, asked.frames, asked.frames, state, dst)
        else:
            kernels.enqueue(streams, streams.framing(asked.hop, asked.frames), dst)

    shape = *(x.shape[axis] for axis in others), *[asked.frames] * (what != "mean"), asked.bins
    order = [*range(len(shape) - 1)]
    order.insert(asked.axis, len(shape) - 1)
    return computed(x, shape, _dtype(asked, what), work, order)


def _dtype(asked: _Asked, what: str) -> np.dtype[Any]:
    return (COMPLEX_DTYPES if what == "complex" else REAL_DTYPES)[asked.precision]


def _kernels(src: DeviceArray, stride: int, asked: _Asked, what: str) -> Transforms | Averages:
    """For any number of samples, and any hop."""
    window = asked.window if isinstance(asked.window, Window) else None
    kind = window, asked.points, asked.halves, asked.precision, src.layout
    centres, overhangs = bool(asked.detrend), bool(asked.boundary or asked.padded)
    key = src.device, src.dtype, stride, asked.size, kind, centres, overhangs, what
    if found := cache.find(key):
        return cast("Transforms | Averages", found)
    view = plain((1, asked.size), src.dtype, src.layout)._replace(strides=(0, stride))
    problem = frames_problem(view, *kind, what in ("psd", "mean"))
    code = _OF_A_BIN.get(what)
    step = StepCode("store", code, "cplx", (), 1, asked.bins) if code else None
    problem = replace(
        problem,
        dst=plain((1, asked.bins), _dtype(asked, what), src.layout)._replace(step=step),
        mean="found" if centres else "kept",
        doubled=problem.power and asked.halves,
        summed=what == "mean",
        overhangs=overhangs,
    )
    transforms = Transforms(src.device, problem)
    return cache.keep(key, Averages(transforms)) if problem.summed else cache.keep(key, transforms)
