"""From the spectra of frames back to their streams, a bounded number of frames at a time."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from clbench.base.integers import ceil_div
from clbench.fft.runtime.frames.check import check_sums
from clbench.fft.runtime.self_check import is_wanted
from clbench.opencl.arrays.array import DeviceArray, pooled, to_device, upload
from clbench.opencl.devices.device import Device
from clbench.opencl.devices.launch import Launch, fitted_kernel
from clbench.opencl.devices.templates import render

LEAST_NORM = 1e-10  # a sample with less weight from all its windows is not divided by it
_HELD_POINTS = 2**22
_passed: set[object] = set()  # the kernels whose self-check is done


def overlap_add(
    spectra: DeviceArray,
    inverse: Callable[[DeviceArray, DeviceArray], object],
    points: int,
    window: DeviceArray,
    hop: int,
    cut: int,
    out: DeviceArray,
    verify: bool | None = None,
) -> None:
    """`spectra` is (stream, frame, bin). `out` is (stream, sample), less `cut` at each end.

    `window` has the weights, and then the gain of the result.
    """
    device, (streams, frames, bins), samples = out.device, spectra.shape, out.shape[1]
    kind = device.info.platform, device.name, out.dtype, out.layout
    if kind not in _passed and is_wanted(verify):
        _check(device, out.dtype, out.layout)
        _passed.add(kind)
    source = _source(device.dialect, out.precision, out.layout if out.dtype.kind == "c" else "real")
    kernel, group = fitted_kernel(device, "overlap_add", lambda _: source, 64)
    size = window.size - 1
    earlier = (size - 1) // hop  # frames that reach into a later one
    step = max(1, 4 * earlier, _HELD_POINTS // (streams * points))
    for begin in range(0, frames, step):
        first, end = max(0, begin - earlier), min(frames, begin + step)
        start = max(cut, begin * hop)
        count = min(cut + samples, end * hop if end < frames else cut + samples) - start
        if count <= 0:
            continue
        held = pooled(device, (streams * (end - first), points), out.dtype, "interleaved")
        part = spectra[:, first:end]
        inverse((part if part.is_plain else part.copy()).reshape(-1, bins), held)
        numbers = streams, first, end - first, points, size, hop, start, count, cut, samples
        arguments = [held.pointers[0], window.pointers[0], *out.pointers, *np.array(numbers, "i8")]
        items = ceil_div(streams * count, group) * group
        Launch(device, kernel, arguments, (items,), (group,))()


def _check(device: Device, dtype: np.dtype[Any], layout: str) -> None:
    """Frames that were cut from streams under a window must add up to those streams."""
    size, hop, cut, rng = 7, 3, 2, np.random.default_rng(0)
    streams, window = rng.random((2, size + 30 * hop)) + 1, rng.random(size) + 1
    streams = streams + 1j * streams[::-1] if dtype.kind == "c" else streams
    frames = np.lib.stride_tricks.sliding_window_view(streams, size, 1)[:, ::hop] * window
    wanted = 3 * streams[:, cut:-cut]
    out = to_device(device, np.zeros(wanted.shape, dtype), layout)
    given = upload(device, frames.astype(dtype, order="C"))
    table = upload(device, np.append(window, 3).astype(out.part_dtype))
    overlap_add(given, lambda src, dst: dst.assign(src), size, table, hop, cut, out, False)
    check_sums("sums of overlapping frames", out, wanted)


@lru_cache(maxsize=16)
def _source(dialect: str, precision: str, layout: str) -> str:
    how = {"precision": precision, "layout": layout, "least_norm": LEAST_NORM}
    return render("fft/frames/overlap_add.cl", dialect, **how)
