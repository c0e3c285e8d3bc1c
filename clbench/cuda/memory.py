"""A buffer on a CUDA device."""

from typing import Any


class Memory(int):
    """It is its own address. `owner` keeps the memory allocated."""

    size: int
    owner: Any
    is_held = False  # for the graph in whose capture it was allocated

    @classmethod
    def at(cls, address: int, size: int, owner: Any = None) -> "Memory":
        memory = cls(address)
        memory.size, memory.owner = size, owner
        return memory

    @property
    def int_ptr(self) -> int:
        return int(self)

    def release(self) -> None:
        self.owner = None
