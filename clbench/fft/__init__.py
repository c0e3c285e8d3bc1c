"""The built-in FFT, with SciPy's interface: any length, rank and layout, on any OpenCL device."""

from typing import TYPE_CHECKING

from clbench.base.lazy import lazy_names

if TYPE_CHECKING:
    from clbench.fft.functions.convolution import Convolution
    from clbench.fft.functions.cosine_and_sine import dct, dctn, dst, dstn, idct, idctn, idst, idstn
    from clbench.fft.functions.fftconvolve import fftconvolve
    from clbench.fft.functions.fourier import (
        fft,
        fft2,
        fftn,
        hfft,
        hfft2,
        hfftn,
        ifft,
        ifft2,
        ifftn,
        ihfft,
        ihfft2,
        ihfftn,
        irfft,
        irfft2,
        irfftn,
        rfft,
        rfft2,
        rfftn,
    )
    from clbench.fft.functions.frequencies import fftfreq, fftshift, ifftshift, rfftfreq
    from clbench.fft.functions.lengths import next_fast_len
    from clbench.fft.functions.plan import Plan
    from clbench.fft.functions.scipy_backend import scipy_backend
    from clbench.fft.functions.steps import Step
    from clbench.fft.runtime.cache import clear_cache

__all__ = [
    "Convolution",
    "Plan",
    "Step",
    "clear_cache",
    "dct",
    "dctn",
    "dst",
    "dstn",
    "fft",
    "fft2",
    "fftconvolve",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "hfft2",
    "hfftn",
    "idct",
    "idctn",
    "idst",
    "idstn",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "next_fast_len",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
    "scipy_backend",
]

__getattr__ = lazy_names(
    __name__,
    dict.fromkeys(__all__, "clbench.fft.functions.fourier")
    | {
        name: "clbench.fft.functions.cosine_and_sine"
        for name in __all__
        if "dct" in name or "dst" in name
    }
    | {
        name: "clbench.fft.functions.frequencies"
        for name in __all__
        if name.endswith(("freq", "shift"))
    }
    | {
        "Convolution": "clbench.fft.functions.convolution",
        "Plan": "clbench.fft.functions.plan",
        "Step": "clbench.fft.functions.steps",
        "clear_cache": "clbench.fft.runtime.cache",
        "fftconvolve": "clbench.fft.functions.fftconvolve",
        "next_fast_len": "clbench.fft.functions.lengths",
        "scipy_backend": "clbench.fft.functions.scipy_backend",
    },
)
