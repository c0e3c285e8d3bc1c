"""The calls that no backend of `clbench fft` makes, on an NVIDIA card, by the host's clock.

    python scripts/calls_on_a_card.py

`y = fft(x)` on PyTorch's tensors against `torch.fft`, over the standard suite; and from NumPy array
to NumPy array against CuPy with its own copies. The two sides take turns, and must agree.
"""

import math
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import cupy
import numpy as np
import torch

from clbench import fft
from clbench.sweep.sizes import parse_sizes
from clbench.sweep.suites import STANDARD_SUITE

_TURNS, _AGREEMENT = 7, 2e-6
_TENSOR_BYTES = {"batch 1": 0, "16 MiB": 2**24, "512 MiB": 2**29}
_HOST_SHAPES = (4096, 1024), (32768, 1024), (1, 2**22), (1, 2048, 2048), (1, 256, 256, 256)


def seconds(ours: Callable[[], Any], theirs: Callable[[], Any], calls: int) -> list[float]:
    """The median of each side, for one call."""
    found, expected = (torch.as_tensor(side()) for side in (ours, theirs))
    if not (found - expected).norm() <= _AGREEMENT * expected.norm():
        raise SystemExit(f"the results differ for the shape {tuple(found.shape)}")
    turns: list[list[float]] = [[], []]
    for _ in range(_TURNS):
        for side, times in zip((ours, theirs), turns, strict=True):
            torch.cuda.synchronize()
            start = time.perf_counter()
            for _ in range(calls):
                found = side()
            torch.cuda.synchronize()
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


def on_the_host(noise: Any) -> None:
    def through_cupy(x: Any, axes: Any) -> Any:
        return cupy.fft.fftn(cupy.asarray(x), axes=axes).get()

    ratios = []
    for shape in _HOST_SHAPES:
        x, axes = noise[: math.prod(shape)].reshape(shape), tuple(range(1, len(shape)))
        ours, theirs = seconds(partial(fft.fftn, x, axes=axes), partial(through_cupy, x, axes), 1)
        ratios.append(theirs / ours)
        print(f"NumPy, {shape}: {1e3 * ours:.1f} ms, and {1e3 * theirs:.1f} ms through CuPy")
    print(f"NumPy: {statistics.geometric_mean(ratios):.2f}x CuPy")


if __name__ == "__main__":
    data = torch.randn(2**26, dtype=torch.complex64, device="cuda")
    for work in _TENSOR_BYTES:
        on_tensors(work, data)
    on_the_host(np.array(data[: 2**25].cpu().numpy()))
