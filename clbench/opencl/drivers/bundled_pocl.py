"""Make the PoCL of `pocl-binary-distribution` compile for CPUs that are newer than its LLVM 14.

It takes its vector width and its library of built-in functions from the CPU's feature flags, but
its compiler's target from LLVM's name for the CPU. Zen 5 is `generic`, for which nothing builds.
Zen 4 is `znver3`, which cannot call the AVX-512 library. No option sets the name, so it is
replaced in the device's structure. That is safe only in this one binary, which is pinned.
"""

import ctypes
import os
from importlib import import_module

import pyopencl as cl

_VERSION = "OpenCL 3.0 PoCL 3.0-rc2  Linux, Release, RELOC, LLVM 14.0.6, SLEEF, DISTRO, POCL_DEBUG"
_TRIPLE = b"x86_64-unknown-linux-gnu"
_TRIPLE_OFFSET, _CPU_OFFSET = 632, 640  # of two `char *` in `struct _cl_device_id`

# LLVM 14's CPUs whose vectors hold more than 4 floats.
_WIDE_CPUS = {
    8: b"sandybridge ivybridge haswell broadwell skylake alderlake "
    b"btver2 bdver1 bdver2 bdver3 bdver4 znver1 znver2 znver3",
    16: b"knl knm skylake-avx512 cascadelake cooperlake cannonlake icelake-client icelake-server "
    b"tigerlake rocketlake sapphirerapids",
}
# The best first, each with the features that it needs, under NumPy's names.
_TARGETS = {
    "skylake-avx512": ("AVX512F", "AVX512CD", "AVX512VL", "AVX512BW", "AVX512DQ"),
    "haswell": ("AVX2", "FMA3", "F16C"),
    "sandybridge": ("AVX",),
    "penryn": ("SSE41",),
    "x86-64": (),
}


def is_bundled(device: cl.Device) -> bool:
    return device.platform.version == _VERSION


def correct_target(device: cl.Device) -> None:
    """It holds for every later build on the device in this process, whoever makes it."""
    if not is_bundled(device):
        return
    triple = ctypes.c_char_p.from_address(device.int_ptr + _TRIPLE_OFFSET).value
    if triple != _TRIPLE:
        return
    name = ctypes.c_char_p.from_address(device.int_ptr + _CPU_OFFSET).value or b""
    untouched = device.version.encode().endswith(b"-".join([_TRIPLE, name]))
    if not untouched or _suits(name, device.native_vector_width_float):
        return
    target = _best_target()
    strdup = ctypes.CDLL(None).strdup  # PoCL owns the string, and may free it
    strdup.restype = ctypes.c_void_p
    ctypes.c_void_p.from_address(device.int_ptr + _CPU_OFFSET).value = strdup(target.encode())
    _separate_cache_entries(target)


def _suits(name: bytes, vector_width: int) -> bool:
    named_width = next((width for width, cpus in _WIDE_CPUS.items() if name in cpus.split()), 4)
    return name != b"generic" and named_width == vector_width


def _best_target() -> str:
    # NumPy asks the CPU itself. Under an emulator, /proc/cpuinfo describes another one.
    has = import_module("numpy._core._multiarray_umath").__cpu_features__
    return next(target for target, needs in _TARGETS.items() if all(map(has.get, needs)))


def _separate_cache_entries(target: str) -> None:
    """PoCL keys its cache by LLVM's name, which different CPUs under one home may share."""
    flags, flag = os.environ.get("POCL_EXTRA_BUILD_FLAGS", ""), f"-DCLBENCH_CPU={target}"
    if flag not in flags:
        os.environ["POCL_EXTRA_BUILD_FLAGS"] = f"{flags} {flag}".strip()
