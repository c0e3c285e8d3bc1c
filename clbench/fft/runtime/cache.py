"""The FFT's one cache. It holds programs, and the functions' launchers with their scratch."""

import threading
from collections.abc import Hashable
from typing import Any, Protocol, TypeVar

from cachetools import LRUCache

from clbench.opencl.devices.pool import clear_pools

_MOST_ENTRIES, _MOST_BYTES = 128, 2**29


class _Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


_Entry = TypeVar("_Entry", bound=_Sized)


def _weight(entry: _Sized) -> int:
    """The lower bound limits the number of entries, and the upper lets a huge one stay alone."""
    return min(max(entry.nbytes, _MOST_BYTES // _MOST_ENTRIES), _MOST_BYTES)


_entries: LRUCache[Hashable, Any] = LRUCache(_MOST_BYTES, _weight)
_lock = threading.Lock()
# The entries used since one was last added, which a loop finds with no lock and no reordering.
# A caller may add what it makes from entries: all is dropped before an entry can be.
shortcuts: dict[Hashable, Any] = {}


def find(key: Hashable) -> Any:
    if (entry := shortcuts.get(key)) is None:
        with _lock:
            if (entry := _entries.get(key)) is not None:
                shortcuts[key] = entry
    return entry


def keep(key: Hashable, entry: _Entry) -> _Entry:
    with _lock:
        shortcuts.clear()
        _entries[key] = entry
    return entry


def clear_cache() -> None:
    """Free the functions' plans, and the memory kept for their results. A `Plan` keeps its own."""
    with _lock:
        shortcuts.clear()
        _entries.clear()
    clear_pools()
