"""A call of `stft`, `spectrogram` or `welch`: its checked arguments, and the kernels for them."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, cast

import numpy as np

from clbench.base.errors import InputError
from clbench.fft.functions.checks import AxisError, check_choice, precision_for
from clbench.fft.functions.frames import unfused
from clbench.fft.functions.frames.arguments import (
    check_rate,
    checked_hop,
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
from clbench.fft.runtime.frames.transforms import Transforms
from clbench.opencl.arrays.array import DeviceArray
from clbench.opencl.arrays.layout import COMPLEX_DTYPES, REAL_DTYPES

USUAL_SIZE = 256
AVERAGES = "mean", "median"
_OF_A_BIN = {"magnitude": "z.x = hypot(z.x, z.y);", "angle": "z.x = atan2(z.y, z.x);"}
_CALLER = 6  # frames of the stack, from `checked`


class FramesCall(NamedTuple):
    """All but the signal and the window, as they were given."""

    what: str  # a mode of `spectrogram`, or an average of `welch`
    fs: float
    nperseg: Any
    noverlap: Any
    nfft: Any
    detrend: Any
    return_onesided: bool
    axis: int
    is_density: bool
    overlaps: int  # by default, frames share one part in so many
    boundary: str | None = None
    padded: bool = False


@dataclass(frozen=True)
class Asked:
    """The checked arguments."""

    samples: int
    axis: int
    fs: float
    window: Window | CardWindow  # it carries the scaling
    hop: int
    points: int
    detrend: Any
    precision: str
    halves: bool  # only the frequencies from 0 up
    boundary: str | None
    padded: bool
    has_warned: bool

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
    def shared_times(self) -> Any:
        """Each caller gets a copy."""
        middle = 0 if self.boundary else self.size / 2
        # Working out a million times takes the host far longer than their frames take a card.
        if (made := cache.find(key := ("times", middle, self.hop, self.frames, self.fs))) is None:
            made = cache.keep(key, (middle + self.hop * np.arange(self.frames)) / self.fs)
        return made


def checked(x: Any, window: Any, call: FramesCall) -> Asked:
    if not -len(x.shape) <= (axis := int(call.axis)) < len(x.shape):
        raise AxisError(f"there is no axis {axis} in an array of shape {x.shape}")
    check_rate(call.fs)
    if (detrend := call.detrend) and not callable(detrend):
        check_choice("detrend", detrend, ("constant", "linear", "c", "l"))
    size, samples = None if call.nperseg is None else int(call.nperseg), x.shape[axis]
    own = _window(window, size, x, axis, float(call.fs) * call.is_density)
    is_cut = isinstance(window, str | tuple) and (size := size or USUAL_SIZE) > samples
    if is_cut:
        text = f"nperseg = {size} is greater than the signal's length, so {samples} is used"
        warnings.warn(text, stacklevel=_CALLER)
    points = own.size if call.nfft is None else int(call.nfft)
    hop = checked_hop(own.size, points, call.noverlap, call.overlaps)
    dtype = np.result_type(x.dtype, np.float32) if x.dtype.isnative else x.dtype
    precision, halves = precision_for(dtype, None), call.return_onesided and dtype.kind != "c"
    if has_both_sides := call.return_onesided and not halves and call.what not in AVERAGES:
        warnings.warn("Input data is complex, so both sides are returned", stacklevel=_CALLER)
    return Asked(
        samples,
        axis % len(x.shape),
        float(call.fs),
        own,
        hop,
        points,
        "constant" if detrend == "c" else detrend,
        precision,
        bool(halves),
        call.boundary,
        call.padded,
        has_warned=is_cut or has_both_sides,
    )


def _window(window: Any, size: int | None, x: Any, axis: int, fs: float) -> Window | CardWindow:
    samples = x.shape[axis]
    if size is not None and size < 1:
        raise InputError(f"nperseg is {size}, and must be positive")
    if isinstance(window, str | tuple):
        return named_window(window, min(size or USUAL_SIZE, samples), fs)
    own = on_card(window, x, fs) or scaled_window(weights_of(window), fs)
    if own.size > samples:
        raise InputError(f"the window has {own.size} weights, and the signal only {samples}")
    if size not in (None, own.size):
        raise InputError(f"nperseg is {size}, and the window has {own.size} weights")
    return own


def result_dtype(asked: Asked, what: str) -> np.dtype[Any]:
    return (COMPLEX_DTYPES if what == "complex" else REAL_DTYPES)[asked.precision]


def kernels_for(src: DeviceArray, stride: int, asked: Asked, what: str) -> Transforms | Averages:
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
        dst=plain((1, asked.bins), result_dtype(asked, what), src.layout)._replace(step=step),
        mean="found" if centres else "kept",
        doubled=problem.power and asked.halves,
        summed=what == "mean",
        overhangs=overhangs,
    )
    transforms = Transforms(src.device, problem)
    return cache.keep(key, Averages(transforms)) if problem.summed else cache.keep(key, transforms)
