"""The lines of code that send a program's `scipy.fft` calls to another library, or to more threads.

The verdict prints them, and `drop_in.py` measures them. This module needs no OpenCL.
"""

from collections.abc import Sequence
from typing import NamedTuple

DROP_IN = "drop-in"  # the value of the parameter BACKEND.call


class DropIn(NamedTuple):
    set_up: tuple[str, ...] = ()
    scipy_backend: str = "'scipy'"  # an expression
    install: str = ""  # the function of `scipy.fft` that makes it the default
    forget: tuple[str, ...] = ()  # lines that drop its plans
    on_device: bool = False


_PYFFTW_CACHE = "pyfftw.interfaces.cache.enable()", "pyfftw.interfaces.cache.set_keepalive_time(60)"
DROP_INS = {
    "builtin": DropIn(
        ("import clbench.fft",),
        "clbench.fft.scipy_backend.forced",
        "set_global_backend",
        ("clbench.fft.clear_cache()",),
        on_device=True,
    ),
    # As the global backend it would leave SciPy without the functions that pyFFTW lacks.
    "fftw": DropIn(
        ("import pyfftw.interfaces.scipy_fft", *_PYFFTW_CACHE),
        "pyfftw.interfaces.scipy_fft",
        "register_backend",
        ("pyfftw.forget_wisdom()", "pyfftw.interfaces.cache.disable()", *_PYFFTW_CACHE),
    ),
    "scipy": DropIn(),
}


def set_up_lines(backend: str, device: str) -> list[str]:
    drop_in = DROP_INS[backend]
    choice = ["import os", f"os.environ['CLBENCH_DEVICE'] = {device!r}"] * drop_in.on_device
    return [*choice, "import scipy.fft", *drop_in.set_up]


def switch_lines(
    backend: str, device: str, threads: int, numpy_functions: Sequence[str] = ()
) -> list[str]:
    """`device` is a selector. NumPy has no backends, so its functions are replaced by SciPy's."""
    drop_in, lines = DROP_INS[backend], set_up_lines(backend, device)
    if drop_in.install:
        lines.append(f"scipy.fft.{drop_in.install}({drop_in.scipy_backend})")
    if threads > 1:
        # The setting lasts as long as this object does.
        lines += [f"fft_threads = scipy.fft.set_workers({threads})", "fft_threads.__enter__()"]
    if numpy_functions:
        lines.append("import numpy.fft")
        lines += [f"numpy.fft.{name} = scipy.fft.{name}" for name in numpy_functions]
    return lines
