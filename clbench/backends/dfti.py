"""Finding and loading Intel's MKL, and the part of its DFTI interface that a plan needs."""

import contextlib
import ctypes
import importlib.metadata
import re
from collections.abc import Callable, Sequence
from ctypes import POINTER, byref, c_char_p, c_int, c_int64, c_long, c_void_p
from enum import IntEnum
from functools import cache
from typing import Any

from clbench.backends.threads import without_thread_limits
from clbench.base.errors import UnsupportedError


class Dfti(IntEnum):
    """The constants of `mkl_dfti.h`, without their prefix."""

    NUMBER_OF_TRANSFORMS = 7
    COMPLEX_STORAGE = 8
    CONJUGATE_EVEN_STORAGE = 10
    PLACEMENT = 11
    INPUT_STRIDES = 12
    OUTPUT_STRIDES = 13
    INPUT_DISTANCE = 14
    OUTPUT_DISTANCE = 15
    DESTROY_INPUT = 28
    COMPLEX = 32
    REAL = 33
    SINGLE = 35
    DOUBLE = 36
    COMPLEX_COMPLEX = 39
    REAL_REAL = 42
    INPLACE = 43
    NOT_INPLACE = 44
    ALLOW = 51


_MEMORY_ERROR, _UNIMPLEMENTED, _EXCEEDS_INT32 = 1, 6, 9
_PEAK_RESET, _PEAK_DISABLE, _PEAK_ENABLE, _PEAK = -1, 0, 1, 2


class _Version(ctypes.Structure):
    _fields_ = (
        ("numbers", c_int * 4),
        *((name, c_char_p) for name in ("status", "build", "processor", "platform")),
    )


@cache
def library_path() -> str | None:
    """The wheel puts its libraries outside the module path, and its list of files says where."""
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        for file in importlib.metadata.files("mkl") or ():
            if re.fullmatch(r"(lib)?mkl_rt[.\d]*\.(so|dll|dylib)[.\d]*", file.name):
                return str(file.locate())
    return None


@cache
def library() -> ctypes.CDLL:
    with without_thread_limits():
        mkl = ctypes.CDLL(library_path())
        mkl.MKL_Set_Dynamic(0)  # or it may take fewer threads than the row says
        mkl.MKL_Get_Max_Threads()  # starts OpenMP
    mkl.DftiErrorMessage.restype = c_char_p
    mkl.MKL_Peak_Mem_Usage.restype = c_int64
    mkl.DftiCreateDescriptor.argtypes = POINTER(c_void_p), c_int, c_int, c_long
    return mkl


def instruction_sets() -> str:
    """MKL's own words for the code that it chose for this processor."""
    version = _Version()
    library().MKL_Get_Version(byref(version))
    return str(version.processor.decode(errors="replace").partition(" with ")[0])


def watch_memory() -> Callable[[], int]:
    """Start counting MKL's allocations. The result stops that, as it costs time, with the peak."""
    mkl = library()
    mkl.MKL_Free_Buffers()
    mkl.MKL_Peak_Mem_Usage(_PEAK_ENABLE)
    mkl.MKL_Peak_Mem_Usage(_PEAK_RESET)

    def stop() -> int:
        peak: int = mkl.MKL_Peak_Mem_Usage(_PEAK)
        mkl.MKL_Peak_Mem_Usage(_PEAK_DISABLE)
        return max(0, peak)

    return stop


def check(status: int) -> None:
    if not status:
        return
    message = library().DftiErrorMessage(c_long(status)).decode(errors="replace")
    if status in (_UNIMPLEMENTED, _EXCEEDS_INT32):
        raise UnsupportedError(message)
    raise (MemoryError if status == _MEMORY_ERROR else RuntimeError)(message)


class Descriptor:
    def __init__(self, precision: Dfti, domain: Dfti, lengths: Sequence[int]) -> None:
        self.handle = c_void_p()
        sizes = _argument(lengths if len(lengths) > 1 else lengths[0])
        create = library().DftiCreateDescriptor
        check(create(byref(self.handle), precision, domain, len(lengths), sizes))

    def commit(self, settings: dict[Dfti, int | Sequence[int]]) -> None:
        try:
            for name, value in settings.items():
                check(library().DftiSetValue(self.handle, name, _argument(value)))
            check(library().DftiCommitDescriptor(self.handle))
        except Exception:
            self.free()
            raise

    def compute(self, inverse: bool) -> Callable[..., int]:
        """It takes the handle and the arrays, and returns a status."""
        return library().DftiComputeBackward if inverse else library().DftiComputeForward

    def free(self) -> None:
        library().DftiFreeDescriptor(byref(self.handle))


def _argument(value: int | Sequence[int]) -> Any:
    return c_long(value) if isinstance(value, int) else (c_long * len(value))(*value)
