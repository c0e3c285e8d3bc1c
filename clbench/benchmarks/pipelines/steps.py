"""The element-wise steps that go between a library's transforms."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

from numpy.typing import NDArray

# From its source to its target. A library on the host may have made the source anew.
Stage = Callable[[Any], Any]


class Place(NamedTuple):
    """Of a block in an array, in elements."""

    offset: int
    strides: tuple[int, ...]


class Piece(NamedTuple):
    shape: tuple[int, ...]
    source: Place
    target: Place


class Steps(ABC):
    """Each makes one trip through memory. A table is repeated along the array."""

    notes: tuple[str, ...] = ()

    @abstractmethod
    def clear(self, target: Any) -> Stage: ...

    @abstractmethod
    def copy(self, source: Any, target: Any, piece: Piece) -> Stage: ...

    @abstractmethod
    def multiply(self, source: Any, target: Any, table: NDArray[Any]) -> Stage: ...

    @abstractmethod
    def widen(self, source: Any, target: Any, window: NDArray[Any] | None) -> Stage:
        """Times the window. For a complex target, a narrow source has an axis of two parts."""

    @abstractmethod
    def power(self, source: Any, target: Any) -> Stage: ...

    def tune(self, execute: Callable[[], object]) -> dict[str, Any]:
        """Choose how to run, by trying the whole pipeline. Returns details of the choice."""
        return {}

    def release(self) -> None:  # noqa: B027 (it is optional)
        """Free what the steps hold."""
