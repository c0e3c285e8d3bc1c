"""The built-in FFT: any length, rank, layout and precision, on any OpenCL device."""

from typing import TYPE_CHECKING

from clbench._lazy import lazy_names

if TYPE_CHECKING:
    from clbench.fft._functions import fftn, ifftn, irfftn, rfftn
    from clbench.fft._plan import Plan

__all__ = ["Plan", "fftn", "ifftn", "irfftn", "rfftn"]

__getattr__ = lazy_names(
    __name__, dict.fromkeys(__all__, "clbench.fft._functions") | {"Plan": "clbench.fft._plan"}
)
