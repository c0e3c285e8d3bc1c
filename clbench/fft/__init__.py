"""The built-in FFT: any length, rank, layout and precision, on any OpenCL device."""

from clbench.fft._functions import fftn, ifftn, irfftn, rfftn
from clbench.fft._plan import Plan

__all__ = ["Plan", "fftn", "ifftn", "irfftn", "rfftn"]
