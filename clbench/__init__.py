"""Verified, fairly timed FFT and complex-array benchmarks for OpenCL.

The public interface is the names that `__init__.pyi` lists, and those of `fft` and `ops`, as the
docs describe them. Everything else is private and may change. Each name is imported at its first
use, so that `--help` is quick and analysis needs no OpenCL.
"""

import lazy_loader

from clbench.base import fork  # noqa: F401 - it watches for forks from now on

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
