"""Send and receive device arrays."""

from collections.abc import Iterator
from typing import Any

from numpy.typing import NDArray

from clbench.base.errors import InputError
from clbench.base.mpi import mpi
from clbench.opencl.arrays.array import DeviceArray, empty
from clbench.opencl.arrays.strided_copy import strided_copy
from clbench.opencl.arrays.strides import Index
from clbench.opencl.devices.device import Device

# Before version 4, MPI counts in 32-bit integers.
_LONGEST_MESSAGE = 2**30


class StagedArray:
    """An array, a view or a region, with the pinned host memory that MPI sends and receives."""

    def __init__(self, array: DeviceArray, index: Index | None = None) -> None:
        self.dense = array
        self._pack = self._unpack = None
        if index is not None or not array.is_whole:
            part = array if index is None else array[index]
            self.dense = part.empty_like()
            self._pack = strided_copy(self.dense, part)
            self._unpack = strided_copy(part, self.dense)
        self.staging = self.dense.staging()

    def download(self) -> None:
        if self._pack:
            self._pack()
        self.staging.download()

    def upload(self) -> None:
        self.staging.upload(blocking=self._unpack is None)
        if self._unpack:
            self._unpack().wait()

    def messages(self) -> Iterator[NDArray[Any]]:
        """The host memory, in pieces that any MPI can send."""
        for buffer in self.staging.buffers:
            step = _LONGEST_MESSAGE // buffer.itemsize
            for start in range(0, buffer.size, step):
                yield buffer[start : start + step]


def mpi_send(
    array: DeviceArray, dest: int, *, region: Index | None = None, tag: int = 0, comm: Any = None
) -> None:
    """Send an array, or the part that `region` selects, to the rank that calls `mpi_recv`.

    It goes through pinned host memory, in its own layout. Like `MPI_Send`, it may wait for the
    receiver. `comm` is an mpi4py communicator, by default the world.
    """
    comm = _communicator(comm)
    if not _is_neighbour(comm, dest):
        return
    staged = StagedArray(array, region)
    staged.download()
    comm.send(_description(staged.dense), dest, tag)
    for message in staged.messages():
        comm.Send(message, dest, tag)


def mpi_recv(
    into: DeviceArray | Device,
    source: int,
    *,
    region: Index | None = None,
    tag: int = 0,
    comm: Any = None,
) -> DeviceArray:
    """Receive what `mpi_send` sent: into an array or its `region`, or as a new array on a device.

    Data of another shape, dtype or layout is read and dropped, so that the sender does not hang,
    and then `InputError` is raised.
    """
    comm = _communicator(comm)
    if isinstance(into, Device) and region is not None:
        raise InputError("a region needs an array to receive into, not a device")
    if source != mpi().ANY_SOURCE and not _is_neighbour(comm, source):
        if isinstance(into, Device):
            raise InputError("nothing comes from PROC_NULL: receive into an array")
        return into
    expected = None if isinstance(into, Device) else _description(into, region)
    status = mpi().Status()
    sent = comm.recv(source=source, tag=tag, status=status)
    source, tag = status.Get_source(), status.Get_tag()  # they may have been wildcards
    if isinstance(into, DeviceArray) and sent == expected:
        array, staged = into, StagedArray(into, region)
    else:
        array = empty(into if isinstance(into, Device) else into.device, *sent)
        staged = StagedArray(array)
    for message in staged.messages():
        comm.Recv(message, source, tag)
    if expected not in (None, sent):
        raise InputError(
            f"rank {source} sent {sent}, and the array takes {expected}: "
            "use one shape, dtype and layout on both ranks"
        )
    staged.upload()
    return array


def _description(array: DeviceArray, region: Index | None = None) -> tuple[Any, str, str]:
    shape = array.shape if region is None else array[region].shape
    return shape, array.dtype.name, array.layout


def _communicator(comm: Any) -> Any:
    return mpi().COMM_WORLD if comm is None else comm


def _is_neighbour(comm: Any, rank: int) -> bool:
    """False for `PROC_NULL`, which stands at the edge of a halo exchange."""
    if rank != mpi().PROC_NULL and not 0 <= rank < comm.Get_size():
        raise InputError(f"there is no rank {rank}: choose from 0 to {comm.Get_size() - 1}")
    return rank >= 0
