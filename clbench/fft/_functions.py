"""NumPy's four N-dimensional transforms, for arrays on a device."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from typing import Any, TypeVar

import pyopencl.array

from clbench._errors import InputError
from clbench.fft._plan import Plan, check_plain, device_of
from clbench.fft._problem import chosen_axes
from clbench.opencl._array import DeviceArray, as_shape, empty
from clbench.opencl._device import Device

A = TypeVar("A", DeviceArray, pyopencl.array.Array)

# Plans hold device memory, so only the latest few are kept.
_MOST_PLANS = 16
_MOST_PLAN_BYTES = 2**28
_plans: OrderedDict[tuple[Any, ...], Plan] = OrderedDict()
_plans_lock = threading.Lock()


def fftn(
    array: A, *, ndim: int | None = None, axes: Sequence[int] | None = None, out: A | None = None
) -> A:
    """The forward transform over the last `ndim` axes, or `axes`, or all of them.

    The result is a new array of the same kind, or `out`. With `out=array` it is done in place.
    """
    return _transform(array, "c2c", "forward", ndim, axes, out)


def ifftn(
    array: A, *, ndim: int | None = None, axes: Sequence[int] | None = None, out: A | None = None
) -> A:
    """The inverse of `fftn`, divided by the number of points."""
    return _transform(array, "c2c", "inverse", ndim, axes, out)


def rfftn(
    array: A, *, ndim: int | None = None, axes: Sequence[int] | None = None, out: A | None = None
) -> A:
    """The forward transform of a real array. The last transformed axis becomes n // 2 + 1 long."""
    return _transform(array, "r2c", "forward", ndim, axes, out)


def irfftn(
    array: A,
    s: int | Sequence[int] | None = None,
    *,
    ndim: int | None = None,
    axes: Sequence[int] | None = None,
    out: A | None = None,
) -> A:
    """The inverse of `rfftn`. `s` is the real lengths of the transformed axes, or just the last.

    Without `s` or `out`, the last length is taken to be even.
    """
    return _transform(array, "c2r", "inverse", ndim, axes, out, s)


def _transform(
    array: A,
    transform: str,
    direction: str,
    ndim: int | None,
    axes: Sequence[int] | None,
    out: A | None,
    s: int | Sequence[int] | None = None,
) -> A:
    device, layout = _home(array)
    if (array.dtype.kind == "c") == (transform == "r2c"):
        wanted = "real" if transform == "r2c" else "complex"
        raise InputError(f"the input is {array.dtype}, and this transform needs a {wanted} array")
    if ndim is None and axes is None and isinstance(s, Sequence):
        ndim = len(s)
    axes = chosen_axes(len(array.shape), ndim, axes)
    shape = _real_shape(array.shape, axes, s, out) if transform == "c2r" else array.shape
    if transform == "r2c" and out is not None:
        layout = _home(out)[1]
    in_place = out is array and transform == "c2c"
    key = (device, shape, array.dtype, axes, transform, direction, layout, in_place)
    plan = _plans.get(key) or Plan(
        device,
        shape,
        array.dtype,
        axes=axes,
        transform=transform,
        direction=direction,
        layout=layout,
        in_place=in_place,
    )
    if out is None:
        out_shape, out_dtype = plan._problem.array("dst")
        if isinstance(array, DeviceArray):
            out = empty(device, out_shape, out_dtype, layout)
        else:
            out = pyopencl.array.empty(
                device.queue, out_shape, out_dtype, allocator=array.allocator
            )
    plan.execute(array, out)
    _keep(key, plan)
    return out


def _home(array: Any) -> tuple[Device, str]:
    if isinstance(array, DeviceArray):
        return array.device, array.layout
    check_plain(array, "array")
    if array.queue is None:
        raise InputError("the array has no queue: pass array.with_queue(queue)")
    return device_of(array.queue), "interleaved"


def _real_shape(
    shape: tuple[int, ...], axes: tuple[int, ...], s: int | Sequence[int] | None, out: Any
) -> tuple[int, ...]:
    halved = axes[-1]
    others = tuple(shape[axis] for axis in axes[:-1])
    if s is not None:
        lengths = as_shape(s)
    elif len(getattr(out, "shape", ())) == len(shape):
        lengths = (out.shape[halved],)
    else:
        lengths = (max(1, 2 * (shape[halved] - 1)),)
    if not lengths or lengths[:-1] not in ((), others) or lengths[-1] // 2 + 1 != shape[halved]:
        raise InputError(
            f"real lengths {lengths} do not give a spectrum of {(*others, shape[halved])}: "
            "nothing is padded or cropped"
        )
    return (*shape[:halved], lengths[-1], *shape[halved + 1 :])


def _keep(key: tuple[Any, ...], plan: Plan) -> None:
    with _plans_lock:
        known = key in _plans
        _plans[key] = plan
        _plans.move_to_end(key)
        while not known and len(_plans) > 1 and _is_full():
            _plans.popitem(last=False)


def _is_full() -> bool:
    nbytes = sum(plan._program.blueprint.extra_bytes for plan in _plans.values())
    return len(_plans) > _MOST_PLANS or nbytes > _MOST_PLAN_BYTES
