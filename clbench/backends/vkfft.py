"""VkFFT's OpenCL kernels, through pyvkfft."""

import math
import sys
from functools import partial
from importlib import import_module
from typing import Any

import pyopencl.array as cl_array

from clbench.backends.protocol import Backend, Planned, has_module, versions_of
from clbench.backends.trials import fastest_plan
from clbench.backends.workspace import on_device
from clbench.base.errors import UnsupportedError
from clbench.fft.model.kinds import REAL_DIRECTIONS, TRIGONOMETRIC
from clbench.fft.model.problem import Problem
from clbench.opencl.arrays.array import DeviceArray
from clbench.opencl.drivers.nvidia import is_nvidia

_ALGORITHMS = {"r": "radix", "R": "rader", "B": "bluestein"}


def _missing() -> str:
    if has_module("pyvkfft"):
        return ""
    if sys.platform == "win32":
        return (
            "install Visual Studio's C++ tools and an OpenCL SDK, set VKFFT_BACKEND=opencl, "
            "then run `pip install pyvkfft`"
        )
    tools = (
        "xcode-select --install"
        if sys.platform == "darwin"
        else "apt-get install g++ ocl-icd-opencl-dev"
    )
    return f"run `{tools}`, then `VKFFT_BACKEND=opencl pip install pyvkfft`"


def _unsupported(problem: Problem) -> str | None:
    if math.prod(problem.lengths) == 1:
        return "vkfft has no transform of a single point"
    if problem.transform in TRIGONOMETRIC and 1 in problem.lengths:
        return "vkfft skips an axis of length 1, which a DCT or DST scales"
    if problem.transform in REAL_DIRECTIONS and problem.axes[-1] != len(problem.shape) - 1:
        return "vkfft's real transforms must include the last axis"
    return None


def _plan(problem: Problem, src: DeviceArray, dst: DeviceArray) -> Planned:
    from pyvkfft.opencl import VkFFTApp

    queue, tunes = src.device.queue, BACKEND.option("tune", problem) == "on"

    def wrap(array: DeviceArray, shape: tuple[int, ...], dtype: Any) -> cl_array.Array:
        return cl_array.Array(queue, shape, dtype, data=array.buffers[0])

    given, made = wrap(src, src.shape, src.dtype), wrap(dst, dst.shape, dst.dtype)
    real = problem.transform in REAL_DIRECTIONS
    name = problem.transform
    kind = {name[:3]: int(name[3])} if name in TRIGONOMETRIC else {}  # such as dct=2
    if real and problem.in_place:
        signal = wrap(src, (*src.shape[:-1], 2 * src.shape[-1]), problem.real_dtype)
        given = signal if problem.transform == "r2c" else given
    else:
        signal = made if problem.transform == "c2r" else given

    def build(parameters: dict[str, int]) -> Planned:
        app = VkFFTApp(
            signal.shape,
            signal.dtype,
            queue,
            axes=[axis - len(problem.shape) for axis in problem.axes],
            inplace=problem.in_place,
            norm=0,
            r2c=real,
            r2c_odd=real and problem.in_place and problem.shape[-1] % 2 == 1,
            **kind,
            **parameters,
        )
        transform = app.fft if problem.direction == "forward" else app.ifft
        return Planned(
            partial(transform, given, None if problem.in_place else made, queue),
            _describe(app) | ({"tuned": True, "parameters": parameters} if tunes else {}),
            ["tuned"] * tunes,
            destroys_input=problem.transform == "c2r",
        )

    try:
        if tunes:
            return fastest_plan(build, _candidates(queue), queue.finish, problem.plan_time_limit)
        return build({})
    except RuntimeError as error:
        if "UNSUPPORTED" in str(error) or "Too many FFT dimensions" in str(error):
            raise UnsupportedError(str(error)) from error
        raise


def _candidates(queue: Any) -> list[dict[str, int]]:
    """What pyvkfft's own tuner tries. That would time both directions and hide its failures."""
    if is_nvidia(queue.device):
        return [{}, *({"coalescedMemory": nbytes} for nbytes in (32, 64, 128))]
    return [{}, *({"aimThreads": threads} for threads in (32, 64, 128, 256))]


def _describe(app: Any) -> dict[str, Any]:
    letters = app.get_algo_str(vkfft_axes=True)[::-1]  # VkFFT counts from the contiguous axis
    return {
        "algorithm": " x ".join(_ALGORITHMS[letter] for letter in letters if letter != "-"),
        "passes": int(sum(app.get_nb_upload(vkfft_axes=True))),
        "scratch_bytes": int(app.get_tmp_buffer_nbytes()),
    }


BACKEND = Backend(
    "vkfft",
    _plan,
    options={"tune": ("off", "on")},
    unsupported=_unsupported,
    scratch=partial(on_device, rough=3),
    missing=_missing,
    load=partial(import_module, "pyvkfft.opencl"),
    versions=partial(versions_of, "pyvkfft"),
)
