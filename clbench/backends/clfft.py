"""clFFT, from the system's shared library. The constants are those of `clFFT.h`."""

import contextlib
import ctypes
import math
import sys
from collections.abc import Sequence
from ctypes import byref, c_float, c_size_t, c_uint, c_void_p
from functools import cache
from typing import TYPE_CHECKING, Any

from clbench.backends.protocol import Backend, Planned
from clbench.backends.strides import dimensions_of, unstrided
from clbench.backends.workspace import ON_CHIP, array_bytes
from clbench.base.errors import UnsupportedError
from clbench.base.integers import is_smooth
from clbench.fft.model.kinds import FOURIER
from clbench.fft.model.problem import Problem

if TYPE_CHECKING:
    from clbench.opencl.arrays.array import DeviceArray

_FILES = {"win32": "clFFT.dll", "darwin": "libclFFT.2.dylib"}
_PRECISIONS = {"single": 1, "double": 2}
_plans: set[int] = set()  # those alive
_COMPLEX = {"interleaved": 1, "planar": 2}
_HERMITIAN = {"interleaved": 3, "planar": 4}
_REAL = 5
_RADICES = (2, 3, 5, 7, 11, 13)
_FORWARD, _BACKWARD = -1, 1
_IN_PLACE, _OUT_OF_PLACE = 1, 2
_REFUSALS = {
    4097: "clfft does not implement this transform",
    # Baking hides a failed build, which shows as an invalid program at the first execution.
    **dict.fromkeys((-11, -44), "this driver cannot build clfft's kernels: --verbose has the log"),
}


@cache
def _library() -> ctypes.CDLL | None:
    with contextlib.suppress(OSError):
        return ctypes.CDLL(_FILES.get(sys.platform, "libclFFT.so.2"))
    return None


def _missing() -> str:
    if _library():
        return ""
    if file := _FILES.get(sys.platform):
        return f"put clFFT's {file} where the system looks for libraries"
    return "run `apt-get install libclfft2`"


def _call(name: str, *arguments: object) -> None:
    _check(name, getattr(_library(), f"clfft{name}")(*arguments))


def _check(name: str, status: int) -> None:
    if status in _REFUSALS:
        raise UnsupportedError(_REFUSALS[status])
    if status:
        raise RuntimeError(f"clfft{name} failed with status {status}")


def _versions() -> dict[str, str]:
    parts = c_uint(), c_uint(), c_uint()
    _call("GetVersion", *map(byref, parts))
    return {"clfft": ".".join(str(part.value) for part in parts)}


def _unsupported(problem: Problem) -> str | None:
    if not all(is_smooth(length, _RADICES) for length in problem.lengths):
        return "clfft has no lengths with a prime factor above 13"
    axes, loops = dimensions_of(problem)
    if len(axes) > 3:
        return "clfft transforms at most 3 axes"
    if len(loops) > 1:
        return "clfft has one batch axis, and the axes that are left out do not form one"
    return unstrided("clfft", problem)


def _scratch(problem: Problem) -> int:
    """A long axis takes up to two buffers, which are complex and whole for real data too."""
    whole = math.prod(problem.shape) * problem.element_bytes
    long, several = max(problem.lengths) > ON_CHIP, len(problem.axes) > 1
    return 2 * whole * long + array_bytes(problem) * several


def _array_of(kind: Any, values: Sequence[int]) -> Any:
    return (kind * len(values))(*values)


def _bake(problem: Problem, context: int, queues: Any) -> c_size_t:
    axes, (batch,) = dimensions_of(problem)
    # clFFT counts from the contiguous axis.
    lengths, given, made = (_array_of(c_size_t, part) for part in zip(*axes[::-1], strict=True))
    layouts = {
        "c2c": (_COMPLEX[problem.layout],) * 2,
        "r2c": (_REAL, _HERMITIAN[problem.layout]),
        "c2r": (_HERMITIAN[problem.layout], _REAL),
    }
    plan = c_size_t()
    _call("CreateDefaultPlan", byref(plan), c_void_p(context), len(axes), lengths)
    _call("SetPlanPrecision", plan, _PRECISIONS[problem.precision])
    _call("SetLayout", plan, *layouts[problem.transform])
    _call("SetResultLocation", plan, _IN_PLACE if problem.in_place else _OUT_OF_PLACE)
    _call("SetPlanInStride", plan, len(axes), given)
    _call("SetPlanOutStride", plan, len(axes), made)
    _call("SetPlanBatchSize", plan, c_size_t(batch.length))
    _call("SetPlanDistance", plan, c_size_t(batch.src), c_size_t(batch.dst))
    _call("SetPlanScale", plan, _BACKWARD, c_float(1))
    _call("BakePlan", plan, 1, queues, None, None)
    return plan


def _tear_down() -> None:
    """Or it keeps every kernel, and frees them after the driver is gone. This ends all plans."""
    if not _plans:
        _call("Teardown")


def _plan(problem: Problem, src: "DeviceArray", dst: "DeviceArray") -> Planned:
    library, device = _library(), src.device
    assert library
    queues = _array_of(c_void_p, [device.queue.int_ptr])
    if not _plans:
        _call("Setup", None)
    try:
        plan = _bake(problem, device.context.int_ptr, queues)
    except Exception:
        _tear_down()
        raise
    _plans.add(plan.value)
    given, made = (_array_of(c_void_p, [b.int_ptr for b in a.buffers]) for a in (src, dst))
    direction = _BACKWARD if problem.inverse else _FORWARD
    # With no buffer of ours, the plan makes its temporaries at the first execution and keeps them.
    arguments = plan, direction, 1, queues, 0, None, None, given, made, None
    enqueue = library.clfftEnqueueTransform

    def execute() -> None:
        if status := enqueue(*arguments):
            _check("EnqueueTransform", status)

    def release() -> None:
        _plans.remove(plan.value)
        _call("DestroyPlan", byref(plan))
        _tear_down()

    scratch = c_size_t()
    _call("GetTmpBufSize", plan, byref(scratch))
    reported = problem.transform == "c2c"  # a real plan leaves some of its buffers out
    return Planned(execute, {"scratch_bytes": scratch.value} if reported else {}, release=release)


BACKEND = Backend(
    "clfft",
    _plan,
    layouts=("interleaved", "planar"),
    transforms=FOURIER,
    unsupported=_unsupported,
    scratch=_scratch,
    missing=_missing,
    versions=_versions,
)
