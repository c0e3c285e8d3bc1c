"""The calls that no backend of `clbench fft` makes, on an NVIDIA card, by the host's clock.

    python scripts/calls_on_a_card.py

`y = fft(x)` on PyTorch's tensors against `torch.fft`, over the standard suite; from NumPy array to
NumPy array against CuPy with its own copies; and `fftconvolve`, `spectrogram` and `welch` against
those libraries' own. The two sides take turns, and must agree.
"""

import math
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import cupy
import cupyx.scipy.signal
import numpy as np
import torch

import clbench
from clbench import fft
from clbench.sweep.sizes import parse_sizes
from clbench.sweep.suites import STANDARD_SUITE

_TURNS, _AGREEMENT = 7, 2e-6
_TENSOR_BYTES = {"batch 1": 0, "16 MiB": 2**24, "512 MiB": 2**29}
_HOST_SHAPES = (4096, 1024), (32768, 1024), (1, 2**22), (1, 2048, 2048), (1, 256, 256, 256)
_CONVOLUTIONS = (  # the signals, and the filters
    ((256, 200000), (1, 257)),
    ((64, 480000), (1, 48000)),
    ((4096, 4096), (4096, 4096)),
    ((16, 1080, 1920), (1, 31, 31)),
    ((1, 3000, 4000), (1, 101, 101)),
    ((1, 200, 300, 300), (1, 33, 33, 33)),
)
_FRAMES, _SAMPLES = (256, 1024, 4096, 1000), (2**14, 2**26)
_DEVICE = clbench.open_device("gpu")


def wait() -> None:
    _DEVICE.queue.finish()
    torch.cuda.synchronize()


def as_tensor(x: Any) -> Any:
    return torch.as_tensor(x.get() if isinstance(x, clbench.DeviceArray) else x, device="cuda")


def seconds(ours: Callable[[], Any], theirs: Callable[[], Any], calls: int) -> list[float]:
    """The median of each side, for one call."""
    found, expected = as_tensor(ours()), as_tensor(theirs())
    if not (found - expected).norm() <= _AGREEMENT * expected.norm():
        raise SystemExit(f"the results differ for the shape {tuple(found.shape)}")
    turns: list[list[float]] = [[], []]
    for _ in range(_TURNS):
        for side, times in zip((ours, theirs), turns, strict=True):
            wait()
            start = time.perf_counter()
            for _ in range(calls):
                found = side()
            wait()
            times.append((time.perf_counter() - start) / calls)
    return [*map(statistics.median, turns)]


def on_tensors(name: str, noise: Any) -> None:
    ratios = {}
    for shape in parse_sizes(STANDARD_SUITE):
        batch = max(1, _TENSOR_BYTES[name] // (8 * math.prod(shape)))
        x = noise[: batch * math.prod(shape)].reshape(batch, *shape)
        axes = tuple(range(1, x.ndim))
        sides = partial(fft.fft, x), partial(torch.fft.fft, x)
        if len(shape) > 1:
            sides = partial(fft.fftn, x, axes=axes), partial(torch.fft.fftn, x, dim=axes)
        ours, theirs = seconds(*sides, calls=min(100, max(4, 2**27 // x.numel())))
        ratios["x".join(map(str, shape))] = theirs / ours
    worst = min(ratios, key=ratios.__getitem__)
    mean = statistics.geometric_mean(ratios.values())
    print(f"Tensors, {name}: {mean:.2f}x torch.fft, and {ratios[worst]:.2f}x at {worst}")


def report(title: str, times: dict[Any, list[float]]) -> None:
    for case, (ours, theirs) in times.items():
        print(f"  {case}: {1e3 * ours:.3g} ms against {1e3 * theirs:.3g}, {theirs / ours:.2f}x")
    print(f"{title}: {statistics.geometric_mean(b / a for a, b in times.values()):.2f}x")


def on_the_host(noise: Any) -> None:
    def through_cupy(x: Any, axes: Any) -> Any:
        return cupy.fft.fftn(cupy.asarray(x), axes=axes).get()

    times = {}
    for shape in _HOST_SHAPES:
        x, axes = noise[: math.prod(shape)].reshape(shape), tuple(range(1, len(shape)))
        times[shape] = seconds(partial(fft.fftn, x, axes=axes), partial(through_cupy, x, axes), 1)
    report("NumPy in and out, against CuPy", times)


def convolutions(noise: Any) -> None:
    times = {}
    for shapes in _CONVOLUTIONS:
        arrays = [noise[: math.prod(shape)].reshape(shape) for shape in shapes]
        axes = tuple(range(1, arrays[0].ndim))
        ours = partial(fft.fftconvolve, *(clbench.to_device(_DEVICE, x) for x in arrays), axes=axes)
        theirs = partial(cupyx.scipy.signal.fftconvolve, *map(cupy.asarray, arrays), axes=axes)
        times[shapes] = seconds(ours, theirs, 10)
    report("fftconvolve, against CuPy", times)


def spectrograms(x: Any, size: int) -> list[float]:
    """`torch.stft` has no scaling, so its window carries that."""
    window, hop = torch.hann_window(size, device="cuda"), size // 4
    scaled = math.sqrt(2) * window / window.sum()  # all bins but the ends stand for a mirror too
    how = {"noverlap": size - hop, "detrend": False, "scaling": "spectrum"}

    def theirs() -> Any:
        spectra = torch.stft(x, size, hop, window=scaled, center=False, return_complex=True)
        return (spectra.abs() ** 2)[1:-1]

    return seconds(lambda: fft.spectrogram(x, window=window, **how)[2][1:-1], theirs, 5)


def mean_spectra(x: Any, size: int) -> list[float]:
    ours, theirs = (partial(m.welch, x, nperseg=size) for m in (fft, cupyx.scipy.signal))
    return seconds(lambda: ours()[1], lambda: theirs()[1], 5)


if __name__ == "__main__":
    data = torch.randn(2**26, dtype=torch.complex64, device="cuda")
    for work in _TENSOR_BYTES:
        on_tensors(work, data)
    host = np.array(data[: 2**25].cpu().numpy())
    on_the_host(host)
    convolutions(host.view(np.float32))
    for samples in _SAMPLES:
        signal = data.real[:samples].contiguous()
        times = {size: spectrograms(signal, size) for size in _FRAMES}
        report(f"spectrogram of {samples} samples, against PyTorch", times)
        times = {size: mean_spectra(cupy.asarray(signal), size) for size in _FRAMES}
        report(f"welch of {samples} samples, against CuPy", times)
