"""The public functions: check the arguments, find the output, and enqueue."""

import numbers
from collections.abc import Callable, Sequence
from functools import partial
from typing import cast, overload

from clbench.base.errors import InputError
from clbench.opencl.arrays.array import DeviceArray, empty
from clbench.opencl.arrays.interop import A, Array, as_device_array, honouring_events, output_for
from clbench.opencl.arrays.layout import REAL_DTYPES, check_layout
from clbench.ops import prepare
from clbench.ops.geometry import streams


def multiply(x: A, y: A, *, out: A | None = None) -> A:
    """`x * y`."""
    return _elementwise("multiply", (x, y), out)


def conj_multiply(x: A, y: A, *, out: A | None = None) -> A:
    """`x * conj(y)`, as in a cross-spectrum."""
    return _elementwise("conj_multiply", (x, y), out)


def scale(alpha: complex, x: A, *, out: A | None = None) -> A:
    """`alpha * x`."""
    return _elementwise("scale", (x,), out, alpha)


def axpy(alpha: complex, x: A, y: A, *, out: A | None = None) -> A:
    """`alpha * x + y`. With `out=y` it is the BLAS routine."""
    return _elementwise("axpy", (x, y), out, alpha)


def abs2(x: A, *, out: A | None = None) -> A:
    """`abs(x) ** 2`, as a real array."""
    return _elementwise("abs2", (x,), out)


def dot(x: A, y: A, *, conjugate: bool = False, out: A | None = None) -> A:
    """`sum(x * y)` over all elements, as an array of shape `()` that stays on the device.

    With `conjugate` it is `sum(conj(x) * y)`, like `numpy.vdot`.
    """
    sources = _inputs(x, y)
    out, target = output_for(x, out, (), x.dtype)
    with honouring_events(target.device, x, y, out):
        _run(partial(prepare.dot, conjugate=conjugate), target, sources)
    return out


def transpose(x: A, *, out: A | None = None) -> A:
    """`x` with its last two axes swapped. Any axes before them are a batch."""
    (source,) = _inputs(x)
    shape: tuple[int, ...] = source.shape
    if len(shape) < 2:
        raise InputError(f"a transpose needs at least two axes, and the shape is {shape}")
    out, target = output_for(x, out, (*shape[:-2], shape[-1], shape[-2]), x.dtype)
    if (target.base_pointers, target.element_offset) == (
        source.base_pointers,
        source.element_offset,
    ):
        raise InputError("a transpose cannot work in place: give another array as `out`")
    with honouring_events(source.device, x, out):
        _run(prepare.transpose, target, [source])
    return out


@overload
def convert(x: DeviceArray, layout: str, *, out: None = None) -> DeviceArray: ...
@overload
def convert(x: Array, layout: str, *, out: A) -> A: ...
@overload
def convert(x: Array, layout: str, *, out: Array | None = None) -> Array: ...
def convert(x: Array, layout: str, *, out: Array | None = None) -> Array:
    """The values of `x`, bit for bit, in another layout.

    A pyopencl array is always interleaved, so for another layout the result is a clbench array.
    """
    source = as_device_array(x)
    check_layout(layout)
    if out is None:
        if layout == "interleaved" and not isinstance(x, DeviceArray):
            return copy(x)
        out = empty(source.device, source.shape, source.dtype, layout)
    elif (found := as_device_array(out, source.device).layout) != layout:
        raise InputError(f"`out` is {found}, and the conversion is to {layout}")
    return copy(cast("DeviceArray", x), out=cast("DeviceArray", out))  # the kinds may mix


def copy(x: A, *, out: A | None = None) -> A:
    """A copy of a real or complex array, made on the device."""
    source = as_device_array(x)
    out, target = output_for(x, out, source.shape, source.dtype)
    # A CPU's driver copies on one core, and the kernel on all.
    is_large = streams(source.device.info, 2 * source.nbytes)
    has_vector_kernel = source.dtype.kind == "c" and source.is_plain and target.is_plain
    with honouring_events(source.device, x, out):
        if has_vector_kernel and (target.layout != source.layout or is_large):
            _run(lambda to, given: prepare.elementwise("convert", to, [given]), target, [source])
        else:
            target.assign(source)
    return out


def _elementwise(name: str, inputs: Sequence[A], out: A | None, alpha: complex = 0) -> A:
    if not isinstance(alpha, numbers.Complex):
        raise InputError(f"alpha must be a number, not {type(alpha).__name__}")
    sources = _inputs(*inputs)
    first = sources[0]
    dtype = REAL_DTYPES[first.precision] if name == "abs2" else first.dtype
    out, target = output_for(inputs[0], out, first.shape, dtype)
    with honouring_events(first.device, *inputs, out):
        _run(lambda to, *given: prepare.elementwise(name, to, given, alpha), target, sources)
    return out


def _inputs(x: Array, *others: Array) -> list[DeviceArray]:
    first = as_device_array(x)
    if first.dtype.kind != "c":
        raise InputError(f"the operation takes complex arrays, not {first.dtype}")
    first.device.require(first.precision)
    rest = [as_device_array(other, first.device) for other in others]
    for other in rest:
        if (first.shape, first.dtype) != (other.shape, other.dtype):
            raise InputError(
                f"the arrays are {first.shape} {first.dtype} and {other.shape} {other.dtype}: "
                "they must have one shape and one dtype"
            )
    return [first, *rest]


def _run(
    launches: Callable[..., prepare.Prepared],
    target: DeviceArray,
    sources: Sequence[DeviceArray],
) -> None:
    """The kernels take plain arrays, so any other view goes through a packed copy."""
    plain = [source if source.is_plain else source.copy() for source in sources]
    clashes = any(x.may_overlap(target) and not x.coincides(target) for x in plain)
    packed = target if target.is_plain and not clashes else target.empty_like()
    launches(packed, *plain)()
    if packed is not target:
        target.assign(packed)
