"""The built-in FFT over the ranks of a communicator, for users' own programs."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar, overload

import numpy as np
import pyopencl as cl
from numpy.typing import DTypeLike, NDArray

from clbench.base.errors import ClbenchError, InputError
from clbench.base.mpi import mpi
from clbench.distributed.boxes import DECOMPOSITIONS, Portion, Region
from clbench.distributed.local import Fused
from clbench.distributed.memory import Memory
from clbench.distributed.transform import Transform, decomposition_of
from clbench.fft.functions.checks import check_choice
from clbench.fft.model.kinds import DIRECTIONS, FOURIER, REAL_DIRECTIONS
from clbench.fft.model.problem import Problem
from clbench.measure.session import Session
from clbench.measure.settings import Settings
from clbench.opencl.arrays.array import DeviceArray, as_shape
from clbench.opencl.arrays.interop import as_device_array
from clbench.opencl.arrays.layout import precision_of
from clbench.opencl.devices.device import Device, as_device

T = TypeVar("T")


class DistributedPlan:
    """An FFT of a 2D or 3D array that is spread over ranks. They all make and call it together.

    `shape` is the whole array's, and the keywords are those of `clbench.fft.Plan`. `decomposition`
    is `slab` or `pencil`, and `comm` an mpi4py communicator, by default the world.

    This rank has `whole[plan.input_box]` of the input, and gets `whole[plan.output_box]` of the
    output. `input` and `output` are the plan's own device arrays for those portions.
    """

    def __init__(
        self,
        device: Device | cl.CommandQueue,
        shape: Sequence[int],
        dtype: DTypeLike = np.complex64,
        *,
        transform: str = "c2c",
        direction: str | None = None,
        layout: str = "interleaved",
        scaled: bool = True,
        decomposition: str = "slab",
        comm: Any = None,
    ) -> None:
        self._comm = comm = mpi().COMM_WORLD if comm is None else comm

        def problem() -> Problem:
            check_choice("transform", transform, FOURIER)
            check_choice("layout", layout, ("interleaved", "planar"))
            check_choice("decomposition", decomposition, DECOMPOSITIONS)
            way = direction or REAL_DIRECTIONS.get(transform, "forward")
            ways = [REAL_DIRECTIONS[transform]] if transform in REAL_DIRECTIONS else DIRECTIONS
            check_choice("direction", way, ways)
            lengths = as_shape(shape)
            axes = tuple(range(len(lengths)))
            return Problem(lengths, axes, transform, way, precision_of(dtype), layout)

        whole = self._on_all_ranks(problem)
        if len(set(comm.allgather((whole, scaled, decomposition)))) > 1:
            raise InputError("the ranks ask for different transforms: give all the same arguments")
        boxes = decomposition_of(whole, comm.size, decomposition)

        def build() -> tuple[Memory, Transform]:
            own = as_device(device)
            memory = Memory("opencl", whole, Session(own.info, Settings(), own))
            local = Fused(whole, 1 / whole.points if scaled and whole.inverse else 1.0, None)
            return memory, Transform(boxes, comm.rank, local, memory)

        self._memory, self._transform = self._on_all_ranks(build)
        self._transform.connect(comm)
        src, dst = self._transform.portions
        self.input_box, self.output_box = _slices(src), _slices(dst)
        self.input: DeviceArray = self._transform.src.transpose(np.argsort(src.order).tolist())
        self.output: DeviceArray = self._transform.dst.transpose(np.argsort(dst.order).tolist())

    @overload
    def execute(self, portion: DeviceArray | None = None) -> DeviceArray: ...

    @overload
    def execute(self, portion: NDArray[Any]) -> NDArray[Any]: ...

    def execute(self, portion: Any = None) -> Any:
        """The output's portion as a new array of the kind of `portion`, in NumPy or on the device.

        With no `portion`, nothing is copied: it transforms `input`, and returns `output`.
        """
        self._on_all_ranks(lambda: self._take(portion))
        self._transform.execute()
        if portion is None:
            return self.output
        return self.output.copy() if isinstance(portion, DeviceArray) else self.output.get()

    def release(self) -> None:
        """Free the device memory and MPI's objects. All ranks call it together."""
        self._memory.release()

    def _take(self, portion: Any) -> None:
        wanted = self.input
        wanted.check_not_released()
        if portion is None:
            return
        if not isinstance(portion, np.ndarray | DeviceArray):
            raise InputError(f"expected a NumPy or a device array, not {type(portion).__name__}")
        if (portion.shape, portion.dtype) != (wanted.shape, wanted.dtype):
            raise InputError(
                f"the portion is {portion.shape} {portion.dtype}, "
                f"and the plan needs {wanted.shape} {wanted.dtype}"
            )
        if isinstance(portion, DeviceArray):
            wanted.assign(as_device_array(portion, wanted.device))
        else:
            wanted.set(portion)

    def _on_all_ranks(self, work: Callable[[], T]) -> T:
        """An error on one rank is raised on all, as the others would wait for it for ever."""
        try:
            value = work()
        except Exception as error:
            is_ours = isinstance(error, ClbenchError)
            self._comm.allgather(error if is_ours else ClbenchError(repr(error)))
            raise
        for rank, other in enumerate(self._comm.allgather(None)):
            if other:
                raise type(other)(f"on rank {rank}: {other}")
        return value


def _slices(portion: Portion) -> Region:
    return tuple(slice(one.start, one.stop) for one in portion.box)
