"""SciPy's time over that of `clbench.fft.scipy_backend.forced`, from NumPy array to NumPy array.

    python scripts/backend_payoff.py

It prints the guide's table for the default device, or for the one that CLBENCH_DEVICE names.
"""

import statistics
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np
import scipy.fft

import clbench

POWERS = (12, 14, 16, 18, 20, 22)
WORK = {
    "`fft` of one signal": (scipy.fft.fft, lambda power: (2**power,)),
    "`fft` of rows of 1024": (scipy.fft.fft, lambda power: (2**power // 1024, 1024)),
    "`fft2` of a square": (scipy.fft.fft2, lambda power: (2 ** (power // 2),) * 2),
}


def seconds(call: Callable[[], object]) -> float:
    call()
    return statistics.median(timeit.repeat(call, number=1, repeat=21))


def main() -> None:
    rng = np.random.default_rng(0)
    sizes = [f"2^{power}" for power in POWERS]
    print("| Elements |", " | ".join(sizes), f"| {sizes[-1]}, against `workers=-1` |")
    for title, (function, shape_of) in WORK.items():
        ratios = []
        for power in POWERS:
            data = rng.random(2 * 2**power, np.float32).view(np.complex64)
            call = partial(function, data.reshape(shape_of(power)))
            with scipy.fft.set_backend(clbench.fft.scipy_backend.forced, only=True):
                ours = seconds(call)
            ratios.append(seconds(call) / ours)
        ratios.append(seconds(partial(call, workers=-1)) / ours)
        print(f"| {title} |", " | ".join(f"{ratio:.1f}x" for ratio in ratios), "|")


if __name__ == "__main__":
    main()
