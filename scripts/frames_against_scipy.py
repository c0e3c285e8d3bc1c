"""The time of `scipy.signal`'s `spectrogram` and `welch` over that of ours, on NumPy arrays.

python scripts/frames_against_scipy.py
"""

import statistics
import timeit
from functools import partial

import numpy as np
import scipy.signal

import clbench

SAMPLES, SIZES = 2**22, (256, 1024, 4096, 1000)
HOPS = {"spectrogram": 4, "welch": 2}  # in a frame


def seconds(call: partial[object]) -> float:
    call()
    return statistics.median(timeit.repeat(call, number=1, repeat=5))


if __name__ == "__main__":
    numbers = np.random.default_rng(0).standard_normal(2 * SAMPLES, np.float32)
    for name, hops in HOPS.items():
        ratios = []
        for x in numbers[:SAMPLES], numbers.view(np.complex64):
            for size in SIZES:
                how = {"nperseg": size, "noverlap": size - size // hops}
                how["return_onesided"] = x.dtype.kind == "f"
                calls = (partial(getattr(m, name), x, **how) for m in (scipy.signal, clbench.fft))
                ratios.append(seconds(next(calls)) / seconds(next(calls)))
        print(f"{name}: {statistics.geometric_mean(ratios):.1f}x, and at least {min(ratios):.1f}x")
