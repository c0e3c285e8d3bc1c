"""`istft`, with the arguments and the results of `scipy.signal`'s."""

import math
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.base.errors import InputError
from clbench.base.integers import ceil_div
from clbench.fft.functions.checks import check_choice, chosen_axes, precision_for
from clbench.fft.functions.fftconvolve import as_operand
from clbench.fft.functions.foreign import takes_foreign_arrays
from clbench.fft.functions.frames.arguments import (
    check_rate,
    checked_hop,
    computed,
    named_window,
    on_card,
    weights_of,
)
from clbench.fft.functions.transforms import ifft, irfft
from clbench.fft.runtime.frames.card_window import CardWindow
from clbench.fft.runtime.frames.overlap_add import LEAST_NORM, overlap_add
from clbench.opencl.arrays.array import DeviceArray, upload
from clbench.opencl.arrays.layout import COMPLEX_DTYPES, REAL_DTYPES


@takes_foreign_arrays
def istft(
    Zxx: Any,
    fs: float = 1.0,
    window: Any = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    input_onesided: bool = True,
    boundary: bool = True,
    time_axis: int = -1,
    freq_axis: int = -2,
    scaling: str = "spectrum",
) -> tuple[NDArray[np.float64], Any]:
    """The times and the signal whose short-time spectra these are, as in `scipy.signal.istft`."""
    check_choice("scaling", scaling, ("spectrum", "psd"))
    check_rate(fs)
    spectra = as_operand(Zxx, "`Zxx`")
    if len(spectra.shape) < 2 or not spectra.size:
        raise InputError(f"`Zxx` has the shape {spectra.shape}, and needs frequencies and frames")
    axes = chosen_axes(len(spectra.shape), None, (int(time_axis), int(freq_axis)))
    frames, bins = (spectra.shape[axis] for axis in axes)
    size, points, hop = _lengths(bins, nperseg, noverlap, nfft, input_onesided)
    cut, rate = size // 2 * bool(boundary), float(fs) * (scaling == "psd")
    is_named = isinstance(window, str | tuple)
    given = named_window(window, size).weights if is_named else on_card(window, spectra, rate)
    weights = weights_of(window) if given is None else given
    if weights.size != size:
        raise InputError(f"the window has {weights.size} weights, and nperseg is {size}")
    if isinstance(weights, np.ndarray) and not _covers(weights, hop, frames, cut):
        cause = "" if boundary else ", perhaps as there is no boundary"
        text = f"NOLA: the windows leave out some samples{cause}, so those cannot be restored"
        warnings.warn(text, stacklevel=3)

    others = [axis for axis in range(len(spectra.shape)) if axis not in axes]
    shape = *(spectra.shape[axis] for axis in others), size + (frames - 1) * hop - 2 * cut
    dtypes = REAL_DTYPES if input_onesided else COMPLEX_DTYPES
    dtype = dtypes[precision_for(spectra.dtype, None)]

    def inverse(src: DeviceArray, dst: DeviceArray) -> None:
        (irfft if input_onesided else ifft)(src, points, out=dst)

    def work(src: DeviceArray, dst: DeviceArray) -> None:
        rows = src.transpose(*others, *axes).reshape(-1, frames, bins)
        if isinstance(weights, CardWindow):
            table = weights.with_gain(dst.precision)
        else:
            gain = math.sqrt(rate * (weights @ weights)) if rate else weights.sum()
            table = upload(dst.device, np.append(weights, gain).astype(dst.part_dtype))
        overlap_add(rows, inverse, points, table, hop, cut, dst.reshape(-1, shape[-1]))

    if not shape[-1] and not isinstance(spectra, np.ndarray):
        raise InputError("one frame less its boundary is empty, which no array on a device can be")
    order = [*range(len(others))]
    order.insert(axes[0] - (axes[1] < axes[0]), len(others))
    empty = None if shape[-1] else np.empty(shape, dtype).transpose(order)
    result = computed(spectra, shape, dtype, work, order) if empty is None else empty
    return np.arange(result.shape[0]) / float(fs), result


def _lengths(
    bins: int, nperseg: Any, noverlap: Any, nfft: Any, halved: bool
) -> tuple[int, int, int]:
    """A frame's samples, the points of its transform, and the hop."""
    usual = 2 * (bins - 1) if halved else bins
    if (size := usual if nperseg is None else int(nperseg)) < 1:
        raise InputError(f"nperseg is {size}, and must be positive")
    points = int(nfft) if nfft is not None else size if halved and size == usual + 1 else usual
    return size, points, checked_hop(size, points, noverlap, 2)


def _covers(weights: NDArray[Any], hop: int, frames: int, cut: int) -> bool:
    """Whether every sample has some weight. Between the two ends, the sums only repeat."""
    pieces = ceil_div(weights.size, hop)
    few = min(frames, pieces + 1)
    squares = np.pad(weights**2, (0, pieces * hop - weights.size)).reshape(pieces, hop)
    sums = np.zeros((few + pieces - 1, hop))
    for frame in range(few):
        sums[frame : frame + pieces] += squares
    return bool(np.all(sums.ravel()[cut : weights.size + (few - 1) * hop - cut] > LEAST_NORM))
