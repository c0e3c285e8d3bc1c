"""All that clbench knows of CuPy and of PyTorch. Neither is ever imported from here."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from clbench.base.errors import InputError, UnsupportedError
from clbench.cuda.device import CudaDevice
from clbench.cuda.memory import Memory
from clbench.opencl.arrays.layout import ALIGNMENT
from clbench.opencl.arrays.strides import Shape

Dense = tuple[CudaDevice, int, Shape, np.dtype[Any]]  # with the address


class Strided(NamedTuple):
    ordinal: int
    address: int  # of the first element
    shape: Shape
    strides: Shape  # in bytes
    dtype: np.dtype[Any]


class Library(ABC):
    name: str
    keeps_graph_memory: bool
    stream: Callable[[int], int]

    def __init__(self, module: Any) -> None:
        self.module = module
        self.device: Callable[[int], CudaDevice] = cache(lambda ordinal: CudaDevice(self, ordinal))

    @abstractmethod
    def dense(self, x: Any) -> Dense | None:
        """The array, if it is the usual kind: on a card, in C order, aligned, and nothing else."""

    @abstractmethod
    def strided(self, x: Any) -> Strided: ...

    @abstractmethod
    def empty(self, shape: Shape | None, dtype: np.dtype[Any], like: Any) -> tuple[Any, int]:
        """A new array on the card of `like`, and its address. With no shape, it is just alike."""

    @abstractmethod
    def allocate(self, ordinal: int, nbytes: int) -> Memory: ...

    @abstractmethod
    def view(self, memory: Memory, offset: int, shape: Shape, strides: Shape, dtype: Any) -> Any:
        """An array in memory from `allocate`. The offset and the strides count elements."""

    @abstractmethod
    def contiguous(self, x: Any) -> Any: ...

    @abstractmethod
    def setting(self, value: Any) -> Any:
        """The library's device or dtype as clbench's. None for an array."""

    def transposed(self, x: Any, order: Shape) -> Any:
        return x.transpose(order)

    def zeros(self, like: Any, shape: Shape, dtype: np.dtype[Any]) -> Any:
        made, _ = self.empty(shape, dtype, like)
        made[...] = 0
        return made

    def is_on_host(self, x: Any) -> bool:
        return False

    def needs_gradient(self, x: Any) -> bool:
        return False

    def resolved(self, x: Any) -> Any:
        """The array, or a copy if its memory does not hold its values."""
        return x

    def note_write(self, x: Any) -> None:
        """The array is about to be overwritten."""
        return


class CuPy(Library):
    name, keeps_graph_memory = "CuPy", False

    def __init__(self, module: Any) -> None:
        super().__init__(module)
        self._current = module.cuda.runtime.getDevice
        current_stream = module.cuda.get_current_stream
        self.stream = lambda ordinal: current_stream(ordinal).ptr

    def dense(self, x: Any) -> Dense | None:
        memory = x.data
        if memory.ptr % ALIGNMENT or not (x.flags.c_contiguous and x.size):
            return None
        return self.device(memory.device_id), memory.ptr, x.shape, x.dtype

    def strided(self, x: Any) -> Strided:
        return Strided(x.data.device_id, x.data.ptr, x.shape, x.strides, x.dtype)

    def empty(self, shape: Shape | None, dtype: np.dtype[Any], like: Any) -> tuple[Any, int]:
        made = self._on(like.data.device_id, self.module.ndarray, shape or like.shape, dtype)
        return made, made.data.ptr

    def allocate(self, ordinal: int, nbytes: int) -> Memory:
        owner = self._on(ordinal, self.module.cuda.alloc, nbytes)
        return Memory.at(owner.ptr, nbytes, owner)

    def view(self, memory: Memory, offset: int, shape: Shape, strides: Shape, dtype: Any) -> Any:
        start, steps = memory.owner + offset * dtype.itemsize, [s * dtype.itemsize for s in strides]
        return self.module.ndarray(shape, dtype, start, tuple(steps))

    def contiguous(self, x: Any) -> Any:
        return self._on(x.data.device_id, x.copy)

    def setting(self, value: Any) -> Any:
        return self.device(value.id) if isinstance(value, self.module.cuda.Device) else None

    def _on(self, ordinal: int, call: Callable[..., Any], *arguments: Any) -> Any:
        if ordinal == self._current():
            return call(*arguments)
        with self.module.cuda.Device(ordinal):
            return call(*arguments)


class PyTorch(Library):
    name, keeps_graph_memory = "PyTorch", True

    def __init__(self, module: Any) -> None:
        super().__init__(module)
        known = (dtype for dtype in map(np.dtype, "?bBhHiIqQefdFD") if hasattr(module, dtype.name))
        self._dtypes = {getattr(module, dtype.name): np.dtype(dtype.name) for dtype in known}
        self._own_dtypes = {dtype: own for own, dtype in self._dtypes.items()}
        self._forward_mode = module.autograd.forward_ad
        self.note_write = module.autograd.graph.increment_version  # type: ignore[method-assign]
        # The public call makes an object, which takes as long as a launch. Triton uses this too.
        self.stream = getattr(module._C, "_cuda_getCurrentRawStream", int)

    def dense(self, x: Any) -> Dense | None:
        if not x.is_cuda or x.requires_grad or self._forward_mode._current_level >= 0:
            return None
        dtype = self._dtypes.get(x.dtype)
        if dtype is None or x.is_conj() or x.is_neg() or not x.is_contiguous():
            return None
        if not (address := x.data_ptr()) or address % ALIGNMENT:  # an empty tensor has none
            return None
        return self.device(x.get_device()), address, x.shape, dtype

    def strided(self, x: Any) -> Strided:
        if not (x.is_cuda and x.layout == self.module.strided):
            raise InputError(f"a tensor is {x.layout} on {x.device}: make it dense, on cuda or cpu")
        dtype = self._dtype(x.dtype)
        strides = tuple(stride * dtype.itemsize for stride in x.stride())
        return Strided(x.get_device(), x.data_ptr(), tuple(x.shape), strides, dtype)

    def empty(self, shape: Shape | None, dtype: np.dtype[Any], like: Any) -> tuple[Any, int]:
        if shape is None:  # which takes half the time
            made = self.module.empty_like(like)
        else:
            made = like.new_empty(shape, dtype=self._own_dtypes[dtype])
        return made, made.data_ptr()

    def allocate(self, ordinal: int, nbytes: int) -> Memory:
        try:
            owner = self.module.empty(nbytes, dtype=self.module.uint8, device=ordinal)
        except self.module.cuda.OutOfMemoryError as error:
            raise MemoryError(str(error)) from None
        return Memory.at(owner.data_ptr(), nbytes, owner)

    def view(self, memory: Memory, offset: int, shape: Shape, strides: Shape, dtype: Any) -> Any:
        made = memory.owner.new_empty(0, dtype=self._own_dtypes[dtype])
        return made.set_(memory.owner.untyped_storage(), offset, shape, strides)

    def contiguous(self, x: Any) -> Any:
        return x.contiguous()

    def transposed(self, x: Any, order: Shape) -> Any:
        return x.permute(order)

    def setting(self, value: Any) -> Any:
        if isinstance(value, self.module.dtype):
            return self._dtype(value)
        if not isinstance(value, self.module.device):
            return None
        if value.type != "cuda":
            raise InputError(f"a plan cannot be for PyTorch's {value}: use clbench.open_device()")
        ordinal = self.module.cuda.current_device() if value.index is None else value.index
        return self.device(ordinal)

    def is_on_host(self, x: Any) -> bool:
        return isinstance(x, self.module.Tensor) and x.is_cpu

    def needs_gradient(self, x: Any) -> bool:
        if x.requires_grad and self.module.is_grad_enabled():
            return True
        forward = self._forward_mode
        return forward._current_level >= 0 and forward.unpack_dual(x).tangent is not None

    def resolved(self, x: Any) -> Any:
        return x.resolve_conj().resolve_neg()

    def _dtype(self, own: Any) -> np.dtype[Any]:
        if own not in self._dtypes:
            raise UnsupportedError(f"clbench has no {own}: convert it first")
        return self._dtypes[own]


_LIBRARIES = (
    ("cupy", CuPy, lambda cupy: (cupy.ndarray, cupy.cuda.Device)),
    ("torch", PyTorch, lambda torch: (torch.Tensor, torch.device, torch.dtype)),
)


def _find(kind: Any) -> Library | None:
    homes = {base.__module__.partition(".")[0] for base in kind.__mro__}
    for name, library, own_types in _LIBRARIES:
        if name in homes and issubclass(kind, own_types(sys.modules[name])):
            return _loaded(name, library)
    return None


_library_of_type: Callable[[type], Library | None] = cache(_find)


@cache
def _loaded(name: str, library: Callable[[Any], Library]) -> Library:
    return library(sys.modules[name])


def library_of(value: Any) -> Library | None:
    """Of an array, a device or a dtype, or of a pair of arrays on a card, which is planar data."""
    if (kind := type(value)) is not tuple:
        return _library_of_type(kind)
    if len(value) != 2 or not (library := _library_of_type(type(value[0]))):
        return None
    is_pair = library is _library_of_type(type(value[1])) and hasattr(value[0], "shape")
    # Two scalars are no array: a call's `s` or `axes` may be those.
    return library if is_pair and value[0].shape and not library.is_on_host(value[0]) else None
