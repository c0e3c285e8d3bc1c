"""Where a backend keeps a rank's arrays, and how MPI reaches them from the host."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

from clbench.backends.strides import planes_of
from clbench.distributed.boxes import Shape
from clbench.fft.model.problem import Problem
from clbench.measure.session import Session
from clbench.measure.spaces.arrays import CudaSpace, HostSpace, PlanarHostSpace
from clbench.measure.spaces.opencl import OpenCLSpace
from clbench.measure.spaces.space import DeviceSpace, Space
from clbench.measure.spaces.transfers import HostCopy
from clbench.opencl.arrays.array import DeviceArray
from clbench.opencl.arrays.host_memory import mapped_buffers
from clbench.opencl.devices.info import DeviceInfo

Planes = Sequence[NDArray[Any]]  # an array on the host, or its real and imaginary parts
# Lends an array to the host for the length of a `with` block: to write if true, or else to read.
Access = Callable[[bool], AbstractContextManager[Planes]]


def is_staged(kind: str, info: DeviceInfo, whole: Problem) -> bool:
    """Whether arrays are copied to and from pinned memory. On a CPU, MPI works in them directly."""
    return kind != "host" and (info.kind != "cpu" or whole.params.get("family") == "gpu")


class Memory:
    """`kind` is a backend's `memory`. `release` frees the arrays, and all that is in `owned`."""

    def __init__(self, kind: str, whole: Problem, session: Session) -> None:
        self._layout, self._staged = whole.layout, is_staged(kind, session.info, whole)
        self.owned = ExitStack()
        self.nbytes = 0  # of the arrays
        self.space: Space
        if kind == "host":
            self.space = PlanarHostSpace() if whole.layout == "planar" else HostSpace()
        else:
            self.space = CudaSpace(session) if kind == "cuda" else OpenCLSpace(session)
        self._queue = session.device.queue if kind == "opencl" else None

    def empty(self, shape: Shape, dtype: np.dtype[Any]) -> Any:
        array = self.space.empty(shape, dtype, self._layout)
        self.space.poison(array)  # allocation is lazy
        self.nbytes += sum(plane.nbytes for plane in planes_of(array))
        return array

    def start(self) -> None:
        """Set the queued work going. A CPU finishes it, as waiting for MPI would take its cores."""
        if not self._staged:
            self.space.finish()
        elif self._queue:
            self._queue.flush()

    def access(self, array: Any) -> Access:
        if not isinstance(self.space, DeviceSpace):
            return lambda _: nullcontext(planes_of(array))
        if self._staged:
            return partial(_staged, array, HostCopy(self.space, array, "pinned"))
        return partial(_mapped, array)

    def release(self) -> None:
        self.space.finish()
        self.owned.close()
        self.space.release()


def reshaped(array: Any, shape: Shape) -> Any:
    """A view of an array of any backend."""
    planes = tuple(plane.reshape(shape) for plane in planes_of(array))
    return planes if isinstance(array, tuple) else planes[0]


def reorder(dst: Any, src: Any, axes: Shape) -> None:
    """`dst[...] = src.transpose(axes)`, for arrays of any backend."""
    for written, read in zip(planes_of(dst), planes_of(src), strict=True):
        if isinstance(written, DeviceArray):
            written.assign(read.transpose(axes))
        else:
            written[...] = read.transpose(axes)


@contextmanager
def _staged(array: Any, pinned: HostCopy, writes: bool) -> Iterator[Planes]:
    if not writes:
        pinned.download()
    yield _shaped(array, pinned.contents)
    if writes:
        pinned.upload()


@contextmanager
def _mapped(array: DeviceArray, writes: bool) -> Iterator[Planes]:
    with mapped_buffers(array, cl.map_flags.WRITE if writes else cl.map_flags.READ) as contents:
        yield _shaped(array, contents)


def _shaped(array: Any, contents: Planes) -> Planes:
    dtype = array.dtype if len(contents) == 1 else array.part_dtype
    return [plane.view(dtype).reshape(array.shape) for plane in contents]
