"""Whole programs on SciPy, and through `clbench.fft.scipy_backend` with every cache empty.

    python scripts/backend_in_programs.py

It prints SciPy's time over the backend's, from the start of the interpreter to its end, as the
median of three pairs of runs. It needs scikit-image and a quiet machine.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time

IMPORTS = "import numpy as np, scipy.fft\nrng = np.random.default_rng(0)\n"
SWITCH = "import clbench.fft\nscipy.fft.set_global_backend(clbench.fft.scipy_backend)\n"
ONE_OFF = """
from scipy import signal
from skimage import data, filters, img_as_float32, registration, restoration
x, image = rng.standard_normal(480_000, np.float32), img_as_float32(data.camera())
signal.fftconvolve(x, x[:48_000]), signal.oaconvolve(x, x[:257]), signal.correlate(x, x[:9999])
signal.resample(x, 160_000), signal.welch(x), signal.spectrogram(x), signal.czt(x[:50_000])
signal.istft(signal.stft(x)[2]), scipy.fft.dctn(image), filters.butterworth(image)
[signal.hilbert(x[: 100_000 + 1009 * clip]) for clip in range(8)]
signal.ShortTimeFFT(signal.get_window("hann", 512), 128, 48e3).stft(x)
registration.phase_cross_correlation(image, np.roll(image, 5), upsample_factor=10)
restoration.wiener(image, np.full((5, 5), 1 / 25), 0.1)
"""
# Each is an array and a statement, which is repeated for as long as takes SciPy LOOP_S.
LOOP_S = 20
LOOPS = {
    "`fft2` of 2048x2048": ("rng.random((2048, 4096), 'f4').view('c8')", "scipy.fft.fft2(x)"),
    "`rfft` and `irfft` of 2^22 doubles": (
        "rng.random(2**22)",
        "scipy.fft.irfft(scipy.fft.rfft(x))",
    ),
    "`fft` of 4096 rows of 1000": ("rng.random((4096, 2000), 'f4').view('c8')", "scipy.fft.fft(x)"),
}


def run(program: str) -> tuple[float, str]:
    with tempfile.TemporaryDirectory() as folder:
        names = "XDG_CACHE_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH", "CLBENCH_CACHE_DIR"
        environment, start = os.environ | dict.fromkeys(names, folder), time.perf_counter()
        output = subprocess.check_output(
            [sys.executable, "-c", program], env=environment, text=True
        )
        return time.perf_counter() - start, output


def compare(title: str, body: str) -> None:
    pairs = [[run(IMPORTS + lines + body)[0] for lines in ("", SWITCH)] for _ in range(3)]
    before, after = map(statistics.median, zip(*pairs, strict=True))
    print(f"| {title} | {before:.1f} s | {after:.1f} s | {before / after:.2f}x |", flush=True)


if __name__ == "__main__":
    compare("14 calls of scipy.signal and scikit-image, once each", ONE_OFF)
    for title, (array, statement) in LOOPS.items():
        trial = (
            f"import timeit\nx = {array}\nprint(min(timeit.repeat(lambda: {statement}, number=5)))"
        )
        turns = round(5 * LOOP_S / float(run(IMPORTS + trial)[1]))
        compare(title, f"x = {array}\nfor _ in range({turns}): {statement}")
