"""What the plan and the functions over frames share: checks, the problem, and kinds of array."""

import math
from collections.abc import Callable
from numbers import Real
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from clbench.base.errors import InputError, UnsupportedError
from clbench.fft.functions.checks import as_numbers, whole_number
from clbench.fft.functions.dispatch import ON_DEVICE
from clbench.fft.model.frames import FramesProblem, Window, window_of
from clbench.fft.model.problem import Geometry
from clbench.fft.model.views import View, plain
from clbench.fft.runtime import cache, on_host
from clbench.fft.runtime.frames.card_window import CardWindow
from clbench.fft.runtime.host_pool import aligned_array
from clbench.opencl.arrays.array import DeviceArray, pooled
from clbench.opencl.arrays.interop import as_device_array, honouring_events, output_for
from clbench.opencl.arrays.strides import Shape

_LONGEST_FRAME = 2**28


def at_least(least: int, name: str, value: Any) -> int:
    if (number := whole_number(name, value)) < least:
        raise InputError(f"`{name}` is {number}, and must be at least {least}")
    return number


def check_rate(fs: float) -> None:
    if not 0 < fs < math.inf:
        raise InputError(f"the sampling rate `fs` is {fs}, and must be positive and finite")


def check_points(points: int) -> None:
    if points > _LONGEST_FRAME:
        raise UnsupportedError(f"a frame of {points} points is longer than 2^28")


def checked_hop(size: int, points: int, noverlap: Any, overlaps: int) -> int:
    """From SciPy's `nperseg`, `nfft` and `noverlap`, which is by default one part in `overlaps`."""
    if points < size:
        raise InputError(f"nfft is {points}, and must be at least nperseg, which is {size}")
    check_points(points)
    if (hop := size - (size // overlaps if noverlap is None else int(noverlap))) < 1:
        raise InputError(f"noverlap is {noverlap}, and must be less than nperseg, which is {size}")
    return hop


def _check_form(weights: Any) -> None:
    if weights.ndim != 1 or not weights.size:
        raise InputError(f"the window must be 1-D and not empty, and its shape is {weights.shape}")
    if weights.dtype.kind == "c":
        raise UnsupportedError("a complex `window` is not supported")


def on_card(window: Any, x: Any, rate: float) -> CardWindow | None:
    """If the window lies with the signal `x` on a CUDA device, where it then stays."""
    if not (isinstance(window, DeviceArray) and isinstance(x, DeviceArray)):
        return None
    if window.device is not x.device or x.device.dialect != "cuda":
        return None
    _check_form(window)
    return CardWindow(window, rate)


def weights_of(window: Any) -> NDArray[np.float64]:
    weights = as_numbers(window.get() if isinstance(window, ON_DEVICE) else window, "the window")
    _check_form(weights)
    if not np.isfinite(weights).all():
        raise InputError("the window has a weight that is not finite")
    return weights.astype(np.float64)


def named_window(name: Any, size: int, fs: float | None = None) -> Window:
    """As SciPy names it, and with an `fs`, as `scaled_window` makes it. It stays in the cache."""
    parts = name if isinstance(name, tuple) else (name,)
    key = (parts, size, fs) if all(isinstance(one, str | Real) for one in parts) else None
    if key and (found := cache.find(key)):
        return cast("Window", found)
    from scipy.signal import get_window  # slow to import

    try:
        weights = weights_of(get_window(name, size))
    except ValueError as error:
        raise InputError(f"bad window {name!r}: {error}") from None
    made = window_of(weights) if fs is None else scaled_window(weights, fs)
    return cache.keep(key, made) if key else made


def scaled_window(weights: NDArray[Any], fs: float) -> Window:
    """Its powers are a density at the rate `fs`, or with a rate of 0 those of a spectrum."""
    if not (norm := math.sqrt(fs * (weights @ weights)) if fs else abs(weights.sum())):
        raise InputError("the window sums to zero, so the result cannot be scaled by it")
    return window_of(weights / norm)


def frames_problem(
    src: View,
    window: Window | None,
    points: int,
    is_real: bool,
    precision: str,
    layout: str,
    power: bool,
) -> FramesProblem:
    """For one line, with a plain output."""
    check_points(points)
    kind = "r2c" if is_real else "c2c", "forward", precision, layout
    whole = Geometry((1, points), (1,), *kind)
    dst = plain(whole.complex_shape, whole.real_dtype if power else whole.complex_dtype, layout)
    return FramesProblem(
        (1, points), (1,), *kind, src=src, dst=dst, window=window, power=bool(power)
    )


def computed(
    x: Any,
    shape: Shape,
    dtype: np.dtype[Any],
    work: Callable[[DeviceArray, DeviceArray], object],
    order: list[int],
) -> Any:
    """A new array of the kind of `x`, which `work` makes from it, with its axes then in `order`."""
    if isinstance(x, np.ndarray):
        on_host.run(work, x, result := aligned_array(shape, dtype))
        return result.transpose(order)
    # pyopencl can do little with a view that is in neither C's order nor Fortran's.
    copies = not isinstance(x, DeviceArray) and order not in (sorted(order), sorted(order)[::-1])
    out, dst = output_for(x, None, tuple(shape[a] for a in order) if copies else shape, dtype)
    with honouring_events(dst.device, x, out):
        made = pooled(dst.device, shape, dtype, dst.layout) if copies else dst
        work(as_device_array(x), made)
        if copies:
            dst.assign(made.transpose(order))
    return out if copies else out.transpose(order)
