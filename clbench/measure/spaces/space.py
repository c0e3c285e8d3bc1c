"""Where a library keeps its arrays: OpenCL buffers, CUDA memory or the host's."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.measure.harness import Errors, TimerName
from clbench.measure.spaces.tiles import Tiles

Bytes = NDArray[np.uint8]


class Space(ABC):
    """One case's arrays. Axis 0 of each is the batch. Whatever is made here, `release` frees."""

    timer: TimerName

    @abstractmethod
    def empty(self, shape: tuple[int, ...], dtype: np.dtype[Any], layout: str) -> Any: ...

    @abstractmethod
    def poison(self, array: Any) -> None:
        """Fill with NaN."""

    @abstractmethod
    def fill(self, array: Any, tiles: Tiles) -> None: ...

    @abstractmethod
    def errors(self, array: Any, expected: Tiles) -> Errors: ...

    @abstractmethod
    def drop_tiles(self) -> None:
        """Free the tiles that `fill` and `errors` have kept for their next use."""

    @abstractmethod
    def finish(self) -> None: ...

    @abstractmethod
    def release(self) -> None: ...


class DeviceSpace(Space):
    """A space that data must be copied to."""

    @abstractmethod
    def buffers(self, array: Any) -> Sequence[tuple[Any, int]]:
        """Each buffer of the array, with its size in bytes."""

    @abstractmethod
    def write(self, buffer: Any, offset: int, data: Bytes) -> None:
        """A blocking copy from the host."""

    @abstractmethod
    def read(self, buffer: Any, offset: int, data: Bytes) -> None:
        """A blocking copy to the host."""

    @abstractmethod
    def pinned(self, nbytes: int) -> Bytes: ...
