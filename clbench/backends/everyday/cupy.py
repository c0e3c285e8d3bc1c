"""`cupy.fft`, the cosine and sine transforms of `cupyx.scipy.fft`, and `cupyx.scipy.signal`."""

from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from clbench.backends import cufft
from clbench.backends.everyday.call import everyday_call, in_place
from clbench.backends.protocol import Backend, Frames, Planned
from clbench.backends.workspace import array_bytes, on_device
from clbench.fft.model.kinds import FOURIER
from clbench.fft.model.problem import Problem


def scratch(problem: Problem) -> int:
    """cuFFT's own, the output and a copy of the input. A DCT or DST takes more steps."""
    arrays = 3 if problem.transform in FOURIER else 8
    return arrays * array_bytes(problem) + on_device(problem, rough=5)


def _load() -> None:
    cufft.BACKEND.load()
    import_module("cupyx.scipy.fft")


def _plan(problem: Problem, src: Any, dst: Any) -> Planned:
    import cupy

    module = import_module("cupy.fft" if problem.transform in FOURIER else "cupyx.scipy.fft")
    release = cupy.fft.config.get_plan_cache().clear
    return everyday_call(module, problem, src, cupy.ascontiguousarray, release=release)


def _frames(problem: Problem, frames: Frames, src: Any, dst: Any) -> Planned:
    """`welch` for one row, and `spectrogram` for more. Taking off their scale is not timed."""
    import cupy

    size, is_real, window = problem.points, problem.transform == "r2c", frames.window
    name = "welch" if frames.group == frames.number else "spectrogram"
    function = partial(
        getattr(import_module("cupyx.scipy.signal"), name),
        window=cupy.asarray(window),
        noverlap=size - frames.hop,
        detrend=False,
        return_onesided=is_real,
        scaling="spectrum",
    )
    x = src.reshape(-1, *src.shape[2:])[: frames.samples]
    doubled = is_real & (2 * np.arange(dst.shape[1]) % size > 0)
    gains = cupy.asarray(window.sum(dtype=float) ** 2 / (1 + doubled), dst.dtype)

    def execute() -> Any:
        wide = x if x.dtype.kind == "c" else x.astype(np.float32, copy=False)
        powers = function(wide.view(np.complex64)[:, 0] if x.ndim > 1 else wide)[-1].T
        if name == "spectrogram" and frames.group > 1:
            return powers.reshape(-1, frames.group, len(gains)).mean(axis=1)
        return powers

    return Planned(
        execute,
        notes=[f"everyday call: cupyx.scipy.signal.{name}"],
        release=cupy.fft.config.get_plan_cache().clear,
        output=lambda powers: cupy.ascontiguousarray(powers * gains).reshape(dst.shape),
    )


BACKEND = Backend(
    "cupy",
    _plan,
    "cuda",
    transforms=(*FOURIER, "dct2", "dct3", "dst2", "dst3"),
    unsupported=partial(in_place, "cupy"),
    scratch=scratch,
    missing=cufft.BACKEND.missing,
    load=_load,
    versions=cufft.BACKEND.versions,
    by_default=False,
    frames=_frames,
)
