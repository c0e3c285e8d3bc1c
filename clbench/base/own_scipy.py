"""SciPy's own FFT, where a program may have put another in its place, such as this library's."""

from contextlib import AbstractContextManager


def own_scipy() -> AbstractContextManager[object]:
    """In here, this thread's calls to `scipy.fft` go through no backend."""
    from scipy import fft  # slow to import

    return fft.set_backend("scipy", only=True)
