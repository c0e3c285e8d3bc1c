"""The built-in FFT, with SciPy's interface: any length, rank and layout, on any OpenCL device."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
