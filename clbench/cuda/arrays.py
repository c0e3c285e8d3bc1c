"""CuPy's and PyTorch's arrays as clbench's, and back, on the same memory."""

from typing import Any, cast

import numpy as np

from clbench.base.errors import InputError
from clbench.cuda.device import CudaDevice
from clbench.cuda.libraries import Library, library_of
from clbench.cuda.memory import Memory
from clbench.opencl.arrays.array import DeviceArray
from clbench.opencl.arrays.layout import COMPLEX_DTYPES, precision_of
from clbench.opencl.arrays.strides import span


def lent(value: Any, may_copy: bool = True) -> Any:
    """A library's array, pair, device or dtype as clbench takes it. Anything else stays as it is.

    A tensor on the host becomes a NumPy array.
    """
    if not (library := library_of(value)):
        is_narrow_pair = type(value) is tuple and len(value) == 2 and type(value[1]) is int
        return (lent(value[0]), value[1]) if is_narrow_pair else value
    if (setting := library.setting(value)) is not None:
        return setting
    given = value if type(value) is tuple else (value,)
    if any(map(library.needs_gradient, given)):
        raise InputError(
            "a tensor needs a gradient, which this call does not give: the transforms and the "
            "shifts do, of one tensor and without `out`. Use detach() or torch.no_grad()"
        )
    planes = [*map(library.resolved, given)]
    if library.is_on_host(planes[0]):
        library.setting(planes[0].dtype)  # refuses one that NumPy lacks
    elif len(planes) == 2 and len({library.strided(plane).strides for plane in planes}) > 1:
        planes = [*map(library.contiguous, planes)]
    if not may_copy and any(a is not b for a, b in zip(planes, given, strict=True)):
        raise InputError(
            "the array is lazily conjugated or negated, or its planes have different strides, "
            "so it cannot be used where it lies: copy it first"
        )
    if library.is_on_host(planes[0]):
        return planes[0].detach().numpy()
    return _borrowed(library, planes)


def lent_for_output(value: Any) -> Any:
    array = lent(value, may_copy=False)
    if library := library_of(value):
        for plane in value if type(value) is tuple else (value,):
            library.note_write(plane)
    return array


def _borrowed(library: Library, planes: list[Any]) -> DeviceArray:
    first, *_ = found = [*map(library.strided, planes)]
    shape, dtype, size = first.shape, first.dtype, first.dtype.itemsize
    if len(found) == 2:
        if first._replace(address=0) != found[1]._replace(address=0) or dtype.char not in "fd":
            raise InputError(
                "the planes are {0.shape} {0.dtype} and {1.shape} {1.dtype}: they must have one "
                "shape and one card, and both be float32 or both float64".format(*found)
            )
        dtype = COMPLEX_DTYPES[precision_of(dtype)]
    if 0 in shape:
        raise InputError(f"shape {shape} is empty: every length must be at least 1")
    if any(n % size for n in (*first.strides, *(plane.address for plane in found))):
        raise InputError(f"the array is not aligned to its {size}-byte elements: copy it first")
    strides = tuple(stride // size for stride in first.strides)
    start, end = span(shape, strides, 0)
    if dtype.kind != "c":  # a kernel may take two neighbouring numbers as a complex one
        start -= (first.address // size + start) % 2
    # A view keeps the memory even if the user points the tensor at another.
    buffers: list[Any] = [
        Memory.at(plane.address + start * size, (end - start) * size, owner[...])
        for plane, owner in zip(found, planes, strict=True)
    ]
    layout = "planar" if len(found) == 2 else "interleaved"
    flat = DeviceArray(library.device(first.ordinal), (end - start,), dtype, layout, buffers)
    flat.homes = [(0, int(buffer)) for buffer in buffers]
    return flat.strided_view(shape, strides, -start)


def returned(result: Any, host_library: Library | None = None) -> Any:
    """A result on a card as its library's array or pair, and one on the host as that library's."""
    if isinstance(result, DeviceArray) and isinstance(result.device, CudaDevice):
        library, is_planar = cast("Library", result.device.library), not result.stored_as_numpy
        place = result.element_offset, result.shape, result.element_strides
        dtype = result.part_dtype if is_planar else result.dtype
        planes = [library.view(cast("Memory", b), *place, dtype) for b in result.shared_buffers]
        return tuple(planes) if is_planar else planes[0]
    if host_library and isinstance(result, np.ndarray | np.generic):
        return host_library.module.from_numpy(np.asarray(result))
    return result
