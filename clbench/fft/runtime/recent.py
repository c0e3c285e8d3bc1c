"""A cache of things that hold much memory."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

_Value = TypeVar("_Value")


class Recent(Generic[_Value]):
    """The values used last: at most so many, and so many bytes unless one alone is more."""

    def __init__(self, most: int, most_bytes: int) -> None:
        self.most, self.most_bytes = most, most_bytes
        self._entries: OrderedDict[Hashable, tuple[_Value, int]] = OrderedDict()
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._entries)

    def get(self, key: Hashable) -> _Value | None:
        with self._lock:
            if (entry := self._entries.get(key)) is None:
                return None
            self._entries.move_to_end(key)
            return entry[0]

    def keep(self, key: Hashable, value: _Value, nbytes: int) -> _Value:
        with self._lock:
            self._entries[key] = value, nbytes
            while len(self._entries) > 1 and self._is_full():
                self._entries.popitem(last=False)
        return value

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()

    def _is_full(self) -> bool:
        nbytes = sum(size for _, size in self._entries.values())
        return len(self._entries) > self.most or nbytes > self.most_bytes
