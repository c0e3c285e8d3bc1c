"""`stft`, `spectrogram` and `welch`, with the arguments and the results of `scipy.signal`'s."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pyopencl.array
from numpy.typing import NDArray

from clbench.cuda.arrays import lent, returned
from clbench.cuda.device import CudaDevice
from clbench.fft.functions.checks import check_choice
from clbench.fft.functions.fftconvolve import as_operand
from clbench.fft.functions.foreign import takes_foreign_arrays
from clbench.fft.functions.frames import repeated, unfused
from clbench.fft.functions.frames.arguments import computed
from clbench.fft.functions.frames.call import (
    AVERAGES,
    USUAL_SIZE,
    Asked,
    FramesCall,
    checked,
    kernels_for,
    result_dtype,
)
from clbench.fft.runtime.frames.averages import Averages
from clbench.fft.runtime.frames.card_window import CardWindow
from clbench.fft.runtime.frames.transforms import Streams
from clbench.fft.runtime.host_pool import copied
from clbench.opencl.arrays.array import DeviceArray, pooled, to_device
from clbench.opencl.arrays.interop import as_device_array, honouring_events
from clbench.opencl.arrays.layout import COMPLEX_DTYPES, REAL_DTYPES

_Axis = NDArray[np.float64]


def stft(
    x: Any,
    fs: float = 1.0,
    window: Any = "hann",
    nperseg: int | None = USUAL_SIZE,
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
    given = fs, nperseg, noverlap, nfft, detrend, return_onesided, axis, scaling != "spectrum"
    return _answer(x, window, FramesCall("complex", *given, 2, boundary, padded))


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
    given = fs, nperseg, noverlap, nfft, detrend, return_onesided, axis, scaling == "density"
    return _answer(x, window, FramesCall(mode, *given, overlaps=8))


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
    check_choice("average", average, AVERAGES)
    given = fs, nperseg, noverlap, nfft, detrend, return_onesided, axis, scaling == "density"
    return _answer(x, window, FramesCall(average, *given, overlaps=2))


def _answer(x: Any, window: Any, call: FramesCall) -> tuple[Any, ...]:
    key, answer = repeated.tried(x, window, call)
    return answer or _in_full(x, window, call, key)


@takes_foreign_arrays
def _in_full(x: Any, window: Any, call: FramesCall, key: Hashable) -> tuple[Any, ...]:
    has_times = call.what not in AVERAGES
    if not (x := as_operand(x, "`x`")).size:
        return tuple(np.empty(x.shape) for _ in range(2 + has_times))
    asked = checked(x, window, call)
    result = _result(x, asked, call.what)  # a device works while the host makes the times
    if not has_times:
        return asked.frequencies, result
    answer = asked.frequencies, copied(asked.shared_times), result
    if key:
        repeated.keep(key, x, asked, call)
    return answer


def _result(x: Any, asked: Asked, what: str) -> Any:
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


def _in_steps(x: Any, asked: Asked, what: str) -> Any:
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


def _detrended(frames: Any, asked: Asked) -> Any:
    """A user's function finds each frame along the axis that the signal had."""
    if not callable(asked.detrend):
        return unfused.without_trend(frames)
    xp, axis = unfused.module_of(frames), asked.axis if asked.axis < frames.ndim - 2 else -1
    return xp.moveaxis(asked.detrend(xp.moveaxis(frames, -1, axis)), axis, -1)


def _fused(x: Any, asked: Asked, what: str) -> Any:
    others = [axis for axis in range(len(x.shape)) if axis != asked.axis]

    def work(src: DeviceArray, dst: DeviceArray) -> None:
        array = src.transpose(*others, asked.axis).reshape(-1, asked.samples)
        stride = array.element_strides[1] if asked.samples > 1 else 1
        kernels, streams = kernels_for(src, stride, asked, what), Streams(array, -asked.lead)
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
    return computed(x, shape, result_dtype(asked, what), work, order)
