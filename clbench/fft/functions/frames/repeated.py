"""`stft` or `spectrogram` once more, on another dense array of the same shape on a device.

Checking the arguments and viewing the arrays take the host several times as long as the launch.
"""

from collections.abc import Callable, Hashable
from functools import partial
from numbers import Real
from typing import Any, cast

import numpy as np

from clbench.cuda.device import CudaDevice
from clbench.cuda.libraries import Library, library_of
from clbench.fft.functions.frames.call import Asked, FramesCall, kernels_for, result_dtype
from clbench.fft.runtime.cache import shortcuts
from clbench.fft.runtime.frames.card_window import CardWindow
from clbench.fft.runtime.frames.transforms import Streams, Transforms
from clbench.fft.runtime.host_pool import copied
from clbench.opencl.arrays.array import DeviceArray, pooled_maker


def tried(x: Any, window: Any, call: FramesCall) -> tuple[Hashable, Any]:
    """The key under which `keep` may note such a call, and the answer if it is noted already."""
    if not (dense := _dense(x)):
        return None, None
    (device, src, *form), weights = dense, None
    if type(window) is np.ndarray and window.dtype.kind == "f":
        window = window.dtype, window.shape, window.tobytes()
    elif device.dialect == "cuda" and (own := _dense(window)) and own[0] is device:
        weights, window = own[1], own[2:]
    elif not all(map(_is_fixed, window if type(window) is tuple else (window,))):
        return None, None
    try:
        again = shortcuts.get(key := (call, window, device, *form))
    except TypeError:  # an array cannot be a key
        return None, None
    return key, again and again(x, src, weights)


def keep(key: Hashable, x: DeviceArray, asked: Asked, call: FramesCall) -> None:
    """If one launcher does all the work, on the samples as they lie."""
    is_direct = asked.fuses and call.what != "phase" and asked.axis == x.ndim - 1
    if asked.has_warned or not (is_direct and all(map(_is_fixed, call))):
        return
    kernels = cast("Transforms", kernels_for(x, 1, asked, call.what))
    if kernels.problem.mean == "given":  # by another launcher
        return
    streams = Streams(x.reshape(-1, asked.samples), -asked.lead)
    given = streams.framing(asked.hop, asked.frames).arguments
    enqueue = kernels.launcher(streams.array.shape[0] * asked.frames).enqueue
    frequencies, times, table_of = asked.frequencies, asked.shared_times, None
    if isinstance(asked.window, CardWindow):
        table_of = asked.window.scaler(asked.points, asked.precision)
    shape, dtype = (*x.shape[:-1], asked.frames, asked.bins), result_dtype(asked, call.what)
    order = *range(x.ndim - 1), x.ndim, x.ndim - 1
    new_result: Callable[[Any], tuple[Any, Any]]
    transposed: Callable[[Any, Any], Any]
    if isinstance(x.device, CudaDevice):
        library = cast("Library", x.device.library)
        new_result, transposed = partial(library.empty, shape, dtype), library.transposed
    else:
        new_result, transposed = pooled_maker(x.device, shape, dtype), DeviceArray.transpose

    def again(x: Any, src: Any, weights: Any) -> tuple[Any, ...]:
        out, dst = new_result(x)
        enqueue((src, src), (dst, dst), None, [*given, table_of(weights)] if table_of else given)
        return frequencies.copy(), copied(times), transposed(out, order)

    shortcuts[key] = again


def _dense(x: Any) -> Any:
    """The device, the memory, the shape and the dtype, if the array is of the usual kind."""
    if type(x) is DeviceArray:
        is_dense = x.is_plain and x.layout == "interleaved" and x.device.dialect == "opencl"
        return is_dense and (x.device, x.base_pointers[0], x.shape, x.dtype)
    return type(x) is not tuple and (library := library_of(x)) and library.dense(x)


def _is_fixed(value: Any) -> bool:
    """A tensor can be a key too, but it may hold another number at the next call."""
    return value is None or isinstance(value, str | Real)
