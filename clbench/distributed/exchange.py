"""The MPI calls of a transform. An exchange is one `MPI_Ialltoallw` for each parcel and plane."""

from contextlib import ExitStack
from typing import Any

import numpy as np

from clbench.base.mpi import mpi, wait_for
from clbench.distributed.boxes import Decomposition, Portion, Region
from clbench.distributed.memory import Planes


class Exchange:
    """What follows one stint. It sends nothing until it is connected.

    A message leaves as one run of memory. A datatype puts it in its place in the next stint's
    input, so nothing is left to unpack.
    """

    def __init__(self, boxes: Decomposition, rank: int, number: int, parcels: int) -> None:
        self._stint, self._following = boxes.stints(rank)[number:][:2]
        self._parcels = [self._stint.parcel(parcels, at).dst for at in range(parcels)]
        self._messages = boxes.messages(rank, number, parcels)
        self._own = self._stint.peers.index(rank)
        # MPICH is several times slower than NumPy at copying a rank's message to itself.
        counts = [int(peer != rank) for peer in self._stint.peers]
        self._amounts = counts, [0] * len(counts)  # and displacements
        self._comm: Any = None
        self._types: list[tuple[list[Any], list[Any]]] = []  # for each parcel: sent and received
        self._requests: list[Any] = []

    def connect(self, comm: Any, dtype: np.dtype[Any], owned: ExitStack) -> None:
        """`dtype` is that of a plane. `owned` gets what is to be freed."""
        self._comm = comm.Split(self._stint.peers[0], comm.rank)
        owned.callback(self._comm.Free)

        def datatype(portion: Portion, region: Region) -> Any:
            lengths, starts = (
                [one.stop - one.start for one in region],
                [one.start for one in region],
            )
            made = (
                mpi().Datatype.fromcode(dtype.char).Create_subarray(portion.shape, lengths, starts)
            )
            owned.callback(made.Free)
            return made.Commit()

        for parcel, messages in zip(self._parcels, self._messages, strict=True):
            sent = [datatype(parcel, region) for region, _ in messages]
            received = [datatype(self._following.src, region) for _, region in messages]
            self._types.append((sent, received))

    def start(self, at: int, src: Planes, dst: Planes) -> None:
        """`src` begins with that parcel, and `dst` is the next stint's input."""
        planes, parcel, amounts = [*zip(src, dst, strict=True)], self._parcels[at], self._amounts
        if self._comm:
            sent, received = self._types[at]
            self._requests = [
                self._comm.Ialltoallw([read, amounts, sent], [written, amounts, received])
                for read, written in planes
            ]
        kept, place = self._messages[at][self._own]
        for read, written in planes:
            written[place] = read.reshape(-1)[: parcel.size].reshape(parcel.shape)[kept]

    def finish(self) -> None:
        wait_for(self._requests)
        self._requests = []
